//! Properties and methods, such as `$file.FullName` and `[IO.File]::WriteAllText(...)`.

use super::PowerShell;
use super::evaluate::replaced;
use super::syntax::Accessor;
use super::value::Value;
use crate::effects::{Access, Word};
use crate::path;
use crate::text::UNKNOWN;

/// Methods and types that only compute.
const HARMLESS_METHODS: &[&str] = &[
    "split", "substring", "tolower", "toupper", "contains", "containskey", "startswith",
    "endswith", "indexof", "padleft", "padright", "trimstart", "trimend", "gettype", "adddays",
    "addhours", "addminutes", "exists",
];
const HARMLESS_TYPES: &[&str] =
    &["math", "string", "regex", "datetime", "guid", "convert", "io.path"];

impl PowerShell<'_, '_> {
    pub(super) fn access(&mut self, owner: &Value, accessor: &Accessor) -> Value {
        if !self.analysis.spend(owner.size()) {
            return Value::unknown();
        }
        match accessor {
            Accessor::Property(name) => property(owner, name),
            Accessor::Index(index) => {
                let index = self.evaluate_nested(index).word().text.parse::<usize>();
                match (owner, index) {
                    (Value::List(items), Ok(at)) if items.iter().all(is_single) => {
                        items.get(at).cloned().unwrap_or_else(Value::null)
                    }
                    _ => Value::unknown(),
                }
            }
            Accessor::Method(name, arguments) => {
                let arguments = self.evaluate_all(arguments);
                match owner {
                    Value::Type(class) => self.static_method(class, name, &arguments),
                    _ => self.method(owner, name, &arguments),
                }
            }
        }
    }

    fn method(&mut self, owner: &Value, name: &str, arguments: &[Value]) -> Value {
        match (name, owner, arguments) {
            ("trim", Value::Text(word), []) => Value::Text(word.with_text(word.text.trim())),
            ("tostring", Value::Text(_) | Value::Item { .. }, []) => Value::Text(owner.word()),
            ("replace", _, [_, new]) => replaced(Some(new)),
            ("delete", Value::Item { path, .. }, _) => {
                self.analysis.touch(Access::Remove, path, is_true(arguments.first()));
                Value::null()
            }
            ("trim" | "tostring", ..) => Value::unknown(),
            _ if HARMLESS_METHODS.contains(&name) => Value::unknown(),
            _ => self.unseen(),
        }
    }

    fn static_method(&mut self, class: &str, name: &str, arguments: &[Value]) -> Value {
        let path = |at: usize| {
            let path = arguments.get(at).map_or_else(Word::unknown, Value::word);
            let is_relative = !path.text.starts_with(['/', UNKNOWN]);
            if is_relative { path.with_text(path::join(&self.start, &path.text)) } else { path }
        };
        let (first, second) = (path(0), path(1));
        let analysis = &mut *self.analysis;
        match (class, name) {
            ("io.file", "readalltext" | "readalllines" | "readallbytes" | "readlines") => {
                return Value::Text(analysis.contents(&first, &Word::unknown()));
            }
            ("io.file", "writealltext" | "writealllines" | "appendalltext" | "appendalllines") => {
                let text = arguments.get(1).map_or_else(Word::unknown, |text| text.joined("\n"));
                analysis.write_output(&first, &text, name.starts_with("append"));
            }
            ("io.file", "writeallbytes" | "create" | "createtext" | "appendtext" | "openwrite") => {
                analysis.write(&first);
            }
            ("io.file", "copy") => {
                analysis.read(&first);
                analysis.write(&second);
            }
            ("io.file" | "io.directory", "move") => {
                analysis.touch(Access::Remove, &first, true);
                analysis.write(&second);
            }
            ("io.file" | "io.directory", "delete") => {
                analysis.touch(Access::Remove, &first, is_true(arguments.get(1)));
            }
            ("io.directory", "createdirectory") => {
                analysis.touch(Access::MakeFolder, &first, false);
            }
            ("io.path", "gettemppath") => return Value::text("/tmp/"),
            ("io.path", "gettempfilename") => return Value::text(format!("/tmp/tmp{UNKNOWN}")),
            ("io.path", "combine") => {
                // An absolute part replaces the parts before it.
                let start = arguments.iter().rposition(|part| part.word().text.starts_with('/'));
                let parts = arguments.iter().skip(start.unwrap_or(0)).cloned();
                return Value::Text(Value::list(parts).joined("/"));
            }
            _ if HARMLESS_TYPES.contains(&class) || name == "exists" => return Value::unknown(),
            _ => return self.unseen(),
        }
        Value::null()
    }
}

/// A property of each item. The name is in lower case.
pub fn property(owner: &Value, name: &str) -> Value {
    Value::of(owner.items().iter().map(|item| match (item, name) {
        (Value::Item { .. }, "fullname" | "path" | "pspath" | "providerpath") => {
            Value::Text(item.word())
        }
        (Value::Item { path, .. }, "name") => Value::Text(path.with_text(path::name(&path.text))),
        (Value::Item { path, .. }, "directoryname") if !path.text.contains("**") => {
            Value::Text(path.with_text(path::parent(&path.text)))
        }
        _ => Value::unknown(),
    }))
}

/// Whether an item is exactly one value. A glob or unknown output may stand for any number.
fn is_single(item: &Value) -> bool {
    matches!(item, Value::Text(word) if word.is_known() && !word.wild)
}

fn is_true(value: Option<&Value>) -> bool {
    value.and_then(Value::as_boolean) == Some(true)
}
