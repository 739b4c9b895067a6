"""Hosts on one project: each opens what another wrote, and writers at work together lose nothing."""

import json
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import pytest

from hosts import HOSTS, Host, Shim, submission

WRITES = 12


def constraints(shim: Shim) -> set[str]:
    (session,) = json.loads(shim.cli("status", "--json"))["sessions"]
    return {constraint["text"] for constraint in session["constraints"]}


@pytest.mark.parametrize("writer", HOSTS)
def test_state_written_by_one_host_opens_in_all(writer: str, start: Callable[[str], Host], shim: Shim) -> None:
    host = start(writer)
    review = host({"session": "s", "message": "절대 push 하지 마"}).reviews[-1]
    rule = {"kind": "command", "commands": ["git push"]}
    change = {"op": "add", "id": "c1", "text": "push 금지", "source_quote": "push 하지 마", "rules": [rule]}
    host({"session": "s", "shell": submission(review, [change])})

    assert constraints(shim) == {"push 금지"}
    for reader in map(start, HOSTS):
        assert "push 금지" in reader({"session": "s", "start": "resumed"}).model
        assert "breaks a constraint" in reader({"session": "s", "shell": "git push"}).model


def test_all_hosts_and_the_command_line_at_once_lose_nothing(start: Callable[[str], Host], shim: Shim) -> None:
    hosts = {name: start(name) for name in HOSTS}
    for host in hosts.values():
        host({"session": "s", "start": "resumed"})
    shim({"session": "s", "message": "Begin."})
    together = threading.Barrier(len(hosts) + 1, timeout=60)

    def send(name: str) -> dict[str, str]:
        opened = {}
        for number in range(WRITES):
            together.wait()
            text = f"Wish {number} from {name}."
            opened[text] = hosts[name]({"session": "s", "message": text}).reviews[-1]
        return opened

    with ThreadPoolExecutor(len(hosts)) as pool:
        senders = [pool.submit(send, name) for name in hosts]
        typed = {f"Typed constraint {number}" for number in range(WRITES)}
        for text in typed:
            together.wait()
            shim.cli("constraint", "add", text)
        reviews = {text: review for sender in senders for text, review in sender.result().items()}

    assert len(set(reviews.values())) == len(hosts) * WRITES
    # Only a message that was stored can be quoted.
    changes = [{"op": "add", "id": f"w{n}", "text": text, "source_quote": text} for n, text in enumerate(reviews)]
    latest = max(reviews.values(), key=lambda review: int(review[1:].partition("-")[0]))
    assert shim({"session": "s", "shell": submission(latest, changes)}).decision == "substitute"
    assert constraints(shim) == typed | set(reviews)
