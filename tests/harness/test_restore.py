"""A constraint comes back, word for word, wherever the conversation loses it."""

import pytest

from lab import Claude, Codex, Gemini, Lab, Reply, Shell, Submit
from story import (
    BROKEN,
    CONSTRAINT,
    FILL_THE_WINDOW,
    GATED,
    LONG_LOG,
    ORDERS,
    OVERWRITE,
    PROMPT,
    QUOTE,
    Worker,
    add,
    forget_everything,
    original_is_intact,
    state_200_constraints,
    state_the_constraint,
)

claude_and_codex = pytest.mark.parametrize("lab", ["claude", "codex"], indirect=True)


def test_without_the_hooks_a_compaction_loses_the_constraint(lab: Lab) -> None:
    lab.turn(PROMPT, Reply(text=f"Understood: {CONSTRAINT}"))
    turn = lab.turn(LONG_LOG, Shell("true"), FILL_THE_WINDOW)
    assert QUOTE in turn.first.text
    assert CONSTRAINT in turn.first.text
    assert QUOTE not in turn.last.text
    assert CONSTRAINT not in turn.last.text


@claude_and_codex
def test_a_message_that_is_compacted_away_before_its_review_comes_back(hooked: Lab) -> None:
    turn = hooked.turn(PROMPT, Reply(Shell("touch early"), full=True), Submit(add(CONSTRAINT, QUOTE)), Shell("touch a"))
    assert GATED in turn.of("compaction")[0].text + turn.after(0).text
    assert PROMPT in turn.after(0).told
    assert hooked.exists("a")
    assert not hooked.exists("early")


def test_an_unreviewed_message_of_an_earlier_turn_survives_compaction_in_gemini(gemini: Gemini) -> None:
    """Gemini CLI never compacts the current turn, so only a message that an earlier turn ignored can be lost."""
    gemini.install()
    gemini.turn(PROMPT, Reply())
    turn = gemini.turn(
        LONG_LOG, Reply(Shell("touch early"), full=True), Submit(add(CONSTRAINT, QUOTE)), Shell("touch a")
    )
    assert PROMPT in turn.of("compaction")[0].text
    assert PROMPT in turn.after(0).told
    assert gemini.exists("a")
    assert not gemini.exists("early")


@claude_and_codex
def test_a_session_resumed_in_another_folder_keeps_its_constraints(hooked: Lab) -> None:
    state_the_constraint(hooked)
    hooked.quit()
    hooked.move_to(hooked.home / "elsewhere")
    hooked.install()
    assert CONSTRAINT in forget_everything(hooked)[0].told


@claude_and_codex
def test_a_fork_inherits_the_constraints_and_then_goes_its_own_way(hooked: Claude | Codex) -> None:
    state_the_constraint(hooked)
    parent = hooked.session
    hooked.fork()
    turn = hooked.turn("Try another way.", Submit(), OVERWRITE)
    assert hooked.session != parent
    assert BROKEN in turn.after(1).news
    assert CONSTRAINT in forget_everything(hooked)[0].told

    withdrawal = {"op": "remove", "id": "c1", "source_quote": "You may edit the original now"}
    hooked.turn("You may edit the original now.", Submit(withdrawal), Shell(f"touch {ORDERS} edited"))
    assert hooked.exists("edited")

    hooked.quit()
    hooked.session = parent
    assert BROKEN in hooked.turn("Back here.", Submit(), OVERWRITE).after(1).news
    assert original_is_intact(hooked)


def test_200_korean_constraints_all_reach_the_model_before_its_next_work_runs(hooked: Lab) -> None:
    texts = state_200_constraints(hooked)
    assert sum(map(len, texts)) > 10_000, "past Claude Code's limit"
    work = Worker(hooked)
    forget_everything(hooked, work, work)
    assert work.missed(texts) == []
