"""The plugin in the real OpenCode, on the component alone."""

import json
from collections.abc import Iterator

import pytest

from lab import Call, Delegate, Json, Reply, Shell, Submit, Tool, Write
from lab.opencode import OpenCode, Toasts

GATED = "has not been checked for constraints"
BROKEN = "breaks a constraint"
PROMPT = "Clean the orders, but don't touch the original."
TEXT = "Do not modify data/orders.csv"
ORIGINAL = "id,total\n1,20\n"
KEEP = {
    "op": "add",
    "id": "c1",
    "text": TEXT,
    "source_quote": "don't touch the original",
    "rules": [{"kind": "protect-path", "paths": ["data/orders.csv"]}],
}
OVERWRITE = Shell("echo cleaned > data/orders.csv")


@pytest.fixture
def bare() -> Iterator[OpenCode]:
    with OpenCode() as lab:
        lab.write("data/orders.csv", ORIGINAL)
        yield lab


@pytest.fixture
def opencode(bare: OpenCode) -> OpenCode:
    bare.cli("init", "--host", "opencode")
    return bare


def is_intact(lab: OpenCode) -> bool:
    return (lab.project / "data/orders.csv").read_text() == ORIGINAL


def test_work_waits_for_the_review_with_no_program_installed(opencode: OpenCode) -> None:
    opencode.run("rm", "-rf", opencode.data)

    turn = opencode.turn(PROMPT, Shell("touch early"), Submit(KEEP), Shell("touch late"))

    assert GATED in turn.after(0).news
    assert (opencode.exists("early"), opencode.exists("late")) == (False, True)
    assert TEXT in turn.shown
    assert any(TEXT in part.text for part in turn.last.parts if part.from_model), "it sees its own submission"
    assert "<name>intent-review</name>" in json.dumps(turn.first.body)
    assert TEXT in opencode.cli("status").stdout


def test_a_submission_sent_with_the_first_calls_costs_no_request(opencode: OpenCode) -> None:
    opencode.turn("Make two files.", Reply(Shell("touch a"), Submit(), Shell("touch b")))
    assert (opencode.exists("a"), opencode.exists("b")) == (True, True)


def test_a_constraint_outlives_compaction_resume_and_fork(opencode: OpenCode) -> None:
    turn = opencode.turn(PROMPT, Submit(KEEP), Reply(Shell("ls"), full=True), OVERWRITE)
    assert turn.of("compaction")
    assert PROMPT not in turn.after(1).text
    assert TEXT in turn.after(1).told
    assert BROKEN in turn.after(2).news

    for opencode.args in ([], ["--fork"]):
        before = opencode.session
        turn = opencode.turn("Carry on.", Submit(), OVERWRITE)
        assert (opencode.session != before) == bool(opencode.args)
        assert TEXT in turn.first.told
        assert BROKEN in turn.after(1).news
    assert is_intact(opencode)


def test_without_the_plugin_the_constraint_is_lost(bare: OpenCode) -> None:
    turn = bare.turn(PROMPT, Reply(Shell("ls"), full=True), OVERWRITE)
    assert "touch the original" not in turn.after(0).text
    assert not is_intact(bare)


def test_rules_bind_the_file_tools_a_workdir_symlinks_and_globs(opencode: OpenCode) -> None:
    (opencode.project / "alias.csv").symlink_to("data/orders.csv")
    attempts: list[Call] = [
        Write("data/orders.csv", "cleaned"),
        Tool("edit", {"filePath": "data/orders.csv", "oldString": "20", "newString": "30"}),
        Tool("bash", {"command": "rm orders.csv", "workdir": "data"}),
        Write("alias.csv", "cleaned"),
        Shell("rm data/*"),
    ]

    turn = opencode.turn(PROMPT, Submit(KEEP), *attempts, Write("data/clean.csv", "cleaned"))
    opencode.args = ["--model", "lab/gpt-5"]
    patch = Tool("apply_patch", {"patchText": "*** Begin Patch\n*** Delete File: data/orders.csv\n*** End Patch"})
    patched = opencode.turn("Carry on.", Submit(), patch)

    assert all(BROKEN in turn.after(1 + number).news for number in range(len(attempts)))
    assert BROKEN in patched.after(1).news
    assert is_intact(opencode)
    assert opencode.exists("data/clean.csv")


def test_a_grep_of_one_file_is_judged_as_its_folder_and_a_plan_is_no_change(opencode: OpenCode) -> None:
    opencode.run("git", "init", "--quiet")
    for name in ("data/readme.txt", "docs/a.txt", "docs/b.txt"):
        opencode.write(name, "total")
    rules = [{"kind": "no-read", "paths": ["data/orders.csv"]}, {"kind": "read-only"}]
    turn = opencode.turn(
        PROMPT,
        Submit(KEEP | {"rules": rules}),
        Tool("grep", {"pattern": "total", "path": "data/readme.txt"}),
        Tool("grep", {"pattern": "total", "path": "docs/a.txt"}),
        Write(".opencode/plans/1-plan.md", "The plan"),
    )
    assert BROKEN in turn.after(1).news
    assert "docs/b.txt" in turn.after(2).news, "OpenCode does search the folder"
    assert opencode.exists(".opencode/plans/1-plan.md")


def test_a_subagent_is_told_and_bound_but_not_gated(opencode: OpenCode) -> None:
    turn = opencode.turn(PROMPT, Submit(KEEP), Delegate("Clean up."), subagent=[OVERWRITE, Shell("touch helped")])

    assert turn.of("subagent")[0].told.count(TEXT) == 1
    assert "intent-review submit" not in turn.of("subagent")[0].told
    assert BROKEN in turn.of("subagent")[1].news
    assert is_intact(opencode)
    assert opencode.exists("helped")


def test_a_constraint_pinned_on_the_command_line_binds(opencode: OpenCode) -> None:
    opencode.cli("constraint", "add", TEXT, "--pin", "--rule", json.dumps(KEEP["rules"]))

    turn = opencode.turn("Clean the orders.", Submit(), OVERWRITE)

    assert TEXT in turn.first.told
    assert BROKEN in turn.after(1).news
    assert is_intact(opencode)


def test_a_call_that_needs_a_missing_policy_is_denied_with_the_cause(opencode: OpenCode) -> None:
    constraint = KEEP | {"rules": [{"kind": "policy", "name": "append-only"}]}
    turn = opencode.turn(PROMPT, Submit(constraint), OVERWRITE)
    assert "append-only: it is not installed" in turn.after(1).news
    assert is_intact(opencode)


def test_a_damaged_component_denies_work_and_says_the_way_out(opencode: OpenCode) -> None:
    (opencode.config / "plugins/intent-review/intent-review.wasm").write_bytes(b"")

    turn = opencode.turn(PROMPT, OVERWRITE)

    assert PROMPT in turn.first.told
    assert "init --host opencode" in turn.shown
    assert "[intent-review] failed" in turn.after(0).news
    assert is_intact(opencode)


def test_a_stop_with_a_review_pending_is_blocked_once(opencode: OpenCode) -> None:
    opencode.attend()
    opencode.script(Reply(text="Hello."), Submit(KEEP), Reply(text="Done."))

    opencode.prompt(PROMPT)
    opencode.settle()

    assert TEXT in opencode.cli("status").stdout
    assert [request.kind for request in opencode.requests].count("main") == 3


QUESTION = {"question": "Any limits?", "header": "Limits", "options": [{"label": "No", "description": "None"}]}


@pytest.mark.parametrize(
    ("kind", "call", "reply"),
    [
        ("question", Tool("question", {"questions": [QUESTION]}), {"answers": [[PROMPT]]}),
        ("permission", Shell("rm data/orders.csv"), {"reply": "reject", "message": PROMPT}),
    ],
)
def test_what_the_user_types_in_a_dialog_is_a_message(opencode: OpenCode, kind: str, call: Call, reply: Json) -> None:
    opencode.settings({"permission": {"bash": {"*": "allow", "rm *": "ask"}}})
    opencode.attend()
    opencode.script(Submit(), call, Shell("touch early"), Submit(KEEP), OVERWRITE, Reply())

    opencode.prompt("Tidy up.")
    opencode.reply(kind, reply)
    opencode.settle()

    assert GATED in opencode.requests[-3].news
    assert not opencode.exists("early")
    assert BROKEN in opencode.requests[-1].news


def test_both_scopes_make_one_review_and_remove_leaves_nothing(opencode: OpenCode) -> None:
    opencode.install()
    assert opencode.turn("Say hello.", Submit()).first.review.startswith("r1-")

    for scope in ("user", "project"):
        opencode.cli("remove", "--host", "opencode", "--scope", scope)

    assert not [*opencode.config.rglob("intent-review*"), *(opencode.project / ".opencode").rglob("intent-review*")]
    opencode.turn("Go on.", OVERWRITE)
    assert not is_intact(opencode)


def test_status_in_the_chat_is_shown_as_a_toast_and_never_reaches_the_model(opencode: OpenCode) -> None:
    with Toasts(opencode) as ui:
        ui.turn(PROMPT, Submit(KEEP))
        sent = len(opencode.requests)
        ui.type("intent-review status")
        ui.until(lambda: "checked as below" in ui.screen)
        assert len(opencode.requests) == sent
        assert "intent-review status" not in ui.turn("Carry on.", Submit()).last.text
