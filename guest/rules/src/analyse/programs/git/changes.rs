//! What git's other subcommands do to the repository and to the files.

use super::{Args, CHANGES, CHANGES_FILES, Pathspec, looks_like_a_path, pathspec};
use crate::analyse::programs::{files, settings};
use crate::analyse::{Analysis, patch};
use crate::effects::Access::{self, Read, Remove, Write};
use crate::effects::{Extent, Fact, Spares, Venue, Word};
use crate::path;

pub(super) fn to_repository(analysis: &mut Analysis, name: &str, args: &Args, stdin: &Word) {
    let new_branch = matches!(name, "checkout" | "switch")
        && args.has(&["-b", "-B", "-c", "-C"])
        && args.operands.is_empty();
    let files = CHANGES_FILES.contains(&name) && !new_branch;
    if name == "config"
        && let Some(file) = settings_file(analysis, args)
    {
        return analysis.write(&file);
    }
    if CHANGES.contains(&name) || CHANGES_FILES.contains(&name) {
        let created = args
            .operands
            .first()
            .filter(|_| name == "init")
            .and_then(|folder| analysis.absolute(&folder.text));
        analysis.note(Fact::Repository {
            folder: created.map_or_else(|| analysis.scope.cwd.clone(), Into::into),
            files,
        });
    }
    if matches!(name, "commit" | "merge" | "tag" | "notes") {
        let mut paragraphs: Vec<Word> = args.values(&["-m", "--message"]).cloned().collect();
        paragraphs
            .extend(args.values(&["-F", "--file"]).map(|file| analysis.contents(file, stdin)));
        let is_whole =
            name == "commit" && !paragraphs.is_empty() && !args.has(&["--fixup", "--squash"]);
        let extent = match (is_whole, args.has(&["-s", "--signoff"])) {
            (true, false) => Extent::Whole,
            (true, true) => Extent::Unsigned,
            (false, _) => Extent::Part,
        };
        paragraphs.extend(args.values(&["--trailer"]).cloned());
        analysis.message_in(Venue::Commit, extent, &paragraphs);
    }
}

/// The file that `git config` changes, unless that is the repository's own.
fn settings_file(analysis: &Analysis, args: &Args) -> Option<Word> {
    match () {
        () if args.has(&["--global"]) => Some(settings::users_file(analysis, ".gitconfig")),
        () if args.has(&["--system"]) => Some(Word::new("/etc/gitconfig")),
        () => args.value(&["-f", "--file"]).cloned(),
    }
}

/// Whether the command throws away the changes to every tracked file.
fn discards_all(name: &str, args: &Args) -> bool {
    let is_forced = args.has(&["-f", "--force", "--discard-changes"]);
    match name {
        "reset" => args.has(&["--hard"]),
        "switch" => is_forced,
        "checkout" => {
            let names_files = args.operands.len() > args.before_dashes.unwrap_or(1)
                || looks_like_a_path(args.operand(0));
            is_forced && !names_files
        }
        "checkout-index" => is_forced && args.has(&["-a", "--all"]) && !args.has(&["--prefix"]),
        "read-tree" => args.has(&["-u"]) && args.has(&["--reset"]),
        _ => false,
    }
}

pub(super) fn to_files(analysis: &mut Analysis, name: &str, args: &Args, stdin: &Word) {
    let after_dashes = args.after_dashes();
    match name {
        _ if discards_all(name, args) => touch(analysis, Write, &[Word::new(":/")], args),
        "checkout-index" if !args.has(&["--prefix"]) => {
            touch(analysis, Write, &args.operands, args)
        }
        "checkout" => match (after_dashes, args.operands.split_first()) {
            (Some(paths), _) => touch(analysis, Write, paths, args),
            (None, Some((first, rest))) if !args.has(&["-b", "-B", "--orphan"]) => {
                touch(analysis, Write, rest, args);
                let is_path = looks_like_a_path(&first.text);
                let files = Pathspec::new(first).files(analysis);
                if let Some(touch) = analysis.touch(Write, &files, true) {
                    touch.if_present = !is_path;
                }
            }
            _ => {}
        },
        "restore" if !args.has(&["-S", "--staged"]) || args.has(&["-W", "--worktree"]) => {
            touch(analysis, Write, &args.operands, args)
        }
        "rm" if !args.has(&["--cached"]) => touch(analysis, Remove, &args.operands, args),
        "stash" if args.operand(0) == "push" => touch(analysis, Write, args.operands_from(1), args),
        "stash" => touch(analysis, Write, after_dashes.unwrap_or_default(), args),
        "clean" => {
            let before = analysis.effects.touches.len();
            touch(analysis, Remove, &args.paths_from(0), args);
            let spares = match (args.has(&["-x"]), args.has(&["-X"])) {
                (_, true) => Spares::AllButIgnored,
                (true, _) => Spares::Tracked,
                _ => Spares::TrackedAndIgnored,
            };
            analysis.effects.touches.iter_mut().skip(before).for_each(|it| it.spares = spares);
        }
        "mv" => {
            let Some((target, sources)) = args.operands.split_last() else { return };
            analysis.touch_all(Remove, sources, true);
            sources.iter().for_each(|source| {
                analysis.write(&files::destination(source, target, sources.len() > 1))
            });
        }
        "apply" | "am" if !args.has(&["--cached"]) => {
            let diff = analysis.contents(args.operands.first().unwrap_or(&Word::new("-")), stdin);
            patch::apply(
                analysis,
                &diff.text,
                args.value(&["-p"]).and_then(|count| count.text.parse().ok()),
            );
        }
        "clone" => {
            let named = Word::new(path::name(args.operand(0)).trim_end_matches(".git"));
            analysis.write_within(args.operands.get(1).unwrap_or(&named));
        }
        "submodule" if matches!(args.operand(0), "update" | "deinit") => {
            touch(analysis, Write, args.operands_from(1), args)
        }
        "archive" => {
            for files in pathspec::files(analysis, &args.paths_from(1)) {
                analysis.touch(Read, &Word { skips_ignored: true, ..files }, true);
            }
            args.values(&["-o", "--output"]).for_each(|file| analysis.write(file))
        }
        "format-patch" if !args.has(&["--stdout"]) => {
            analysis
                .write_within(args.value(&["-o", "--output-directory"]).unwrap_or(&Word::new(".")));
        }
        _ => {}
    }
}

fn touch(analysis: &mut Analysis, access: Access, pathspecs: &[Word], args: &Args) {
    for mut files in pathspec::files(analysis, pathspecs) {
        args.values(&["-e", "--exclude"]).for_each(|glob| files.leave_out(&glob.text));
        analysis.touch(access, &files, true);
    }
}
