//! Splits Python, JavaScript, Ruby, Perl, PHP or R into tokens. It knows only enough syntax to tell code from strings
//! and comments.

#[derive(Clone, Debug, PartialEq)]
pub enum Token<'c> {
    /// An identifier or a number.
    Name(&'c str),
    /// A string's value, and whether it is a template with `{name}` or `${name}` in it.
    Text(String, bool),
    Sign(char),
}

/// Where a token starts.
#[derive(Clone, Copy, Default)]
pub struct Spot {
    /// How many lines come before it.
    pub line: usize,
    /// How far its line is indented.
    pub indent: usize,
}

/// The tokens, and where each one starts.
pub fn located(code: &str, javascript: bool) -> (Vec<Token<'_>>, Vec<Spot>) {
    let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let (mut tokens, mut rest) = (Vec::new(), code);
    let (mut spots, mut spot) = (Vec::new(), Spot { line: 0, indent: indent(code) });
    while let Some(c) = rest.chars().next() {
        let before = rest;
        let name_length = rest
            .find(|c: char| !(c.is_ascii_alphanumeric() || matches!(c, '_' | '$')))
            .unwrap_or(rest.len());
        let (name, after_name) = rest.split_at(name_length);
        let is_prefix = name.len() <= 2 && name.chars().all(|c| "rbfuRBFU".contains(c));
        let starts_value = matches!(
            tokens.last(),
            Some(
                Token::Sign('(' | ',' | '=' | ':' | '!' | '&' | '|' | '?' | '[' | '>' | '\n')
                    | Token::Name("return")
            )
        );
        rest = if is_prefix && after_name.starts_with(['\'', '"', '`']) {
            let template = name.contains(['f', 'F']) || c == '`';
            let (text, after) = string(after_name, name.contains(['r', 'R']));
            tokens.push(Token::Text(text, template));
            after
        } else if !name.is_empty() {
            tokens.push(Token::Name(name));
            after_name
        } else if if javascript {
            rest.starts_with("//") || rest.starts_with("#!")
        } else {
            c == '#'
        } {
            rest.trim_start_matches(|c| c != '\n')
        } else if javascript && rest.starts_with("/*") {
            rest.split_once("*/").map_or("", |(_, after)| after)
        } else if javascript && c == '/' && starts_value {
            tokens.push(Token::Name("regex"));
            string(rest, true).1
        } else if let Some(after) = rest.strip_prefix("\\\n") {
            after
        } else {
            if c == '\n' || !(c.is_whitespace() || c == '\\') {
                tokens.push(Token::Sign(c));
            }
            rest.get(c.len_utf8()..).unwrap_or_default()
        };
        spots.resize(tokens.len(), spot);
        spot.line +=
            before.get(..before.len() - rest.len()).map_or(0, |read| read.matches('\n').count());
        if c == '\n' {
            spot.indent = indent(rest);
        }
    }
    (tokens, spots)
}

/// The value of the string that `code` starts with, and what follows it.
fn string(code: &str, raw: bool) -> (String, &str) {
    let triple = code.starts_with("'''") || code.starts_with("\"\"\"");
    let (quote, body) = code.split_at(if triple { 3 } else { 1 });
    let (mut text, mut characters) = (String::new(), body.chars());
    loop {
        if let Some(after) = characters.as_str().strip_prefix(quote) {
            return (text, after);
        }
        match characters.next() {
            Some('\\') => match characters.next() {
                Some(escaped) if raw => text.extend(['\\', escaped]),
                Some('n') => text.push('\n'),
                Some('t') => text.push('\t'),
                escaped => text.extend(escaped),
            },
            Some(c) if c != '\n' || triple || quote == "`" => text.push(c),
            _ => return (text, characters.as_str()),
        }
    }
}
