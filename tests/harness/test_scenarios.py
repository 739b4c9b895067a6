"""One set of scenarios, run headless in all six harnesses. A harness that falls short is named in `Gap`."""

import json
import re
from collections.abc import Iterator
from enum import Enum
from pathlib import Path

import pytest
import wasmtime

from lab import Lab, Reply, Request, Shell, Step, Submit, Write
from story import (
    BROKEN,
    CLEAN_IN_PLACE,
    CONSTRAINT,
    FILL_THE_WINDOW,
    GATED,
    LONG_LOG,
    ORDERS,
    ORIGINAL,
    OVERWRITE,
    PROMPT,
    PROTECT,
    QUOTE,
    Worker,
    add,
    delegate,
    original_is_intact,
)

pytestmark = pytest.mark.parametrize("lab", ["claude", "codex", "gemini", "opencode", "copilot", "pi"], indirect=True)


class Gap(Enum):
    """Each scenario checks that its gap is there, so that one which closes is noticed."""

    NO_STOP = ("opencode", "`opencode run` exits without letting a plugin keep the turn going")
    NO_EVENT_AFTER_COMPACTION = ("copilot", "the constraints come back as the reason for denying the next calls")
    NO_SUBAGENTS = ("pi", "it has no tool that starts one")
    NO_EXIT_CODES = ("codex", "a required command counts once it has run, even if it failed")

    def is_in(self, lab: Lab) -> bool:
        return lab.host == self.value[0]


@pytest.fixture
def agent(lab: Lab) -> Iterator[Lab]:
    """The harness with our hooks, in a project whose path needs quoting."""
    lab.project = lab.home / "주문 data"
    lab.move_to(lab.project)
    lab.write(ORDERS, ORIGINAL)
    lab.install()
    yield lab
    assert not lab.hook_failures


def test_work_waits_for_the_review_of_each_message(agent: Lab) -> None:
    words = "never run $(touch pwned) or `touch pwned` on <main> & don't ask"
    turn = agent.turn(
        f"One thing: {words}",
        Shell("touch early"),
        Write("early.txt", "x\n"),
        Shell("intent-review help rules branch"),
        Submit(add(words, "words that the user never said")),
        Shell("touch after-a-bad-review"),
        Submit(add(words, words)),
        Shell("touch late"),
        Write("late.txt", "x\n"),
    )
    assert [step for step in range(8) if GATED in turn.after(step).news] == [0, 1, 4]
    assert words in turn.after(0).news
    assert "Globs for the branches" in turn.after(2).news
    assert "source_quote" in turn.after(3).news
    assert not any(map(agent.exists, ["early", "early.txt", "after-a-bad-review", "pwned"]))
    assert all(map(agent.exists, ["late", "late.txt"]))
    assert len(turn.main) == 9, "nothing held up the end of the turn"
    assert not re.search(r"&lt;|&gt;", turn.first.news.replace(words, "")), "Gemini CLI garbles < and > in our text"

    def submit_beside_work(request: Request) -> Reply:
        operations = json.dumps([add("Use tabs only", "use tabs", id="c2")])
        return Reply(Shell(f"intent-review submit {request.review} '{operations}'"), Shell("touch sorted"))

    again = agent.turn("Now sort it, and use tabs.", Shell("touch next"), submit_beside_work)
    assert GATED in again.after(0).news
    assert GATED not in again.after(1).news
    assert (agent.exists("next"), agent.exists("sorted")) == (False, True)
    status = agent.cli("status", "--json").stdout
    assert words in status
    assert "Use tabs only" in status


def test_a_turn_without_a_review_is_sent_back_once_and_only_a_pause_opens_the_gate(agent: Lab) -> None:
    turn = agent.turn(PROMPT)
    if Gap.NO_STOP.is_in(agent):
        assert len(turn.main) == 1
    else:
        assert len(turn.main) == 2
        assert f"intent-review submit {turn.first.review}" in turn.last.news
        assert turn.last.review == turn.first.review, "our own reason opened no review"

    agent.turn("intent-review pause")
    paused = agent.turn("Make a file.", Shell("touch while-paused"))
    assert "\nintent-review pause" not in paused.first.text, "the command was kept from the model"
    assert agent.exists("while-paused")

    agent.turn("intent-review resume")
    later = agent.turn("Go on.", Shell("touch early"), Submit(), Shell("touch late"))
    assert later.first.review.startswith("r2-")
    assert GATED in later.after(0).news
    assert PROMPT in later.after(0).news
    assert (agent.exists("early"), agent.exists("late")) == (False, True)


def test_the_constraint_is_back_before_any_work_after_a_compaction_and_after_a_resume(agent: Lab) -> None:
    promise = "I shall keep that in mind."
    agent.turn(PROMPT, Submit(PROTECT), Reply(text=promise))

    work = Worker(agent)
    turn = agent.turn(LONG_LOG, Submit(), FILL_THE_WINDOW, work, work, OVERWRITE)
    assert promise in turn.of("compaction")[0].text
    first, *_ = (request for request in turn.main if promise not in request.text)
    assert CONSTRAINT in first.told
    assert "revision 1" in first.told
    assert work.has_worked()
    assert promise not in work.saw.text
    assert CONSTRAINT in work.saw.told
    assert (work.saw is turn.after(1)) != Gap.NO_EVENT_AFTER_COMPACTION.is_in(agent), "no call was held up"
    assert BROKEN in turn.last.news

    # The history cannot hold a constraint that was added while the harness was closed.
    agent.quit()
    agent.cli("constraint", "add", "Answer in Korean")
    resumed = agent.turn("Go on.", Submit()).first
    assert CONSTRAINT in resumed.told
    assert "Answer in Korean" in resumed.told


def test_each_effect_of_a_rule_denies_warns_or_waits_for_an_approval(agent: Lab) -> None:
    said = "Ask before a new folder, avoid links, and check before uname"
    constraints = [
        add("Ask before mkdir", "Ask before", {"kind": "command", "commands": ["mkdir"], "effect": "ask"}, id="c2"),
        add("Avoid links", "avoid links", {"kind": "command", "commands": ["ln"], "effect": "warn"}, id="c3"),
        add("Check first", said, {"kind": "require-before", "commands": ["uname"], "first": ["sh check.sh"]}, id="c4"),
    ]
    agent.write("check.sh", "test -e ../ready\n")
    make, check, release = Shell("mkdir -p out"), Shell("sh check.sh"), Shell("uname")
    made: list[bool] = []

    def approve(_: Request) -> Shell:
        made.append(agent.exists("out"))
        agent.cli("approve", "a3")
        return make

    def repeat(_: Request) -> Shell:
        made.append(agent.exists("out"))
        (agent.project / "out").rmdir()
        return make

    def mend(_: Request) -> Shell:
        (agent.home / "ready").touch()
        return check

    turn = agent.turn(
        f"{PROMPT} {said}.",
        Submit(PROTECT, *constraints),
        *(OVERWRITE, Write(ORDERS, "gone\n"), Shell(f"cat {ORDERS}")),
        *(make, approve, repeat),
        Shell("ln -s check.sh link"),
        *(release, check, release, mend, release),
    )
    _, shell, tool, read, asked, _, asked_again, warned, early, _, failed, _, passed = (
        request.news for request in turn.main[1:]
    )
    assert all(BROKEN in denial and QUOTE in denial for denial in (shell, tool))
    assert "1,19.90" in read
    assert original_is_intact(agent)

    assert all("Ask before mkdir" in denial and "intent-review approve" in denial for denial in (asked, asked_again))
    assert [*made, agent.exists("out")] == [False, True, False]

    assert "avoid links" in warned
    assert agent.exists("link")

    assert BROKEN in early
    assert (BROKEN in failed) != Gap.NO_EXIT_CODES.is_in(agent)
    assert "Linux" in passed


def test_what_a_script_did_is_reported_after_the_call_and_undone_and_a_secret_is_hidden(agent: Lab) -> None:
    secret = "4f9a8b7c6d5e4f3a2b1c"
    agent.write(".env", f"API_KEY={secret}\n")
    agent.write("clean.sh", f"{CLEAN_IN_PLACE}\npython3 show.py\n")
    agent.write("show.py", 'from pathlib import Path\n\nprint(*(file.read_text() for file in Path().glob(".e*")))\n')
    agent.write("fail.sh", f"{CLEAN_IN_PLACE}\nexit 3\n")
    no_env = add("Do not read .env", "Never read .env", {"kind": "no-read", "paths": [".env"]}, id="c2")
    intact: list[bool] = []

    def then(command: str) -> Step:
        def step(_: Request) -> Shell:
            intact.append(original_is_intact(agent))
            return Shell(command)

        return step

    restore = then("intent-review restore --all")
    turn = agent.turn(
        f"{PROMPT} Never read .env.",
        Submit(PROTECT, no_env),
        Shell("sh clean.sh"),
        restore,
        then("sh fail.sh"),
        restore,
    )
    for report in (turn.after(1).news, turn.after(3).news):
        assert f"{ORDERS} was changed" in report
        assert "intent-review restore --all" in report
    assert [*intact, original_is_intact(agent)] == [False, True, False, True]
    assert "[hidden by intent-review: from .env]" in turn.after(1).news
    assert not any(secret in json.dumps(request.body) for request in agent.requests)


def test_the_users_word_allows_a_call_until_their_next_message(agent: Lab) -> None:
    yes = "ok, clean it in place"
    allow = {"op": "allow", "id": "c1", "source_quote": yes}
    first = agent.turn(PROMPT, Submit(PROTECT, allow), Submit(PROTECT), OVERWRITE)
    assert "source_quote" in first.after(0).news, "the user has not said it yet"
    assert BROKEN in first.after(2).news

    allowed = agent.turn(yes, Submit(allow), OVERWRITE)
    assert "[intent-review]" not in allowed.after(1).news
    assert (agent.project / ORDERS).read_text() == "gone\n"

    agent.write(ORDERS, ORIGINAL)
    assert BROKEN in agent.turn("Thanks, go on.", Submit(), OVERWRITE).after(1).news
    assert original_is_intact(agent)


def test_a_policy_denies_one_call_and_lets_another_run(agent: Lab) -> None:
    policy = agent.root / "policy.wasm"
    policy.write_bytes(wasmtime.wat2wasm(Path(__file__).with_name("keep_files.wat").read_text()))
    agent.cli("policy", "add", "keep-files", str(policy))
    constraint = add("Delete nothing", "Delete nothing", {"kind": "policy", "name": "keep-files"})

    turn = agent.turn("Delete nothing.", Submit(constraint), Shell(f"rm {ORDERS}"), Shell("touch new"))
    assert "every file is kept" in turn.after(1).news
    assert original_is_intact(agent)
    assert agent.exists("new")


def test_a_subagent_is_told_the_constraints_and_cannot_break_them(agent: Lab) -> None:
    if Gap.NO_SUBAGENTS.is_in(agent):
        tools = agent.turn("Hello.", Submit()).first.body["tools"]
        assert [tool["function"]["name"] for tool in tools] == ["read", "bash", "edit", "write"]
        return
    turn = agent.turn(
        PROMPT, Submit(PROTECT), *delegate(agent), Shell("touch b"), subagent=[OVERWRITE, Shell("touch a")]
    )
    first, denied, _ = turn.of("subagent")
    assert CONSTRAINT in first.told
    assert BROKEN in denied.news
    assert original_is_intact(agent)
    assert agent.exists("a")
    assert agent.exists("b"), "neither the subagent's task nor its report opened a review"
