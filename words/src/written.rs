//! Tells the language of a message by its letters.

use crate::{Language, phrase};

/// A shorter message, such as "ok" or "go on", is typed in English by speakers of any language.
const FEWEST_ENGLISH_WORDS: usize = 4;
/// Past this, a message is mostly what was pasted into it.
const MOST_WORDS: usize = 200;

/// The language that a person has written `text` in, or `None` if it does not show.
///
/// A third of the words are enough, because a Korean sentence about code is full of English names.
/// What is in backticks does not count.
pub fn written_in(text: &str) -> Option<Language> {
    let prose = text.split('`').step_by(2).flat_map(str::split_whitespace);
    let words: Vec<&str> =
        prose.take(MOST_WORDS).filter(|word| word.chars().any(char::is_alphabetic)).collect();
    let mut is_mixed = false;
    for language in Language::all().filter(|language| *language != Language::ENGLISH) {
        let letters = language.speak(|| phrase!("letters" => "a-z A-Z"));
        let is_own = |word: &&&str| word.chars().any(|letter| is_among(letter, letters));
        let own = words.iter().filter(is_own).count();
        if own > 0 && own * 3 >= words.len() {
            return Some(language);
        }
        is_mixed |= own > 0;
    }
    (!is_mixed && words.len() >= FEWEST_ENGLISH_WORDS).then_some(Language::ENGLISH)
}

/// `ranges` is written as `a-z A-Z`.
fn is_among(letter: char, ranges: &str) -> bool {
    ranges.split(' ').any(|range| {
        let ends = range.chars().next().zip(range.chars().next_back());
        ends.is_some_and(|(first, last)| (first..=last).contains(&letter))
    })
}

#[test]
fn a_message_shows_its_language_only_when_there_is_enough_of_it() {
    for (text, tag) in [
        ("원본 파일은 수정하지 마", Some("ko")),
        ("git push 하지마", Some("ko")),
        ("ㅇㅇ", Some("ko")),
        ("고쳐줘 ```\nthread main panicked at src/lib.rs line ten\n```", Some("ko")),
        ("\u{1100}\u{1169}\u{110e}\u{1167}", Some("ko")),
        ("Never touch the original file", Some("en")),
        ("Please do not delete `주문 내역.csv` today", Some("en")),
        ("Please do not delete 주문.csv today", None),
        ("go on", None),
        ("", None),
    ] {
        assert_eq!(written_in(text).map(Language::tag), tag, "{text}");
    }
}
