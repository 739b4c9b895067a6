//! Expands the variables, substitutions, braces and `~` in a word. A glob is not expanded, but is marked as `wild`.

use super::quotes::Unquoter;
use super::{Shell, parse, zsh};
use crate::effects::{Word, joined};
use crate::path::glob;
use crate::text::UNKNOWN;
use rable::{Node, NodeKind};

/// `$?` expands to this and the number of a run, so that a later test of it can be followed.
const STATUS: &str = "\u{1}?";

const MAX_ALTERNATIVES: usize = 256;
const MAX_SEQUENCE: i64 = 32;
/// To work out `${name%pattern}` we try to split the value at every position, so we do that only for short values.
const MAX_TRIMMED_BYTES: usize = 256;

/// A word as it was written.
pub fn source(word: &Node) -> &str {
    if let NodeKind::Word { value, .. } = &word.kind { value } else { "" }
}

/// The run whose exit status a word holds.
pub fn status_of(word: &Word) -> Option<usize> {
    word.text.strip_prefix(STATUS)?.parse().ok()
}

impl<'n> Shell<'_, '_, 'n> {
    pub(super) fn fields(&mut self, words: impl IntoIterator<Item = &'n Node>) -> Vec<Word> {
        words.into_iter().flat_map(|word| self.expand(word, true)).collect()
    }

    /// Expands a word that is not split, such as an assignment or the target of a redirect.
    pub(super) fn scalar(&mut self, word: &'n Node) -> Word {
        merged(self.expand(word, false))
    }

    /// Expands words that the parser left as text.
    pub(super) fn fields_source(&mut self, text: &str) -> Vec<Word> {
        self.expand_source(text, true)
    }

    pub(super) fn scalar_source(&mut self, text: &str) -> Word {
        merged(self.expand_source(text, false))
    }

    /// Expands the body of a heredoc whose delimiter is not quoted.
    pub(super) fn heredoc(&mut self, content: &str) -> Word {
        let (mut text, mut rest) = (String::new(), content);
        self.analysis.spend(content.len());
        while let Some((plain, special)) = rest.find(['\\', '$', '`']).map(|at| rest.split_at(at)) {
            let Some((piece, after)) = special.split_at_checked(expansion_length(special)) else {
                break;
            };
            text.push_str(plain);
            match piece.split_at_checked(1) {
                Some(("\\", escaped)) if !escaped.is_empty() => text.push_str(escaped),
                Some(("$", name)) if name.starts_with(is_name_character) => {
                    text.push_str(&joined(&self.parameter(name, "", "")));
                }
                _ if piece.len() > 1 => text.push_str(&self.scalar_source(piece).text),
                _ => text.push_str(piece),
            }
            rest = after;
        }
        Word::new(text + rest)
    }

    pub(super) fn with_home(&self, text: &str) -> String {
        match text.strip_prefix('~') {
            Some(rest) if rest.is_empty() || rest.starts_with('/') => self
                .analysis
                .site
                .home
                .map_or_else(|| format!("/{UNKNOWN}{rest}"), |home| format!("{home}{rest}")),
            _ => text.to_owned(),
        }
    }

    /// A variable's values, if they are known.
    pub(super) fn lookup(&mut self, name: &str) -> Option<Vec<Word>> {
        let (site, scope) = (self.analysis.site, &self.analysis.scope);
        let one = |text: &str| Some(vec![Word::new(text)]);
        // Only in an opened script do we rely on there being no further arguments.
        let is_counted = self.analysis.in_script()
            && !scope.arguments.is_empty()
            && scope.arguments.iter().skip(1).all(|word| word.is_known() && !word.wild);
        let values = match name {
            "#" if is_counted => one(&(scope.arguments.len() - 1).to_string()),
            "@" | "*" => scope.arguments.get(1..).map(<[Word]>::to_vec),
            "?" => self.status.and_then(|run| one(&format!("{STATUS}{run}"))),
            "PWD" => one(&scope.cwd),
            "OLDPWD" => one(&scope.previous_cwd),
            _ => match (name.parse::<usize>(), self.analysis.variables.get(name)) {
                (Ok(position), _) => (scope.arguments.get(position).map(|word| vec![word.clone()]))
                    .or(is_counted.then(Vec::new)),
                (_, Some(values)) => Some(values.to_vec()),
                _ if name == "HOME" => one(&self.with_home("~")),
                _ if name == "TMPDIR" => one("/tmp/"),
                _ if matches!(name, "SHELL" | "BASH") => one("/bin/bash"),
                _ if matches!(name, "CLAUDE_PROJECT_DIR" | "GEMINI_PROJECT_DIR") => one(site.root),
                // A script may test whether one of the others is set.
                _ if self.analysis.in_script() => None,
                _ if name == "XDG_CONFIG_HOME" => one(&self.with_home("~/.config")),
                _ if name == "XDG_DATA_HOME" => one(&self.with_home("~/.local/share")),
                _ if name == "INTENT_REVIEW_HOME" => {
                    one(&self.with_home("~/.local/share/intent-review"))
                }
                _ => None,
            },
        };
        values.filter(|values| self.analysis.spend(values.iter().map(Word::size).sum()))
    }

    fn expand_source(&mut self, text: &str, split: bool) -> Vec<Word> {
        if !text.contains(['$', '`', '\'', '"', '\\', '{', '~', '*', '?', ' ']) {
            return vec![Word::new(text)];
        }
        if !self.analysis.enter() {
            return Vec::new();
        }
        let nodes = parse::recovering(self.analysis, &format!(": {text}"));
        let mut shell = Shell { status: self.status, ..Shell::new(self.analysis) };
        let fields = match nodes.as_slice() {
            [Node { kind: NodeKind::Command { words, .. }, .. }] => {
                words.iter().skip(1).flat_map(|word| shell.expand(word, split)).collect()
            }
            _ => vec![Word::unknown()],
        };
        self.analysis.leave();
        fields
    }

    fn expand(&mut self, word: &'n Node, split: bool) -> Vec<Word> {
        let NodeKind::Word { parts, value, .. } = &word.kind else { return Vec::new() };
        // Braces make several words at once, so `open` holds each word still being built.
        let (mut done, mut open, mut quotes) =
            (Vec::new(), vec![Word::default()], Unquoter::default());
        for part in parts {
            let values = match &part.kind {
                NodeKind::BraceExpansion { content } => {
                    open = self.braces(&open, content);
                    continue;
                }
                NodeKind::WordLiteral { value } if !quotes.is_unparsed_substitution(value) => {
                    let mut literal = Word::default();
                    quotes.push(value, &mut literal);
                    vec![literal]
                }
                NodeKind::AnsiCQuote { decoded: text, .. }
                | NodeKind::LocaleString { inner: text, .. } => {
                    vec![Word::new(text)]
                }
                // The parser keeps no tree for arithmetic that holds a substitution.
                NodeKind::ArithmeticExpansion { expression: None } if parts.len() <= 3 => {
                    self.heredoc(value.split_once("$((").map_or("", |(_, expression)| expression));
                    vec![Word::unknown()]
                }
                expansion if split && !quotes.in_quotes() => {
                    self.values(expansion).iter().flat_map(Word::split).collect()
                }
                expansion => self.values(expansion),
            };
            // With no arguments, `"$@"` is no word at all.
            let is_only_list =
                value.starts_with("\"$") && value.trim_end_matches(['"', '}', ']']).ends_with('@');
            if values.is_empty() && is_only_list && parts.len() <= 3 && self.analysis.in_script() {
                return Vec::new();
            }
            for (at, value) in values.iter().enumerate() {
                if at > 0 {
                    done.append(&mut open);
                    open.push(Word::default());
                }
                if !self.analysis.spend(value.size().saturating_mul(open.len())) {
                    return Vec::new();
                }
                open.iter_mut().for_each(|word| word.append(value));
            }
        }
        done.append(&mut open);
        if value.starts_with('~') {
            done.iter_mut().for_each(|word| word.text = self.with_home(&word.text));
        }
        if value.ends_with(')') {
            done.iter_mut().for_each(zsh::drop_qualifiers);
        }
        done.retain(|word| quotes.quoted || !word.text.is_empty());
        done
    }

    fn values(&mut self, expansion: &'n NodeKind) -> Vec<Word> {
        let (given, unknown) = (self.analysis.given, Word::unknown());
        // The parser counts positions in a substitution from its start, so the line stays that of the whole command.
        let (lines, before) = (self.lines.take(), self.analysis.effects.mark());
        let mut output = match expansion {
            NodeKind::ParamExpansion { param, op, arg } => {
                self.lines = lines;
                return self.parameter(
                    param,
                    op.as_deref().unwrap_or(""),
                    arg.as_deref().unwrap_or(""),
                );
            }
            NodeKind::CommandSubstitution { command, .. } => {
                self.subshell(command, given, &unknown).output
            }
            NodeKind::ProcessSubstitution { command, .. } => {
                let output = self.subshell(command, given, &unknown).output;
                self.analysis.pipe_file(&output)
            }
            NodeKind::WordLiteral { value } => self
                .analysis
                .child_script(value.get(2..value.len().saturating_sub(1)).unwrap_or_default()),
            _ => unknown,
        };
        (self.analysis.given, self.lines) = (given, lines);
        self.analysis.hide_reads(before);
        output.text.truncate(output.text.trim_end_matches('\n').len());
        vec![output]
    }

    fn parameter(&mut self, reference: &str, operator: &str, argument: &str) -> Vec<Word> {
        let (name, index) = reference.split_once('[').unwrap_or((reference, "@]"));
        let values = self.lookup(name).and_then(|values| match index.trim_end_matches(']') {
            "@" | "*" => Some(values),
            index => Some(vec![values.get(index.parse::<usize>().ok()?)?.clone()]),
        });
        match (operator, values) {
            (":?" | "?", Some(values)) if values.is_empty() && self.analysis.in_script() => {
                self.analysis.scope.course.fail();
                values
            }
            // The environment may set the variable, so a script's default decides nothing.
            (":-" | "-" | ":=" | "=", None) if self.analysis.in_script() => vec![Word::unknown()],
            ("" | ":?" | "?", Some(values)) => values,
            (":-" | "-" | ":=" | "=", Some(values))
                if values.iter().any(|value| !value.text.is_empty()) =>
            {
                values
            }
            (":-" | "-" | ":=" | "=", _) => vec![self.scalar_source(argument)],
            (_, Some(values)) => values
                .iter()
                .map(|value| value.with_text(edited(&value.text, operator, argument)))
                .collect(),
            (_, None) => vec![Word::unknown()],
        }
    }

    fn braces(&mut self, starts: &[Word], content: &str) -> Vec<Word> {
        let inner = content.get(1..content.len().saturating_sub(1)).unwrap_or_default();
        let mut depth = 0i32;
        let alternatives: Vec<&str> = inner
            .split(|c| {
                depth += i32::from(c == '{') - i32::from(c == '}');
                c == ',' && depth == 0
            })
            .collect();
        let mut ends: Vec<Word> = match alternatives.as_slice() {
            [range] => sequence(range).unwrap_or_else(|| vec![Word::unknown()]),
            _ => alternatives
                .iter()
                .flat_map(|alternative| self.fields_source(alternative))
                .collect(),
        };
        if ends.len().saturating_mul(starts.len()) > MAX_ALTERNATIVES {
            ends = vec![Word::unknown()];
        }
        let mut words = Vec::new();
        for (start, end) in starts.iter().flat_map(|start| ends.iter().map(move |end| (start, end)))
        {
            if self.analysis.spend(start.size() + end.size()) {
                let mut word = start.clone();
                word.append(end);
                words.push(word);
            }
        }
        words
    }
}

fn merged(words: Vec<Word>) -> Word {
    let mut words = words.into_iter();
    let first = words.next().unwrap_or_default();
    words.fold(first, |mut all, word| {
        all.text.push(' ');
        all.append(&word);
        all
    })
}

fn sequence(range: &str) -> Option<Vec<Word>> {
    let (first, last) = range.split_once("..")?;
    let width = if first.starts_with('0') { first.len().min(16) } else { 0 };
    let (first, last) =
        (i64::from(first.parse::<i32>().ok()?), i64::from(last.parse::<i32>().ok()?));
    let numbers = (first..=last).map(|number| Word::new(format!("{number:0width$}")));
    (0..MAX_SEQUENCE).contains(&(last - first)).then(|| numbers.collect())
}

/// The result of `${value<operator><argument>}`.
fn edited(value: &str, operator: &str, argument: &str) -> String {
    if value.len().max(argument.len()) > MAX_TRIMMED_BYTES || argument.contains(['$', '`']) {
        return UNKNOWN.to_string();
    }
    // Here a wildcard also matches a slash.
    let flat = |text: &str| text.replace('/', "\u{2}");
    let pattern = flat(argument.trim_matches(['"', '\'']));
    let matches = |text: &str| glob::name_matches(&pattern, &flat(text));
    let mut cuts = (0..=value.len()).filter_map(|at| value.split_at_checked(at));
    let (from, to) = argument.split_once('/').unwrap_or((argument, ""));
    let kept = match operator {
        "#" => cuts.find(|(start, _)| matches(start)).map(|(_, end)| end),
        "##" => cuts.rfind(|(start, _)| matches(start)).map(|(_, end)| end),
        "%" => cuts.rfind(|(_, end)| matches(end)).map(|(start, _)| start),
        "%%" => cuts.find(|(_, end)| matches(end)).map(|(start, _)| start),
        "/" if !from.is_empty() => return value.replacen(from, to, 1),
        "//" if !from.is_empty() => return value.replace(from, to),
        _ => return UNKNOWN.to_string(),
    };
    kept.unwrap_or(value).to_owned()
}

fn is_name_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// The length of the escape or expansion at the start of `text`, or 1 if there is none. An expansion that is never
/// closed takes the rest of the text, so that the text is scanned only once.
fn expansion_length(text: &str) -> usize {
    let closed_by = |open: u8, close: u8| {
        let mut depth = 0;
        let end = text.bytes().skip(1).position(|byte| {
            depth += i32::from(byte == open) - i32::from(byte == close);
            depth <= 0 && byte == close
        });
        end.map_or(text.len() + 1, |end| end + 2)
    };
    match text.as_bytes() {
        [b'\\', b'$' | b'`' | b'\\', ..] => 2,
        [b'$', b'(', ..] => closed_by(b'(', b')'),
        [b'$', b'{', ..] => closed_by(b'{', b'}'),
        [b'`', ..] => closed_by(b'`', b'`'),
        [b'$', rest @ ..] => {
            1 + rest.iter().take_while(|byte| is_name_character(char::from(**byte))).count()
        }
        _ => 1,
    }
}
