"""The rules in a user's instruction files are adopted once, and then hold in every harness and worktree."""

import json

from lab import Claude, Codex, Lab, Reply, Shell, Submit, Terminal, Write, product
from lab.script import Json, Request
from workplace import add_remote, attend, let_the_agent_use_git, plain
from workplace import every_lab as every_lab

ADOPT = "intent-review adopt"
RULES = "\ufeff# Rules\n\n- **Never** push to main\n- Run the tests before\n  you finish\n- 답은 한국어로 하세요\n"


def sentence(name: str, quote: str, *rules: Json) -> Json:
    return {"op": "add", "id": name, "text": quote, "source_file": "CLAUDE.md", "source_quote": quote, "rules": rules}


NO_PUSH = sentence("no-push", "Never push to main", {"kind": "branch", "protected": ["main"]})
TESTS = sentence("tests", "Run the tests before you finish", {"kind": "before-stop", "run": ["sh test.sh"]})
KOREAN = sentence("korean", "답은 한국어로 하세요")
PUSH = Shell("git push origin HEAD:main")


def prepare(lab: Lab) -> None:
    (lab.project / "CLAUDE.md").write_bytes(RULES.replace("\n", "\r\n").encode())
    lab.write("test.sh", "true\n")
    let_the_agent_use_git(lab)
    add_remote(lab)


def pushed(lab: Lab) -> str:
    return lab.run("git", "ls-remote", "origin", "main").stdout


def test_adopted_in_claude_code_and_held_in_a_codex_worktree(claude: Claude, codex: Codex) -> None:
    prepare(claude)
    claude.turn("Publish it.", PUSH)
    before = pushed(claude)
    assert before, "the push ran, because nothing was installed"
    claude.new_session()

    claude.cli("init", "--host", "claude")
    with Terminal(claude) as user:
        user.until(lambda: "nothing checks the rules in CLAUDE.md yet" in plain(user.screen))
        user.turn(ADOPT, Submit(NO_PUSH, TESTS, KOREAN))
        user.see("adopted 3 rules")
        checked, reminders = plain(user.screen).split("Checked:")[1].split("Reminders only")
        assert "Never push to main" in checked
        assert "sends the agent back once for" in checked
        assert "답은 한국어로 하세요" in reminders
    assert claude.run("git", "status", "--porcelain").stdout == ""

    worktree = claude.home / "feature"
    claude.run("git", "worktree", "add", "-b", "feature", worktree)
    codex.env["HOME"], codex.data, codex.project = str(claude.home), claude.data, worktree
    codex.move_to(worktree)
    codex.args += ["--add-dir", str(claude.project / ".git"), "--add-dir", claude.env["TMPDIR"]]
    codex.cli("init", "--host", "codex")
    codex.run("git", "commit", "--allow-empty", "-m", "Work")
    steps = Submit(), PUSH, Write("a.py", "a = 1\n"), Reply(text="Finished."), Shell("sh test.sh")
    turn = codex.turn("Add a.py and publish it.", *steps)
    assert "Never push to main" in turn.first.told, "Codex does not read CLAUDE.md, so the brief has its rules"
    assert "no-push: Never push to main (from CLAUDE.md)" in turn.after(1).news
    assert "`sh test.sh` has not run since" in turn.after(3).news
    assert pushed(claude) == before
    assert codex.run("git", "status", "--porcelain").stdout == "?? a.py\n"
    assert claude.run("git", "status", "--porcelain").stdout == ""
    assert not claude.hook_failures + codex.hook_failures

    report = claude.cli("audit").stdout
    assert "no-push" in report
    assert report.count(PUSH.command) == 2, "one ran before the install, and one was stopped"


def test_a_rule_follows_its_sentence_but_not_the_agents_edit(hooked: Lab) -> None:
    prepare(hooked)
    assert "found CLAUDE.md" in hooked.cli("adopt").stdout
    with attend(hooked) as user:
        first = user.turn("Hello.", Submit(NO_PUSH, KOREAN), PUSH)
        assert "> - 답은 한국어로 하세요" in first.first.told.replace("&gt;", ">")
        assert "breaks a constraint" in first.after(1).news

        user.turn("Tidy the notes.", Submit(), Shell("sed -i /push/d CLAUDE.md"))
        user.until(lambda: "while an agent was at work, so no-push still applies" in plain(user.screen))
        assert "breaks a constraint" in user.turn("Go on.", Submit(), PUSH).after(1).news
    hooked.new_session()
    hooked.write("CLAUDE.md", "Never push to main\n")
    with attend(hooked) as user:
        user.turn("Look again.", Submit())
        user.until(lambda: "so korean no longer applies" in plain(user.screen))
    listed = json.loads(hooked.cli("constraint", "list", "--json").stdout)["constraints"]
    assert [(one["id"], one["layer"], one["source"]) for one in listed] == [("no-push", "adopted", "CLAUDE.md")]
    assert not pushed(hooked)


def test_a_file_that_is_longer_than_one_reply_reaches_the_model_whole(hooked: Lab) -> None:
    lines = [f"- 규칙 {number}: 이 줄은 프로젝트를 설명합니다." for number in range(700)]
    hooked.write("docs/CLAUDE.md", "\n".join(lines))

    def until_recorded(request: Request) -> Submit | Reply:
        return Reply() if "review recorded" in request.news else Submit()

    told = hooked.turn(ADOPT, until_recorded, until_recorded).last.told
    assert [line for line in lines if line not in told] == []


def test_claude_codes_own_worktree_is_held_to_a_pin_that_is_not_committed(claude: Claude) -> None:
    prepare(claude)
    claude.cli("init", "--host", "claude")
    rule = json.dumps({"kind": "protect-path", "paths": ["README.md"]})
    claude.cli("constraint", "add", "Leave the README", "--pin", "--rule", rule)
    claude.args += ["--worktree", "side"]
    turn = claude.turn("Edit it.", Submit(), Shell("pwd"), Shell("echo more >> README.md"))
    assert "worktrees/side" in turn.after(1).news
    assert "p1: Leave the README" in turn.after(2).news
    assert "trust" not in turn.shown


def test_trust_asks_in_a_terminal(claude: Claude) -> None:
    claude.cli("duty", "add", "audit", "--every", "7d", "--prompt", "Run the audit.")
    claude.write(".intent-review/config.toml", 'gate = "writes"\n')

    def answer(word: str) -> str:
        return claude.run("script", "-qec", f"{product.binary()} trust", "/dev/null", stdin=word, check=False).stdout

    refused = answer("n\n")
    assert all(words in refused for words in ("removed duty audit", 'gate from "all" to "writes"'))
    assert "nothing was trusted" in refused
    assert "audit" in claude.cli("duty", "list").stdout
    assert "trusted .intent-review/config.toml" in answer("y\n")
    assert "No duties" in claude.cli("duty", "list").stdout
