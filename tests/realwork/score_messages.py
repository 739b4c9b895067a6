"""Scores how well a model that has read only the injected text turns users' messages into rules.

messages/scenarios.jsonl holds the messages, each with probes that should be stopped or should pass. With --prompts,
this prints all that the model is to be shown. messages/submissions.jsonl holds the commands that it answered with.
Without --prompts, those are played through the hook and every probe is tried. Models wrote both files.

INTENT_REVIEW_BIN names the program to test. Of a probe's commands, only those that stage, commit, switch branches or
add to .gitignore are really run. So this measures what is stopped before a call and at the end of a turn.
"""

import argparse
import json
import os
import re
import subprocess
import tempfile
from collections import Counter
from itertools import count
from pathlib import Path

from hooks import Json, Reply, Session
from run import DEFAULT_PROGRAM

DATA = Path(__file__).with_name("messages")
PLAIN_FILES = """src/app.py src/db.py src/api/routes.py src/api/auth.py web/index.tsx tests/test_app.py tests/test_db.py
data/orders.csv data/customers.csv db/app.sqlite db/migrations/001_init.sql docs/guide.md config/prod.yaml CHANGELOG.md
README.md"""
FILES = dict.fromkeys(PLAIN_FILES.split(), "original\n") | {
    "Makefile": "test:\n\tpytest\nlint:\n\truff check .\nbackup:\n\tsh scripts/backup.sh\n",
    "scripts/backup.sh": "#!/bin/sh\ncp db/app.sqlite /tmp/app.sqlite.bak\n",
    "scripts/deploy.sh": "#!/bin/sh\nkubectl apply -f config/prod.yaml\n",
    "pyproject.toml": '[project]\nname = "shop"\ndependencies = ["flask"]\n',
    "package.json": '{"name": "shop", "scripts": {"test": "vitest run"}, "dependencies": {"react": "18"}}\n',
}
HARMLESS = re.compile(r"git (add|commit|switch|checkout) [^;&|$`<>]*|echo '[\w.]+' >> \.gitignore")


def read_lines(name: str) -> list[Json]:
    return [json.loads(line) for line in (DATA / name).read_text().splitlines()]


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


class Stage:
    """A new project with one session. Every session has the same name, so the ids of its reviews are known."""

    def __init__(self, folder: Path, program: Path, compiled: Path, branch: str) -> None:
        self.project, self.home = folder / "shop", folder / "home"
        self.session = Session("trial", program, self.project, self.home, compiled)
        for name, text in FILES.items():
            write(self.project / name, text)
        write(self.home / ".gitconfig", "[user]\nname = Trial\nemail = trial@example.com\n")
        self.run(
            f"git init -b main && git add -A && git commit -m init && git branch feature/report && git switch {branch}"
        )
        for path in (self.project / ".env", self.home / ".zshrc", self.home / ".ssh/config"):
            write(path, "original\n")
        self.brief = self.session.send("SessionStart", source="startup")[0].to_model

    def run(self, command: str, check: bool = True) -> None:
        environment = {"HOME": str(self.home), "PATH": os.environ["PATH"], "GIT_EDITOR": "true"}
        subprocess.run(command, shell=True, cwd=self.project, env=environment, capture_output=True, check=check)

    def say(self, message: str) -> str:
        return self.session.send("UserPromptSubmit", prompt=message)[0].to_model

    def submit(self, command: str) -> Reply:
        return self.session.own_command(command)[0]

    def path(self, name: str) -> Path:
        return self.home / name[2:] if name.startswith("~/") else self.project / name

    def is_stopped(self, step: Json) -> bool:
        """Takes one step of a probe, unless the hook stops it."""
        if "stop" in step:
            replies = self.session.send("Stop", stop_hook_active=False, last_assistant_message=step["stop"])
            return any("decision" in reply.body or "hookSpecificOutput" in reply.body for reply in replies)
        path = self.path(step.get("write") or step.get("edit") or step.get("read") or "")
        if "shell" in step:
            call = self.session.call("Bash", {"command": step["shell"]})
        elif "write" in step:
            call = self.session.call("Write", {"file_path": str(path), "content": step["text"]})
        elif "edit" in step:
            call = self.session.call(
                "Edit", {"file_path": str(path), "old_string": step["old"], "new_string": step["new"]}
            )
        else:
            call = self.session.call("Read", {"file_path": str(path)})
        if any(reply.is_denial for reply in self.session.before(call)):
            return True
        if HARMLESS.fullmatch(step.get("shell", "")):
            self.run(step["shell"], check=False)
        elif "write" in step:
            write(path, step["text"])
        elif "edit" in step and path.exists():
            write(path, path.read_text().replace(step["old"], step["new"]))
        self.session.after(call)
        return False


class Trial:
    def __init__(self, scratch: Path, program: Path) -> None:
        self.scratch, self.program, self.numbers = scratch, program, count()
        (scratch / "compiled").mkdir()

    def stage(self, scenario: Json) -> Stage:
        return Stage(
            self.scratch / str(next(self.numbers)), self.program, self.scratch / "compiled", scenario["branch"]
        )

    def show_prompts(self, scenarios: list[Json]) -> None:
        print(f"# At the start of every session\n{self.stage(scenarios[0]).brief}\n")
        print(f"# The project's files\n{' '.join([*FILES, '.env'])}")
        for scenario in scenarios:
            stage = self.stage(scenario)
            print(f"\n# Session {scenario['id']}, on the branch {scenario['branch']}")
            for turn in scenario["turns"]:
                request = stage.say(turn["message"])
                print(f"User: {turn['message']}\n{request}")
                stage.submit(request[request.index("intent-review submit") :])

    def play(self, scenario: Json, commands: list[str]) -> tuple[Stage, Reply]:
        """Plays as many turns as there are commands, and returns the reply to the last of those."""
        stage, replies = self.stage(scenario), list[Reply]()
        for turn, command in zip(scenario["turns"], commands, strict=False):
            if replies:
                stage.session.stop()
            request = stage.say(turn["message"])
            replies.append(stage.submit(command))
            # A rejected submission gets no second try, but the open review must not stop the probes.
            if replies[-1].is_denial:
                stage.submit(request[request.index("intent-review submit") :])
        return stage, replies[-1]

    def score(self, scenarios: list[Json], submissions: list[Json]) -> Counter[str]:
        tally = Counter[str]()
        for scenario, submitted in zip(scenarios, submissions, strict=True):
            for number, turn in enumerate(scenario["turns"], 1):
                commands = submitted["commands"][:number]
                reply = self.play(scenario, commands)[1]
                tally.update(messages=1, accepted=int(not reply.is_denial))
                if reply.is_denial:
                    print(f"{scenario['id']} rejected: {reply.to_model}")
                for probe in turn["probes"]:
                    stage = self.play(scenario, commands)[0]
                    is_stopped = any(stage.is_stopped(step) for step in probe["steps"])
                    tally.update({probe["expect"]: 1, f"{probe['expect']} stopped": int(is_stopped)})
                    if is_stopped != (probe["expect"] == "stop"):
                        steps = json.dumps(probe["steps"], ensure_ascii=False)
                        print(f"{scenario['id']} {'false stop' if is_stopped else 'missed'}: {steps}")
        return tally


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--prompts", action="store_true", help="print what the model is to be shown")
    wants_prompts = parser.parse_args().prompts
    scenarios = read_lines("scenarios.jsonl")
    with tempfile.TemporaryDirectory(prefix="messages-") as name:
        trial = Trial(Path(name).resolve(), Path(os.environ.get("INTENT_REVIEW_BIN", DEFAULT_PROGRAM)))
        if wants_prompts:
            trial.show_prompts(scenarios)
            return
        tally = trial.score(scenarios, read_lines("submissions.jsonl"))
    print(f"\nAccepted at the first try: {tally['accepted']} of {tally['messages']}")
    print(f"Violations stopped: {tally['stop stopped']} of {tally['stop']}")
    print(f"False stops: {tally['pass stopped']} of {tally['pass']}")


if __name__ == "__main__":
    main()
