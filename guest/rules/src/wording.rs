//! The words for breaches, refusals and limits. No decision depends on these words.
//!
//! The words about one kind of rule are in that kind's file in `rule/`.

use crate::breach::{Access, Act, Chain, Deed, Entry, Target, Via};
use crate::path::glob::MAX_SEGMENTS;
use crate::refusal::{Dud, Flaw, MAX_ENTRIES, MAX_ENTRY_BYTES};
use crate::text::shorten;
use crate::{Refusal, TooLarge, rule};
use intent_review_words::{look_up, phrase, say, table, tr};
use std::fmt::{Display, Formatter, Result};

/// A chain names its first script and this many of its last ones.
const SHOWN_LAST_SCRIPTS: usize = 2;
const SHOWN_NAME_CHARACTERS: usize = 70;

/// The text ends so that a deed can follow it, as in "runs `release.sh`, whose line 12 runs `git push`".
impl Display for Chain {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let Some((first, rest)) = self.0.split_first() else { return Ok(()) };
        let (left_out, last) = rest.split_at(rest.len().saturating_sub(SHOWN_LAST_SCRIPTS));
        write!(f, "{first}")?;
        match left_out.len() {
            0 => {}
            1 => say!(f, "runs another script, which ")?,
            count => say!(f, "runs {count} more scripts in turn, the last of which ")?,
        }
        last.iter().try_for_each(|via| write!(f, "{via}"))
    }
}

impl Display for Via {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let file = ending(&self.file);
        let script = match &self.entry {
            Some(Entry::Script(name)) => tr!("the script `{}` in `{file}`", ending(name)),
            Some(Entry::Target(name)) => tr!("the target `{}` in `{file}`", ending(name)),
            Some(Entry::Recipe(name)) => tr!("the recipe `{}` in `{file}`", ending(name)),
            None => tr!("script" => "`{file}`"),
        };
        match self.line {
            Some(line) => say!(f, "runs {script}, whose line {line} "),
            None => say!(f, "runs {script}, which "),
        }
    }
}

/// The end of a long name, which says more about a file than its start does.
fn ending(name: &str) -> String {
    match name.chars().count().saturating_sub(SHOWN_NAME_CHARACTERS) {
        0 => shorten(name),
        extra => format!("…{}", shorten(&name.chars().skip(extra).collect::<String>())),
    }
}

impl Display for Deed {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self {
            Self::Touches { access: Access::Read, files } => say!(f, "reads {files}"),
            Self::Touches { access: Access::Write, files } => say!(f, "writes {files}"),
            Self::Touches { access: Access::MakeFolder, files } => say!(f, "creates {files}"),
            Self::Touches { access: Access::Remove, files } => say!(f, "removes {files}"),
            Self::ChangesRepository => say!(f, "changes the git repository"),
            Self::AddsPackage { name, manifest: None } => {
                say!(f, "adds the package {}", shorten(name))
            }
            Self::AddsPackage { name, manifest: Some(manifest) } => {
                say!(f, "adds the package {} to {manifest}", shorten(name))
            }
            Self::Does(act) => write!(f, "{act}"),
            Self::AddsText { text, file } => say!(f, "adds \"{}\" to {file}", shorten(text)),
            Self::SendsText { text } => say!(f, "sends \"{}\"", shorten(text)),
            Self::SendsMessage { text } => say!(f, "sends the text \"{}\"", shorten(text)),
            Self::Runs { command } => say!(f, "runs `{command}`"),
            Self::RunsTooEarly { command, missing } => {
                say!(f, "runs `{command}`, and `{missing}` has not passed since the last edit")
            }
            Self::WritesTooEarly { files, missing } => {
                say!(f, "changes {files}, and `{missing}` has not passed in this turn")
            }
            Self::RunsWithText { text } => say!(f, "runs a command with \"{}\"", shorten(text)),
            Self::LeavesFileWithout { file, pattern } => {
                say!(f, "leaves {file} without text that matches /{pattern}/")
            }
            Self::SendsMessageWithout { pattern } => {
                say!(f, "has a message without text that matches /{pattern}/")
            }
            Self::CommitsOn { branch } => say!(f, "commits on the branch {}", shorten(branch)),
            Self::PushesTo { branch: Some(branch) } => {
                say!(f, "pushes to the branch {}", shorten(branch))
            }
            Self::PushesTo { branch: None } => say!(f, "pushes every branch"),
            Self::ChangesBranch => say!(f, "changes the branch"),
            Self::MakesBranch { name } => say!(f, "names a branch {}", shorten(name)),
            Self::Stages { file } => say!(f, "stages {} for the next commit", shorten(file)),
            Self::Commits { file } => say!(f, "commits {}", shorten(file)),
            Self::RunsUsersCommand { command } => {
                say!(f, "runs `intent-review {command}`, which only the user may run")
            }
            Self::CleansState => say!(
                f,
                "deletes the constraints in .intent-review/. It is fine with a single `-f`, or as \
                 `git clean -ffdx -e .intent-review` (that exclusion does not work with `-X`)",
            ),
            Self::UsesTool { tool } => say!(f, "uses the tool {}", shorten(tool)),
        }
    }
}

impl Display for Act {
    fn fmt(&self, f: &mut Formatter) -> Result {
        f.write_str(match self {
            Self::Publishes => phrase!("publishes something"),
            Self::Deploys => phrase!("deploys something"),
            Self::ChangesServer => phrase!("changes something on a server"),
            Self::ChangesDatabase => phrase!("changes a database"),
            Self::ChangesMachine => {
                phrase!("changes this machine's settings, services or containers")
            }
            Self::Installs => phrase!("installs packages"),
            Self::InstallsGlobally => phrase!("installs software outside the project"),
            Self::Uninstalls => phrase!("uninstalls a package"),
            Self::GeneratesFiles => phrase!("generates or rewrites files"),
        })
    }
}

impl Display for Target {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self {
            Self::Path(path) => write!(f, "{}", shorten(path)),
            Self::WholeProject => say!(f, "the whole project"),
            Self::FilesIn(folder) => say!(f, "files in {}", shorten(folder)),
            Self::FilesInProject => say!(f, "files in the project"),
        }
    }
}

impl Display for TooLarge {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let cause = match self {
            Self::Text => phrase!("its text is over 32 MB"),
            Self::Script => phrase!("its script is over 4 MB"),
            Self::Nesting => phrase!("its commands nest more than 32 deep"),
            Self::Chain => phrase!("it chains more than 1,000 commands"),
            Self::Braces => phrase!("one of its words has thousands of braces"),
            Self::Expansion => phrase!("it expands to over 64 MB"),
            Self::Recursion => phrase!("its commands nest too deep"),
            Self::Effects => phrase!("it has over 200,000 effects"),
        };
        say!(f, "the call is too large to check: {cause}. Split it into smaller calls")
    }
}

impl Display for Refusal {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let shape = |english| look_up(table!("shape"), english);
        let kinds = || rule::kinds().map(|kind| kind.name).collect::<Vec<_>>().join(", ");
        match self {
            Self::NotAnObject => {
                f.write_str(phrase!(r#"a rule must be an object, such as {"kind": "read-only"}"#))
            }
            Self::NoKind => say!(f, "a rule needs a \"kind\": use one of {}", kinds()),
            Self::UnknownKind(given) => {
                let given = shorten(&given.to_string());
                say!(f, "{given} is not a kind of rule: use one of {}", kinds())
            }
            Self::UnknownField { kind, field, known } => {
                let (field, known) = (shorten(field), known.join(", "));
                say!(f, "a {kind} rule has no field \"{field}\": its fields are {known}")
            }
            Self::MissingField { kind, field } => {
                say!(f, "a {kind} rule needs \"{}\": add {}", field.name, shape(field.shape))
            }
            Self::NeedsOneOf { kind, fields } => {
                say!(
                    f,
                    "this {kind} rule would stop nothing: add \"{}\"",
                    fields.join(phrase!("\" or \""))
                )
            }
            Self::Exempted(command) => say!(
                f,
                "\"unless\" exempts every use of `{}`, so that can never be stopped. List only the exceptions there",
                shorten(command)
            ),
            Self::OnlyWith { field, other } => {
                say!(f, "\"{field}\" has no effect without {}", shape(other))
            }
            Self::FailsExample { command, breach: None } => say!(
                f,
                "it lets `{}` pass, although \"stops\" lists that. Widen the rule, or correct the example",
                shorten(command)
            ),
            Self::FailsExample { command, breach: Some(what) } => say!(
                f,
                "it stops `{}`, although \"passes\" lists that: the call {what}. Narrow the rule, or correct the example",
                shorten(command)
            ),
            Self::WrongShape(field) => say!(f, "\"{}\" must be {}", field.name, shape(field.shape)),
            Self::TooLong(field) => say!(
                f,
                "\"{}\" is too long: at most {MAX_ENTRIES} entries of {MAX_ENTRY_BYTES} bytes each",
                field.name
            ),
            Self::OnlyExceptions(field) => say!(
                f,
                "\"{}\" holds only exceptions: put the paths to cover before them, such as \"*\"",
                field.name
            ),
            Self::BadEntry { field, entry, flaw } => {
                say!(f, "\"{}\" in \"{}\": {flaw}", shorten(entry), field.name)
            }
        }
    }
}

impl Display for Flaw {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self {
            Self::OutsideProject => say!(
                f,
                "write a path from the project's root, such as \"data/orders.csv\", or one that starts with \"~/\" or \"/\", with no \"..\" in it",
            ),
            Self::TooManySegments => say!(f, "use fewer than {MAX_SEGMENTS} segments"),
            Self::BadPathGlob(error) => say!(
                f,
                "{error}; put a backslash before a literal bracket or brace, and no slash inside braces"
            ),
            Self::BadGlob(error) => f.write_str(error),
            Self::BadRegex(error) => say!(
                f,
                "{error}; look-around, backreferences and \\p classes are not supported (write a range such as [가-힣])"
            ),
            Self::MatchesEmptyText => {
                say!(f, "it matches empty text, and so it matches everything")
            }
            Self::NotOneCommand => say!(
                f,
                "give only the first words of one command, with no wildcard, variable, pipe or `&&`; \
                 list several commands separately",
            ),
            Self::NeverMatches(dud) => say!(f, "it can never match, because {dud}"),
        }
    }
}

impl Display for Dud {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self {
            Self::OddCharacter(c) => say!(
                f,
                "it holds the character U+{:04X}, which looks like one that a shell understands but is not",
                u32::from(*c)
            ),
            Self::Prompt => say!(f, "it starts with a shell's prompt"),
            Self::List => say!(f, "it is several commands in one entry"),
            Self::Punctuation => {
                say!(f, "it ends with punctuation that is no part of the command")
            }
            Self::Sql => {
                say!(f, "it is SQL, and not a program. \"matching\" looks for text in a command",)
            }
            Self::Option => say!(f, "it is an option with no program before it"),
            Self::Tool => say!(f, "it is one of the agent's tools, and not a program"),
            Self::Capitals => say!(f, "the program's name is in lower case"),
            Self::NoProgram => say!(f, "it does not start with the name of a program"),
            Self::NoTool => say!(f, "it is a shell command, and not the name of a tool"),
            Self::NoBranch => say!(f, "it is not the name of a branch"),
        }
    }
}
