//! Works out from its words whether a command changes something that no path describes, as `terraform apply` does.
//!
//! Only `read-only` asks this, so it is no part of the analysis of every call.

pub mod statements;
mod tasks;
mod tools;
pub mod verbs;

use super::{Args, Recent, Words, guessed, is_known};
use crate::effects::{Act, Machine, Run, Word};
use crate::{PlaceKind, Site, path};
use tools::{TOOLS, Tool};

/// These make a command only say what it would do. So does any option that starts with `--dry`.
const REHEARSING: Words = &[
    "--check", "--check-formatted", "--check-only", "--what-if", "--pretend", "--simulate",
    "--noop", "--preview", "--preview-only", "--help", "-help", "--list", "--list-hosts",
    "--list-tasks", "--list-tags", "--validate-only", "--no-execute-changeset",
    "--generate-cli-skeleton", "--print",
];
const DATABASE_CLIENTS: Words =
    &["psql", "mysql", "mariadb", "mongosh", "mongo", "clickhouse-client", "sqlcmd", "cqlsh", "bq"];
const MAX_TERMS: usize = 8;

/// Whether a table here knows the program by its subcommands.
pub fn is_listed(program: &str) -> bool {
    !rows(program).is_empty() || tasks::is_runner(program) || DATABASE_CLIENTS.contains(&program)
}

fn rows(program: &str) -> Vec<&'static Tool> {
    thread_local!(static FOUND: Recent<Vec<&'static Tool>> = const { Recent::new() });
    let own = || TOOLS.iter().filter(|tool| tool.names.contains(&program)).collect();
    FOUND.with(|found| found.get(program, own))
}

pub fn of(run: &Run, site: &Site) -> Option<Act> {
    let program = run.program.as_str();
    let words = run
        .words
        .get(1..)
        .filter(|_| !run.is_guessed && (!is_known(program) || is_listed(program)))?;
    let args = guessed(program, words);
    let only_tells =
        words.last().is_some_and(|last| matches!(&*last.text, "-h" | "--version" | "--plan"))
            || matches!(words, [only] if matches!(&*only.text, "-v" | "-V"));
    if only_tells
        || args.has(REHEARSING)
        || args.options.iter().any(|(name, _)| name.starts_with("--dry"))
    {
        return None;
    }
    // A generator may be told to write to a temp folder, or to print.
    let is_elsewhere = |word: &Word| {
        let place = word.text.rsplit('=').next().unwrap_or_default();
        place == "-" || site.is_scratch(&path::resolve(&run.cwd, place))
    };
    let is_lasting = |act: &Act| match act {
        Act::Publishes | Act::Deploys | Act::ChangesServer | Act::ChangesDatabase => true,
        _ if run.machine == Machine::Throwaway => false,
        Act::GeneratesFiles => !run.words.iter().any(is_elsewhere),
        _ => true,
    };
    let terms = Terms::new(program, &args);
    let act = of_statements(run, &args)
        .or_else(|| of_tool(program, &terms))
        .or_else(|| tasks::promised(program, &args));
    act.or_else(|| of_stranger(run, &args, site)).filter(is_lasting)
}

fn of_statements(run: &Run, args: &Args) -> Option<Act> {
    let given = args.options.iter().filter_map(|(_, value)| value.as_ref()).chain(&args.operands);
    let mut scripts = given.map(|word| word.text.as_str()).chain(run.input.as_deref());
    let is_client = DATABASE_CLIENTS.contains(&run.program.as_str());
    (is_client && scripts.any(statements::change_data)).then_some(Act::ChangesDatabase)
}

/// A command line as the table of tools sees it.
struct Terms {
    /// Its operands are those before `--`, in lower case and split at colons, without the likely values of options.
    args: Args,
    copies_to_server: bool,
}

impl Terms {
    fn new(program: &str, given: &Args) -> Self {
        let own = given.operands.iter().enumerate().take(given.before_dashes.unwrap_or(usize::MAX));
        let is_verb = |text: &str| verbs::CHANGING.contains(&text) || verbs::ASKING.contains(&text);
        let own = own.filter(|(at, word)| {
            given.possible_owner(*at).is_none()
                || is_verb(&word.text)
                || *at + 1 == given.operands.len()
        });
        let terms =
            own.flat_map(|(_, word)| word.text.split(':')).filter(|term| !term.starts_with('+'));
        let mut args = Args::default();
        args.operands = terms.take(MAX_TERMS).map(|term| Word::new(term.to_lowercase())).collect();
        (args.options, args.before_dashes) = (given.options.clone(), given.before_dashes);
        let last = given.sure_operands_from(0).pop().map(|word| word.text).unwrap_or_default();
        Self {
            args,
            copies_to_server: last.contains(':')
                || (program == "mc" && !last.starts_with(['.', '/'])),
        }
    }

    fn changing_verb(&self, skipped: usize) -> Option<&str> {
        let terms: Vec<&str> =
            self.args.operands_from(skipped).iter().map(|term| term.text.as_str()).collect();
        verbs::changing(&terms, self.copies_to_server)
    }
}

fn of_tool(program: &str, terms: &Terms) -> Option<Act> {
    let has = |entries: Words| entries.iter().any(|entry| terms.args.start_with(entry));
    let mut own = rows(program).into_iter().filter(|tool| !has(tool.except));
    own.find_map(|tool| {
        // The name of a service of AWS may be a verb, as `logs` is.
        let verb =
            terms.changing_verb(usize::from(program == "aws")).filter(|_| tool.has_usual_verbs);
        match verb {
            Some("deploy") => Some(Act::Deploys),
            _ => (verb.is_some() || has(tool.also)).then_some(tool.act),
        }
    })
}

/// Any other program is judged by its own name, as in `./deploy.sh`, or by a verb that can mean only one thing, as in
/// `shipit deploy`.
fn of_stranger(run: &Run, args: &Args, site: &Site) -> Option<Act> {
    let program = run.program.as_str();
    let has_verbs = rows(program).iter().any(|tool| tool.has_usual_verbs);
    let is_asking = |word: &str| verbs::ASKING.contains(&word) || word.ends_with("grep");
    let only_looks =
        verbs::words_in(program).iter().any(|word| is_asking(word)) || is_asking(args.operand(0));
    if tasks::is_runner(program)
        || has_verbs
        || only_looks
        || is_known(program)
        || args.has(&["-n", "-l"])
    {
        return None;
    }
    let by_name = verbs::promised_by(program)
        .filter(|act| matches!(act, Act::Deploys | Act::Publishes | Act::ChangesDatabase));
    let sure = (0..args.operands.len().min(3)).filter(|at| args.possible_owner(*at).is_none());
    let terms: Vec<&str> = sure.flat_map(|at| args.operand(at).split(':')).collect();
    let is_early = |verb: &&str| {
        terms.iter().take(if is_listed(program) { 1 } else { 2 }).any(|term| term == verb)
    };
    // In `tidy deploy`, the word may be a folder.
    let is_path = |verb: &str| {
        let place = site.disk.locate(&path::resolve(&run.cwd, verb));
        place.is_some_and(|place| place.kind != PlaceKind::Missing)
    };
    by_name.or_else(|| {
        let verb = verbs::changing(&terms, false).filter(is_early)?;
        verbs::plain_act(verb).filter(|_| !is_path(verb))
    })
}
