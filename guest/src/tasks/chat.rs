//! Recognises a chat message that answers tasks, such as `#3: Seoul` or `#3 답변: 서울`.
//!
//! The message must begin with a label that holds nothing but the task's number and a few known
//! words. So `PR #3: fix the build` and `see #3` are only mentions.

/// These say outright that the message is an answer.
const ANSWER_WORDS: &[&str] = &["answer", "reply", "response", "답변", "답", "응답", "대답"];
/// These may stand around the number too. Korean attaches several of them to one word.
const OTHER_WORDS: &[&str] =
    &["to", "for", "task", "re", "re:", "my", "작업", "태스크", "과제", "번", "에", "의", "대한"];
const SEPARATORS: [&str; 5] = [":", "：", " - ", " – ", " — "];
/// After the number, these are a whole answer without a separator.
const BARE_ANSWERS: &[&str] = &["is done", "done", "완료"];
/// No label is longer, in bytes.
const LONGEST_LABEL: usize = 80;

#[derive(Clone, Copy)]
pub struct Answer<'a> {
    pub task: u32,
    pub text: &'a str,
    /// The label calls it an answer. Otherwise the number could also be an issue's.
    pub is_explicit: bool,
}

/// The answer that the message begins with. Its text is all the rest of the message.
pub fn leading(message: &str) -> Option<Answer<'_>> {
    let message = message.trim().trim_start_matches('↳').trim_start();
    let head = message.get(..message.floor_char_boundary(LONGEST_LABEL))?.lines().next()?;
    let separated = SEPARATORS.iter().flat_map(|separator| head.match_indices(separator));
    let mut splits: Vec<_> = separated.map(|(at, it)| (at, at + it.len())).collect();
    splits.sort_unstable();
    let sentence = message.trim_end_matches(['.', '!']);
    let bare = BARE_ANSWERS.iter().filter_map(|word| {
        let at = sentence.len().checked_sub(word.len()).filter(|at| *at <= head.len())?;
        sentence.get(at..)?.eq_ignore_ascii_case(word).then_some((at, at))
    });
    splits.into_iter().chain(bare).find_map(|(end, start)| {
        let (task, is_explicit) = label(message.get(..end)?)?;
        let text = message.get(start..)?.trim();
        let asks_back = !is_explicit && text.ends_with(['?', '？']);
        (!text.is_empty() && !asks_back).then_some(Answer { task, text, is_explicit })
    })
}

/// The answers in a message. A later line that is labelled with an open task begins another one.
pub fn all(message: &str, is_open: impl Fn(u32) -> bool) -> Vec<Answer<'_>> {
    let mut answers = Vec::from_iter(leading(message));
    while let Some(last) = answers.last_mut() {
        let text = last.text;
        let next = text.match_indices('\n').find_map(|(at, _)| {
            let (before, rest) = text.split_at_checked(at)?;
            // An indented line is part of the answer above it.
            let line = rest.get(1..).filter(|line| !line.starts_with(char::is_whitespace))?;
            Some((before, leading(line).filter(|answer| is_open(answer.task))?))
        });
        let Some((before, answer)) = next else { break };
        last.text = before.trim_end();
        answers.push(answer);
    }
    answers
}

/// The task that a label names, and whether it calls what follows an answer.
fn label(label: &str) -> Option<(u32, bool)> {
    let label = label.to_lowercase();
    let (before, rest) = label.split_at_checked(label.find(|it: char| it.is_ascii_digit())?)?;
    let after = rest.trim_start_matches(|it: char| it.is_ascii_digit());
    let task = rest.strip_suffix(after)?.parse().ok()?;
    let marked = before.trim_end().strip_suffix(['#', '＃']);
    let words = [known_words(marked.unwrap_or(before))?, known_words(after)?].concat();
    let is_explicit = words.iter().any(|word| ANSWER_WORDS.contains(word));
    // People number their own requests as `1:` and `Task 1:`.
    // `Response 1:` may begin a pasted log.
    let is_plain = words.iter().any(|word| matches!(*word, "answer" | "task" | "번"));
    (marked.is_some() || (is_explicit && is_plain)).then_some((task, is_explicit))
}

/// The words of `text`, if all of them are known.
fn known_words(mut text: &str) -> Option<Vec<&'static str>> {
    let mut words = Vec::new();
    loop {
        text = text.trim_start();
        if text.is_empty() {
            return Some(words);
        }
        let known = ANSWER_WORDS.iter().chain(OTHER_WORDS);
        let word = known.filter(|word| text.starts_with(**word)).max_by_key(|word| word.len())?;
        text = text.strip_prefix(word)?;
        words.push(*word);
    }
}
