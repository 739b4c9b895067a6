//! Which keys lead to which requests.

use super::*;

fn two_tasks() -> User {
    User::new(status(&[task(1, "Add the key"), choice(2, "Pick a region")]))
}

#[test]
fn each_response_waits_for_enter_or_tab_with_either_input_method() {
    let cases = [
        (["d", "ㅇ"], 1, Response::Done),
        (["j2", "ㅓ2"], 2, Response::Choose(2)),
        (["jkr네 dq", "ㅓㅏㄱ네 dq"], 1, Response::Answer("네 dq".into())),
        (["X안 돼요", "ㅌ안 돼요"], 1, Response::Decline("안 돼요".into())),
    ];
    for (spellings, task, wanted) in cases {
        for keys in spellings {
            assert_eq!(two_tasks().types(keys).enter(), response(task, wanted.clone(), false));
            let saved = two_tasks().types(keys).press(KeyCode::Tab);
            assert_eq!(saved, response(task, wanted.clone(), true));
        }
    }
}

#[test]
fn q_quits_the_list_and_ctrl_c_quits_anywhere() {
    assert!(two_tasks().types("q").app.quit);
    assert!(two_tasks().types("ㅂ").app.quit);
    let mut user = two_tasks();
    assert!(!user.types("rq").app.quit);
    user.control('c');
    assert!(user.app.quit);
}

#[test]
fn a_key_that_does_not_fit_the_task_begins_nothing() {
    for keys in ["1", "a", "jd", "j3"] {
        let mut user = two_tasks();
        assert_eq!(user.types(keys).enter(), None);
        user.sees("that key does nothing for task #");
    }
    assert_eq!(two_tasks().types("r  ").enter(), None);
}

#[test]
fn a_choice_can_be_changed_before_it_is_sent() {
    assert_eq!(two_tasks().types("j213").enter(), response(2, Response::Choose(1), false));
}

#[test]
fn an_answer_stays_with_its_task_when_the_list_shifts() {
    let mut user = two_tasks();
    user.types("jr부");
    user.app.refresh(Ok(status(&[choice(2, "Pick a region"), task(3, "Review it")])));
    assert_eq!(user.types("산").enter(), answer(2, "부산"));
}

#[test]
fn an_answer_follows_a_task_that_another_session_takes_over() {
    let mut user = two_tasks();
    user.types("rok");
    user.app.refresh(Ok(status(&[Task { session: "two".into(), ..task(1, "Add the key") }])));
    assert_eq!(user.enter(), answer(1, "ok"));
}

#[test]
fn an_answer_to_a_task_that_closed_meanwhile_goes_nowhere_and_stays_readable() {
    let same_number = Task { assigned: 2000, ..task(1, "Drop the table?") };
    for left in [choice(2, "Pick a region"), same_number] {
        let mut user = two_tasks();
        user.types("ryes");
        user.app.refresh(Ok(status(&[left])));
        assert_eq!(user.types(", do").enter(), None);
        user.sees("> yes, do");
        user.sees("closed meanwhile");
    }
}

#[test]
fn a_key_meant_for_a_task_that_just_closed_does_not_land_on_the_next() {
    let mut user = two_tasks();
    user.app.refresh(Ok(status(&[task(3, "Drop the table")])));
    user.sees("task #1 is no longer open");
    assert_eq!(user.types("d").enter(), None);
    assert_eq!(user.types("jd").enter(), response(3, Response::Done, false));
}

#[test]
fn the_first_task_to_arrive_is_selected_and_so_is_the_one_after_a_response() {
    let mut user = User::new(status(&[]));
    user.app.refresh(Ok(status(&[task(1, "One"), task(2, "Two")])));
    assert_eq!(user.types("d").enter(), response(1, Response::Done, false));
    user.app.settle(Ok("task #1 is closed".into()));
    user.app.refresh(Ok(status(&[task(2, "Two")])));
    user.sees("task #1 is closed");
    assert_eq!(user.types("d").enter(), response(2, Response::Done, false));
}

#[test]
fn a_refusal_shows_its_hint_and_keeps_every_draft() {
    let mut user = two_tasks();
    user.types("jr서울로").press(KeyCode::Esc);
    user.types("krit is hunter2").enter();
    user.app.settle(Err(problem("that looks like a secret", "put it in .env")));
    user.sees("that looks like a secret\n hint: put it in .env");
    user.control('w');
    assert_eq!(user.types("in .env").enter(), answer(1, "it is in .env"));
    user.app.settle(Ok(String::new()));
    assert_eq!(user.types("r").enter(), answer(2, "서울로"));
}

#[test]
fn editing_goes_by_whole_characters() {
    let mut user = two_tasks();
    let decomposed_han = "\u{1112}\u{1161}\u{11ab}";
    user.types(&format!("r가나{decomposed_han}👩‍💻")).press(KeyCode::Backspace);
    for key in [KeyCode::Backspace, KeyCode::Left, KeyCode::Left, KeyCode::Left, KeyCode::Right] {
        user.press(key);
    }
    user.types("다").press(KeyCode::Delete);
    user.press(KeyCode::Home);
    user.types("<").press(KeyCode::End);
    assert_eq!(user.types(">").enter(), answer(1, "<가다>"));
}

#[test]
fn a_paste_is_text_and_never_keys() {
    let mut user = two_tasks();
    assert_eq!(user.send(Event::Paste("d\rq".into())), None);
    user.sees("nothing was pasted");
    assert_eq!(user.types("r").send(Event::Paste("첫째\r둘째\r\n\t셋째".into())), None);
    user.send(Event::Paste("가".repeat(30_000)));
    user.sees("too long");
    assert_eq!(user.enter(), answer(1, "첫째\n둘째\n\t셋째"));
}

#[test]
fn an_approval_goes_to_its_own_session_when_two_have_the_same_id() {
    let sessions = vec![stopped("one", "rm a"), stopped("two", "rm b")];
    for keys in ["ja", "ㅓㅁ"] {
        let mut user = User::new(ProjectStatus { sessions: sessions.clone(), ..status(&[]) });
        user.types(keys).sees("Let a1 run once?\n > rm b");
        assert_eq!(user.press(KeyCode::Tab), None);
        let command = Command::Approve(Some("a1".into()));
        assert_eq!(user.enter(), Some(Request::Run { session: Some("two".into()), command }));
    }
}

#[test]
fn a_denied_call_can_be_dismissed_and_is_counted_only_while_it_waits() {
    let sessions = vec![stopped("one", "rm a")];
    let mut user = User::new(ProjectStatus { sessions, ..status(&[]) });
    user.sees("no tasks for you (orders)");
    user.app.waiting = 1;
    user.sees("no tasks for you, 1 to approve");
    user.types("x").sees("Dismiss a1? It stays denied.\n > rm a");
    assert_eq!(
        user.enter(),
        Some(Request::Dismiss { session: "one".into(), approval: "a1".into() })
    );
}

#[test]
fn only_a_change_asks_for_a_redraw_and_trouble_loses_no_draft() {
    let mut user = two_tasks();
    let same = user.types("rok").app.status.clone();
    let trouble = || Err(problem("cannot use this project's state", "run doctor"));
    assert!(!user.app.refresh(Ok(same.clone())));
    assert!(user.app.refresh(trouble()));
    assert!(!user.app.refresh(trouble()));
    user.sees("! cannot use this project's state");
    assert!(user.app.refresh(Ok(same)));
    assert!(!user.screen().contains("cannot use"));
    assert_eq!(user.enter(), answer(1, "ok"));
}
