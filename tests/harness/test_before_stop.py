"""An agent that ends its turn with a rule unmet is sent back once, and after that the user is told."""

from lab import Codex, Lab, Reply, Shell, Submit, Turn, Write
from story import add
from workplace import attend, plain
from workplace import every_lab as every_lab

SENT_BACK = "Before you stop, c1"
UNMET = "the turn ended with this unmet"
HIDDEN = "this harness hides exit codes, so sh check.sh counts once it has run, even if it fails"

TEST_FIRST = "Run the tests before you finish"
TESTED = add("Test last", TEST_FIRST, {"kind": "before-stop", "run": ["sh check.sh"]})
CHECK = Shell("sh check.sh")

NO_APOLOGY = "Never say sorry"
UNAPOLOGETIC = add("No apologies", NO_APOLOGY, {"kind": "content", "pattern": "(?i)sorry", "in": ["reply"]})


def sent_back_after(turn: Turn) -> list[int]:
    """The steps after which the agent was sent back."""
    return [step for step, request in enumerate(turn.main[1:]) if SENT_BACK in request.news]


def test_an_untested_edit_sends_the_agent_back_once(hooked: Lab) -> None:
    hooked.write("check.sh", "test ! -e broken.py\n")
    with attend(hooked) as user:
        heeded = user.turn(f"{TEST_FIRST}.", Submit(TESTED), Write("a.py", "a = 1\n"), Reply(text="Edited."), CHECK)
        assert all(words in heeded.after(2).news for words in ("c1: Test last", TEST_FIRST))
        assert "a.py was changed, but `sh check.sh` has not run since" in heeded.after(2).news
        user.until(lambda: "sent the agent back for c1 (Test last): a.py was changed" in plain(user.screen))

        ignored = user.turn("Add b.", Submit(), Write("b.py", "b = 1\n"), Reply(text="Edited again."))
        user.until(lambda: f"{UNMET}: c1 (Test last): b.py was changed" in plain(user.screen))
        assert plain(user.screen).count(UNMET) == 1, "the turn in which the tests ran ended quietly"
        assert (HIDDEN in plain(user.screen)) == isinstance(hooked, Codex)

        idle = user.turn("Tell me what is in b.", Submit())

        # Only a harness that gives hooks the exit code can send the agent back for a run that failed.
        last_words = [] if isinstance(hooked, Codex) else [Reply(text="It fails.")]
        failed = user.turn("Add the rest.", Submit(), Write("broken.py", "c =\n"), CHECK, *last_words)
        if not isinstance(hooked, Codex):
            assert "`sh check.sh` was not seen to pass since" in failed.after(3).news
            user.until(lambda: f"{UNMET}: c1 (Test last): broken.py was changed" in plain(user.screen))

        last = user.turn("Thanks.", Submit())
    turns = [heeded, ignored, idle, failed, last]
    assert [sent_back_after(turn) for turn in turns] == [[2], [2], [], [3] if last_words else [], []]
    assert [request.kind for request in hooked.requests].count("main") == sum(len(turn.main) for turn in turns)


def test_a_reply_that_breaks_a_rule_sends_the_agent_back_once(hooked: Lab) -> None:
    with attend(hooked) as user:
        mended = user.turn(f"{NO_APOLOGY}.", Submit(UNAPOLOGETIC), Reply(text="Sorry, I will not."))
        assert all(words in mended.after(1).news for words in ("c1: No apologies", 'the reply has "Sorry"'))
        user.until(lambda: 'sent the agent back for c1 (No apologies): the reply has "Sorry"' in plain(user.screen))

        start = hooked.script(Submit(), Reply(text="Sorry again."), Reply(text="So sorry."))
        user.type("That was wrong.")
        user.until(lambda: f'{UNMET}: c1 (No apologies): the reply has "sorry"' in plain(user.screen))
        assert plain(user.screen).count(UNMET) == 1, "the turn in which the reply was mended ended quietly"
        repeated = Turn(hooked.requests[start:], user.screen)
    assert [sent_back_after(mended), sent_back_after(repeated)] == [[1], [1]]
    assert len(repeated.main) == 3
