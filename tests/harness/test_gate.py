"""No work before the user's message is reviewed, and what that costs the model."""

import re

from lab import Lab, Reply, Request, Shell, Submit, Write
from story import CONSTRAINT, GATED, ORDERS, ORIGINAL, PROMPT, PROTECT, add


def test_work_is_denied_before_the_review_and_allowed_after_it(hooked: Lab) -> None:
    hooked.write(ORDERS, ORIGINAL)
    turn = hooked.turn(
        PROMPT,
        Shell("touch early"),
        Write("early.txt", "x\n"),
        Submit(add(CONSTRAINT, "words that the user never said")),
        Shell("touch after-a-bad-review"),
        Submit(PROTECT),
        Shell("touch late"),
        Write("late.txt", "x\n"),
    )
    for step in (0, 1, 3):
        assert GATED in turn.after(step).news
    assert PROMPT in turn.after(0).news
    assert "source_quote" in turn.after(2).news
    assert not any(map(hooked.exists, ["early", "early.txt", "after-a-bad-review"]))
    assert all(map(hooked.exists, ["late", "late.txt"]))
    assert len(turn.main) == 8, "nothing held up the end of the turn"

    again = hooked.turn("Now sort it.", Shell("touch next"), Submit(), Shell("touch sorted"))
    assert GATED in again.after(0).news
    assert not hooked.exists("next")
    assert hooked.exists("sorted")


def test_a_submission_beside_the_first_work_costs_no_extra_request(hooked: Lab) -> None:
    turn = hooked.turn("Look around.", Reply(Submit(), Shell("echo one-$((1+1))"), Shell("touch two")))
    assert len(turn.main) == 2
    assert GATED not in turn.last.news
    assert "one-2" in turn.last.news
    assert hooked.exists("two")


def test_a_stop_without_a_review_is_blocked_once_and_the_lock_outlives_the_turn(hooked: Lab) -> None:
    turn = hooked.turn(PROMPT)
    assert len(turn.main) == 2
    assert f"intent-review submit {turn.first.review}" in turn.last.news
    assert turn.last.review == turn.first.review, "our own Stop reason opened no review"

    later = hooked.turn("Go on.", Shell("touch early"), Submit(), Shell("touch late"))
    assert later.first.review.startswith("r2-")
    assert GATED in later.after(0).news
    assert PROMPT in later.after(0).news
    assert not hooked.exists("early")
    assert hooked.exists("late")


def test_users_text_in_a_submission_stays_text(hooked: Lab) -> None:
    words = "never run $(touch pwned) or `touch pwned` on <main> & don't ask"
    hooked.turn(f"One thing: {words}", Submit(add(words, words)), Shell("touch late"))
    assert hooked.exists("late")
    assert not hooked.exists("pwned")
    assert words in hooked.cli("status", "--json").stdout


def test_the_quoted_argument_form_is_taken_too(hooked: Lab) -> None:
    def submit(request: Request) -> Shell:
        operations = '[{"op": "add", "id": "c1", "text": "Use tabs only", "source_quote": "use tabs"}]'
        return Shell(f"intent-review submit {request.review} '{operations}'")

    turn = hooked.turn("Please use tabs.", submit, Shell("touch late"))
    assert hooked.exists("late")
    assert "Use tabs only" in hooked.cli("status").stdout
    assert not re.search(r"&lt;|&gt;", turn.first.news), "Gemini CLI garbles < and > in the instructions"


def test_pause_typed_in_chat_opens_the_gate_until_resume(hooked: Lab) -> None:
    hooked.turn("Hello.", Submit())
    hooked.turn("intent-review pause")
    hooked.turn("Make a file.", Shell("touch while-paused"))
    assert hooked.exists("while-paused")

    hooked.turn("intent-review resume")
    turn = hooked.turn("Make another.", Shell("touch resumed"), Submit())
    assert GATED in turn.after(0).news
    assert not hooked.exists("resumed")
