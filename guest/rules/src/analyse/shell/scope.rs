//! The state that a subshell inherits, and cannot change for its parent.

use super::calls::Function;
use crate::analyse::scripts::Course;
use crate::effects::{Machine, Word};
use crate::text::UNKNOWN;
use std::collections::BTreeMap;
use std::rc::Rc;

/// A run remembers this many of the latest exported variables.
const MAX_EXPORTS: usize = 32;

#[derive(Clone)]
pub struct Scope {
    /// The current folder. It is an absolute path, or [`UNKNOWN`].
    pub cwd: Rc<str>,
    /// The names in `cwd` that are globs, as after `cd */`. Every other name in it is literal.
    pub wild_folders: Rc<[String]>,
    pub previous_cwd: Rc<str>,
    pub pushed_folders: Rc<[Rc<str>]>,
    /// `$0`, `$1` and so on.
    pub arguments: Rc<[Word]>,
    pub exits_on_error: bool,
    pub pipefail: bool,
    /// Standard input is a pipe.
    pub piped: bool,
    /// Python's packages go to an environment in a temp folder.
    pub throwaway: bool,
    pub machine: Machine,
    /// `course` and `functions` are kept only in an opened script.
    pub course: Course,
    pub(super) functions: Rc<BTreeMap<String, Rc<Function>>>,
}

impl Scope {
    pub fn new(cwd: &str) -> Self {
        Self {
            cwd: cwd.into(),
            wild_folders: Rc::new([]),
            previous_cwd: UNKNOWN.to_string().into(),
            pushed_folders: Rc::new([]),
            arguments: Rc::new([]),
            exits_on_error: false,
            pipefail: false,
            piped: false,
            throwaway: false,
            machine: Machine::This,
            course: Course::default(),
            functions: Rc::default(),
        }
    }

    pub fn is_remote(&self) -> bool {
        self.machine != Machine::This
    }

    /// Drops what a new shell does not inherit.
    pub fn start_process(&mut self) {
        (self.exits_on_error, self.pipefail) = (false, false);
        self.course = Course { doubtful: self.course.doubtful, ..Course::default() };
        self.functions = Rc::default();
    }

    /// Follows the options of `set` or of a shell's command line.
    pub fn set_options(&mut self, words: &[Word]) {
        let mut on = true;
        for word in words {
            match word.text.split_at_checked(1) {
                Some((sign @ ("-" | "+"), letters)) if !letters.starts_with('-') => {
                    on = sign == "-";
                    if letters.contains('e') {
                        self.exits_on_error = on;
                    }
                }
                _ if word.text == "errexit" => self.exits_on_error = on,
                _ if word.text == "pipefail" => self.pipefail = on,
                _ => {}
            }
        }
    }
}

/// The shell's variables. A plain value is stored as an array of one word. Leaving a subshell undoes its assignments,
/// which is cheaper than copying every variable on the way in.
#[derive(Default)]
pub struct Variables {
    /// Each name's latest entry in `history`.
    latest: BTreeMap<String, usize>,
    history: Vec<Assignment>,
}

struct Assignment {
    name: String,
    values: Vec<Word>,
    replaced: Option<usize>,
    /// The exported variables after this assignment, each as `NAME=value`.
    environment: Rc<[Rc<str>]>,
}

impl Variables {
    pub fn get(&self, name: &str) -> Option<&[Word]> {
        Some(&self.history.get(*self.latest.get(name)?)?.values)
    }

    /// A variable that was exported stays so.
    pub fn set(&mut self, name: &str, values: Vec<Word>) {
        let is_exported = self.environment().iter().any(|entry| assigns(entry, name));
        self.assign(name, values, is_exported);
    }

    /// Sets a variable that the programs which run after it can see.
    pub fn export(&mut self, name: &str, values: Vec<Word>) {
        self.assign(name, values, true);
    }

    pub fn environment(&self) -> Rc<[Rc<str>]> {
        self.history.last().map(|latest| latest.environment.clone()).unwrap_or_default()
    }

    fn assign(&mut self, name: &str, values: Vec<Word>, is_exported: bool) {
        let mut environment = self.environment();
        if is_exported {
            let latest = environment.iter().skip(environment.len().saturating_sub(MAX_EXPORTS - 1));
            let others = latest.filter(|entry| !assigns(entry, name)).cloned();
            let own = values.first().map(|value| format!("{name}={}", value.text).into());
            environment = others.chain(own).collect();
        }
        let replaced = self.latest.insert(name.to_owned(), self.history.len());
        self.history.push(Assignment { name: name.to_owned(), values, replaced, environment });
    }

    pub fn mark(&self) -> usize {
        self.history.len()
    }

    /// Makes each variable unknown that was set after `mark`.
    pub fn forget_since(&mut self, mark: usize) {
        self.history.iter_mut().skip(mark).for_each(|set| set.values = vec![Word::unknown()]);
    }

    pub fn undo(&mut self, mark: usize) {
        for Assignment { name, replaced, .. } in
            self.history.drain(mark.min(self.history.len())..).rev()
        {
            match replaced {
                Some(earlier) => self.latest.insert(name, earlier),
                None => self.latest.remove(&name),
            };
        }
    }
}

fn assigns(entry: &str, name: &str) -> bool {
    entry.strip_prefix(name).is_some_and(|rest| rest.starts_with('='))
}
