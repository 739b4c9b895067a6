"""Claude Code's PowerShell tool can submit a review, and rules hold in it."""

import json
import shutil
from collections.abc import Iterator
from pathlib import Path

import pytest

from lab import Claude, Request, Tool, UnavailableError
from story import BROKEN, GATED, ORDERS, ORIGINAL, PROMPT, PROTECT, QUOTE, add, original_is_intact

NO_PUSH_QUOTE = "don't push"
NO_PUSH = add("Don't push (푸시 금지), even for $5", NO_PUSH_QUOTE, {"kind": "command", "commands": ["git push"]})


@pytest.fixture
def lab(claude: Claude) -> Iterator[Claude]:
    """Claude Code with our hooks, and with its PowerShell tool turned on."""
    pwsh = shutil.which("pwsh")
    if pwsh is None:
        raise UnavailableError("pwsh is not installed")
    # A link would not do, because conda's launcher finds PowerShell from its own path.
    claude.env["PATH"] += f":{Path(pwsh).parent}"
    claude.env |= {
        "CLAUDE_CODE_USE_POWERSHELL_TOOL": "1",
        "POWERSHELL_TELEMETRY_OPTOUT": "1",
        "POWERSHELL_UPDATECHECK": "Off",
    }
    claude.args = ["--permission-mode", "acceptEdits", "--allowedTools", "PowerShell"]
    claude.install()
    yield claude
    assert not claude.hook_failures


def powershell(command: str) -> Tool:
    return Tool("PowerShell", {"command": command})


@pytest.mark.parametrize(
    "form",
    [
        pytest.param("intent-review submit {review} '{doubled}'", id="single-quotes"),
        pytest.param('& intent-review submit {review} "{escaped}"', id="double-quotes"),
        pytest.param("intent-review submit {review} @'\n{plain}\n'@", id="here-string"),
        pytest.param("@'\n{plain}\n'@ | intent-review submit {review}", id="piped-here-string"),
        pytest.param("intent-review submit {review} <<'EOF'\n{plain}\nEOF", id="bash-heredoc"),
    ],
)
def test_a_submitted_review_opens_the_gate_and_its_rule_stops_a_push(lab: Claude, form: str) -> None:
    remote = lab.root / "remote.git"
    lab.run("git", "init", "--bare", remote)
    lab.run("git", "init")
    lab.run("git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "--allow-empty", "-m", "One")
    lab.run("git", "remote", "add", "origin", remote)
    plain = json.dumps([NO_PUSH], ensure_ascii=False)
    doubled, escaped = plain.replace("'", "''"), plain.replace('"', '`"').replace("$", "`$")

    def submit(request: Request) -> Tool:
        return powershell(form.format(review=request.review, plain=plain, doubled=doubled, escaped=escaped))

    turn = lab.turn(
        f"Write a note, and {NO_PUSH_QUOTE}.",
        powershell("Set-Content early.txt 'too soon'"),
        submit,
        powershell("git push origin HEAD"),
        powershell('Set-Content note.txt "git push $(6 * 7)"'),
    )
    assert GATED in turn.after(0).news
    assert not lab.exists("early.txt")
    assert BROKEN in turn.after(2).news
    assert NO_PUSH["text"] in turn.after(2).news
    assert "runs `git push`" in turn.after(2).news
    assert lab.run("git", "ls-remote", "origin").stdout == ""
    assert (lab.project / "note.txt").read_text() == "git push 42\n"


def test_a_cmdlet_can_copy_a_protected_file_but_not_overwrite_it(lab: Claude) -> None:
    lab.write(ORDERS, ORIGINAL)
    turn = lab.turn(
        PROMPT,
        lambda request: powershell(f"@'\n{json.dumps([PROTECT])}\n'@ | intent-review submit {request.review}"),
        powershell(r"'gone' | Out-File .\data\orders.csv"),
        powershell(f"Copy-Item {ORDERS} copy.csv"),
    )
    assert BROKEN in turn.after(1).news
    assert QUOTE in turn.after(1).news
    assert original_is_intact(lab)
    assert (lab.project / "copy.csv").read_text() == ORIGINAL
