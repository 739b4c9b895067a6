//! Opens the recipes in a justfile.

mod parse;

use super::Status;
use super::file::Interpreter;
use crate::analyse::Analysis;
use crate::analyse::programs::Args;
use crate::breach::Entry;
use crate::effects::{Word, joined};
use crate::text::UNKNOWN;
use parse::{Dependency, Justfile, Recipe, Token, Values};
use std::collections::BTreeSet;

/// How deep dependencies are followed.
const MAX_DEPTH: usize = 16;

const RUNS_NOTHING: &[&str] = &[
    "-n", "--dry-run", "-l", "--list", "-s", "--show", "--summary", "--dump", "--evaluate",
    "--variables", "--groups", "--check",
];
/// With any other option we do not know what just does.
const FOLLOWED: &[&str] = &[
    "-f", "--justfile", "-d", "--working-directory", "-q", "--quiet", "-v", "--verbose", "--yes",
    "--unstable", "--no-dotenv", "--color",
];

/// Follows a run of just, and says whether we know what it runs.
pub fn run(analysis: &mut Analysis, options: &Args, words: &[Word]) -> bool {
    if options.has(RUNS_NOTHING) {
        return true;
    }
    if !options.options.iter().all(|(name, _)| FOLLOWED.contains(&name.as_str())) {
        return false;
    }
    let source = match options.value(&["-f", "--justfile"]) {
        Some(file) => analysis.load(&[&file.text]),
        None => analysis.load_nearest(&["justfile", "Justfile", ".justfile"]),
    };
    let Some(source) = source else { return false };
    let settings = words.iter().map_while(|word| word.text.split_once('='));
    let settings: Vec<_> = settings.map(|(name, value)| (name.into(), value.into())).collect();
    let mut words = words.get(settings.len()..).unwrap_or_default();
    let Some(justfile) = Justfile::parse(&source.text, settings.into_iter().collect()) else {
        return false;
    };
    let default: Vec<Word> = justfile.default.iter().map(Word::new).collect();
    if words.is_empty() {
        words = &default;
    }
    let folder = options.value(&["-d", "--working-directory"]);
    let folder = folder.cloned().unwrap_or_else(|| Word::new(source.folder()));
    let mut run = Run { justfile: &justfile, folder, done: BTreeSet::new() };
    while let Some((name, rest)) = words.split_first() {
        let Some(recipe) = justfile.recipe(&name.text) else { return false };
        let arguments;
        (arguments, words) = rest.split_at(recipe.most_arguments().min(rest.len()));
        let entry = Some(Entry::Recipe(recipe.name.clone()));
        match analysis.open(&source.path, entry, |analysis| {
            analysis.scope.course.status = run.recipe(analysis, recipe, arguments, 0);
        }) {
            None => return false,
            Some(Status::Failure) => break,
            Some(_) => {}
        }
    }
    true
}

struct Run<'j> {
    justfile: &'j Justfile,
    folder: Word,
    /// A recipe runs only once with the same arguments.
    done: BTreeSet<(&'j str, String)>,
}

impl<'j> Run<'j> {
    fn recipe(
        &mut self,
        analysis: &mut Analysis,
        recipe: &'j Recipe,
        arguments: &[Word],
        depth: usize,
    ) -> Status {
        let is_new = self.done.insert((&recipe.name, joined(arguments)));
        let size = arguments.iter().map(Word::size).sum::<usize>() + self.justfile.size();
        if !is_new || !recipe.is_certain || depth >= MAX_DEPTH || !analysis.spend(size) {
            return Status::Expected;
        }
        let Some(values) = recipe.bind(arguments, &self.justfile.variables) else {
            return Status::Failure;
        };
        let fails = self.dependency_fails(analysis, recipe, &recipe.before, &values, depth)
            || self.body(analysis, recipe, arguments, &values) == Status::Failure
            || self.dependency_fails(analysis, recipe, &recipe.after, &values, depth);
        if fails { Status::Failure } else { Status::Expected }
    }

    /// Follows dependencies in order, and says whether one is certain to fail.
    fn dependency_fails(
        &mut self,
        analysis: &mut Analysis,
        owner: &Recipe,
        dependencies: &[Dependency],
        values: &Values,
        depth: usize,
    ) -> bool {
        dependencies.iter().any(|Dependency { name, arguments }| {
            let Some(recipe) = self.justfile.recipe(name) else { return false };
            let is_plain = arguments.iter().all(|token| !matches!(token, Token::Sign(_)));
            let value = |token| {
                if is_plain {
                    parse::evaluate(std::slice::from_ref(token), values)
                } else {
                    UNKNOWN.into()
                }
            };
            let arguments: Vec<Word> = arguments.iter().map(value).map(Word::new).collect();
            let status = self.recipe(analysis, recipe, &arguments, depth + 1);
            if recipe.is_certain && analysis.spend(0) {
                analysis.at_line(owner.line);
                analysis.record_dependency("just", &recipe.name);
            }
            status == Status::Failure
        })
    }

    fn body(
        &self,
        analysis: &mut Analysis,
        recipe: &Recipe,
        arguments: &[Word],
        values: &Values,
    ) -> Status {
        let lines: Vec<String> = (recipe.body.iter())
            .map_while(|line| parse::interpolate(line, values, analysis))
            .collect();
        // Only `set positional-arguments` hands these to the shell, and defaults may add to them.
        let is_whole = self.justfile.positional && arguments.len() >= recipe.parameters.len();
        let arguments = if is_whole { arguments.to_vec() } else { vec![Word::unknown()] };
        analysis.child((!recipe.stays).then_some(&self.folder), |analysis| {
            let folders = [&self.justfile.folder, &recipe.folder].into_iter().flatten();
            folders.filter(|_| !recipe.stays).for_each(|folder| analysis.change_folder(folder));
            for (name, value) in values.iter().filter(|(name, _)| self.exports(recipe, name)) {
                analysis.variables.set(name, vec![Word::new(value)]);
            }
            if lines.first().is_some_and(|line| line.starts_with("#!")) {
                let text = lines.join("\n");
                if let Some((interpreter, options)) = Interpreter::of_shebang(&text) {
                    let words = [&[Word::unknown()], &*arguments].concat();
                    interpreter.follow(analysis, (&text, recipe.line + 1), &words, &options);
                }
                return analysis.scope.course.ending();
            }
            let mut command = String::new();
            for (at, line) in lines.iter().enumerate() {
                if command.is_empty() {
                    analysis.at_line(recipe.line + 1 + at);
                }
                command.push_str(line.strip_suffix('\\').unwrap_or(line));
                if !line.ends_with('\\')
                    && analysis.recipe_line(&std::mem::take(&mut command), &arguments)
                        == Status::Failure
                {
                    return Status::Failure;
                }
            }
            Status::Expected
        })
    }

    fn exports(&self, recipe: &Recipe, name: &str) -> bool {
        self.justfile.exports_all
            || self.justfile.exported.contains(name)
            || recipe.parameters.iter().any(|one| one.is_exported && one.name == name)
    }
}
