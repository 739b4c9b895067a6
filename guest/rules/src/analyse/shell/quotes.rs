//! Removes a word's quotes. The parser leaves them in the word's literal parts, and one quotation may span several
//! parts.

use crate::effects::Word;

#[derive(Default)]
pub struct Unquoter {
    open: Option<char>,
    /// A quote was seen, so the word exists even if it is empty.
    pub quoted: bool,
}

impl Unquoter {
    pub fn in_quotes(&self) -> bool {
        self.open.is_some()
    }

    /// The parser leaves a substitution as text when it is nested over two deep, or does not parse.
    pub fn is_unparsed_substitution(&self, literal: &str) -> bool {
        let opens = literal.starts_with("$(") || (self.open.is_none() && literal.starts_with("<("));
        self.open != Some('\'') && opens && literal.ends_with(')')
    }

    /// Adds one literal part to `word`, without its quotes. Only a wildcard outside quotes makes the word a glob.
    pub fn push(&mut self, literal: &str, word: &mut Word) {
        let (mut characters, mut plain) = (literal.chars().peekable(), Word::default());
        while let Some(c) = characters.next() {
            match (self.open, c) {
                (None, '\'' | '"') => (self.open, self.quoted) = (Some(c), true),
                (Some(open), _) if open == c => self.open = None,
                (None, '\\') => plain.text.extend(characters.next()),
                (Some('"'), '\\') => {
                    plain.text.push(
                        characters
                            .next_if(|next| matches!(next, '$' | '`' | '"' | '\\'))
                            .unwrap_or(c),
                    );
                }
                (None, '[') if characters.peek().is_none_or(|next| matches!(next, '[' | ']')) => {
                    plain.text.push(c)
                }
                (None, '*' | '?' | '[') => {
                    word.append(&std::mem::take(&mut plain));
                    word.append(&Word { wild: true, skips_hidden: true, ..Word::new(c) });
                }
                _ => plain.text.push(c),
            }
        }
        word.append(&plain);
    }
}
