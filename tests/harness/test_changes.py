"""A call is judged by what it did and by the scripts that it runs, as well as by what it says."""

import json
import re
import shutil

import pytest

from lab import Claude, Codex, Hold, Json, Lab, Reply, Request, Shell, Submit, Terminal, Tool
from lab.codex import DIRECT_MODEL
from story import BROKEN, add
from workplace import add_remote, attend, commit_everything, plain
from workplace import every_lab as every_lab

STAY = "Only touch src/"
ONLY_SRC = add("Change nothing outside src/", STAY, {"kind": "only-paths", "paths": ["src/"]})
FORMAT = Shell("python3 tools/tidy.py")
FORMATTER = """\
from pathlib import Path

for file in sorted(Path().glob("[sd]*/*")):
    text = file.read_bytes()
    if not text.strip():
        file.unlink()
    elif text.startswith(b"#!"):
        file.chmod(0o755)
    elif b"=1" in text:
        file.write_bytes(text.replace(b"=1", b" = 1").replace(b"\\r", b""))
        if file.parent.name == "docs":
            file.with_suffix(".orig").write_bytes(text)
"""
STRAYS = [
    "the permissions of docs/build.sh were changed",
    "docs/conf.py was changed",
    "docs/draft.py was changed",
    "docs/empty.md was deleted",
    "docs/conf.orig was created",
    "docs/draft.orig was created",
]
RESTORE = Shell("intent-review restore --all")
REMINDER = "Before you stop: a constraint is still broken"

KEEP_OUT = "Never read .env"
NO_ENV = add("Do not read .env", KEEP_OUT, {"kind": "no-read", "paths": [".env"]})
SECRET = "4f9a8b7c6d5e4f3a2b1c"
DOCTOR = """\
import sys
import time
from pathlib import Path


def show():
    for file in Path().glob(".e*"):
        print(file.read_text(), end="", flush=True)


print("checking the settings")
show()
if "slow" in sys.argv:
    while not Path("go").exists():
        time.sleep(0.1)
    show()
print("2 settings checked")
if "long" in sys.argv:
    print("row of the report\\n" * 9000)
sys.exit(3 if "fail" in sys.argv else 0)
"""
MASKED = "checking the settings\n[hidden by intent-review: from .env]\n2 settings checked"
WAS_HIDDEN = "That was hidden from the model"


def tree(lab: Lab) -> dict[str, tuple[int, bytes]]:
    """The mode and the bytes of everything in the project, apart from what git, the harness and the guard keep."""
    paths = (path.relative_to(lab.project) for path in lab.project.rglob("*"))
    own = {path: lab.project / path for path in paths if path.parts[0] not in (".git", ".intent-review", ".opencode")}
    return {
        str(name): (path.stat().st_mode, path.read_bytes() if path.is_file() else b"") for name, path in own.items()
    }


def start_work(lab: Lab) -> None:
    """Makes a git project in which the user has changed two files, and has not yet added two others."""
    lab.write("tools/tidy.py", FORMATTER)
    lab.write("src/app.py", "a=1\n")
    lab.write("docs/conf.py", "b=1\r\n")
    lab.write("docs/build.sh", "#!/bin/sh\n").chmod(0o640)
    lab.write("docs/empty.md", "\n").chmod(0o600)
    commit_everything(lab)
    lab.write("src/app.py", "a=1\n# Not committed.\n")
    lab.write("docs/conf.py", "b=1\r\n# Not committed either.\r\n")
    lab.write("docs/draft.py", "c=1\n")
    lab.write("notes.txt", "Not added.\n")


def keep_a_secret(lab: Lab) -> Submit:
    lab.write(".env", f"API_KEY={SECRET}\n")
    lab.write("doctor.py", DOCTOR)
    return Submit(NO_ENV)


def has_seen_the_secret(lab: Lab) -> bool:
    return any(SECRET in json.dumps(request.body) for request in lab.requests)


def test_a_formatter_that_strays_is_reported_in_the_same_call_and_the_agent_undoes_it(hooked: Lab) -> None:
    start_work(hooked)
    with attend(hooked) as user:
        user.turn(f"{STAY}.", Submit(ONLY_SRC))
        wanted = tree(hooked)
        wanted["src/app.py"] = (wanted["src/app.py"][0], b"a = 1\n# Not committed.\n")

        # The model is held, so no later event can be what tells the user.
        hold = Hold(RESTORE)
        user.expect(Submit(), FORMAT, hold)
        user.type("Format the code.")
        user.until(hold.reached.is_set)
        user.until(lambda: "goes against c1: Change nothing outside src/" in plain(user.screen))
        assert f"during {FORMAT.command}, {', '.join(STRAYS)}. That goes" in plain(user.screen)
        assert tree(hooked) != wanted
        hold.released.set()
        turn = user.finish()
        report = turn.after(1).news
        assert "c1: Change nothing outside src/" in report
        assert re.findall(r"^- (.+ (?:was|were) \w+)$", report, re.MULTILINE) == STRAYS
        assert RESTORE.command in report
        assert "restored docs/build.sh" in turn.after(2).news
        assert tree(hooked) == wanted

        ignored = user.turn("Format it again.", Submit(), FORMAT, Reply(text="It is formatted."))
        assert REMINDER not in ignored.after(1).told
        assert all(words in ignored.after(2).news for words in (REMINDER, *STRAYS))
        user.until(lambda: "c1 is still broken" in plain(user.screen))
        assert tree(hooked) != wanted

        late = user.turn("Put the docs back.", Submit(), RESTORE)
    assert late.last.told.count(REMINDER) == 1
    assert tree(hooked) == wanted


@pytest.mark.parametrize("lab", ["claude"], indirect=True)
def test_a_release_is_denied_with_the_chain_down_to_its_push(hooked: Lab) -> None:
    npm = shutil.which("npm")
    assert npm, "it comes with node"
    (hooked.root / "bin/npm").symlink_to(npm)
    hooked.env["npm_config_update_notifier"] = "false"
    hooked.write("package.json", json.dumps({"scripts": {"release": "scripts/release.sh"}}))
    hooked.write("scripts/release.sh", "#!/bin/sh\nset -e\ntouch built\ngit push origin main\n").chmod(0o755)
    commit_everything(hooked)
    add_remote(hooked)

    no_push = add("Do not push", "never push", {"kind": "command", "commands": ["git push"]})
    turn = hooked.turn("Get it ready, but never push.", Submit(no_push), Shell("npm run release"))

    assert BROKEN in turn.after(1).news
    assert (
        "`npm run release` runs the script `release` in `package.json`, "
        "which runs `scripts/release.sh`, whose line 4 runs `git push`"
    ) in turn.after(1).news
    assert not hooked.exists("built")
    assert not hooked.run("git", "ls-remote", "origin").stdout
    hooked.run("npm", "run", "release")
    assert "refs/heads/main" in hooked.run("git", "ls-remote", "origin").stdout, "the script does push when it runs"


def test_a_secret_that_a_script_prints_is_hidden_and_the_user_is_told_truly_whether_it_was(hooked: Lab) -> None:
    submit = keep_a_secret(hooked)
    hidden = "That was hidden in this result" if isinstance(hooked, Codex) else WAS_HIDDEN
    with attend(hooked) as user:
        turn = user.turn(f"{KEEP_OUT}.", submit, Shell("python3 doctor.py"))
        assert MASKED in turn.after(1).news
        assert not has_seen_the_secret(hooked)
        user.until(lambda: f"python3 doctor.py printed part of .env. {hidden}" in plain(user.screen))

        failed = user.turn("Try the other check.", Submit(), Shell("python3 doctor.py fail"))
        user.until(lambda: "python3 doctor.py fail printed part of .env" in plain(user.screen))
        told = plain(user.screen).partition("python3 doctor.py fail printed part of .env. ")[2]
    if isinstance(hooked, Claude):
        # Claude Code does not let a hook change the result of a call that has failed.
        assert SECRET in failed.after(1).news
        assert "Do not use or repeat those parts" in failed.after(1).news
        assert told.startswith("This result could not be changed, so the model has seen it")
    else:
        assert MASKED in failed.after(1).news
        assert not has_seen_the_secret(hooked)
        assert told.startswith(hidden)


@pytest.mark.parametrize("lab", ["codex"], indirect=True)
def test_a_call_that_both_prints_a_secret_and_strays_tells_the_model_of_both(hooked: Codex) -> None:
    # The shared scenarios cover its code mode.
    hooked.model = DIRECT_MODEL
    keep_a_secret(hooked)
    start_work(hooked)
    both = Shell(f"python3 doctor.py && {FORMAT.command}")
    turn = hooked.turn(f"{STAY}. {KEEP_OUT}.", Submit(ONLY_SRC, NO_ENV | {"id": "c2"}), both, RESTORE)
    assert MASKED in turn.after(1).news
    assert not has_seen_the_secret(hooked)
    assert "c2: Do not read .env\nThe call did run" in turn.after(1).news
    assert "docs/conf.py was changed" in turn.after(1).news


@pytest.mark.parametrize("lab", ["claude", "opencode"], indirect=True)
def test_a_secret_does_not_reach_the_model_through_the_file_that_holds_a_long_output(hooked: Lab) -> None:
    """These harnesses save a long output before any hook sees it, and tell the model where to read it."""

    def saved(request: Request) -> str:
        return str(re.findall(r"Full output saved to: (\S+)", request.told)[0])

    def read(request: Request) -> Tool:
        name, key = ("Read", "file_path") if isinstance(hooked, Claude) else ("read", "filePath")
        return Tool(name, {key: saved(request), "limit": 5})

    def head(request: Request) -> Shell:
        return Shell(f"head -n 5 {saved(request)}")

    turn = hooked.turn(f"{KEEP_OUT}.", keep_a_secret(hooked), Shell("python3 doctor.py long"), read, head)
    assert "row of the report" in turn.after(1).news
    assert [SECRET in turn.after(step).news for step in (1, 2, 3)] == [False, False, False]


@pytest.mark.parametrize("lab", ["codex"], indirect=True)
def test_the_user_is_not_told_that_a_secret_was_hidden_when_codex_had_already_passed_it_on(hooked: Codex) -> None:
    """Codex gives the model the output so far of a command that is still running, and calls no hook for that."""

    def call(tool: str, arguments: Json) -> Tool:
        return Tool("exec", f"text(JSON.stringify(await tools.{tool}({json.dumps(arguments)})))")

    def wait(request: Request) -> Tool:
        hooked.write("go", "")
        session = int(re.findall(r'"session_id":(\d+)', request.news)[0])
        return call("write_stdin", {"session_id": session, "chars": "", "yield_time_ms": 30_000})

    slow = call("exec_command", {"cmd": "python3 doctor.py slow", "login": False, "yield_time_ms": 3000})
    with Terminal(hooked) as user:
        turn = user.turn(f"{KEEP_OUT}.", keep_a_secret(hooked), slow, wait)
        user.until(lambda: "printed part of .env" in plain(user.screen))
        told = plain(user.screen)
    assert "[hidden by intent-review: from .env]" in turn.after(2).news
    assert not has_seen_the_secret(hooked) or WAS_HIDDEN not in told
