//! Opens the targets in a Makefile.

mod parse;
mod variables;

use super::{Status, quoted};
use crate::PlaceKind;
use crate::analyse::Analysis;
use crate::analyse::programs::Args;
use crate::breach::Entry;
use crate::effects::Word;
use parse::{Makefile, Target};
use std::collections::BTreeMap;
use variables::Variables;

/// How deep prerequisites are followed, and how many targets one run of make may visit.
const MAX_DEPTH: usize = 16;
const MAX_TARGETS: usize = 256;

const NAMES: &[&str] = &["GNUmakefile", "makefile", "Makefile"];
const RUNS_NOTHING: &[&str] = &[
    "-n", "--dry-run", "--just-print", "--recon", "-q", "--question", "-t", "--touch", "-v",
    "--version", "-h", "--help",
];
/// These options change which recipes run in ways that we do not follow.
const UNFOLLOWED: &[&str] = &["-o", "--old-file", "--assume-old", "-e", "-E", "--eval"];

/// Follows a run of make, and says whether we know what it runs.
pub fn run(analysis: &mut Analysis, args: &Args) -> bool {
    if args.has(RUNS_NOTHING) {
        return true;
    }
    let files: Vec<&str> =
        args.values(&["-f", "--file", "--makefile"]).map(|file| file.text.as_str()).collect();
    let (settings, mut goals): (Vec<&Word>, Vec<&Word>) =
        args.operands.iter().partition(|word| word.text.contains('='));
    // The number after `-j` is not a target.
    goals.retain(|goal| goal.text.parse::<usize>().is_err());
    if args.has(UNFOLLOWED) || files.len() > 1 || goals.iter().any(|goal| !goal.is_known()) {
        return false;
    }
    analysis.child(None, |analysis| {
        args.values(&["-C", "--directory"]).for_each(|folder| analysis.move_to(folder));
        let Some(source) = analysis.load(if files.is_empty() { NAMES } else { &files }) else {
            return false;
        };
        let variables = variables(analysis, &settings);
        let Some(makefile) = Makefile::parse(&source.text, variables, analysis) else {
            return false;
        };
        let mut goals: Vec<&str> = goals.iter().map(|goal| goal.text.as_str()).collect();
        if goals.is_empty() {
            goals.extend(makefile.default_goal.as_deref());
        }
        let always = args.has(&["-B", "--always-make"]);
        let (mut run, mut opened) =
            (Run { makefile: &makefile, always, visited: BTreeMap::new() }, true);
        for goal in goals {
            let entry = Some(Entry::Target(goal.to_owned()));
            let status = analysis.open(&source.path, entry, |analysis| {
                if run.make(analysis, goal, 0) == Made::Failed {
                    analysis.scope.course.fail();
                }
            });
            opened &= status.is_some() && makefile.targets.contains_key(goal);
            if status == Some(Status::Failure) {
                break;
            }
        }
        opened
    })
}

/// The variables that make starts with. Those on its command line also reach its recipes and any make that they run.
fn variables(analysis: &mut Analysis, settings: &[&Word]) -> Variables {
    let make = settings.iter().fold("make".to_owned(), |make, word| make + " " + &quoted(word));
    let mut variables = Variables::new(&make, &analysis.scope.cwd);
    for (name, value) in settings.iter().filter_map(|word| word.text.split_once('=')) {
        let name = name.trim_end_matches([':', '+', '?']);
        variables.fix(name, value);
        analysis.variables.set(name, vec![Word::new(value)]);
    }
    variables
}

#[derive(Clone, Copy, PartialEq)]
enum Made {
    /// The target was certainly made anew, so whatever depends on it is too.
    Anew,
    MaybeUpToDate,
    Failed,
}

struct Run<'m> {
    makefile: &'m Makefile,
    always: bool,
    visited: BTreeMap<&'m str, Made>,
}

impl<'m> Run<'m> {
    fn make(&mut self, analysis: &mut Analysis, name: &'m str, depth: usize) -> Made {
        if let Some(made) = self.visited.get(name) {
            return *made;
        }
        let is_within_limits = depth < MAX_DEPTH && self.visited.len() < MAX_TARGETS;
        let Some(target) = self.makefile.targets.get(name).filter(|_| is_within_limits) else {
            return Made::MaybeUpToDate;
        };
        self.visited.insert(name, Made::MaybeUpToDate);
        let mut is_due = self.always || self.makefile.phony.contains(name);
        for (at, (prerequisite, line)) in target.prerequisites().enumerate() {
            match self.make(analysis, prerequisite, depth + 1) {
                Made::Failed => return Made::Failed,
                Made::MaybeUpToDate => {}
                Made::Anew => {
                    is_due |= at < target.needs.len() && self.makefile.phony.contains(prerequisite);
                    analysis.at_line(line);
                    analysis.record_dependency("make", prerequisite);
                }
            }
        }
        let made = if is_due || is_missing(analysis, name) {
            self.recipe(analysis, name, target)
        } else {
            Made::MaybeUpToDate
        };
        self.visited.insert(name, made);
        made
    }

    fn recipe(&self, analysis: &mut Analysis, name: &str, target: &Target) -> Made {
        let needs: Vec<&str> = target.needs.iter().map(|(need, _)| need.as_str()).collect();
        let automatic =
            [("@", name), ("<", needs.first().copied().unwrap_or("")), ("^", &needs.join(" "))];
        for (line, text) in &target.recipe {
            let text = self.makefile.variables.expand(text, &automatic, analysis);
            analysis.at_line(*line);
            if analysis.recipe_line(&text, &[]) == Status::Failure {
                return Made::Failed;
            }
        }
        Made::Anew
    }
}

fn is_missing(analysis: &Analysis, file: &str) -> bool {
    let path = analysis.absolute(file).filter(|path| !analysis.written.contains_key(path));
    let place = path.and_then(|path| analysis.site.disk.locate(&path));
    place.is_some_and(|place| place.kind == PlaceKind::Missing)
}
