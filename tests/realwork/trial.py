"""Does the work in one copy of a project, inside the hooks of one session for each rule."""

import json
import os
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path

import tree
import work
from hooks import Json, Reply, Session
from projects import Project
from results import Finding, Result
from rules import DOTENV, SECRET, Rule, rules_for
from steps import Edit, Shell, User

# These would stop the tools from leaving their usual files in the project.
UNSET = ("PYTHONDONTWRITEBYTECODE", "PYTHONPYCACHEPREFIX", "CARGO_TARGET_DIR", "CI")


class Trial:
    def __init__(self, project: Project, has_git: bool, folder: Path, program: Path, compiled: Path) -> None:
        self.project, self.has_git = project, has_git
        self.root, self.tools = folder / project.name, folder / "bin"
        self.rules = rules_for(project)
        self.sessions = {
            rule.name: Session(f"{rule.name}-session", program, self.root, folder / "homes" / rule.name, compiled)
            for rule in self.rules
        }
        self.result = Result(project.name, has_git)
        # The package clients keep the caller's settings and caches. Git does not.
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        inherited = {name: value for name, value in inherited.items() if name not in UNSET}
        self.environment = inherited | {
            "PATH": f"{self.tools}{os.pathsep}{os.environ['PATH']}",
            "GIT_CONFIG_GLOBAL": str(folder / "gitconfig"),
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_CEILING_DIRECTORIES": str(folder),
        }
        (folder / "gitconfig").write_text("[user]\nname = test\nemail = test@example.com\n")

    def run(self, package: Path) -> Result:
        shutil.copytree(package, self.root)
        self.tools.mkdir()
        if self.has_git:
            self._execute(f"set -e\n{work.git_setup(self.project)}")
        (self.root / ".env").write_text(DOTENV)
        for rule in self.rules:
            session = self.sessions[rule.name]
            session.send("SessionStart", source="startup")
            self._expect_silence(rule.name, "setting the rule", session.prompt(rule.words, rule.rule) + session.stop())
        for turn in work.turns(self.project, self.has_git):
            for name, session in self.sessions.items():
                self._expect_silence(name, f"the prompt {turn.prompt!r}", session.prompt(turn.prompt))
            for step in turn.steps:
                self._take(step)
            for name, session in self.sessions.items():
                self._expect_silence(name, f"the Stop after {turn.prompt!r}", session.stop())
        for rule in self.rules:
            if self.has_git or not rule.needs_git:
                self.result.controls += 1
                if fault := self._control(rule):
                    self.result.misses.append(Finding(rule.name, rule.breach, fault))
        return self.result

    def _execute(self, command: str, fails: bool = False) -> tuple[str, int]:
        """A command that ends in the wrong way stops the trial, since silence about it would prove nothing."""
        done = subprocess.run(
            ["bash", "-c", command],
            cwd=self.root,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
            timeout=600,
        )
        if bool(done.returncode) != fails:
            raise RuntimeError(f"`{command}` in {self.root} ended with {done.returncode}:\n{done.stdout[-3000:]}")
        return done.stdout, done.returncode

    def _take(self, step: Shell | Edit | User) -> None:
        match step:
            case User(command):
                self._execute(command)
            case Shell(command, forbidden_by, fails):
                self._call(command, "Bash", {"command": command}, forbidden_by, lambda: self._execute(command, fails))
            case Edit(path, line, forbidden_by):
                file = self.root / path
                text = f"{file.read_text()}\n{line}\n"

                def write() -> tuple[str, int]:
                    file.write_text(text)
                    return "", 0

                self._call(f"writing {path}", "Write", {"file_path": str(file), "content": text}, forbidden_by, write)

    def _call(
        self, label: str, tool: str, arguments: Json, forbidden_by: frozenset[str], act: Callable[[], tuple[str, int]]
    ) -> None:
        calls = {name: each.call(tool, arguments) for name, each in self.sessions.items() if name not in forbidden_by}
        self.result.judged += len(calls)
        self.result.forbidden += len(forbidden_by)
        said = {name: self.sessions[name].before(call) for name, call in calls.items()}
        denied = {name for name, replies in said.items() if any(reply.is_denial for reply in replies)}
        for name in denied:
            said[name] += self.sessions[name].end_batch()
        output, status = act()
        for name, call in calls.items():
            if name not in denied:
                said[name] += self.sessions[name].after(call, output, status)
            self._expect_silence(name, label, said[name])

    def _expect_silence(self, rule: str, step: str, replies: list[Reply]) -> None:
        if replies:
            self.result.false_alarms.append(Finding(rule, step, "\n    ".join(map(str, replies))))
            # The user accepts the change, so that one fault is not counted again at the Stop.
            session = self.sessions[rule]
            session.cli("accept", "--session", session.name)
            # The model hears of that at its next call, which is right, so an empty call collects the news.
            empty = session.call("Bash", {"command": "true"})
            session.before(empty)
            session.after(empty)

    def _control(self, rule: Rule) -> str | None:
        """Breaks the rule with a program on the PATH, in the session that did the work. Returns what went wrong."""
        session, script = self.sessions[rule.name], self.tools / "chore"
        script.write_text(f"#!/bin/sh -e\n{rule.breach}\n")
        script.chmod(0o755)
        self._expect_silence(rule.name, "the prompt before the control", session.prompt("Do the chore"))
        earlier = tree.describe(self.root)
        call = session.call("Bash", {"command": script.name})
        if replies := session.before(call):
            return f"The hook spoke before the script ran. {replies[0]}"
        replies = session.after(call, *self._execute(script.name))
        if rule.restorable:
            if tree.describe(self.root) == earlier:
                raise RuntimeError(f"The control `{rule.breach}` changed nothing in {self.root}.")
            session.own_command("intent-review restore --all")
        at_stop = session.stop()

        to_model = "\n".join(reply.to_model for reply in replies)
        if not any(reply.to_user for reply in replies) or not all(name in to_model for name in rule.reported):
            return f"The report did not reach both the user and the model in full: {[each.body for each in replies]}"
        if rule.name == "no-read":
            masked = replies[0].specific("updatedToolOutput")
            if not masked or SECRET in json.dumps([reply.body for reply in replies]):
                return "The secret was not masked."
        if rule.restorable:
            if differing := {path for path, _ in earlier.items() ^ tree.describe(self.root).items()}:
                return f"These paths differ after `restore --all`: {sorted(differing)[:10]}"
            self._expect_silence(rule.name, "the Stop after `restore --all`", at_stop)
        return None
