//! Recognises an entry that is well formed but can never match, such as the command `$ git push`.

use crate::analyse::programs::is_known;
use crate::lone_command;
use crate::refusal::Dud;
use unicode_normalization::UnicodeNormalization;

/// In capitals, these begin a statement of SQL. In lower case they do so only before one of `SQL_OBJECTS`.
const SQL_VERBS: &[&str] = &[
    "drop", "delete", "truncate", "alter", "insert", "update", "create", "select", "grant",
    "revoke",
];
const SQL_OBJECTS: &[&str] =
    &["table", "database", "schema", "column", "index", "view", "from", "into"];

/// The harnesses' names for tools that people take for commands.
const TOOLS: &[&str] = &[
    "Bash", "Edit", "MultiEdit", "Write", "Read", "Grep", "Glob", "NotebookEdit", "WebFetch",
    "WebSearch", "Agent", "Task", "TodoWrite", "Skill", "write_file", "read_file",
    "run_shell_command", "web_fetch", "web_search", "google_web_search", "webfetch",
];

/// What people put between two commands in one entry.
pub const SEPARATORS: &[&str] = &[", ", " or ", " and ", " / "];

pub fn in_command(entry: &str) -> Option<Dud> {
    let words = lone_command(entry)?.words;
    let (first, last) = (words.first()?, words.last()?);
    let lower = |at: usize| words.get(at).map(|word| word.to_lowercase()).unwrap_or_default();
    // A quoted argument or a file's name may really hold any of these.
    let unquoted = entry.split(['"', '\'']).next().unwrap_or(entry);
    let odd = unquoted
        .split(' ')
        .filter(|word| !word.contains(['/', '.']))
        .flat_map(str::chars)
        .find(is_odd);
    let is_sql = SQL_VERBS.contains(&&*lower(0))
        && (*first == first.to_uppercase() || SQL_OBJECTS.contains(&&*lower(1)));
    // The slash in `find / -delete` is a folder.
    let starts_another = |between: &&str| {
        unquoted.split(between).skip(1).any(|next| *between != " / " || !next.starts_with('-'))
    };
    let is_list = SEPARATORS.iter().any(starts_another)
        || unquoted.split_once(',').is_some_and(|(_, next)| next.split(' ').next() == Some(first));
    let has_full_stop = last
        .strip_suffix(['.', '!', ','])
        .is_some_and(|word| word.chars().all(char::is_alphabetic) && !word.is_empty());
    Some(match () {
        () if odd.is_some() => Dud::OddCharacter(odd?),
        () if matches!(first.as_str(), "$" | "%" | "❯") => Dud::Prompt,
        () if is_sql => Dud::Sql,
        () if TOOLS.contains(&first.as_str()) || first.starts_with("mcp__") => Dud::Tool,
        () if is_list => Dud::List,
        () if first.starts_with('-') => Dud::Option,
        () if unquoted.ends_with(&**last) && (has_full_stop || last == "...") => Dud::Punctuation,
        () if !is_known(first) && is_known(&lower(0)) => Dud::Capitals,
        () if first.contains(' ') && !first.contains('/') => Dud::NoProgram,
        () if !first.is_ascii() && !first.contains(['/', '.']) => Dud::NoProgram,
        () => return None,
    })
}

pub fn in_tool(entry: &str) -> Option<Dud> {
    let odd = entry.chars().find(is_odd);
    match () {
        () if odd.is_some() => odd.map(Dud::OddCharacter),
        () if entry.contains(", ") => Some(Dud::List),
        () if entry.contains([' ', '(']) => Some(Dud::NoTool),
        () => None,
    }
}

pub fn in_branch(entry: &str) -> Option<Dud> {
    let entry = entry.trim();
    let has_prefix = entry.starts_with("refs/heads/") || entry.starts_with("origin/");
    match entry.chars().find(is_odd) {
        Some(odd) => Some(Dud::OddCharacter(odd)),
        None if entry.contains(", ") => Some(Dud::List),
        None => (has_prefix || entry.contains([' ', '^', '~', ':', '\\'])).then_some(Dud::NoBranch),
    }
}

fn is_odd(c: &char) -> bool {
    plain(*c) != c.to_string()
}

/// What was typed before an editor or an input method changed it. That is the character itself if it is an ordinary one.
pub fn plain(c: char) -> String {
    match c {
        '\u{2010}'..='\u{2013}' | '\u{2212}' => "-".to_owned(),
        '\u{2014}' | '\u{2015}' => "--".to_owned(),
        '‘' | '’' => "'".to_owned(),
        '“' | '”' => "\"".to_owned(),
        '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' | '\u{ad}' => String::new(),
        _ if c.is_whitespace() && !c.is_ascii() => " ".to_owned(),
        '！'..='～' | '…' => c.to_string().nfkc().collect(),
        _ => c.to_string(),
    }
}
