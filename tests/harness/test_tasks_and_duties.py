"""What the agent needs from the user, and the user's recurring chores."""

import json

from lab import Lab, Reply, Request, Shell, Submit, Terminal
from story import TASK, forget_everything

TITLE = "Name the staging bucket"
ASSIGN = Shell(f"intent-review task assign --kind answer --title '{TITLE}' --why 'The upload needs it'")
ANSWER = "orders-staging-서울"
CHORE = "Summarise the week in NOTES.md"


def deliveries(requests: list[Request]) -> int:
    return sum(ANSWER in request.news for request in requests)


def test_a_task_survives_a_compaction_and_its_answer_is_delivered_once(hooked: Lab) -> None:
    assigned = hooked.turn(f"{TASK}.", Submit(), ASSIGN)
    assert "#1" in assigned.after(1).news
    assert TITLE in hooked.cli("task", "list").stdout
    assert TITLE in forget_everything(hooked)[0].told

    def answer(_: Request) -> Shell:
        hooked.cli("task", "answer", "1", ANSWER)
        return Shell("true")

    turn = hooked.turn("Carry on.", Submit(), answer, Submit(), Shell("touch uploaded"))
    assert ANSWER in turn.after(1).news
    assert hooked.exists("uploaded")
    later = hooked.turn("Anything else?", Submit())
    assert deliveries([*turn.main, *later.main]) == 1
    assert TITLE not in hooked.cli("task", "list").stdout


def test_an_answer_that_looks_like_a_secret_never_reaches_the_model(hooked: Lab) -> None:
    secret = "ghp_" + "a1B2c3D4e5F6" * 3
    hooked.turn("Upload it.", Submit(), ASSIGN)
    assert hooked.turn(f"Answer to #1: {secret}").main == []
    assert secret not in hooked.turn("Go on.", Submit()).last.text


def test_a_duty_blocks_one_stop_and_is_recorded_when_done(hooked: Lab) -> None:
    hooked.cli("duty", "add", "unattended", "--every", "7d", "--prompt", CHORE, "--headless")
    turn = hooked.turn("Hello.", Submit(), Reply(), Shell("intent-review duty done unattended"))
    assert CHORE not in turn.after(0).text
    assert CHORE in turn.after(1).news
    assert len(turn.main) == 4
    assert completed(hooked)

    hooked.new_session()
    assert CHORE not in hooked.turn("Hello again.", Submit()).last.text


def test_a_duty_waits_for_a_person_and_does_not_loop_when_ignored(hooked: Lab) -> None:
    hooked.cli("duty", "add", "weekly", "--every", "7d", "--prompt", CHORE)
    headless = hooked.turn("Hello.", Submit())
    assert CHORE not in headless.last.text
    assert "task assign" not in headless.last.text

    hooked.new_session()
    with Terminal(hooked) as terminal:
        first = terminal.turn("Hello there.", Submit(), Reply())
        second = terminal.turn("Never mind that.", Submit())
    assert "task assign" in first.first.told
    assert CHORE in first.after(1).news
    assert (len(first.main), len(second.main)) == (3, 2)
    assert "problem" not in second.shown
    assert not completed(hooked)


def completed(lab: Lab) -> bool:
    (duty,) = json.loads(lab.cli("duty", "list", "--json").stdout)["duties"]
    return duty["last_completed"] is not None
