"""The `/my-tasks` pane in Korean, in the real Claude Code."""

from lab import Claude, Reply, Shell, Submit, Terminal
from story import GATED

ANSWER = "원화 기준"
ASSIGN = Shell("intent-review task assign --kind answer --title '기준 통화는?' --why '둘 다 있습니다'")


def test_the_user_reads_korean_and_the_model_english(claude: Claude) -> None:
    claude.env["INTENT_REVIEW_LANG"] = "ko"
    claude.cli("init", "--host", "claude")
    with Terminal(claude) as ui:
        ui.press("/", "m", "y", "-")
        ui.see("Claude가 요청한 할 일에 응답합니다")
        ui.press("C-u")
        ui.until(lambda: "응답합니다" not in ui.screen)

        turn = ui.turn("Hello.", Reply(), Submit(), ASSIGN)
        ui.see("에이전트가 멈추기 전에")
        assert GATED in turn.after(0).news
        assert "에이전트" not in turn.last.text
        ui.see("할 일 1개: /my-tasks")
        assert ui.screen.rsplit("\u2500" * 20, 1)[-1].count("할 일 1개") == 1, "the status line does not repeat it"

        ui.type("/my-tasks")
        ui.see("위/아래 이동 · Esc 닫기")
        ui.press("r")
        ui.see("Tab 다음 메시지와 함께 보내기")
        ui.tmux("set-buffer", "--", ANSWER, ";", "paste-buffer", "-p")
        ui.see(ANSWER)
        ui.expect(Submit())
        ui.press("Enter")
        news = ui.finish().first.news
        assert (f"Answer to #1: {ANSWER}" in news, news.count(ANSWER)) == (True, 1)
        ui.see("할 일이 없습니다.")
