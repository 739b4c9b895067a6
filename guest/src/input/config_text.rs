//! Reads the text of `config.toml`, and edits it without disturbing the user's comments or layout.

use crate::messages::Mistake;
use serde_json::Value;
use toml_edit::{ArrayOfTables, DocumentMut, Item, RawString, Table, TableLike};

/// A kind of entry, such as `[[duty]]`.
#[derive(Clone, Copy)]
pub enum Section {
    Constraint,
    Duty,
}

impl Section {
    pub fn name(self) -> &'static str {
        match self {
            Self::Constraint => "constraint",
            Self::Duty => "duty",
        }
    }

    /// Whether this is the entry with that id or name.
    fn names(self, entry: &Table, name: &str) -> bool {
        let key = match self {
            Self::Constraint => "id",
            Self::Duty => "name",
        };
        // The id that is in force has no spaces around it.
        entry.get(key).and_then(Item::as_str).map(str::trim) == Some(name)
    }
}

pub fn values(text: &str) -> Result<Value, Mistake> {
    Ok(table_to_json(document(text)?.as_table()))
}

fn document(text: &str) -> Result<DocumentMut, Mistake> {
    text.parse().map_err(|error: toml_edit::TomlError| {
        let before = text.get(..error.span().map_or(0, |span| span.start)).unwrap_or_default();
        let column = before.rsplit('\n').next().unwrap_or_default().chars().count() + 1;
        let line = before.matches('\n').count() + 1;
        match text.lines().nth(line - 1).and_then(look_alike) {
            Some((column, character)) => Mistake::LookAlike { line, column, character },
            None => Mistake::NotToml { line, column, cause: error.message().to_owned() },
        }
    })
}

/// The first character of a line's syntax that only looks like a space or a quotation mark, and its
/// column. Word processors, web pages and Korean input methods put these in.
fn look_alike(line: &str) -> Option<(usize, char)> {
    let mut quote = None;
    (1..).zip(line.chars().take_while(|c| *c != '#')).find(|&(_, c)| {
        match quote {
            None if matches!(c, '"' | '\'') => quote = Some(c),
            Some(open) if open == c => quote = None,
            _ => {}
        }
        quote.is_none() && !c.is_ascii() && (c.is_whitespace() || "“”‘’\u{200b}".contains(c))
    })
}

/// The text with one more entry, which holds these keys in this order.
pub fn with_entry(
    text: &str,
    section: Section,
    entry: &[(&str, Value)],
) -> Result<String, Mistake> {
    let mut table = Table::new();
    for (key, value) in entry {
        if let Some(value) = to_toml(value) {
            table.insert(key, Item::Value(value));
        }
    }
    let mut document = document(text)?;
    // Comments stay above the first entry, so that a setting among them can be switched on.
    let closing = document.trailing().as_str().unwrap_or_default().trim_end().to_owned();
    if !closing.is_empty() && document.iter().all(|(_, item)| item.is_value()) {
        table.decor_mut().set_prefix(closing + "\n\n");
        document.set_trailing("");
    }
    entries(&mut document, section)?.push(table);
    Ok(like(text, &document))
}

/// The text with new values for some keys of the entry that has this id or name. Null removes a key.
pub fn with_values(
    text: &str,
    section: Section,
    name: &str,
    values: &[(&str, Value)],
) -> Result<String, Mistake> {
    let mut document = document(text)?;
    for table in entries(&mut document, section)?.iter_mut().filter(|it| section.names(it, name)) {
        for (key, value) in values {
            match (to_toml(value), table.get_mut(key).and_then(Item::as_value_mut)) {
                (Some(mut new), Some(old)) => {
                    *new.decor_mut() = old.decor().clone();
                    *old = new;
                }
                (Some(new), None) => _ = table.insert(key, Item::Value(new)),
                (None, _) => _ = table.remove(key),
            }
        }
    }
    Ok(like(text, &document))
}

/// A value as it is written in the file.
pub fn inline(value: &Value) -> String {
    to_toml(value).map(|value| value.to_string()).unwrap_or_default()
}

/// The text without the entry that has this id or name.
pub fn without_entry(text: &str, section: Section, name: &str) -> Result<String, Mistake> {
    let mut document = document(text)?;
    let tables = entries(&mut document, section)?;
    let is_named = |table: &Table| section.names(table, name);
    let gone = tables.iter().find(|table| is_named(table)).cloned().unwrap_or_default();
    tables.retain(|table| !is_named(table));
    // Comments that a blank line sets apart from the entry are not about it.
    let above = comments_above(&gone).replace("\r\n", "\n");
    if let Some((apart, _)) = above.rsplit_once("\n\n") {
        let sections = document.iter_mut().filter_map(|(_, item)| item.as_array_of_tables_mut());
        let next = sections
            .flat_map(ArrayOfTables::iter_mut)
            .filter(|table| table.position() > gone.position())
            .min_by_key(|table| table.position());
        match next {
            Some(next) => {
                let both = format!("{apart}\n{}", comments_above(next));
                next.decor_mut().set_prefix(both);
            }
            None => {
                let closing = document.trailing().as_str().unwrap_or_default();
                document.set_trailing(format!("{apart}\n{closing}"));
            }
        }
    }
    Ok(like(text, &document))
}

fn comments_above(table: &Table) -> &str {
    table.decor().prefix().and_then(RawString::as_str).unwrap_or_default()
}

fn entries(document: &mut DocumentMut, section: Section) -> Result<&mut ArrayOfTables, Mistake> {
    let item = document.entry(section.name()).or_insert(Item::ArrayOfTables(ArrayOfTables::new()));
    item.as_array_of_tables_mut().ok_or(Mistake::InlineEntries(section.name()))
}

/// The document, with the line endings of `original`.
fn like(original: &str, document: &DocumentMut) -> String {
    let changed = document.to_string();
    if original.contains("\r\n") {
        changed.replace("\r\n", "\n").replace('\n', "\r\n")
    } else {
        changed
    }
}

fn table_to_json(table: &dyn TableLike) -> Value {
    let mut object = serde_json::Map::new();
    for (key, item) in table.iter() {
        let value = match item {
            Item::Value(value) => to_json(value),
            Item::Table(table) => table_to_json(table),
            Item::ArrayOfTables(tables) => {
                tables.iter().map(|table| table_to_json(table)).collect()
            }
            Item::None => Value::Null,
        };
        object.insert(key.to_owned(), value);
    }
    object.into()
}

fn to_json(value: &toml_edit::Value) -> Value {
    use toml_edit::Value as Toml;
    match value {
        Toml::String(text) => text.value().replace("\r\n", "\n").into(),
        Toml::Integer(number) => (*number.value()).into(),
        Toml::Float(number) => (*number.value()).into(),
        Toml::Boolean(flag) => (*flag.value()).into(),
        Toml::Datetime(time) => time.value().to_string().into(),
        Toml::Array(items) => items.iter().map(to_json).collect(),
        Toml::InlineTable(table) => table_to_json(table),
    }
}

/// TOML has no null, so those are left out.
fn to_toml(value: &Value) -> Option<toml_edit::Value> {
    Some(match value {
        Value::Null => return None,
        Value::Bool(flag) => (*flag).into(),
        Value::Number(number) => {
            number.as_i64().map(Into::into).or(number.as_f64().map(Into::into))?
        }
        Value::String(text) => text.into(),
        Value::Array(items) => items.iter().filter_map(to_toml).collect(),
        Value::Object(map) => {
            map.iter().filter_map(|(key, value)| Some((key, to_toml(value)?))).collect()
        }
    })
}
