"""Records what a released program stores, as fixtures for `host/tests/binary/released/`.

Usage: record.py PROGRAM FOLDER

It needs the harnesses that `./x test-harness` installs, and runs everything in a throwaway home.
Each fixture is one JSON file that maps a path under that home to the file's text. The home's own
path is written as `{home}`. Programs, WebAssembly files and their generated glue are left out, and
so are snapshots, which describe files on one disk and are only a cache.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

HARNESSES = Path(__file__).resolve().parents[3] / "tests/harness/node_modules/.bin"
OWN_SETTINGS = '{\n    "env": {"TEAM": "주문"}\n}\n'

# For each harness: the user's own file that `init` edits in a project, what `init` leaves in the
# user's home, and the commands that `doctor`, `update` and `remove` ask the harness.
PROJECT_SETTINGS = {"claude": ".claude/settings.json", "gemini": ".gemini/settings.json"}
IN_HOME = {
    "claude": [".claude/settings.json"],
    "codex": [".codex/config.toml", ".codex/plugins/cache"],
    "gemini": [".gemini/extensions/intent-review", ".gemini/policies"],
    "opencode": [".config/opencode"],
}
# The parts of the data directory that are more than a cache.
IN_DATA = ["data/user-key", "data/standing.json", "data/sessions", "data/snapshots/sessions", "data/snapshots/objects"]
QUERIES = {
    "claude": ["plugin list --json", "plugin marketplace list --json"],
    "codex": ["plugin list --json", "plugin marketplace list --json"],
    "gemini": ["extensions list --output-format json"],
    "opencode": [],
}


class Home:
    def __init__(self, root: Path, program: Path) -> None:
        self.root, self.program, self.project = root, program, root / "project"
        (self.project / ".git").mkdir(parents=True)
        node = Path(shutil.which("node") or sys.exit("node is not on PATH")).parent
        self.env = {
            "HOME": str(root),
            "INTENT_REVIEW_HOME": str(root / "data"),
            "PATH": os.pathsep.join(map(str, [HARNESSES, node, "/usr/bin", "/bin"])),
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "GEMINI_API_KEY": "dummy",
        }

    def run(self, *command: str | Path, stdin: str = "") -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            command, input=stdin, env=self.env, cwd=self.project, text=True, capture_output=True, check=True
        )

    def write(self, name: str, text: str) -> None:
        (self.project / name).parent.mkdir(parents=True, exist_ok=True)
        (self.project / name).write_text(text)

    def hook(self, name: str, **fields: object) -> str:
        event = {"hook_event_name": name, "session_id": "stored", "cwd": str(self.project), **fields}
        return self.run(self.program, "hook", "--host", "claude", stdin=json.dumps(event)).stdout

    def shell(self, name: str, command: str) -> None:
        self.hook(name, tool_name="Bash", tool_input={"command": command}, tool_use_id=command[:40])

    def review(self, prompt: str, change: Mapping[str, object]) -> None:
        review = re.findall(r"submit (r\d+-\w+)", self.hook("UserPromptSubmit", prompt=prompt))[0]
        self.shell("PreToolUse", f"intent-review submit {review} <<'EOF'\n{json.dumps([change])}\nEOF")

    def files(self, *places: str) -> dict[str, str]:
        found = (file for place in places for file in [self.root / place, *(self.root / place).rglob("*")])
        return {
            str(file.relative_to(self.root)): file.read_text()
            for file in sorted(found)
            if file.is_file() and file.suffix not in (".wasm", ".snap2") and file.parent.name != "generated"
        }

    def save(self, fixture: Path, contents: dict[str, dict[str, str]]) -> None:
        text = json.dumps(contents, indent=1, ensure_ascii=False)
        fixture.write_text(text.replace(str(self.root), "{home}") + "\n")


@contextmanager
def throwaway_home(program: Path, compiled: Path) -> Iterator[Home]:
    with tempfile.TemporaryDirectory() as folder:
        home = Home(Path(folder).resolve(), program)
        (home.root / "data").mkdir()
        (home.root / "data/compiled").symlink_to(compiled)
        yield home


def forbid(command: str) -> dict[str, object]:
    return {"kind": "command", "commands": [command]}


def record_work(home: Home, fixture: Path) -> None:
    """A constraint in each layer, a duty, and a session with a task, a permission and an open breach."""
    for layer, command in [("pin", "curl"), ("local", "wget"), ("global", "ssh")]:
        rule = json.dumps(forbid(command))
        home.run(home.program, "constraint", "add", f"{command} 금지", f"--{layer}", "--id", layer, "--rule", rule)
    home.run(home.program, "duty", "add", "audit", "--local", "--every", "7d", "--prompt", "의존성을 점검해 줘")
    home.write("CLAUDE.md", "- 푸시 금지\n")
    home.write("data/orders.csv", "id,total\n1001,42.00\n")
    (home.project / "data/orders.csv").chmod(0o640)

    home.hook("SessionStart", source="startup")
    adopted = {"op": "add", "id": "no-push", "text": "푸시 금지", "source_file": "CLAUDE.md"}
    home.review("intent-review adopt", adopted | {"source_quote": "푸시 금지", "rules": [forbid("git push")]})
    said = "원본은 건드리지 마"
    rules = [{"kind": "protect-path", "paths": ["data/orders.csv"]}]
    home.review(said, {"op": "add", "id": "c1", "text": said, "source_quote": said, "rules": rules})
    home.review("푸시해", {"op": "allow", "id": "no-push", "source_quote": "푸시해"})
    home.shell("PreToolUse", "curl example.com")
    home.shell("PreToolUse", "intent-review task assign --kind do --title Deploy --why Needed")
    home.shell("PreToolUse", "python clean.py")
    home.write("data/orders.csv", "overwritten\n")
    home.shell("PostToolUse", "python clean.py")
    home.hook("PostToolBatch", tool_calls=[])
    home.save(fixture, {"files": home.files("project", ".config", *IN_DATA)})


def record_installation(home: Home, fixture: Path, host: str, scope: str) -> None:
    if scope == "project" and host in PROJECT_SETTINGS:
        home.write(PROJECT_SETTINGS[host], OWN_SETTINGS)
    (home.root / ".codex").mkdir()
    before = home.files("project")
    home.run(home.program, "init", "--host", host, "--scope", scope, "--gemini-policy", "yes")
    files = home.files("project", "data/plugins", "data/receipts", *IN_HOME[host])
    # Gemini CLI prints its list on stderr, after any warnings.
    printed = {query: home.run(host, *query.split()) for query in QUERIES[host]}
    lists = {query: done.stdout or done.stderr[done.stderr.index("[") :] for query, done in printed.items()}
    home.save(fixture, {"files": files, "before": before, "lists": lists})


def main() -> None:
    program, folder = (Path(argument).resolve() for argument in sys.argv[1:])
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as compiled:
        with throwaway_home(program, Path(compiled)) as home:
            record_work(home, folder / "work.json")
        for host in IN_HOME:
            for scope in ("project", "user"):
                with throwaway_home(program, Path(compiled)) as home:
                    record_installation(home, folder / f"{host}-{scope}.json", host, scope)


if __name__ == "__main__":
    main()
