"""What holds in the terminal UI of every harness."""

from lab import Lab, Submit, Terminal
from story import CONSTRAINT, ORDERS, ORIGINAL, PROMPT, PROTECT, TASK

COMPACT = {
    "claude": ("/compact", "Compacted"),
    "codex": ("/compact", "compacted"),
    "gemini": ("/compress", "compressed"),
}


def test_one_session_from_the_first_constraint_through_a_manual_compaction_to_a_clear(hooked: Lab) -> None:
    hooked.write(ORDERS, ORIGINAL)
    with Terminal(hooked) as terminal:
        terminal.turn(PROMPT, Submit(PROTECT))
        terminal.see(CONSTRAINT)

        sent = len(hooked.requests)
        terminal.type("intent-review status")
        terminal.see("checked as below")
        assert len(hooked.requests) == sent
        if hooked.host == "claude":
            # Claude Code puts the message back in the prompt box, and a project's hooks come without the mod.
            terminal.press("C-u")

        ordinary = terminal.turn("Sort it by date.", Submit()).first.news
        assert "intent-review status" not in ordinary
        added = ordinary.replace("Sort it by date.", "")
        assert "intent-review submit r2-" in added
        assert len(added.encode()) <= 400

        command, sign = COMPACT[hooked.host]
        terminal.type(command)
        terminal.see(sign)
        compacted = terminal.turn("Carry on.", Submit()).first
        assert CONSTRAINT in compacted.told
        assert "revision 1" in compacted.told
        assert hooked.host == "codex" or TASK not in compacted.text, "only Codex keeps the user's messages"

        terminal.type("/clear")
        terminal.until(lambda: "Carry on." not in terminal.screen)
        assert CONSTRAINT not in terminal.turn("Something new.", Submit()).last.text
        terminal.see("intent-review constraint keep")
