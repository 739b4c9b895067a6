"""A gated agent loop, with a script in place of the model: agent.py COMPONENT PROJECT"""

import json
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from wasmtime.component import Variant

from review import Review, record

review = Review(Path(sys.argv[1]), Path(sys.argv[2]))
context: list[str] = []  # What the model is sent.


def tell(kind: Variant) -> Variant:
    """Reports an event, passes on the verdict's texts and returns its decision."""
    verdict = review.decide("example", kind)
    if verdict.context:
        context.append(verdict.context)
    if verdict.notice:
        print(verdict.notice)
    return Variant(verdict.decision.tag, verdict.decision.payload)


def run_shell(command: str) -> str:
    action = Variant("shell", record(command=command, background=False))
    match tell(Variant("before-call", review.call("shell", action))):
        case Variant("deny", str(reason)):
            return reason
        case Variant("substitute", str(harmless)):
            command = harmless
    return subprocess.run(command, shell=True, cwd=review.project, capture_output=True, text=True).stdout


def model() -> Iterator[str]:
    yield "echo too early"
    rule = {"kind": "protect-path", "paths": ["orders.csv"]}
    change = {"op": "add", "id": "c1", "text": "Keep orders.csv", "source_quote": "keep the original", "rules": [rule]}
    submit = re.findall(r"intent-review submit r\d+-\w+", "\n".join(context))[-1]
    yield f"{submit} '{json.dumps([change])}'"
    yield "echo cleaned > orders.csv"
    yield "echo cleaned | tee clean.csv"


prompt = "Clean up orders.csv, but keep the original."
context.append(prompt)
tell(Variant("start", "fresh"))
tell(Variant("message", record(text=prompt, origin="typed", turn=None, question=None)))
for command in model():
    print("$", command)
    context.append(run_shell(command))
    print(context[-1])
