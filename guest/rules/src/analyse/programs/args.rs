//! A command line, sorted into options and operands.

use crate::effects::Word;

/// `valued` lists the options that take a value. One ending in `?` takes only an attached value, as `sed -i.bak`
/// does, and one ending in `+` takes two.
#[derive(Default)]
pub struct Args {
    pub options: Vec<(String, Option<Word>)>,
    pub operands: Vec<Word>,
    /// How many operands came before `--`.
    pub before_dashes: Option<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum Takes {
    Attached,
    One,
    Two,
}

impl Args {
    pub fn parse(mut words: &[Word], valued: &[&str]) -> Self {
        let mut args = Self::default();
        while let Some((operand, rest)) = args.take_options(words, valued).split_first() {
            args.operands.push(operand.clone());
            words = rest;
        }
        args
    }

    /// The options before the first operand, and the words from that operand on.
    pub fn leading<'w>(words: &'w [Word], valued: &[&str]) -> (Self, &'w [Word]) {
        let mut args = Self::default();
        let rest = args.take_options(words, valued);
        (args, rest)
    }

    pub fn has(&self, names: &[&str]) -> bool {
        self.options.iter().any(|(name, _)| names.contains(&name.as_str()))
    }

    pub fn values<'s>(&'s self, names: &'s [&str]) -> impl Iterator<Item = &'s Word> {
        self.options
            .iter()
            .filter(|(name, _)| names.contains(&name.as_str()))
            .filter_map(|(_, value)| value.as_ref())
    }

    pub fn value<'s>(&'s self, names: &'s [&str]) -> Option<&'s Word> {
        self.values(names).last()
    }

    /// The text of an operand. It is empty if there is no such operand.
    pub fn operand(&self, at: usize) -> &str {
        self.operands.get(at).map_or("", |word| &word.text)
    }

    pub fn operands_from(&self, at: usize) -> &[Word] {
        self.operands.get(at..).unwrap_or_default()
    }

    /// The operands from `at` on, or else the current folder.
    pub fn paths_from(&self, at: usize) -> Vec<Word> {
        match self.operands_from(at) {
            [] => vec![Word::new(".")],
            paths => paths.to_vec(),
        }
    }

    fn take_options<'w>(&mut self, mut words: &'w [Word], valued: &[&str]) -> &'w [Word] {
        while let Some((word, rest)) = words.split_first().filter(|_| self.before_dashes.is_none())
        {
            if !word.text.starts_with('-') || word.text == "-" {
                break;
            }
            words = rest;
            if word.text == "--" {
                self.before_dashes = Some(self.operands.len());
            } else if let Some(takes) = self.take_option(word, valued) {
                let count = if takes == Takes::Two { 2 } else { 1 };
                if let Some((_, value)) = self.options.last_mut() {
                    *value = words.first().cloned();
                }
                words = words.get(count..).unwrap_or_default();
            }
        }
        words
    }

    /// Records the options in one word, and says whether the last of them wants the next word.
    fn take_option(&mut self, word: &Word, valued: &[&str]) -> Option<Takes> {
        let (name, attached) = word
            .text
            .split_once('=')
            .map_or((&*word.text, None), |(name, value)| (name, Some(value)));
        let whole = takes(valued, name);
        if name.starts_with("--") || (whole.is_some() && name.len() > 2) {
            self.options.push((name.to_owned(), attached.map(|value| word.with_text(value))));
            return whole.filter(|takes| attached.is_none() && *takes != Takes::Attached);
        }
        if name.len() > 2 {
            // It may be a long option with one dash, as in `terraform fmt -check`.
            self.options.push((name.to_owned(), attached.map(|value| word.with_text(value))));
        }
        for (at, letter) in
            word.text.char_indices().skip(1).take(16).take_while(|(_, c)| c.is_ascii_alphanumeric())
        {
            let (name, rest) = (format!("-{letter}"), word.text.get(at + 1..).unwrap_or_default());
            let takes = takes(valued, &name);
            self.options
                .push((name, (takes.is_some() && !rest.is_empty()).then(|| word.with_text(rest))));
            if takes.is_some() {
                return takes.filter(|takes| rest.is_empty() && *takes != Takes::Attached);
            }
        }
        None
    }
}

fn takes(valued: &[&str], name: &str) -> Option<Takes> {
    valued.iter().find_map(|entry| match entry.strip_prefix(name)? {
        "" => Some(Takes::One),
        "?" => Some(Takes::Attached),
        "+" => Some(Takes::Two),
        _ => None,
    })
}
