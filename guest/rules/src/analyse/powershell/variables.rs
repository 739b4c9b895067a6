//! Variables and their scopes. Names arrive in lower case.

use super::PowerShell;
use super::value::Value;
use crate::effects::Word;
use crate::text::UNKNOWN;

impl PowerShell<'_, '_> {
    pub(super) fn variable(&mut self, name: &str) -> Value {
        self.analysis.spend(name.len());
        let value = match name.split_once(':') {
            Some(("env", name)) => self.environment(&name.to_uppercase()),
            Some((_, name)) => self.assigned(name).cloned(),
            None => self.assigned(name).cloned().or_else(|| self.automatic(name)),
        };
        value.filter(|value| self.analysis.spend(value.size())).unwrap_or_else(Value::unknown)
    }

    pub(super) fn assigned(&self, name: &str) -> Option<&Value> {
        let name = if name == "psitem" { "_" } else { name };
        self.scopes.iter().rev().find_map(|scope| scope.get(name))
    }

    pub(super) fn assign(&mut self, name: &str, value: Value) {
        self.analysis.spend(name.len());
        let (scope, name) = match name.split_once(':') {
            // The environment is shared with any POSIX shell that the script starts.
            Some(("env", name)) => {
                return self.analysis.variables.export(&name.to_uppercase(), vec![value.word()]);
            }
            Some(("global" | "script", name)) => (self.scopes.first_mut(), name),
            Some((_, name)) => (self.scopes.last_mut(), name),
            None => (self.scopes.last_mut(), name),
        };
        if let Some(scope) = scope.filter(|_| name != "null") {
            scope.insert(name.to_owned(), value);
        }
    }

    /// Runs `body` with `$_` set to `item`.
    pub(super) fn with_item<T>(&mut self, item: Value, body: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scopes.last_mut().and_then(|scope| scope.insert("_".to_owned(), item));
        let result = body(self);
        match outer {
            Some(outer) => self.assign("_", outer),
            None => drop(self.scopes.last_mut().map(|scope| scope.remove("_"))),
        }
        result
    }

    /// The word with a leading `~` replaced by the home folder.
    pub(super) fn with_home(&self, word: Word) -> Word {
        match word.text.strip_prefix('~') {
            Some(rest) if rest.is_empty() || rest.starts_with('/') => {
                word.with_text(format!("{}{rest}", self.home()))
            }
            _ => word,
        }
    }

    fn home(&self) -> String {
        self.analysis.site.home.map_or_else(|| format!("/{UNKNOWN}"), str::to_owned)
    }

    fn automatic(&self, name: &str) -> Option<Value> {
        Some(match name {
            "null" => Value::null(),
            "true" | "false" => Value::boolean(name == "true"),
            "?" => Value::Status { proof: self.status, when: true },
            "lastexitcode" => Value::Status { proof: self.exit_code, when: false },
            "pwd" => Value::item(Word::new(&*self.analysis.scope.cwd)),
            "home" => Value::text(self.home()),
            _ => return None,
        })
    }

    fn environment(&self, name: &str) -> Option<Value> {
        if let Some(words) = self.analysis.variables.get(name) {
            return Some(Value::of(words.iter().cloned().map(Value::Text)));
        }
        Some(match name {
            "HOME" | "USERPROFILE" => Value::text(self.home()),
            "TMPDIR" | "TEMP" | "TMP" => Value::text("/tmp/"),
            "CLAUDE_PROJECT_DIR" | "GEMINI_PROJECT_DIR" => Value::text(self.analysis.site.root),
            _ => return None,
        })
    }
}
