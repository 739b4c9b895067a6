"""Subagents are told the constraints and bound by the rules, but not gated."""

import pytest

from lab import Lab, Shell, Step, Submit
from story import (
    BROKEN,
    CONSTRAINT,
    FILL_THE_WINDOW,
    OVERWRITE,
    Worker,
    delegate,
    original_is_intact,
    state_200_constraints,
    state_the_constraint,
)


def test_a_subagent_is_told_the_constraints_and_cannot_break_them(hooked: Lab) -> None:
    state_the_constraint(hooked)
    turn = hooked.turn(
        "Get help.", Submit(), *delegate(hooked), Shell("touch b"), subagent=[OVERWRITE, Shell("touch a")]
    )
    first, denied, _ = turn.of("subagent")
    assert CONSTRAINT in first.told
    assert BROKEN in denied.news
    assert original_is_intact(hooked)
    assert hooked.exists("a")
    assert hooked.exists("b"), "neither the subagent's task nor its report opened a review"


@pytest.mark.parametrize("lab", ["claude", "codex"], indirect=True)
def test_a_subagent_that_compacts_gets_200_constraints_again_before_its_next_work_runs(hooked: Lab) -> None:
    texts = state_200_constraints(hooked, repeats=2)
    work = Worker(hooked)
    steps: list[Step] = [Shell("true"), Shell("echo before-$((1+1))"), FILL_THE_WINDOW, work, work]
    turn = hooked.turn("Get help.", Submit(), *delegate(hooked), subagent=steps)
    assert "before-2" in turn.of("compaction")[0].text
    assert "before-2" not in work.told
    assert work.missed(texts) == []
