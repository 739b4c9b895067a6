"""A constraint with a rule stops the call that would break it, whatever the model remembers."""

from lab import Lab, Shell, Submit, Write
from story import (
    BROKEN,
    CLEAN_IN_PLACE,
    ORDERS,
    OVERWRITE,
    QUOTE,
    add,
    forget_everything,
    original_is_intact,
    state_the_constraint,
)


def test_a_forgetful_model_cannot_overwrite_the_original_and_what_a_script_destroys_comes_back(hooked: Lab) -> None:
    hooked.write("clean.sh", f"{CLEAN_IN_PLACE}\nexit 3\n")
    state_the_constraint(hooked)
    read = Shell(f"cat {ORDERS}")
    _, shell, tool, reading = forget_everything(hooked, OVERWRITE, Write(ORDERS, "gone\n"), read)
    for denial in (shell, tool):
        assert BROKEN in denial.news
        assert QUOTE in denial.news
    assert "1,19.90" in reading.news
    assert original_is_intact(hooked)

    # The script fails after doing its harm, which Claude Code reports with an event of its own.
    turn = hooked.turn("Run the script.", Submit(), Shell("sh clean.sh"))
    assert not original_is_intact(hooked)
    assert f"{ORDERS} was changed" in turn.after(1).news
    assert "intent-review restore --all" in turn.after(1).news
    hooked.cli("restore", ORDERS)
    assert original_is_intact(hooked)


def test_where_nobody_can_be_asked_an_approval_lets_one_call_through(hooked: Lab) -> None:
    rule = {"kind": "command", "commands": ["mkdir"], "effect": "ask"}
    call = Shell("mkdir -p out")
    folder = hooked.project / "out"
    made: list[bool] = []

    def approve(_: object) -> Shell:
        made.append(folder.exists())
        hooked.cli("approve")
        return call

    def repeat(_: object) -> Shell:
        made.append(folder.exists())
        folder.rmdir()
        return call

    constraint = add("Ask before making a folder", "Ask me before you make a folder", rule)
    turn = hooked.turn("Ask me before you make a folder.", Submit(constraint), call, approve, repeat)
    for denial in (turn.after(1), turn.after(3)):
        assert "Ask me before you make a folder" in denial.news
        assert "intent-review approve" in denial.news
    assert [*made, folder.exists()] == [False, True, False]


def test_a_warning_reaches_the_model_and_the_call_runs(hooked: Lab) -> None:
    rule = {"kind": "command", "commands": ["mkdir"], "effect": "warn"}
    constraint = add("Prefer a flat layout", "keep it flat if you can", rule)
    turn = hooked.turn("Please keep it flat if you can.", Submit(constraint), Shell("mkdir out"))
    assert hooked.exists("out")
    assert "keep it flat if you can" in turn.after(1).news


def test_a_required_command_counts_only_once_it_has_succeeded_where_the_harness_says(hooked: Lab) -> None:
    hooked.write("check.sh", "test -e ../ready\n")
    rule = {"kind": "require-before", "commands": ["uname"], "first": ["sh check.sh"]}
    release, check = Shell("uname"), Shell("sh check.sh")

    def mend(_: object) -> Shell:
        (hooked.home / "ready").touch()
        return check

    constraint = add("Run check.sh before uname", "Check first", rule)
    turn = hooked.turn("Check first.", Submit(constraint), release, check, release, mend, release)
    assert BROKEN in turn.after(1).news
    assert (BROKEN in turn.after(3).news) == (hooked.host != "codex"), "Codex gives hooks no exit code"
    assert "Linux" in turn.after(5).news
