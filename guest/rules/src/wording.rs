//! The English for breaches, refusals and limits. No decision depends on these words.
//!
//! The words about one kind of rule are in that kind's file in `rule/`.

use crate::breach::{Access, Act, Chain, Deed, Entry, Target, Via};
use crate::path::glob::MAX_SEGMENTS;
use crate::refusal::{Dud, Flaw, MAX_ENTRIES, MAX_ENTRY_BYTES};
use crate::text::shorten;
use crate::{Refusal, TooLarge, rule};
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
            1 => write!(f, "runs another script, which ")?,
            count => write!(f, "runs {count} more scripts in turn, the last of which ")?,
        }
        last.iter().try_for_each(|via| write!(f, "{via}"))
    }
}

impl Display for Via {
    fn fmt(&self, f: &mut Formatter) -> Result {
        f.write_str("runs ")?;
        if let Some(entry) = &self.entry {
            let noun = match entry {
                Entry::Script(_) => "script",
                Entry::Target(_) => "target",
                Entry::Recipe(_) => "recipe",
            };
            write!(f, "the {noun} `{}` in ", ending(entry.name()))?;
        }
        match self.line {
            Some(line) => write!(f, "`{}`, whose line {line} ", ending(&self.file)),
            None => write!(f, "`{}`, which ", ending(&self.file)),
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
            Self::Touches { access: Access::Read, files } => write!(f, "reads {files}"),
            Self::Touches { access: Access::Write, files } => write!(f, "writes {files}"),
            Self::Touches { access: Access::MakeFolder, files } => write!(f, "creates {files}"),
            Self::Touches { access: Access::Remove, files } => write!(f, "removes {files}"),
            Self::ChangesRepository => write!(f, "changes the git repository"),
            Self::AddsPackage { name, manifest: None } => {
                write!(f, "adds the package {}", shorten(name))
            }
            Self::AddsPackage { name, manifest: Some(manifest) } => {
                write!(f, "adds the package {} to {manifest}", shorten(name))
            }
            Self::Does(act) => write!(f, "{act}"),
            Self::AddsText { text, file } => write!(f, "adds \"{}\" to {file}", shorten(text)),
            Self::SendsText { text } => write!(f, "sends \"{}\"", shorten(text)),
            Self::SendsMessage { text } => write!(f, "sends the text \"{}\"", shorten(text)),
            Self::Runs { command } => write!(f, "runs `{command}`"),
            Self::RunsTooEarly { command, missing } => {
                write!(f, "runs `{command}`, and `{missing}` has not passed since the last edit")
            }
            Self::WritesTooEarly { files, missing } => {
                write!(f, "changes {files}, and `{missing}` has not passed in this turn")
            }
            Self::RunsWithText { text } => write!(f, "runs a command with \"{}\"", shorten(text)),
            Self::LeavesFileWithout { file, pattern } => {
                write!(f, "leaves {file} without text that matches /{pattern}/")
            }
            Self::SendsMessageWithout { pattern } => {
                write!(f, "has a message without text that matches /{pattern}/")
            }
            Self::CommitsOn { branch } => write!(f, "commits on the branch {}", shorten(branch)),
            Self::PushesTo { branch: Some(branch) } => {
                write!(f, "pushes to the branch {}", shorten(branch))
            }
            Self::PushesTo { branch: None } => write!(f, "pushes every branch"),
            Self::ChangesBranch => write!(f, "changes the branch"),
            Self::MakesBranch { name } => write!(f, "names a branch {}", shorten(name)),
            Self::Stages { file } => write!(f, "stages {} for the next commit", shorten(file)),
            Self::Commits { file } => write!(f, "commits {}", shorten(file)),
            Self::RunsUsersCommand { command } => {
                write!(f, "runs `intent-review {command}`, which only the user may run")
            }
            Self::CleansState => f.write_str(
                "deletes the constraints in .intent-review/. It is fine with a single `-f`, or as \
                 `git clean -ffdx -e .intent-review` (that exclusion does not work with `-X`)",
            ),
            Self::UsesTool { tool } => write!(f, "uses the tool {}", shorten(tool)),
        }
    }
}

impl Display for Act {
    fn fmt(&self, f: &mut Formatter) -> Result {
        f.write_str(match self {
            Self::Publishes => "publishes something",
            Self::Deploys => "deploys something",
            Self::ChangesServer => "changes something on a server",
            Self::ChangesDatabase => "changes a database",
            Self::ChangesMachine => "changes this machine's settings, services or containers",
            Self::Installs => "installs packages",
            Self::InstallsGlobally => "installs software outside the project",
            Self::Uninstalls => "uninstalls a package",
            Self::GeneratesFiles => "generates or rewrites files",
        })
    }
}

impl Display for Target {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self {
            Self::Path(path) => write!(f, "{}", shorten(path)),
            Self::WholeProject => write!(f, "the whole project"),
            Self::FilesIn(folder) => write!(f, "files in {}", shorten(folder)),
            Self::FilesInProject => write!(f, "files in the project"),
        }
    }
}

impl Display for TooLarge {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let cause = match self {
            Self::Text => "its text is over 32 MB",
            Self::Script => "its script is over 4 MB",
            Self::Nesting => "its commands nest more than 32 deep",
            Self::Chain => "it chains more than 1,000 commands",
            Self::Braces => "one of its words has thousands of braces",
            Self::Expansion => "it expands to over 64 MB",
            Self::Recursion => "its commands nest too deep",
            Self::Effects => "it has over 200,000 effects",
        };
        write!(f, "the call is too large to check: {cause}. Split it into smaller calls")
    }
}

impl Display for Refusal {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let kinds = || rule::kinds().map(|kind| kind.name).collect::<Vec<_>>().join(", ");
        match self {
            Self::NotAnObject => {
                f.write_str(r#"a rule must be an object, such as {"kind": "read-only"}"#)
            }
            Self::NoKind => write!(f, "a rule needs a \"kind\": use one of {}", kinds()),
            Self::UnknownKind(given) => {
                let given = shorten(&given.to_string());
                write!(f, "{given} is not a kind of rule: use one of {}", kinds())
            }
            Self::UnknownField { kind, field, known } => {
                let (field, known) = (shorten(field), known.join(", "));
                write!(f, "a {kind} rule has no field \"{field}\": its fields are {known}")
            }
            Self::MissingField { kind, field } => {
                write!(f, "a {kind} rule needs \"{}\": add {}", field.name, field.shape)
            }
            Self::NeedsOneOf { kind, fields } => {
                write!(
                    f,
                    "this {kind} rule would stop nothing: add \"{}\"",
                    fields.join("\" or \"")
                )
            }
            Self::Exempted(command) => write!(
                f,
                "\"unless\" exempts every use of `{}`, so that can never be stopped. List only the exceptions there",
                shorten(command)
            ),
            Self::OnlyWith { field, other } => {
                write!(f, "\"{field}\" has no effect without {other}")
            }
            Self::FailsExample { command, breach: None } => write!(
                f,
                "it lets `{}` pass, although \"stops\" lists that. Widen the rule, or correct the example",
                shorten(command)
            ),
            Self::FailsExample { command, breach: Some(what) } => write!(
                f,
                "it stops `{}`, although \"passes\" lists that: the call {what}. Narrow the rule, or correct the example",
                shorten(command)
            ),
            Self::WrongShape(field) => write!(f, "\"{}\" must be {}", field.name, field.shape),
            Self::TooLong(field) => write!(
                f,
                "\"{}\" is too long: at most {MAX_ENTRIES} entries of {MAX_ENTRY_BYTES} bytes each",
                field.name
            ),
            Self::OnlyExceptions(field) => write!(
                f,
                "\"{}\" holds only exceptions: put the paths to cover before them, such as \"*\"",
                field.name
            ),
            Self::BadEntry { field, entry, flaw } => {
                write!(f, "\"{}\" in \"{}\": {flaw}", shorten(entry), field.name)
            }
        }
    }
}

impl Display for Flaw {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self {
            Self::OutsideProject => f.write_str(
                "write a path from the project's root, such as \"data/orders.csv\", or one that starts with \"~/\" or \"/\", with no \"..\" in it",
            ),
            Self::TooManySegments => write!(f, "use fewer than {MAX_SEGMENTS} segments"),
            Self::BadPathGlob(error) => write!(
                f,
                "{error}; put a backslash before a literal bracket or brace, and no slash inside braces"
            ),
            Self::BadGlob(error) => f.write_str(error),
            Self::BadRegex(error) => write!(
                f,
                "{error}; look-around, backreferences and \\p classes are not supported (write a range such as [가-힣])"
            ),
            Self::MatchesEmptyText => f.write_str("it matches empty text, and so it matches everything"),
            Self::NotOneCommand => f.write_str(
                "give only the first words of one command, with no wildcard, variable, pipe or `&&`; \
                 list several commands separately",
            ),
            Self::NeverMatches(dud) => write!(f, "it can never match, because {dud}"),
        }
    }
}

impl Display for Dud {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self {
            Self::OddCharacter(c) => write!(
                f,
                "it holds the character U+{:04X}, which looks like one that a shell understands but is not",
                u32::from(*c)
            ),
            Self::Prompt => f.write_str("it starts with a shell's prompt"),
            Self::List => f.write_str("it is several commands in one entry"),
            Self::Punctuation => {
                f.write_str("it ends with punctuation that is no part of the command")
            }
            Self::Sql => f.write_str(
                "it is SQL, and not a program. \"matching\" looks for text in a command",
            ),
            Self::Option => f.write_str("it is an option with no program before it"),
            Self::Tool => f.write_str("it is one of the agent's tools, and not a program"),
            Self::Capitals => f.write_str("the program's name is in lower case"),
            Self::NoProgram => f.write_str("it does not start with the name of a program"),
            Self::NoTool => f.write_str("it is a shell command, and not the name of a tool"),
            Self::NoBranch => f.write_str("it is not the name of a branch"),
        }
    }
}
