//! Judges a task such as `mise run deploy` by its name.

use super::verbs;
use crate::analyse::programs::{Args, Words};
use crate::effects::Act;

/// Each row holds some programs that run tasks, and the subcommands that may come before a task's name.
const TASK_RUNNERS: &[(Words, Words)] = &[
    (
        &[
            "make", "just", "task", "rake", "poe", "invoke", "inv", "mage", "gradle", "gradlew",
            "mvn", "mvnw", "sbt", "mix",
        ],
        &[""],
    ),
    (&["npm", "mise", "hatch", "pdm", "pixi", "rye", "lerna", "moon"], &["run", "run-script", "r"]),
    (&["pnpm", "yarn", "bun", "turbo", "nx", "composer", "mise"], &["run", "run-script", ""]),
    (&["deno"], &["task"]),
    (&["cargo"], &["make", "xtask"]),
];
/// Each row holds some programs, and their options whose value names a task.
const TASK_OPTIONS: &[(Words, Words)] =
    &[(&["tox"], &["-e"]), (&["nox"], &["-s", "--session"]), (&["nx"], &["-t", "--target"])];

const MAX_TASKS: usize = 8;

pub fn is_runner(program: &str) -> bool {
    TASK_RUNNERS.iter().any(|(names, _)| names.contains(&program))
}

pub fn promised(program: &str, args: &Args) -> Option<Act> {
    let only_lists: Words = match program {
        "rake" => &["-n", "-T", "-D", "-W"],
        "gradle" | "gradlew" => &["-m"],
        _ => &["-n", "-q", "-l", "--summary"],
    };
    if args.has(only_lists) && !program.starts_with("mvn") {
        return None;
    }
    // The analysis has followed what these really rewrite.
    let is_followed =
        matches!(program, "npm" | "pnpm" | "yarn" | "bun" | "make" | "just" | "composer");
    let counts = |act: &Act| match act {
        Act::GeneratesFiles => !is_followed,
        // `mvn install` is the usual way to build.
        Act::Installs | Act::Uninstalls => matches!(program, "make" | "just" | "task"),
        _ => true,
    };
    names(program, args).into_iter().filter_map(verbs::promised_by).find(counts)
}

fn names<'a>(program: &str, args: &'a Args) -> Vec<&'a str> {
    let starts = |verb: &str| {
        TASK_RUNNERS.iter().any(|(names, verbs)| names.contains(&program) && verbs.contains(&verb))
    };
    let first = [(args.operand(0), 1), ("", 0)]
        .into_iter()
        .find(|(verb, _)| starts(verb))
        .map(|(_, at)| at);
    let runs_many = matches!(
        program,
        "make" | "rake" | "gradle" | "gradlew" | "mvn" | "mvnw" | "turbo" | "task"
    );
    let count = if runs_many { MAX_TASKS } else { 1 };
    let options = TASK_OPTIONS
        .iter()
        .find(|(names, _)| names.contains(&program))
        .map_or(&[][..], |(_, options)| options);
    let is_task = |at: &usize| match args.possible_owner(*at) {
        Some(option) if options.contains(&option) => true,
        Some("-F" | "-p") => false,
        _ => first.is_some_and(|first| (first..first + count).contains(at)),
    };
    let operands =
        (0..args.operands.len().min(MAX_TASKS)).filter(is_task).map(|at| args.operand(at));
    let all = operands.chain(args.values(options).map(|name| name.text.as_str()));
    // In `:upload:test` and `nx run upload:test`, the first part names a project.
    let has_project =
        program.starts_with("gradle") || (program == "nx" && args.operand(0) == "run");
    let own =
        |name: &'a str| if has_project { name.rsplit(':').next().unwrap_or(name) } else { name };
    all.filter(|name| !name.contains(['=', '/'])).map(own).collect()
}
