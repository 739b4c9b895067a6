"""Subagents are told the constraints and bound by the rules, but not gated."""

import pytest

from lab import Lab, Shell, Step, Submit
from story import (
    FILL_THE_WINDOW,
    Worker,
    delegate,
    state_200_constraints,
)


@pytest.mark.parametrize("lab", ["claude", "codex"], indirect=True)
def test_a_subagent_that_compacts_gets_200_constraints_again_before_its_next_work_runs(hooked: Lab) -> None:
    texts = state_200_constraints(hooked, repeats=2)
    work = Worker(hooked)
    steps: list[Step] = [Shell("true"), Shell("echo before-$((1+1))"), FILL_THE_WINDOW, work, work]
    turn = hooked.turn("Get help.", Submit(), *delegate(hooked), subagent=steps)
    assert "before-2" in turn.of("compaction")[0].text
    assert "before-2" not in work.told
    assert work.missed(texts) == []
