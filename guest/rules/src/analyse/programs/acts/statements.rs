//! Recognises SQL, and the scripts of MongoDB's shell, that change a database.

use crate::analyse::programs::Words;

/// Each row holds some first words of a statement, and the words of which one must be among its next few.
const SQL: &[(Words, Words)] = &[
    (&["insert", "replace", "merge"], &["into"]),
    (&["delete"], &["from"]),
    (&["update"], &["set"]),
    (
        &["create", "drop", "alter"],
        &[
            "table", "database", "schema", "index", "view", "user", "role", "extension",
            "function", "trigger", "type", "sequence", "policy",
        ],
    ),
    (&["grant", "revoke"], &["on", "to", "from"]),
];
/// These need no other word. The last two are sqlite's.
const ALONE: Words = &["truncate", "vacuum", ".import", ".restore"];
const METHODS: Words = &[
    "insert", "insertOne", "insertMany", "update", "updateOne", "updateMany", "deleteOne",
    "deleteMany", "remove", "replaceOne", "drop", "dropDatabase", "dropIndex", "createIndex",
    "createCollection", "createUser", "bulkWrite",
];

/// Whether one statement changes lasting data.
pub fn changes_data(statement: &str) -> bool {
    let words: Vec<String> =
        statement.split_whitespace().take(6).map(str::to_ascii_lowercase).collect();
    let Some((verb, rest)) = words.split_first() else { return false };
    let has = |some: Words| rest.iter().any(|word| some.contains(&word.as_str()));
    let is_sql = SQL.iter().any(|(verbs, signs)| verbs.contains(&verb.as_str()) && has(signs));
    // The real statement follows the tables that `WITH` defines.
    let after_tables = || {
        statement.split(')').skip(1).any(|rest| {
            !rest.trim_start().to_ascii_lowercase().starts_with("with") && changes_data(rest)
        })
    };
    ALONE.contains(&verb.as_str())
        || (is_sql && !has(&["temp", "temporary"]))
        || (verb == "with" && after_tables())
}

/// Whether the statements of a script change a database, and do not take that back.
pub fn change_data(script: &str) -> bool {
    let lines = script.lines().filter(|line| !line.trim_start().starts_with(['-', '\\', '#']));
    // Every second piece is quoted text.
    let script =
        lines.collect::<Vec<_>>().join(" ").split('\'').step_by(2).collect::<Vec<_>>().join("''");
    let mut statements = script.split(';').map(str::trim);
    let is_taken_back = statements.clone().any(|it| it.eq_ignore_ascii_case("rollback"));
    let calls_method =
        script.contains("db.") && METHODS.iter().any(|it| script.contains(&format!(".{it}(")));
    calls_method || (statements.any(changes_data) && !is_taken_back)
}
