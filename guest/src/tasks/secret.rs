//! Recognises answers that should go into a file or a vault, not into a conversation.

const PREFIXES: [&str; 20] = [
    "sk-",
    "sk_live_",
    "sk_test_",
    "rk_live_",
    "whsec_",
    "ghp_",
    "gho_",
    "ghs_",
    "ghu_",
    "github_pat_",
    "glpat-",
    "xoxb-",
    "xoxp-",
    "AKIA",
    "ASIA",
    "AIza",
    "eyJ",
    "npm_",
    "hf_",
    "pypi-",
];
const PASSWORD_WORDS: [&str; 6] = ["password", "passwd", "passphrase", "비밀번호", "비번", "암호"];
const KEY_WORDS: [&str; 7] = ["secret", "token", "key", "credential", "토큰", "시크릿", "키"];

/// `question` is what the user was asked: a bare string of hex digits is a key if a key was asked
/// for, and otherwise more likely a commit.
pub fn looks_secret(answer: &str, question: &str) -> bool {
    let about = format!("{question} {answer}").to_ascii_lowercase();
    let about_keys = KEY_WORDS.iter().chain(&PASSWORD_WORDS).any(|word| about.contains(word));
    let mut words = answer.split_whitespace();
    answer.contains("PRIVATE KEY-----")
        || answer.split_whitespace().any(has_login)
        || tokens(answer).any(is_issued)
        || words.any(|word| {
            tokens(past_link(word, about_keys)).any(|token| is_random(token, about_keys))
        })
        || PASSWORD_WORDS.iter().any(|word| about.contains(word))
            && answer.split_whitespace().any(is_password)
}

fn tokens(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric() && !"-_+".contains(c))
}

/// Leaves out a link's path, where a random string is a document's id, unless it is a webhook's.
fn past_link(word: &str, about_keys: bool) -> &str {
    if about_keys || !word.contains("https://") || word.contains("hook") {
        return word;
    }
    word.split_once(['?', '#']).map_or("", |(_, rest)| rest)
}

/// Whether nearly all of its letters fall into words, as in `OAuth2TokenRefreshHandlerV2Impl`.
fn reads_as_name(token: &str) -> bool {
    let goes_on = |one: &u8, next: &u8| {
        one.is_ascii_alphabetic() && next.is_ascii_lowercase()
            || token.contains(['_', '-']) && one.is_ascii_uppercase() && next.is_ascii_uppercase()
    };
    let is_word = |run: &&[u8]| run.len() >= 3 && run.iter().any(|c| b"aeiouAEIOU".contains(c));
    let in_words: usize = token.as_bytes().chunk_by(goes_on).filter(is_word).map(<[u8]>::len).sum();
    in_words > 0 && in_words * 10 >= token.bytes().filter(u8::is_ascii_alphabetic).count() * 9
}

fn is_issued(token: &str) -> bool {
    let has_entropy = |rest: &str| {
        rest.len() >= 16
            && !rest.starts_with(['-', '_'])
            && rest.chars().any(|c| c.is_ascii_digit() || c.is_ascii_uppercase())
    };
    PREFIXES.iter().filter_map(|prefix| token.strip_prefix(prefix)).any(has_entropy)
}

/// Names change between digits, capitals and small letters now and then; random strings do so all the time.
fn is_random(token: &str, about_keys: bool) -> bool {
    let class = |c: &u8| (c.is_ascii_digit(), c.is_ascii_uppercase());
    let has = |test: fn(&u8) -> bool| token.as_bytes().iter().any(test);
    let changes = token
        .as_bytes()
        .windows(2)
        .filter(|pair| pair.first().map(class) != pair.last().map(class))
        .count();
    let mixed = has(u8::is_ascii_uppercase) && has(u8::is_ascii_lowercase);
    let long_enough = token.len() >= if about_keys { 20 } else { 32 };
    long_enough
        && has(u8::is_ascii_digit)
        && (about_keys || mixed)
        && changes * 3 >= token.len()
        && !reads_as_name(token)
}

/// `scheme://user:password@host`
fn has_login(word: &str) -> bool {
    let authority = word.split_once("://").and_then(|(_, rest)| rest.split('/').next());
    let login = authority
        .and_then(|authority| authority.rsplit_once('@'))
        .and_then(|(login, _)| login.split_once(':'));
    login
        .is_some_and(|(_, password)| !password.is_empty() && !password.starts_with(['$', '<', '*']))
}

fn is_password(word: &str) -> bool {
    let value = word
        .rsplit(['=', ':'])
        .next()
        .unwrap_or(word)
        .trim_matches(|c: char| !c.is_ascii() || ".,\"'".contains(c));
    let has = |test: fn(&u8) -> bool| value.as_bytes().iter().any(test);
    let names_a_place = value.contains(['/', '.'])
        || ["1password", "argon2", "pbkdf2", "sha"]
            .iter()
            .any(|name| value.to_ascii_lowercase().starts_with(name));
    value.len() >= 6 && has(u8::is_ascii_digit) && has(u8::is_ascii_alphabetic) && !names_a_place
}
