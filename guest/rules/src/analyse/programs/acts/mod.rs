//! Works out from its words whether a command changes something that no path describes, as `terraform apply` does.
//!
//! Only `read-only` asks this, so it is no part of the analysis of every call.

pub mod statements;
mod tools;
pub mod verbs;

use super::{Args, Words, guessed, is_known as is_in_a_table};
use crate::effects::{Act, Machine, Run};
use crate::{PlaceKind, Site, path};
use tools::TOOLS;

/// An option that starts like this makes a command only say what it would do.
const REHEARSING: Words = &[
    "--dry", "--plan", "--check", "--what-if", "--pretend", "--simulate", "--noop", "--preview",
    "--help", "--list", "--version", "--validate", "--no-execute", "--generate-cli-skeleton",
    "-help",
];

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

const DATABASE_CLIENTS: Words =
    &["psql", "mysql", "mariadb", "mongosh", "mongo", "clickhouse-client", "sqlcmd", "cqlsh"];

/// Whether a table here knows the program by its subcommands.
pub fn is_known(program: &str) -> bool {
    TOOLS.iter().any(|tool| tool.names.contains(&program))
        || TASK_RUNNERS.iter().any(|(names, _)| names.contains(&program))
        || DATABASE_CLIENTS.contains(&program)
}

pub fn of(run: &Run, site: &Site) -> Option<Act> {
    let program = run.program.as_str();
    let words = run.words.get(1..).filter(|_| !run.is_guessed)?;
    let args = guessed(program, words);
    let is_rehearsal = args.options.iter().any(|(name, value)| {
        let names_a_version = name == "--version" && (value.is_some() || !args.operands.is_empty());
        REHEARSING.iter().any(|start| name.starts_with(start)) && !names_a_version
    });
    if is_rehearsal || (words.last().is_some_and(|last| last.text == "-h")) {
        return None;
    }
    if DATABASE_CLIENTS.contains(&program) {
        let mut scripts =
            args.options.iter().filter_map(|(_, value)| value.as_ref()).chain(&args.operands);
        let changes = scripts.any(|script| {
            script.text.contains([' ', '(']) && statements::script_changes_data(&script.text)
        });
        return (changes || run.input.as_deref().is_some_and(statements::script_changes_data))
            .then_some(Act::ChangesDatabase);
    }
    let line = Line::new(program, &args);
    // A generator may be told to write to a temp folder.
    let is_scratch = |word: &str| {
        site.is_scratch(&path::resolve(&run.cwd, word.rsplit('=').next().unwrap_or(word)))
    };
    let is_lasting = |act: &Act| match act {
        Act::Publishes | Act::Deploys | Act::ChangesServer | Act::ChangesDatabase => true,
        _ if run.machine == Machine::Throwaway => false,
        Act::GeneratesFiles => !run.words.iter().any(|word| is_scratch(&word.text)),
        _ => true,
    };
    of_tool(program, &line)
        .or_else(|| of_task(program, &args))
        .or_else(|| of_stranger(run, &line, site))
        .filter(is_lasting)
}

/// A command line as the tables see it.
struct Line {
    /// The operands before `--`, in lower case and split at colons. Those that may be an option's value are left out.
    terms: Vec<String>,
    options: Vec<String>,
    copies_to_server: bool,
}

impl Line {
    fn new(program: &str, args: &Args) -> Self {
        let own = args.operands.iter().enumerate().take(args.before_dashes.unwrap_or(usize::MAX));
        let is_verb = |text: &str| verbs::CHANGING.contains(&text) || verbs::ASKING.contains(&text);
        let own = own.filter(|(at, word)| {
            args.possible_owner(*at).is_none()
                || is_verb(&word.text)
                || *at + 1 == args.operands.len()
        });
        let terms = own.flat_map(|(_, word)| word.text.split(':')).map(str::to_lowercase);
        let dashes = args.before_dashes.map(|_| "--".to_owned());
        let last = args.sure_operands_from(0).pop().map(|word| word.text).unwrap_or_default();
        Self {
            terms: terms.filter(|term| !term.starts_with('+')).take(MAX_TERMS).collect(),
            options: args.options.iter().map(|(name, _)| name.clone()).chain(dashes).collect(),
            copies_to_server: last.contains(':')
                || (program == "mc" && !last.starts_with(['.', '/'])),
        }
    }

    fn starts_with(&self, pattern: &str) -> bool {
        let mut terms = self.terms.iter();
        pattern.split(' ').all(|wanted| match wanted {
            "." => terms.next().is_none(),
            option if option.starts_with('-') => self.options.iter().any(|own| own == option),
            _ => terms.next().is_some_and(|own| wanted == "*" || own == wanted),
        })
    }

    fn changing_verb(&self, skipped: usize, most: usize) -> Option<&str> {
        let terms: Vec<&str> =
            self.terms.iter().skip(skipped).take(most).map(String::as_str).collect();
        verbs::changing(&terms, self.copies_to_server)
    }
}

const MAX_TERMS: usize = 8;

fn of_tool(program: &str, line: &Line) -> Option<Act> {
    let has = |patterns: Words| patterns.iter().any(|pattern| line.starts_with(pattern));
    let mut rows = TOOLS.iter().filter(|tool| tool.names.contains(&program) && !has(tool.except));
    rows.find_map(|tool| {
        // The name of a service of AWS may be a verb, as `logs` is.
        let verb = line
            .changing_verb(usize::from(program == "aws"), MAX_TERMS)
            .filter(|_| tool.has_usual_verbs);
        match verb {
            Some("deploy") => Some(Act::Deploys),
            _ => (verb.is_some() || has(tool.also)).then_some(tool.act),
        }
    })
}

fn of_task(program: &str, args: &Args) -> Option<Act> {
    let is_before_task = |(names, verbs): &&(Words, Words), verb: &str| {
        names.contains(&program) && verbs.contains(&verb)
    };
    let has = |verb: &str| TASK_RUNNERS.iter().any(|row| is_before_task(&row, verb));
    let skipped = if has(args.operand(0)) {
        1
    } else if has("") {
        0
    } else {
        usize::MAX
    };
    // The analysis has followed what npm and make really install and rewrite.
    let is_followed =
        matches!(program, "npm" | "pnpm" | "yarn" | "bun" | "make" | "just" | "composer");
    let runs_many = matches!(
        program,
        "make" | "rake" | "gradle" | "gradlew" | "mvn" | "mvnw" | "turbo" | "task"
    );
    let tasks = args.operands_from(skipped).iter().take(if runs_many { MAX_TERMS } else { 1 });
    let options = TASK_OPTIONS.iter().filter(|(names, _)| names.contains(&program));
    let named = options.flat_map(|(_, options)| options.iter()).filter_map(|option| {
        let at = (0..args.operands.len().min(MAX_TERMS))
            .find(|at| args.possible_owner(*at) == Some(option));
        at.and_then(|at| args.operands.get(at)).or(args.values(std::slice::from_ref(option)).last())
    });
    let counts = |act: &Act| match act {
        Act::GeneratesFiles => !is_followed,
        // `mvn install` is the usual way to build.
        Act::Installs | Act::Uninstalls => matches!(program, "make" | "just" | "task"),
        _ => true,
    };
    let is_rehearsal = args.has(&["-n"]) || (program.starts_with("gradle") && args.has(&["-m"]));
    let names = tasks.chain(named).filter(|name| !name.text.contains(['=', '/']) && !is_rehearsal);
    names.filter_map(|name| verbs::promised_by(&name.text)).find(counts)
}

/// A program that is in no table is judged by its own name, as in `./deploy.sh`, or by a verb that can mean only one
/// thing, as in `shipit deploy`.
fn of_stranger(run: &Run, line: &Line, site: &Site) -> Option<Act> {
    let program = run.program.as_str();
    let is_task_runner = TASK_RUNNERS.iter().any(|(names, _)| names.contains(&program));
    let has_verbs = TOOLS.iter().any(|tool| tool.has_usual_verbs && tool.names.contains(&program));
    let only_looks =
        verbs::words_in(program).iter().any(|word| verbs::ASKING.contains(&word.as_str()));
    if is_task_runner || has_verbs || only_looks || is_in_a_table(program) {
        return None;
    }
    let is_asking = line.terms.first().is_some_and(|term| verbs::ASKING.contains(&term.as_str()));
    let by_name = verbs::promised_by(&run.program).filter(|act| {
        matches!(act, Act::Deploys | Act::Publishes | Act::ChangesDatabase) && !is_asking
    });
    // In `lint deploy`, the word is a folder.
    let is_path = |verb: &&str| {
        let place = site.disk.locate(&path::resolve(&run.cwd, verb));
        place.is_some_and(|place| place.kind != PlaceKind::Missing)
    };
    let is_early = |verb: &&str| {
        line.terms.iter().take(if is_known(program) { 1 } else { 2 }).any(|term| term == verb)
    };
    let verb = line.changing_verb(0, 3).filter(is_early);
    by_name.or_else(|| {
        verb.filter(|verb| verbs::plain_act(verb).is_some() && !is_path(verb))
            .and_then(verbs::plain_act)
    })
}
