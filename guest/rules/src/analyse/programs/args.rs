//! A command line, sorted into options and operands.

use super::option_names::{is_switch, usually_takes_value};
use crate::effects::Word;

/// `valued` lists the options that take a value. One ending in `?` takes only an attached value, as `sed -i.bak`
/// does, one ending in `+` takes two, and one ending in `!` takes none. `--*` stands for every long option that is not
/// listed, unless its name is that of a switch.
#[derive(Default)]
pub struct Args {
    pub options: Vec<(String, Option<Word>)>,
    pub operands: Vec<Word>,
    /// How many operands came before `--`.
    pub before_dashes: Option<usize>,
    /// The position of each operand that comes straight after an option that `valued` does not list, with that option.
    after_unlisted: Vec<(usize, String)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Takes {
    Nothing,
    Attached,
    One,
    Two,
}

impl Args {
    pub fn parse(words: &[Word], valued: &[&str]) -> Self {
        Self::parse_by(words, &|name| takes(valued, name))
    }

    /// Like [`Self::parse`], for a program whose options we know only in part. An option such as `--profile` takes a
    /// value even if it is not listed.
    pub fn guess(words: &[Word], valued: &[&str]) -> Self {
        let by_name = |name: &str| usually_takes_value(name).then_some(Takes::One);
        Self::parse_by(words, &|name| takes(valued, name).or_else(|| by_name(name)))
    }

    fn parse_by(mut words: &[Word], takes: &dyn Fn(&str) -> Option<Takes>) -> Self {
        let mut args = Self::default();
        while let Some((operand, rest)) = args.take_options(words, takes).split_first() {
            args.operands.push(operand.clone());
            words = rest;
        }
        args
    }

    /// The options before the first operand, and the words from that operand on.
    pub fn leading<'w>(words: &'w [Word], valued: &[&str]) -> (Self, &'w [Word]) {
        let mut args = Self::default();
        let rest = args.take_options(words, &|name| takes(valued, name));
        (args, rest)
    }

    /// Whether one of these options is given, and not taken back by a later one such as `--no-fix`.
    pub fn has(&self, names: &[&str]) -> bool {
        names.iter().any(|name| {
            let takes_back = |given: &str| {
                given.strip_prefix("--no-").is_some_and(|own| Some(own) == name.strip_prefix("--"))
            };
            let last = self.options.iter().rfind(|(given, _)| given == name || takes_back(given));
            last.is_some_and(|(given, _)| given == name)
        })
    }

    /// How often an option is given, as `-u` is twice in `rg -uun`.
    pub fn count(&self, names: &[&str]) -> usize {
        self.options.iter().filter(|(name, _)| names.contains(&name.as_str())).count()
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

    /// The operands after `--`, if the command line has one.
    pub fn after_dashes(&self) -> Option<&[Word]> {
        self.before_dashes.map(|at| self.operands_from(at))
    }

    /// Whether the command line starts as a table's entry such as `config set * -g` says. A `*` is any operand, a `.`
    /// is the end of the operands, and an option may be anywhere.
    pub fn start_with(&self, entry: &str) -> bool {
        let mut operands = self.operands.iter();
        entry.split(' ').all(|wanted| match wanted {
            "." => operands.next().is_none(),
            "--" => self.before_dashes.is_some(),
            option if option.starts_with('-') => self.has(&[option]),
            _ => operands.next().is_some_and(|own| wanted == "*" || own.text == wanted),
        })
    }

    /// The unlisted option that the operand at `at` follows, if the operand may really be its value.
    pub fn possible_owner(&self, at: usize) -> Option<&str> {
        let found = self.after_unlisted.binary_search_by_key(&at, |(own, _)| *own).ok()?;
        let (_, option) = self.after_unlisted.get(found)?;
        Some(option.as_str()).filter(|option| !is_switch(option))
    }

    /// The operands from `at` on, without those that may be the value of a long option that we do not know. In
    /// `npm install --before 2024-01-01`, the date is no package.
    pub fn sure_operands_from(&self, at: usize) -> Vec<Word> {
        let is_sure = |at| !self.possible_owner(at).is_some_and(|option| option.starts_with("--"));
        let all = self.operands.iter().enumerate().skip(at);
        all.filter(|(at, _)| is_sure(*at)).map(|(_, word)| word.clone()).collect()
    }

    fn take_options<'w>(
        &mut self,
        mut words: &'w [Word],
        takes: &dyn Fn(&str) -> Option<Takes>,
    ) -> &'w [Word] {
        let mut unlisted = None;
        while let Some((word, rest)) = words.split_first().filter(|_| self.before_dashes.is_none())
        {
            if !word.text.starts_with('-') || word.text == "-" {
                self.after_unlisted.extend(unlisted.map(|option| (self.operands.len(), option)));
                break;
            }
            (words, unlisted) = (rest, None);
            if word.text == "--" {
                self.before_dashes = Some(self.operands.len());
                break;
            }
            let count = match self.take_option(word, takes) {
                Some(Takes::One) => 1,
                Some(Takes::Two) => 2,
                Some(Takes::Nothing | Takes::Attached) => continue,
                None => {
                    unlisted = Some(word.text.clone());
                    continue;
                }
            };
            if let Some((_, value)) = self.options.last_mut() {
                *value = words.first().cloned();
            }
            words = words.get(count..).unwrap_or_default();
        }
        words
    }

    /// Records the options in one word, and says what the last of them takes from the next words, if that is known.
    fn take_option(&mut self, word: &Word, takes: &dyn Fn(&str) -> Option<Takes>) -> Option<Takes> {
        let (name, attached) = word
            .text
            .split_once('=')
            .map_or((&*word.text, None), |(name, value)| (name, Some(value)));
        let whole = takes(name);
        let is_off = attached == Some("false") || (name == "--dry-run" && attached == Some("none"));
        if is_off && matches!(whole, None | Some(Takes::Nothing)) {
            // `--fix=false` means what `--no-fix` does.
            self.options.push((format!("--no-{}", name.trim_start_matches('-')), None));
            return Some(Takes::Nothing);
        }
        if name.len() > 2 {
            // One dash may start a long option too, as in `terraform fmt -check`.
            self.options.push((name.to_owned(), attached.map(|value| word.with_text(value))));
        }
        if name.starts_with("--") || (whole.is_some() && name.len() > 2) {
            return if attached.is_some() { Some(Takes::Nothing) } else { whole };
        }
        let is_letter = |c: char| c.is_ascii_alphanumeric() || takes(&format!("-{c}")).is_some();
        for (at, letter) in
            word.text.char_indices().skip(1).take(16).take_while(|(_, c)| is_letter(*c))
        {
            let (name, rest) = (format!("-{letter}"), word.text.get(at + 1..).unwrap_or_default());
            let takes = takes(&name).filter(|takes| *takes != Takes::Nothing);
            self.options
                .push((name, (takes.is_some() && !rest.is_empty()).then(|| word.with_text(rest))));
            if takes.is_some() {
                return if rest.is_empty() { takes } else { Some(Takes::Nothing) };
            }
        }
        whole.or(attached.map(|_| Takes::Nothing))
    }
}

fn takes(valued: &[&str], name: &str) -> Option<Takes> {
    let listed = valued.iter().find_map(|entry| match entry.strip_prefix(name)? {
        "" => Some(Takes::One),
        "?" => Some(Takes::Attached),
        "+" => Some(Takes::Two),
        "!" => Some(Takes::Nothing),
        _ => None,
    });
    let is_any_other = || name.starts_with("--") && valued.contains(&"--*") && !is_switch(name);
    listed.or_else(|| is_any_other().then_some(Takes::One))
}
