//! Recognises statements that change a database.

/// The first words of such statements, and sqlite's commands that load data.
const CHANGING: &[&str] = &[
    "insert", "update", "delete", "drop", "alter", "create", "replace", "truncate", "grant",
    "revoke", "merge", "vacuum", ".import", ".restore",
];
/// The starts of MongoDB's methods that change something.
const METHODS: &[&str] =
    &[".insert", ".update", ".delete", ".drop", ".remove(", ".replace", ".create", ".bulkWrite"];

pub fn changes_data(statement: &str) -> bool {
    let mut words = statement.split_whitespace().map(str::to_ascii_lowercase);
    let (verb, object) = (words.next().unwrap_or_default(), words.next().unwrap_or_default());
    CHANGING.contains(&verb.as_str()) && !object.starts_with("temp")
}

/// Whether a script changes a database, and does not take that back.
pub fn script_changes_data(script: &str) -> bool {
    let lines = script.lines().filter(|line| !line.trim_start().starts_with(['-', '\\', '#']));
    let script = lines.collect::<Vec<_>>().join(" ");
    let mut statements = script.split(';').map(str::trim);
    let is_taken_back = statements.clone().any(|it| it.eq_ignore_ascii_case("rollback"));
    let calls_method = script.contains("db.") && METHODS.iter().any(|it| script.contains(it));
    calls_method || (statements.any(changes_data) && !is_taken_back)
}
