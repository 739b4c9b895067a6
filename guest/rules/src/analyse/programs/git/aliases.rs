//! Follows an alias such as `git co`, from the call itself or from git's settings.

use super::{Args, Invocation, Subcommand};
use crate::analyse::Analysis;
use crate::effects::{Word, quoted};
use crate::path;

/// An alias may name another, but not without end.
const MAX_DEPTH: usize = 8;
/// How far back in the call we look for a `git config` that sets an alias.
const MAX_EARLIER_RUNS: usize = 32;

/// Follows the command that `git NAME ARGUMENTS` stands for. `None` if the name is not known to be an alias.
pub(super) fn follow(
    analysis: &mut Analysis,
    call: &Invocation,
    global: &Args,
    name: &str,
    arguments: &[Word],
) -> Option<Word> {
    let lineage = analysis.effects.lineage(analysis.origin.run);
    if lineage.filter(|run| run.program == "git").count() > MAX_DEPTH {
        return None;
    }
    let meaning = in_call(analysis, global, name).or_else(|| in_settings(analysis, name))?;
    let line = |words: &[Word]| words.iter().map(quoted).collect::<Vec<_>>().join(" ");
    let own = call.words.get(..call.words.len() - arguments.len() - 1)?;
    let script = match meaning.strip_prefix('!') {
        Some(script) => format!("{script} {}", line(arguments)),
        None => format!("git {} {meaning} {}", line(own), line(arguments)),
    };
    analysis.mark_wrapper();
    Some(analysis.child_script(&script))
}

/// The alias as `git -c alias.NAME=...` or an earlier `git config` of the same call sets it.
fn in_call(analysis: &Analysis, global: &Args, name: &str) -> Option<String> {
    let key = format!("alias.{name}");
    let given = global.values(&["-c"]).filter_map(|setting| setting.text.split_once('='));
    let given = given.filter(|(own, _)| *own == key).last().map(|(_, value)| value.to_owned());
    given.or_else(|| {
        let earlier = analysis.effects.runs.iter().rev().take(MAX_EARLIER_RUNS);
        let earlier = earlier.filter(|run| run.words.iter().take(8).any(|word| word.text == key));
        earlier.filter_map(Subcommand::of).filter(|git| git.name == "config").find_map(|git| {
            let at = git.args.operands.iter().position(|word| word.text == key)?;
            Some(git.args.operands.get(at + 1)?.text.clone())
        })
    })
}

fn in_settings(analysis: &Analysis, name: &str) -> Option<String> {
    if analysis.scope.is_remote() {
        return None;
    }
    let files = [
        path::join(analysis.site.root, ".git/config"),
        analysis.in_home(".gitconfig").text,
        analysis.in_home(".config/git/config").text,
    ];
    // All are asked for at once, so that they cost one round.
    let texts = files.map(|file| analysis.site.disk.read(&file));
    texts.iter().flatten().find_map(|text| defined(text, name))
}

/// The last line `NAME = value` in an `[alias]` section. Included files and continued lines are not followed.
fn defined(settings: &str, name: &str) -> Option<String> {
    let (mut in_section, mut found) = (false, None);
    for line in settings.trim_start_matches('\u{feff}').lines().map(str::trim) {
        if line.starts_with('[') {
            in_section =
                line.get(.."[alias]".len()).is_some_and(|it| it.eq_ignore_ascii_case("[alias]"));
        } else if let Some((key, value)) = line.split_once('=')
            && in_section
            && key.trim_end().eq_ignore_ascii_case(name)
        {
            found = Some(value.trim());
        }
    }
    // Git drops the quotes that no backslash escapes.
    let pieces = found?.split("\\\"").map(|piece| piece.replace('"', ""));
    Some(pieces.collect::<Vec<_>>().join("\""))
}
