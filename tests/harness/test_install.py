"""`init`, `update`, `remove` and `doctor`, with each harness's own plugin commands."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from lab import Claude, Codex, Gemini, Json, Lab, Request, Shell, Submit, Terminal, product
from story import BROKEN, CONSTRAINT, GATED, OVERWRITE, PROMPT, PROTECT, QUOTE, forget_everything

PLUGIN = "intent-review@intent-review"


def build(lab: Lab, mark: str) -> Path:
    """A copy of the program, in a folder of its own, that `mark` makes a different build."""
    file = lab.root / f"download {mark}" / "intent-review"
    file.parent.mkdir()
    shutil.copy(product.binary(), file)
    with file.open("a") as program:
        program.write(mark)
    return file


def doctor(lab: Lab, program: Path | None = None) -> dict[str, Json]:
    """The worst finding of each check. The exit code must agree with them."""
    done = lab.run(program or product.binary(), "doctor", "--json", check=False)
    report = json.loads(done.stdout)
    findings = sorted(report["findings"], key=lambda finding: ["ok", "warning", "problem"].index(finding["level"]))
    assert done.returncode == (findings[-1]["level"] == "problem") == (not report["ok"])
    return {finding["check"]: finding for finding in findings}


def has_the_skill(request: Request) -> bool:
    """Claude Code lists a skill by its description, the others with its path."""
    skill = (product.REPOSITORY / "skills/intent-review/SKILL.md").read_text()
    description = skill.partition("description: ")[2][:40]
    return any(sign in json.dumps(request.body) for sign in (description, "intent-review/SKILL.md"))


def injections(request: Request) -> int:
    """How many texts hooks have put in the context. The skill's description names the mark too."""
    return request.told.count("[intent-review]") - request.told.count("marked [intent-review]")


def assert_gated_once(lab: Lab, name: str) -> None:
    """A message opens one review, work waits for it, and then goes ahead."""
    turn = lab.turn(f"Make {name}", Shell(f"touch early-{name}"), Submit(), Shell(f"touch {name}"))
    assert turn.after(0).news.count(GATED) == 1
    assert GATED not in turn.after(2).news
    assert (lab.exists(f"early-{name}"), lab.exists(name)) == (False, True)


def assert_not_hooked(lab: Lab) -> None:
    lab.new_session()
    turn = lab.turn("Make a file", Shell("touch unhooked"))
    assert lab.exists("unhooked")
    assert not has_the_skill(turn.last)


def disable_plugin(lab: Lab) -> None:
    if isinstance(lab, Codex):
        config = lab.config / "config.toml"
        enabled = f'[plugins."{PLUGIN}"]\nenabled = true'
        assert enabled in config.read_text()
        config.write_text(config.read_text().replace(enabled, enabled.replace("true", "false")))
    elif isinstance(lab, Claude):
        lab.run("claude", "plugin", "disable", PLUGIN)
    else:
        lab.run("gemini", "extensions", "disable", "intent-review")


def test_a_user_installs_works_through_a_compaction_updates_and_removes(lab: Lab) -> None:
    lab.data = lab.home / "내 자료 폴더"
    lab.env["INTENT_REVIEW_HOME"] = str(lab.data)
    lab.share_compiled()
    first = build(lab, "one")
    lab.run(first, "init", "--gemini-policy", "yes")
    shutil.rmtree(first.parent)
    assert not any(lab.project.iterdir())

    turn = lab.turn(PROMPT, Shell("touch a"), Submit(PROTECT), Shell("touch b"))
    assert GATED in turn.after(0).news
    assert (lab.exists("a"), lab.exists("b")) == (False, True)
    assert has_the_skill(turn.first)
    assert CONSTRAINT in forget_everything(lab)[0].told

    # The update lands in the middle of a turn, whose gate must stay shut and whose rule must hold.
    second = build(lab, "two")

    def update(_: Request) -> Shell:
        lab.run(second, "update")
        return Shell("touch c")

    turn = lab.turn("Go on", update, Submit(), Shell("touch d"), OVERWRITE)
    assert GATED in turn.after(0).news
    assert BROKEN in turn.after(3).news
    assert (lab.exists("c"), lab.exists("d")) == (False, True)
    current = (lab.data / "bin/intent-review").resolve()
    (earlier,) = (folder for folder in (lab.data / "versions").iterdir() if folder != current.parent)
    assert current.read_bytes() == second.read_bytes()

    # New sessions need only the new version.
    lab.new_session()
    shutil.rmtree(earlier)
    assert_gated_once(lab, "e")
    findings = doctor(lab, second)
    assert [findings[check]["level"] for check in ("plugin", "program", "firing", "state")] == ["ok"] * 4

    # So does the removal, after which the session goes on without us and without complaint.
    def remove(_: Request) -> Shell:
        lab.run(second, "remove")
        return Shell("touch f")

    # Codex keeps its hooks to the end of the turn.
    lab.turn("Finish", *([Submit()] if isinstance(lab, Codex) else []), remove)
    assert lab.exists("f")
    assert not lab.hook_failures
    lab.quit()
    assert "Nothing is installed" in lab.run(second, "remove").stdout
    assert_not_hooked(lab)
    stored = [json.loads(file.read_text()) for file in (lab.project / ".intent-review").rglob("*.json")]
    assert QUOTE in json.dumps(stored, ensure_ascii=False)
    assert doctor(lab)["installed"]["level"] == "problem"

    lab.quit()
    lab.run(second, "remove", "--purge")
    assert not lab.data.exists()
    assert list(lab.home.rglob("*intent-review*")) == []


def test_both_scopes_review_once_and_the_project_stands_in_for_a_disabled_plugin(lab: Lab) -> None:
    lab.install()
    alone = injections(lab.turn("Hello", Submit()).first)
    lab.cli("init")
    lab.new_session()
    first = lab.turn("Hello", Submit()).first
    assert injections(first) == alone
    assert first.review.startswith("r1-")
    assert_gated_once(lab, "a")
    assert lab.requests[-1].review.startswith("r2-")

    lab.quit()
    disable_plugin(lab)
    assert_gated_once(lab, "b")
    assert "disabled" in doctor(lab)["plugin"]["detail"]
    lab.cli("init")
    assert doctor(lab)["plugin"]["level"] == "ok"


def test_a_teammate_without_the_program_can_work_and_gets_the_skill(lab: Lab) -> None:
    lab.install()
    shutil.rmtree(lab.data)
    turn = lab.turn("Make a file", Shell("touch a"))
    assert lab.exists("a")
    assert "[intent-review]" not in turn.last.news
    assert has_the_skill(turn.first)
    with Terminal(lab) as terminal:
        assert "not installed, so it is off" in terminal.turn("Hello").shown


def test_update_refuses_to_run_in_the_agents_shell(lab: Lab) -> None:
    turn = lab.turn("Update it", Shell(f"{product.binary()} update"))
    assert "does not run inside an agent" in turn.after(0).news


def test_the_plugin_folder_installs_by_hand(lab: Lab) -> None:
    """In Codex, this shows that the Agent Plugins manifest leaves the hooks on."""
    folder = shutil.copytree(product.REPOSITORY / "plugin" / lab.host, lab.root / "plugin")
    lab.cli("update")
    if isinstance(lab, Gemini):
        lab.run("gemini", "extensions", "install", folder, "--consent")
    else:
        lab.run(lab.host, "plugin", "marketplace", "add", folder)
        lab.run(lab.host, "plugin", "add" if isinstance(lab, Codex) else "install", PLUGIN)
    assert_gated_once(lab, "a")

    # `init` takes over from it.
    lab.new_session()
    lab.cli("init")
    shutil.rmtree(folder)
    assert_gated_once(lab, "b")


def test_the_claude_plugin_passes_strict_validation(claude: Claude) -> None:
    claude.cli("init")
    for folder in (product.REPOSITORY / "plugin/claude", claude.data / "plugins/claude"):
        for manifest in ("plugin.json", "marketplace.json"):
            claude.run("claude", "plugin", "validate", "--strict", folder / ".claude-plugin" / manifest)


def test_update_respects_a_claude_plugin_that_the_user_disabled_or_uninstalled(claude: Claude) -> None:
    claude.cli("init")
    disable_plugin(claude)
    claude.run(build(claude, "two"), "update")
    assert "disabled" in doctor(claude)["plugin"]["detail"]
    claude.run("claude", "plugin", "uninstall", PLUGIN)
    assert "no longer in Claude Code" in claude.cli("update").stdout
    assert_not_hooked(claude)


@pytest.mark.parametrize("theirs", [None, {"type": "command", "command": "date"}])
def test_claude_gets_our_status_line_only_where_there_is_none(claude: Claude, theirs: Json | None) -> None:
    def status_line() -> Json | None:
        line: Json | None = json.loads((claude.config / "settings.json").read_text()).get("statusLine")
        return line

    claude.settings({"statusLine": theirs} if theirs else {})
    claude.cli("init")
    ours = {"type": "command", "command": f"{claude.data}/bin/intent-review statusline"}
    assert status_line() == (theirs or ours)
    assert all(finding["level"] != "problem" for finding in doctor(claude).values())
    claude.cli("remove")
    assert status_line() == theirs


def test_a_claude_session_that_ignores_user_settings_still_has_the_projects_hooks(claude: Claude) -> None:
    claude.cli("init")
    claude.install()
    claude.args += ["--setting-sources", "project"]
    assert_gated_once(claude, "a")


@pytest.mark.parametrize("lab", ["claude", "codex"], indirect=True)
def test_doctor_notices_the_earlier_python_plugin(lab: Lab) -> None:
    lab.install()
    assert "intent-loop" not in doctor(lab)
    folder = lab.home / "intent-loop/.claude-plugin"
    folder.mkdir(parents=True)
    market = {"name": "old", "owner": {"name": "old"}, "plugins": [{"name": "intent-loop", "source": "./"}]}
    (folder / "marketplace.json").write_text(json.dumps(market))
    (folder / "plugin.json").write_text(json.dumps({"name": "intent-loop", "version": "0.3.1"}))
    lab.run(lab.host, "plugin", "marketplace", "add", folder.parent)
    lab.run(lab.host, "plugin", "add" if isinstance(lab, Codex) else "install", "intent-loop@old")
    lab.run(*doctor(lab)["intent-loop"]["fix"].split("`")[1].split())
    assert "intent-loop" not in doctor(lab)


def test_init_and_remove_work_after_the_data_directory_was_deleted(lab: Lab) -> None:
    lab.cli("init")
    shutil.rmtree(lab.data)
    assert any(finding["level"] == "problem" for finding in doctor(lab).values())
    lab.cli("init")
    assert doctor(lab)["plugin"]["level"] == "ok"
    shutil.rmtree(lab.data)
    lab.cli("remove")
    assert_not_hooked(lab)


def test_codex_runs_nothing_until_the_user_trusts_it_and_an_update_keeps_the_trust(codex: Codex) -> None:
    codex.args = []
    assert "/hooks" in codex.cli("init").stdout
    assert "trusted_hash" not in (codex.config / "config.toml").read_text()
    assert doctor(codex)["trust"]["level"] == "problem"
    assert "[intent-review]" not in codex.turn("Hello").last.text

    class Trusting(Terminal):
        """Answers the question that Codex asks at start-up, as the user would."""

        @property
        def screen(self) -> str:
            shown = super().screen
            if "› 1. Review hooks" in shown:  # noqa: RUF001
                self.press("Down")
            elif "› 2. Trust all and continue" in shown:  # noqa: RUF001
                self.press("Enter")
            return shown if "trusted_hash" in (codex.config / "config.toml").read_text() else ""

    with Trusting(codex) as terminal:
        assert GATED in terminal.turn("Make a", Shell("touch a"), Submit()).after(0).news
        codex.run(build(codex, "two"), "update")
        codex.cli("init")
        assert GATED in terminal.turn("Make b", Shell("touch b"), Submit()).after(0).news
    assert doctor(codex)["trust"]["level"] == "ok"

    codex.cli("remove", "--purge")
    config = (codex.config / "config.toml").read_text()
    assert "trusted_hash" not in config
    assert 'trust_level = "trusted"' in config


def test_an_update_that_would_change_the_codex_plugin_leaves_it_and_says_what_to_do(codex: Codex) -> None:
    codex.cli("init")
    (skill,) = (codex.config / "plugins/cache").rglob("SKILL.md")
    skill.write_text("as an earlier version had it")
    assert "close your Codex sessions" in codex.cli("update").stdout
    assert skill.read_text() == "as an earlier version had it"
    assert doctor(codex)["plugin"]["level"] == "warning"
    codex.cli("init")
    assert doctor(codex)["plugin"]["level"] == "ok"


def test_installing_into_gemini_marks_no_folder_as_trusted(gemini: Gemini) -> None:
    del gemini.env["GEMINI_CLI_TRUST_WORKSPACE"]
    assert "policy was not added" in gemini.cli("init").stdout
    assert doctor(gemini)["plugin"]["level"] == "ok"
    assert not (gemini.config / "trustedFolders.json").exists()
    assert not (gemini.config / "policies").exists()


@pytest.mark.parametrize(("typed", "added"), [(b"y\n", True), (b"\n", False)])
def test_init_asks_at_a_terminal_before_adding_the_gemini_policy(gemini: Gemini, typed: bytes, added: bool) -> None:
    gemini.share_compiled()
    user, terminal = os.openpty()
    os.write(user, typed)
    command = [str(product.binary()), "init", "--scope", "project"]
    subprocess.run(
        command, cwd=gemini.project, env=gemini.env, stdin=terminal, stderr=terminal, timeout=180, check=True
    )
    assert b"Add it? [y/N]" in os.read(user, 4096)
    os.close(user)
    os.close(terminal)
    assert (gemini.config / "policies/intent-review.toml").exists() == added


@pytest.mark.parametrize("mode", ["default", "plan"])
def test_the_gemini_policy_lets_a_submission_through_and_nothing_else(gemini: Gemini, mode: str) -> None:
    gemini.args = ["--approval-mode", mode]
    gemini.cli("init", "--host", "gemini", "--scope", "project", "--gemini-policy", "yes")
    others = ["touch a", "echo 'intent-review: x' > a", "echo 'intent-review: x'; touch a"]
    turn = gemini.turn(PROMPT, Submit(PROTECT), *map(Shell, others))
    assert "Output: intent-review: " in turn.after(0).news
    for step in (1, 2, 3):
        assert "denied by policy" in turn.after(step).news
    assert not gemini.exists("a")
