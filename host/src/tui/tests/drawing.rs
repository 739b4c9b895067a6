//! What is on the screen.

use super::*;
use intent_review_words::Language;

fn busy() -> ProjectStatus {
    let first = Task {
        why: "스테이징 서버에 올리려면 결제 대행사에서 발급한 테스트 키가 필요합니다".into(),
        done_when: Some(".env에 키가 있다".into()),
        ..task(1, "결제 키를 .env에 넣어 주세요")
    };
    let constraints = vec![constraint("c1", "원본 수정 금지")];
    let sessions = vec![SessionStatus { constraints, ..stopped("one", "rm data/orders.csv") }];
    ProjectStatus { sessions, ..status(&[first, choice(2, "리전 선택")]) }
}

#[test]
fn korean_text_wraps_between_words_at_60_columns() {
    let wanted = " intent-review: 2 tasks for you (orders)

 Tasks
 > #1 결제 키를 .env에 넣어 주세요
      스테이징 서버에 올리려면 결제 대행사에서 발급한
      테스트 키가 필요합니다
      Done when: .env에 키가 있다

   #2 리전 선택
      The upload needs it
      1 서울
      2 도쿄

 Calls that a constraint stopped
   a1 rm data/orders.csv
      Against: 원본 수정 금지

 Constraints in claude one: 주문 정리
   c1 원본 수정 금지

 d done  r answer  x decline  Up/Down move  q quit";
    assert_eq!(User::sized(busy(), 60, 21).screen(), wanted);
}

#[test]
fn the_view_speaks_korean_and_indents_by_cells() {
    let wanted = " intent-review: 할 일 2개 (orders)

 할 일
 > #1 결제 키를 .env에 넣어 주세요
      스테이징 서버에 올리려면 결제
      대행사에서 발급한 테스트 키가
      필요합니다
      완료 조건: .env에 키가 있고 서버가
                 그 키로 시작한다

   #2 리전 선택
      The upload needs it
      1 서울
      2 도쿄

 제약이 차단한 호출
   a1 rm data/orders.csv
      제약: 원본 수정 금지

 세션의 제약 - claude one: 주문 정리
   c1 원본 수정 금지

 d 완료  r 답변  x 거절  위/아래 이동
 q 종료";
    Language::named("ko").unwrap().speak(|| {
        let mut status = busy();
        status.tasks[0].done_when = Some(".env에 키가 있고 서버가 그 키로 시작한다".into());
        let mut user = User::sized(status, 42, 24);
        assert_eq!(user.screen(), wanted);
        user.types("a").sees("#1 할 일에는 쓸 수 없는 키입니다\n 조치: 아래에 나온 키를 쓰세요");
        user.types("r").sees("#1에 대한 답변: 결제 키를");
        user.sees("Enter 지금 보내기");
    });
}

#[test]
fn no_syllable_is_lost_at_any_width() {
    for width in 20..=64 {
        let title = format!("a{} b{}", "뷁".repeat(45), "뷁".repeat(9));
        let screen = User::sized(status(&[task(1, &title)]), width, 30).screen();
        assert_eq!(screen.matches('뷁').count(), 54, "{screen}");
    }
}

#[test]
fn the_cursor_counts_cells_and_moves_to_the_next_row_with_its_character() {
    let mut user = User::new(busy());
    assert_eq!(user.types("ra한글").cursor(), (8, 22));
    user.press(KeyCode::Left);
    assert_eq!(user.cursor(), (6, 22));
    user.press(KeyCode::End);
    user.types(&"가".repeat(25)).types("끝").press(KeyCode::Left);
    assert_eq!(user.cursor(), (3, 22));
    assert_eq!(user.rows()[22], "   끝");
}

#[test]
fn a_long_answer_scrolls_to_the_cursor_and_leaves_the_keys_in_sight() {
    let mut user = User::new(busy());
    let text: String = (1..=40).map(|line| format!("{line}번째 줄\n")).collect();
    user.types("r").send(Event::Paste(text));
    user.sees("40번째 줄\n\n Enter send now  Tab save for next prompt  Esc back");
    user.press(KeyCode::Home);
    user.sees("> 1번째 줄");
    assert_eq!(user.cursor(), (3, 17));
}

#[test]
fn escape_codes_are_spelt_out_wherever_they_come_from() {
    let odd = "\x1b[2J\u{9b}\u{202e}";
    let text = || odd.to_owned();
    let task = Task { why: text(), done_when: Some(text()), options: vec![text()], ..task(1, odd) };
    let constraints = vec![constraint(odd, odd)];
    let own = SessionStatus { last_message: text(), constraints, ..stopped("one", odd) };
    let all = ProjectStatus {
        sessions: vec![own],
        problems: vec![problem(odd, odd)],
        ..status(&[task.clone(), Task { number: 2, response: Some(text()), ..task }])
    };
    let mut user = User::sized(all, 100, 40);
    user.app.project = text();
    user.types("r").send(Event::Paste(text()));
    user.app.settle(Err(problem(odd, odd)));
    let screen = user.screen();
    assert_eq!(screen.matches(r"\u{1b}[2J\u{9b}\u{202e}").count(), 17, "{screen}");
    assert_eq!(user.enter(), answer(1, odd));
}

#[test]
fn the_empty_view_says_what_it_is_for() {
    let mut user = User::new(ProjectStatus { sessions: vec![], ..status(&[]) });
    user.sees("No tasks for you\n When your coding agent needs something");
    user.sees("No agent session has run in this project yet");
    assert!(!User::new(status(&[])).screen().contains("No agent session"));
}

#[test]
fn with_several_sessions_each_task_says_whose_it_is() {
    let other = SessionStatus { harness: "codex".into(), paused: true, ..session("two") };
    let tasks = [task(1, "One"), Task { session: "two".into(), ..task(2, "Two") }];
    let mut user =
        User::new(ProjectStatus { sessions: vec![session("one"), other], ..status(&tasks) });
    user.sees("#1 One\n      The upload needs it\n      From claude one: 주문 정리");
    user.sees("#2 Two\n      The upload needs it\n      From codex two (paused): 주문 정리");
    user.sees("Constraints in codex two");
}

#[test]
fn every_line_of_a_long_list_can_be_reached_and_the_selection_is_kept_in_sight() {
    let tasks: Vec<_> = (1..=9).map(|number| task(number, "할 일")).collect();
    let pinned = (1..=200).map(|n| constraint(&format!("p{n}"), &format!("규칙 {n}."))).collect();
    let mut user = User::sized(ProjectStatus { pinned, ..status(&tasks) }, 60, 12);
    user.types("jjjjjjjj").sees("> #9 할 일");
    user.types("jjjjjjjjjj").sees("규칙 8.");
    let mut seen = user.screen();
    for _ in 0..30 {
        user.press(KeyCode::PageDown);
        seen += &user.screen();
    }
    assert!((8..=200).all(|n| seen.contains(&format!("규칙 {n}."))));
    user.types("d").sees("> #9 할 일");
    user.press(KeyCode::Esc);
    user.press(KeyCode::Home);
    user.sees("> #1 할 일");
}

#[test]
fn a_tiny_terminal_still_takes_a_response() {
    for (width, height) in [(0, 0), (1, 1), (2, 30), (5, 3), (60, 1), (60, 4)] {
        assert_eq!(User::sized(busy(), width, height).types("r한글").enter(), answer(1, "한글"));
    }
}
