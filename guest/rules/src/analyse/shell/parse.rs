//! Parses a script, and repairs it first if it has a syntax error.
//!
//! A broken script still has effects: Bash runs the lines before the error, and zsh accepts some syntax that Bash does
//! not. An opened script is never repaired, because a repair could make a doubtful command look certain.

use super::{limits, zsh};
use crate::TooLarge;
use crate::analyse::Analysis;
use rable::Node;

const MAX_REPAIRS: usize = 12;

pub fn recovering(analysis: &mut Analysis, script: &str) -> Vec<Node> {
    let mut text = script.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    for repairs in 0..=MAX_REPAIRS + 1 {
        let closers = limits::check(&text).map_err(|refusal| analysis.refuse(refusal));
        let (Ok(closers), true) = (closers, analysis.spend(text.len())) else { break };
        let error = match rable::parse(&text, true) {
            Ok(nodes) => return nodes,
            Err(_) if analysis.in_script() => {
                analysis.refuse(TooLarge::Script);
                break;
            }
            Err(error) => error,
        };
        analysis.effects.opaque = true;
        match text.char_indices().nth(error.pos()) {
            Some((at, '('))
                if repairs < MAX_REPAIRS
                    && let Some(end) = zsh::end_of_qualifiers(&text, at) =>
            {
                text.replace_range(at..end, "")
            }
            // Turn the offending character into part of a word.
            Some((at, c)) if repairs < MAX_REPAIRS && c != '\n' => {
                text.replace_range(at..at + c.len_utf8(), "_")
            }
            Some((at, _)) if repairs < MAX_REPAIRS => text.insert_str(at, " _"),
            None if repairs < MAX_REPAIRS && !closers.is_empty() => text.push_str(&closers),
            None if repairs == 0 => text.push_str(" _"),
            // Give up on the line, and on all that follows it.
            found => {
                let before = text.get(..found.map_or(text.len(), |(at, _)| at)).unwrap_or_default();
                text.truncate(before.trim_end().rfind('\n').unwrap_or(0));
            }
        }
    }
    Vec::new()
}
