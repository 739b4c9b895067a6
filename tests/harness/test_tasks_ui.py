"""`intent-review tasks` and the `/my-tasks` pane, used through tmux beside the real Claude Code."""

import os
import shlex
import signal

from lab import Claude, Reply, Shell, Submit, Terminal, product
from story import BROKEN, GATED, ORDERS, ORIGINAL, OVERWRITE, PROMPT, PROTECT, original_is_intact

QUESTION = "보고서의 기준 통화는 무엇인가요?"
ANSWER = "--원화 기준"
OPTION = "모두 남긴다"
SECRET = "ghp_" + "a1B2c3D4e5F6" * 3
ASSIGN = "intent-review task assign --why 'Both occur in the data'"
TASKS = (
    Shell(f"{ASSIGN} --kind choose --title '중복 주문은?' --option '지운다' --option '{OPTION}'"),
    Shell(f"{ASSIGN} --kind answer --title '{QUESTION}'"),
)


def begin(ui: Terminal) -> None:
    """Leaves the session idle, with two tasks and a denied call."""
    ui.lab.write(ORDERS, ORIGINAL)
    assert BROKEN in ui.turn(PROMPT, Submit(PROTECT), *TASKS, OVERWRITE).after(3).news
    assert original_is_intact(ui.lab)


def key(ui: Terminal, name: str, then: str) -> None:
    assert then not in ui.screen
    ui.press(name)
    ui.see(then)


def paste(ui: Terminal, text: str) -> None:
    ui.tmux("set-buffer", "--", text, ";", "paste-buffer", "-p")
    ui.see(text[:12])


def answer_after_a_refusal(ui: Terminal) -> None:
    """Types into an open field, up to the last Enter."""
    paste(ui, f"{ANSWER} {SECRET}")
    key(ui, "Enter", "looks like a secret")
    ui.see("put it where")
    ui.press("C-w")
    ui.until(lambda: SECRET[:8] not in ui.screen)
    assert ANSWER in ui.screen
    ui.expect(Submit())


def assert_each_arrives_once(ui: Terminal) -> None:
    """The answer that was sent wakes the session. The saved choice and the approval wait for a prompt."""
    woken = ui.finish()
    assert ANSWER in woken.first.news
    ui.until(lambda: ANSWER in ui.screen)
    assert f"Option 2: {OPTION}" not in woken.last.told
    last = ui.turn("Try that again.", Submit(), OVERWRITE).last
    assert (last.told.count(ANSWER), last.told.count(f"Option 2: {OPTION}")) == (1, 1)
    assert SECRET not in last.text
    assert not original_is_intact(ui.lab)


def test_the_view_sends_saves_and_approves_in_korean_at_60_columns(claude: Claude) -> None:
    claude.install()
    with Terminal(claude) as ui:
        ui.tmux("new-window", "-c", str(claude.project), str(product.binary()), "tasks")
        ui.tmux("resize-window", "-x", "60", "-y", "30")
        ui.see("No tasks for you")
        ui.tmux("last-window")
        begin(ui)
        ui.tmux("last-window")
        ui.see("Calls that a constraint stopped")
        assert "2 tasks for you (" in ui.screen, "a plain denial is not counted"
        key(ui, "2", f"Option 2: {OPTION}")
        key(ui, "Tab", "1 task for you")
        key(ui, "Down", "a approve once")
        key(ui, "ㅁ", "run once?")
        key(ui, "Enter", "Approved once")
        key(ui, "ㄱ", f"Answer to #2: {QUESTION}")
        answer_after_a_refusal(ui)
        assert ui.tmux("display-message", "-p", "#{cursor_x}").strip() == "15", "a syllable is two cells"
        key(ui, "Enter", "task #2 is closed")
        ui.tmux("last-window")
        assert_each_arrives_once(ui)


def test_the_pane_does_the_same_and_keeps_the_count_under_the_prompt(claude: Claude) -> None:
    claude.cli("init", "--host", "claude")
    with Terminal(claude) as ui:
        begin(ui)
        ui.see("2 tasks for you: /my-tasks")
        assert ui.screen.count("2 tasks for you") == 1
        ui.type("/my-tasks")
        ui.see("Esc close")
        key(ui, "2", "Save for next prompt")
        key(ui, "Tab", "1 task for you")
        key(ui, "Down", "a: Approve once")
        key(ui, "a", "Send now")
        key(ui, "Enter", "approved a1")
        key(ui, "ㄱ", "new line")
        answer_after_a_refusal(ui)
        key(ui, "Enter", "task #2 is closed")
        ui.until(lambda: "task for you: /my-tasks" not in ui.screen)
        ui.press("Escape")
        ui.until(lambda: "Esc close" not in ui.screen)
        ui.see(f"Answer to #2: {ANSWER}")
        assert_each_arrives_once(ui)
        assert "NOT USER INPUT" not in claude.requests[-1].told


def test_with_the_mod_no_line_for_the_model_is_shown_and_an_answer_from_outside_is_the_users(claude: Claude) -> None:
    claude.cli("init", "--host", "claude")
    with Terminal(claude) as ui:
        turn = ui.turn("Hello.", Reply(), Submit(), TASKS[1])
        assert GATED in turn.after(0).news
        ui.see("one more step")
        assert not any(text in ui.screen for text in (GATED, "problem"))
        ui.see("respond in `/my-tasks`")
        ui.expect(Submit())
        claude.cli("task", "answer", "1", "--", ANSWER)
        news = ui.finish().first.news
        assert (news.count(ANSWER), "NOT USER INPUT" in news) == (1, False)
        ui.see(f"Answer to #1: {ANSWER}")


def test_the_pane_spells_out_escape_codes_and_never_moves_an_answer_to_another_task(claude: Claude) -> None:
    claude.cli("init", "--host", "claude")
    with Terminal(claude) as ui:
        begin(ui)
        claude.cli("constraint", "add", "--pin", "odd \x1b[2J \u202e text")
        ui.type("/my-tasks")
        ui.see(r"odd \u{1b}[2J \u{202e} text")
        key(ui, "r", "new line")
        paste(ui, ANSWER)
        claude.cli("task", "choose", "1", "1", "--later")
        ui.see("closed meanwhile")
        ui.press("Enter")
        key(ui, "Escape", "Esc close")
        assert "r: Answer" not in ui.screen
        key(ui, "Down", "r: Answer")
        assert ANSWER not in claude.cli("task", "list", "--json").stdout


def test_when_the_mod_does_not_load_the_hooks_and_the_status_line_still_work(claude: Claude) -> None:
    claude.cli("init", "--host", "claude")
    (claude.data / "plugins/claude/mod/pane.tsx").write_text("not a module {")
    with Terminal(claude) as ui:
        begin(ui)
        ui.see("2 tasks for you")
        ui.expect(Submit())
        claude.cli("task", "answer", "2", "--", ANSWER)
        assert ANSWER in ui.finish().first.news
        ui.see("1 task for you")
        assert "/my-tasks" not in ui.screen


def test_the_view_gives_the_terminal_back_however_it_ends(claude: Claude) -> None:
    claude.share_compiled()
    view = f"sh -c 'echo $$ >pid; exec \"$0\" tasks' {shlex.quote(str(product.binary()))}"
    script = f"stty -g >before; {view}; stty -g >after; echo it-ended; exec cat"
    with Terminal(claude) as ui:
        for ending in ("q", "C-c", signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            ui.tmux("new-window", "-c", str(claude.project), "sh", "-c", script)
            ui.see("No agent session has run")
            if isinstance(ending, str):
                ui.press(ending)
            else:
                os.kill(int((claude.project / "pid").read_text()), ending)
            ui.see("it-ended")
            assert (claude.project / "after").read_text() == (claude.project / "before").read_text()
            assert ui.tmux("display-message", "-p", "#{alternate_on} #{cursor_flag}").strip() == "0 1"
            paste(ui, "pasted")
            assert "200~" not in ui.screen
    assert not claude.exists(".intent-review")


def test_without_a_terminal_the_view_names_the_command_that_prints(claude: Claude) -> None:
    done = claude.cli("tasks", check=False)
    assert (done.returncode, done.stdout) == (1, "")
    assert "needs a terminal" in done.stderr
    assert "intent-review task list" in done.stderr


def test_a_pause_shows_under_the_prompt_and_a_chat_command_leaves_the_box_empty(claude: Claude) -> None:
    claude.cli("init", "--host", "claude")
    with Terminal(claude) as ui:

        def under_the_prompt() -> str:
            return ui.screen.rsplit("\u2500" * 20, 1)[-1]

        ui.type("intent-review pause")
        ui.until(lambda: "paused" in under_the_prompt())
        ui.type("intent-review resume")
        ui.until(lambda: "paused" not in under_the_prompt())
        assert "intent-review resume" not in ui.turn("Hello.", Submit()).first.news
