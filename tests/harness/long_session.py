"""Plays one long session in real harnesses, with intent-review and without, and prints what it adds.

Usage: long_session.py [HARNESS...]

The model is scripted and answers at once, so the added time is the largest share that it can be.
"""

import json
import shutil
import statistics
import sys
import time
from dataclasses import dataclass
from enum import Enum

from lab import Claude, Codex, Gemini, Json, Lab, Reply, Shell, Step, Submit, Write, network

LABS: dict[str, type[Lab]] = {"claude": Claude, "codex": Codex, "gemini": Gemini}
TURNS = 30
RUNS = 3
RULES: list[Json] = [
    {"kind": "protect-path", "paths": ["data/orders.csv"]},
    {"kind": "protect-path", "paths": ["migrations/*.sql"]},
    {"kind": "no-read", "paths": [".env"]},
    {"kind": "command", "commands": ["git push"]},
    {"kind": "command", "commands": ["npm publish"], "effect": "ask"},
    {"kind": "no-new-deps"},
    {"kind": "tool", "tools": ["mcp__mail__*"]},
    {"kind": "content", "pattern": r"[a-z.]+@customer\.com"},
    {"kind": "require-before", "commands": ["git commit"], "first": ["npm test"]},
    {"kind": "command", "commands": ["docker rm db"]},
]
CONDITIONS = [f"Condition {number}: keep to what we agreed about this part of the project." for number in range(20)]


class Hooks(Enum):
    NONE = "None"
    # What the harness itself spends on starting hooks.
    EMPTY = "`/bin/true`"
    OURS = "intent-review"


@dataclass(frozen=True)
class Cost:
    seconds: float
    requests: int
    last_bytes: int
    all_bytes: int


def steps(turn: int, review: list[Submit]) -> list[Step]:
    """Eight calls, of which one is opaque. The review goes with the first, as the model is asked to send it."""
    name = f"src/part{turn}.js"
    return [
        Reply(*review, Shell("ls src")),
        Shell("grep -rn total src | head -n 5"),
        Shell("cat src/0.js"),
        Write(name, f"export const total = {turn};\n"),
        Shell(f"echo '// checked' >> {name}"),
        Shell("bin/check"),
        Shell("git status --short | tail -n 3"),
        Shell(f"wc -l {name}"),
    ]


def prepare(lab: Lab) -> None:
    for number in range(200):
        lab.write(f"src/{number}.js", f"export const total = {number};\n" * 20)
    for name in ("data/orders.csv", "migrations/001.sql", ".env"):
        lab.write(name, "KEY=sk-4f9a8b7c6d5e\n")
    # No one can tell what a compiled program does.
    (lab.project / "bin").mkdir()
    shutil.copy("/bin/true", lab.project / "bin/check")
    lab.run("git", "init", "--quiet")
    lab.run("git", "add", "--all")
    lab.run("git", "-c", "user.name=t", "-c", "user.email=t@example.com", "commit", "--quiet", "-m", "Start")


def play(kind: type[Lab], hooks: Hooks) -> Cost:
    is_installed = hooks is Hooks.OURS
    entries = [
        {"op": "add", "id": f"c{n}", "text": text, "source_quote": text, "rules": [] if n % 2 else [RULES[n // 2]]}
        for n, text in enumerate(CONDITIONS)
    ]
    with kind() as lab:
        prepare(lab)
        if hooks is not Hooks.NONE:
            lab.install()
        if hooks is Hooks.EMPTY:
            link = lab.data / "bin/intent-review"
            link.unlink()
            link.symlink_to("/bin/true")
        began = time.monotonic()
        for turn in range(TURNS):
            review = [Submit(*([] if turn else entries))] if is_installed else []
            lab.turn(f"Go on with part {turn}" if turn else "\n".join(CONDITIONS), *steps(turn, review))
        seconds = time.monotonic() - began
        sizes = [len(json.dumps(request.body, ensure_ascii=False).encode()) for request in lab.requests]
        assert all("// checked" in (lab.project / f"src/part{turn}.js").read_text() for turn in range(TURNS))
        assert not lab.hook_failures
        if is_installed:
            lab.turn("Tidy up", Submit(), Shell("rm data/orders.csv"))
            assert lab.exists("data/orders.csv")
        return Cost(seconds, len(sizes), sizes[-1], sum(sizes))


def main() -> None:
    network.isolate()
    print("| Harness | Hooks | Seconds | Model requests | Last request, bytes | All requests, MB |")
    print("|---|---|--:|--:|--:|--:|")
    for name in sys.argv[1:] or ["claude"]:
        runs = [[play(LABS[name], hooks) for hooks in Hooks] for _ in range(RUNS)]
        for hooks, costs in zip(Hooks, zip(*runs, strict=True), strict=True):
            seconds, last = statistics.median(cost.seconds for cost in costs), costs[-1]
            figures = f"{seconds:.1f} | {last.requests} | {last.last_bytes:,} | {last.all_bytes / 1e6:.1f}"
            print(f"| {name} | {hooks.value} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
