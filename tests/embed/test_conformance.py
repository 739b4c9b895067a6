"""Plays conformance/ through every host."""

import json
import re
from collections.abc import Callable
from pathlib import Path

import pytest

from hosts import HOSTS, REPOSITORY, Host, Json, Verdict

CASES = sorted((REPOSITORY / "conformance").glob("*.json"))
every_case = pytest.mark.parametrize("case", CASES, ids=[case.stem for case in CASES])


def play(case: Path, project: Path, hosts: list[Host]) -> None:
    """Gives the steps to the hosts in turn."""
    data = json.loads(case.read_text())
    for path, text in data["files"].items():
        (project / path).parent.mkdir(parents=True, exist_ok=True)
        (project / path).write_text(text)
    reviews: dict[tuple[str, str], str] = {}
    for number, step in enumerate(data["steps"]):
        event = with_ids(step["event"], reviews)
        verdict = hosts[number % len(hosts)](event)
        reviews |= {(event["session"], review.partition("-")[0]): review for review in verdict.reviews}
        where = f"step {number}: {event} gave {verdict}"
        assert verdict.decision == step["decision"], where
        assert all(text in verdict.model for text in step.get("model", [])), where
        assert not any(text in verdict.model for text in step.get("not-model", [])), where
        assert all(text in (verdict.notice or "") for text in step.get("user", [])), where
        assert not any(text in (verdict.notice or "") for text in step.get("not-user", [])), where


def with_ids(event: Json, reviews: dict[tuple[str, str], str]) -> Json:
    def review(found: re.Match[str]) -> str:
        return reviews[found[2] or event["session"], found[1]]

    return event | {"shell": re.sub(r"\{(r\d+)(?:@(\w+))?\}", review, event["shell"])} if "shell" in event else event


@every_case
def test_the_host_reaches_the_listed_verdicts(
    case: Path, any_host: str, project: Path, start: Callable[[str], Host]
) -> None:
    play(case, project, [start(any_host)])


@every_case
def test_the_verdicts_hold_when_hosts_take_turns_on_one_state(
    case: Path, project: Path, start: Callable[[str], Host]
) -> None:
    first = CASES.index(case) % len(HOSTS)
    play(case, project, [start(name) for name in HOSTS[first:] + HOSTS[:first]])


@every_case
def test_a_host_with_no_opinions_fails(case: Path, project: Path) -> None:
    with pytest.raises((AssertionError, KeyError)):
        play(case, project, [lambda event: Verdict("pass")])
