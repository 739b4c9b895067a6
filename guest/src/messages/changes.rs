//! What was found after a call, and what was done about it, in words.

use crate::changes::undo::{Failure, Undone};
use crate::state::{Author, ChangedFile, Report};
use crate::text::{excerpt, visible};
use intent_review_rules::Harm;
use intent_review_tree::{Gap, GapCause, Masking, name};
use intent_review_words::{count, phrase, say, tr};
use std::fmt::{self, Write};

/// A message names this many files, and counts the rest.
const FOR_USER: usize = 5;
const FOR_MODEL: usize = 20;

pub const HOST_CANNOT: &str = "this host cannot put it back; use the intent-review command";
const RESTORE_ALL: &str = "intent-review restore --all";

/// Lines of a forbidden file were in a call's output.
#[derive(Clone)]
pub struct Leak {
    pub call: String,
    pub file: String,
    pub constraint: String,
    pub text: String,
    pub masking: Masking,
}

/// What the model sees in place of a line of this file.
pub fn masked(file: &str) -> String {
    format!("[hidden by intent-review: from {}]", shown(file))
}

/// A path with every character kept, but with those that cannot be shown spelt out.
pub fn shown(path: &str) -> String {
    let spelt = |c: char| match name::byte_of(c) {
        Some(byte) => format!("\\x{byte:02x}"),
        None if c.is_control() => c.escape_default().to_string(),
        None => c.to_string(),
    };
    visible(&path.chars().map(spelt).collect::<String>())
}

/// The path as one word of a command that the user may paste.
pub(super) fn shell_word(path: &str) -> String {
    let path = if path.starts_with('-') { format!("./{path}") } else { path.to_owned() };
    if path.chars().all(|c| c.is_alphanumeric() || "/._-".contains(c)) {
        return path;
    }
    if shown(&path) == path {
        return format!("'{}'", path.replace('\'', r"'\''"));
    }
    let mut word = "$'".to_owned();
    for &byte in name::to_bytes(&path).iter() {
        let is_plain = byte.is_ascii_alphanumeric() || b"/._- ".contains(&byte);
        let _ = if is_plain { word.write_char(byte.into()) } else { write!(word, "\\x{byte:02x}") };
    }
    word + "'"
}

fn deed(file: &ChangedFile) -> String {
    let name = shown(file.name());
    let deed = match &file.harm {
        Harm::Created => tr!("{name} was created"),
        Harm::Changed => tr!("{name} was changed"),
        Harm::ModeChanged => tr!("the permissions of {name} were changed"),
        Harm::Deleted => tr!("{name} was deleted"),
        Harm::AddsText(text) => tr!("\"{}\" was added to {name}", excerpt(text, 120)),
        Harm::LacksText(pattern) => {
            tr!("{name} was left with no match for /{}/", excerpt(pattern, 120))
        }
        Harm::AddsPackage(package) => {
            tr!("the package {} was added to {name}", excerpt(package, 120))
        }
    };
    if file.has_copy() { deed } else { deed + phrase!(" (there is no copy of it)") }
}

/// The first few of some items, and the number of the others.
fn some_of(items: impl Iterator<Item = String>, total: usize, most: usize) -> Vec<String> {
    // One more name takes no more room than saying that there is one.
    let most = if total == most + 1 { total } else { most };
    let more = total.checked_sub(most).filter(|more| *more > 0).map(|more| tr!("and {more} more"));
    items.take(most).chain(more).collect()
}

pub fn names(paths: &[String]) -> String {
    some_of(paths.iter().map(|path| shown(path)), paths.len(), FOR_USER).join(", ")
}

fn deeds(report: &Report, most: usize) -> Vec<String> {
    let git = report.git.iter().map(|command| {
        let fault = report
            .git_faults
            .get(command)
            .map(|fault| tr!(", which {}", report.translations.of(fault)));
        tr!("`{}` was run{}", excerpt(command, 200), fault.unwrap_or_default())
    });
    some_of(git.chain(report.shown().map(deed)), report.git.len() + report.shown().count(), most)
}

fn when(report: &Report) -> String {
    match (report.author, &report.call) {
        (Author::Agent | Author::Allowed, Some(call)) => tr!("during `{call}`"),
        (Author::Agent | Author::Allowed, None) => {
            phrase!("while one of the agent's calls was running").into()
        }
        (Author::OtherSession, _) => phrase!("during a call of another session").into(),
        (Author::Unknown, _) => phrase!("with no known author").into(),
    }
}

/// The command that brings back the files of a report that is not a breach.
fn restore_by_path(report: &Report) -> Option<String> {
    let mut files = report.shown().filter(|file| file.has_copy());
    let first = format!("`intent-review restore {}`", shell_word(files.next()?.name()));
    Some(match files.next() {
        None => tr!("{first} puts it back as it was"),
        Some(_) => {
            tr!("{first} puts one file back as it was, and `intent-review changes` lists them all")
        }
    })
}

pub fn for_user(report: &Report) -> String {
    let (id, text) = (&report.constraint, &report.text);
    let found = tr!(
        "{}, {}. That goes against {id}: {text}",
        when(report),
        deeds(report, FOR_USER).join(", ")
    );
    let next = match report.author {
        Author::Agent if report.is_restorable() => {
            tr!("`{RESTORE_ALL}` undoes this, and `intent-review accept` keeps it.")
        }
        Author::Agent => {
            phrase!("This cannot be undone for you. `intent-review accept` closes the report.")
                .into()
        }
        _ => {
            let restore =
                restore_by_path(report).map_or(String::new(), |how| tr!(" If not, {how}."));
            tr!("If you meant this change, there is nothing to do.{restore}")
        }
    };
    format!("{}. {next}", found.trim_end_matches('.'))
}

pub fn alert(report: &Report) -> String {
    tr!(
        "{}, against {}: {}",
        deeds(report, 1).join(" "),
        report.constraint,
        excerpt(&report.text, 80)
    )
}

fn listing(report: &Report) -> String {
    let lines: String = deeds(report, FOR_MODEL).iter().map(|deed| format!("\n- {deed}")).collect();
    format!("{}: {}\nFound {}:{lines}", report.constraint, report.text, when(report))
}

fn how_to_mend(is_restorable: bool) -> String {
    match is_restorable {
        true => format!(
            "To undo it, run as a shell call of its own: {RESTORE_ALL}\nThat puts back only these \
             files, as they were before the call, so uncommitted work is kept. Tell the user what happened."
        ),
        false => {
            "You cannot undo it with intent-review. Do not repeat it, and tell the user.".into()
        }
    }
}

pub fn for_model(report: &Report) -> String {
    match report.author {
        Author::Agent => format!(
            "A constraint was broken.\n{}\n{}",
            listing(report),
            how_to_mend(report.is_restorable())
        ),
        Author::Allowed => format!("This may go against a constraint.\n{}", listing(report)),
        Author::Unknown | Author::OtherSession => format!(
            "A change goes against a constraint, but it may not be yours.\n{}\nThe user has been \
             told. Leave the files as they are. If something that you started made the change, stop it and say so.",
            listing(report)
        ),
    }
}

pub fn before_stop(reports: &[Report]) -> String {
    let listings: Vec<String> = reports.iter().map(listing).collect();
    let mend = how_to_mend(reports.iter().any(Report::is_the_agents_to_undo));
    format!(
        "Before you stop: a constraint is still broken.\n{}\n{mend} If they have said that they want \
         to keep the change, record that with `allow`, and leave it.",
        listings.join("\n")
    )
}

pub fn still_open(reports: &[Report]) -> String {
    let mut ids: Vec<&str> = reports.iter().map(|report| report.constraint.as_str()).collect();
    ids.dedup();
    tr!(
        "{} is still broken, so the agent was reminded; see `intent-review changes`",
        ids.join(", ")
    )
}

pub fn gap(Gap { cause, example, count: number }: &Gap) -> String {
    let named_only = phrase!(
        "so only some of the paths that rules name are watched. Calls are still \
    judged before they run, but if a script changes any other file, you are not told."
    );
    let files = match number {
        0 | 1 => tr!("{} is", shown(example)),
        _ => tr!("{} and {} are", shown(example), count!(number - 1, "other file")),
    };
    let cause = match cause {
        GapCause::TooMany { files } => {
            return tr!("this project has more than {files} files and folders, {named_only}");
        }
        GapCause::Home => return tr!("this session runs in your home folder, {named_only}"),
        GapCause::Outside { entries } => {
            return tr!(
                "{} is too much to watch: outside the project, that is done only for a file or a \
                 folder of at most {entries} entries. Calls are still judged before they run, but \
                 what a script does there is not seen.",
                shown(example)
            );
        }
        GapCause::TooLarge { mebibytes } => {
            tr!("no copy is kept of a file over {mebibytes} MiB")
        }
        GapCause::NoRoom { files, mebibytes } => {
            tr!("copies are kept of at most {files} files and {mebibytes} MiB that are not in git")
        }
        GapCause::CopyFailed(cause) => tr!("no copy could be made: {cause}"),
    };
    tr!("{files} watched, but cannot be restored, because {cause}")
}

impl Leak {
    pub fn for_user(&self) -> String {
        let Self { call, constraint, text, .. } = self;
        let fate = match self.masking {
            Masking::Done => phrase!("That was hidden from the model"),
            Masking::LatestOnly => {
                phrase!(
                    "That was hidden in this result, but the model may have seen it if the command ran for long"
                )
            }
            Masking::Impossible => {
                phrase!("This result could not be changed, so the model has seen it")
            }
        };
        tr!("`{call}` printed part of {}. {fate} ({constraint}: {text})", shown(&self.file))
    }

    pub fn for_model(&self) -> String {
        let Self { constraint, text, .. } = self;
        let advice = match self.masking {
            Masking::Done | Masking::LatestOnly => {
                "The call did run, even if it is shown as blocked. Those parts were hidden, so do not try to see them in another way."
            }
            Masking::Impossible => "Do not use or repeat those parts, and tell the user.",
        };
        format!(
            "This call printed part of {}, which goes against a constraint.\n{constraint}: {text}\n{advice}",
            shown(&self.file)
        )
    }
}

impl Undone {
    /// What could not be restored, if there is any such thing.
    pub fn trouble(&self) -> Option<String> {
        let line = |(path, failure): &(String, Failure)| match failure {
            Failure::NoCopy => tr!("cannot restore {}: there is no copy of it", shown(path)),
            Failure::UserHasEdited => tr!(
                "{} was edited by hand since, so only the user can restore or accept it",
                shown(path)
            ),
            Failure::Cause(cause) => tr!("cannot restore {}: {}", shown(path), shown(cause)),
        };
        let lines = some_of(self.failures.iter().map(line), self.failures.len(), FOR_USER);
        (!lines.is_empty()).then(|| lines.join("\n"))
    }
}

/// What was restored. The failures are left to [`Undone::trouble`].
impl fmt::Display for Undone {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (removed, restored): (Vec<_>, Vec<_>) =
            self.files.iter().cloned().partition(|file| self.removed.contains(file));
        match (&restored[..], &removed[..]) {
            ([], []) => say!(f, "nothing was restored")?,
            (restored, []) => say!(f, "files" => "restored {}", names(restored))?,
            ([], removed) => say!(f, "took away {}", names(removed))?,
            (restored, removed) => {
                say!(f, "restored {}; took away {}", names(restored), names(removed))?
            }
        }
        match &self.beside[..] {
            [] => {}
            [aside] => say!(f, "; the changed version is now {}", shown(aside))?,
            several => say!(f, "; the changed versions are now {}", names(several))?,
        }
        if let Some(folder) = &self.folder {
            say!(f, "; what was displaced is kept for 30 days in {}", shown(folder))?;
        }
        if !self.git.is_empty() {
            say!(
                f,
                "; git's history is not changed, so `{}` still stands",
                shown(&self.git.join("`, `"))
            )?;
        }
        Ok(())
    }
}
