"""Decides events given as JSON lines (see conformance/README.md): lines.py COMPONENT PROJECT"""

import json
import sys
from pathlib import Path
from typing import Any

from wasmtime.component import Variant

from review import Review, record


def event_kind(review: Review, line: dict[str, Any]) -> Variant:
    match line:
        case {"start": kind}:
            return Variant("start", kind)
        case {"message": text}:
            return Variant("message", record(text=text, origin="typed", turn=None, question=None))
        case {"shell": command}:
            action = Variant("shell", record(command=command, background=False))
        case {"read": path}:
            action = Variant("read", path)
        case {"write": path, "text": text}:
            action = Variant("write", record(path=path, text=text))
        case {"stop": again}:
            return Variant("stop", again)
        case _:
            raise ValueError(f"not an event: {line}")
    call = review.call(action.tag, action)
    if "succeeded" in line:
        return Variant("after-call", record(call=call, succeeded=line["succeeded"]))
    return Variant("before-call", call)


if __name__ == "__main__":
    review = Review(Path(sys.argv[1]), Path(sys.argv[2]))
    for line in map(json.loads, sys.stdin):
        verdict = review.decide(line["session"], event_kind(review, line), line.get("agent"))
        decision = {"decision": verdict.decision.tag, "text": verdict.decision.payload}
        print(json.dumps({**decision, "context": verdict.context, "notice": verdict.notice}), flush=True)
