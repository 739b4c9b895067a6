//! Programs that make, copy, move and remove files.

use super::Role::{Acts, Operands, Prints};
use super::{Invocation, Program, program};
use crate::analyse::Analysis;
use crate::effects::Access::{MakeFolder, Read, Remove, Write};
use crate::effects::{Act, Fact, Word};
use crate::path;
use crate::text::UNKNOWN;

pub(super) const PROGRAMS: &[Program] = &[
    program(&["rm", "trash", "trash-put", "rimraf", "srm"], Acts(remove)),
    program(&["unlink", "rmdir"], Operands(Remove)),
    program(&["shred"], Operands(Write)).valued(&["-n", "-s", "--iterations", "--size"]),
    program(&["mkdir"], Operands(MakeFolder)).valued(&["-m", "--mode"]),
    program(&["touch"], Operands(Write)).valued(&["-d", "-t", "-r", "--date", "--reference"]),
    program(&["truncate", "fallocate"], Operands(Write))
        .valued(&["-s", "-r", "-l", "-o", "--size", "--reference", "--length"]),
    program(&["mkfifo"], Operands(Write)).valued(&["-m"]),
    program(&["tee", "sponge"], Prints(tee)),
    program(&["cp", "mv", "ln"], Acts(transfer))
        .valued(&["-t", "-S", "--target-directory", "--suffix"]),
    program(&["ditto"], Acts(ditto)),
    program(&["xattr"], Acts(extended_attributes)),
    program(&["install"], Acts(transfer))
        .valued(&["-t", "-m", "-o", "-g", "--target-directory", "--mode", "--owner", "--group"]),
    program(&["rsync"], Acts(transfer)).valued(&[
        "-e", "-f", "--rsh", "--filter", "--exclude", "--include", "--exclude-from",
        "--include-from", "--files-from", "--chmod", "--chown", "--bwlimit", "--timeout", "--port",
        "--max-size", "--link-dest", "--rsync-path",
    ]),
    program(&["scp"], Acts(transfer)).valued(&["-P", "-i", "-o", "-F", "-J", "-l"]),
    program(&["chmod", "chown", "chgrp", "chattr", "chflags"], Acts(attributes)),
    program(&["dd"], Acts(dd)),
    program(&["split", "csplit"], Acts(split))
        .valued(&["-l", "-b", "-n", "-a", "-C", "--lines", "--bytes"]),
    program(&["rename"], Acts(rename)),
    program(&["mktemp"], Prints(mktemp)).valued(&["-p", "--suffix"]),
];

fn remove(analysis: &mut Analysis, call: &Invocation) {
    analysis.touch_all(
        Remove,
        &call.args.operands,
        call.name != "rm" || call.args.has(&["-r", "-R", "--recursive"]),
    );
}

fn tee(analysis: &mut Analysis, call: &Invocation) -> Word {
    for file in &call.args.operands {
        analysis.write_output(file, call.stdin, call.args.has(&["-a", "--append"]));
    }
    call.stdin.clone()
}

fn transfer(analysis: &mut Analysis, call: &Invocation) {
    let args = &call.args;
    analysis.effects.opaque |= matches!(call.name, "rsync" | "scp");
    if call.name == "install" && args.has(&["-d"]) {
        return analysis.touch_all(MakeFolder, &args.operands, false);
    }
    if call.name == "rsync" && args.has(&["-n", "--dry-run", "--list-only"]) {
        return;
    }
    let here = Word::new(".");
    let folder = args.value(&["-t", "--target-directory"]).filter(|_| call.name != "rsync");
    let (target, sources) = match (folder, args.operands.split_last()) {
        (Some(folder), _) => (folder, args.operands.as_slice()),
        (None, Some((_, []))) if call.name == "ln" => (&here, args.operands.as_slice()),
        (None, Some(split)) => split,
        (None, None) => return,
    };
    let is_local = |word: &Word| {
        !(matches!(call.name, "rsync" | "scp")
            && word.text.split('/').take(1).any(|host| host.contains(':')))
    };
    let recursive = call.name == "mv" || args.has(&["-r", "-R", "-a", "--recursive", "--archive"]);
    for source in sources {
        let mut source = source.clone();
        args.values(&["--exclude"]).for_each(|glob| source.leave_out(&glob.text));
        let merges = source.text.ends_with("/.")
            || source.text == "."
            || (call.name == "rsync" && source.text.ends_with('/'));
        let destination = match () {
            () if merges || args.has(&["-T", "--no-target-directory"]) => source.moved_to(target),
            () => destination(&source, target, folder.is_some() || sources.len() > 1),
        };
        let text = if call.name == "ln" || !is_local(&source) {
            Word::unknown()
        } else {
            take(analysis, call, &source, recursive)
        };
        if call.name == "ln" && !args.has(&["-n"]) {
            analysis.write(&destination);
        } else if !is_local(target) {
            analysis.note(Fact::Act(Act::ChangesServer));
        } else if text.is_blank() {
            // A folder that is copied to a new name overwrites nothing. One that is merged into another folder may
            // overwrite any file there.
            analysis.touch(
                Write,
                &destination,
                recursive && (merges || destination.text != target.text),
            );
        } else {
            analysis.write_output(&destination, &text, false);
        }
        if call.name == "ln" && args.has(&["-s", "--symbolic"]) {
            analysis.link(&destination, &source);
        }
    }
}

/// Records what happens to the source of a copy or move, and returns its text if that is known.
fn take(analysis: &mut Analysis, call: &Invocation, source: &Word, recursive: bool) -> Word {
    let text = analysis.written_text(source);
    if call.name != "mv" {
        analysis.touch(Read, source, recursive);
    }
    if call.name == "mv" || call.args.has(&["--remove-source-files"]) {
        analysis.touch(Remove, source, true);
    }
    text
}

/// The path that `source` is copied or moved to. In `cp a.txt out`, we assume that `out` is a folder, because only the
/// source has an extension. If `out` is really a file, little is lost: a rule that covers `out` also covers
/// `out/a.txt`.
pub fn destination(source: &Word, target: &Word, into_folder: bool) -> Word {
    let (name, target_name) = (path::name(&source.text), path::name(&target.text));
    let is_folder = into_folder
        || target.text.ends_with('/')
        || matches!(target_name, "." | "..")
        || (!target_name.contains(['.', UNKNOWN])
            && !target.wild
            && (source.wild || name.contains('.')));
    if is_folder { source.moved_to(target).join(&source.with_text(name)) } else { target.clone() }
}

fn attributes(analysis: &mut Analysis, call: &Invocation) {
    // A mode such as `-w` looks like an option.
    let is_option = |word: &&Word| {
        word.text.starts_with("--")
            || matches!(word.text.as_str(), "-R" | "-v" | "-f" | "-c" | "-h" | "-Rv" | "-Rf")
    };
    let files = call
        .words
        .iter()
        .filter(|word| !is_option(word))
        .skip(usize::from(!call.args.has(&["--reference"])));
    // A script sets the same modes on every run, so it seldom changes one.
    if analysis.in_script() {
        return;
    }
    for file in files {
        analysis.write_around(file, call.args.has(&["-R", "--recursive"]));
    }
}

/// macOS's `ditto` merges its sources into its last operand.
fn ditto(analysis: &mut Analysis, call: &Invocation) {
    if let Some((target, sources)) = call.args.operands.split_last() {
        analysis.touch_all(Read, sources, true);
        analysis.touch(Write, target, true);
    }
}

fn extended_attributes(analysis: &mut Analysis, call: &Invocation) {
    let names = [("-w", 2), ("-d", 1), ("-c", 0)].into_iter().find(|(it, _)| call.args.has(&[it]));
    for file in names.iter().flat_map(|(_, count)| call.args.operands_from(*count)) {
        analysis.write_around(file, call.args.has(&["-r"]));
    }
}

fn dd(analysis: &mut Analysis, call: &Invocation) {
    for word in call.words {
        match word.text.split_once('=') {
            Some(("if", file)) => analysis.read(&word.with_text(file)),
            Some(("of", file)) => analysis.write_output(&word.with_text(file), call.stdin, false),
            _ => {}
        }
    }
}

fn split(analysis: &mut Analysis, call: &Invocation) {
    call.args.operands.iter().take(1).for_each(|file| analysis.read(file));
    let prefix = call
        .args
        .operands
        .get(1)
        .filter(|_| call.name == "split")
        .map_or("x", |prefix| &prefix.text);
    analysis.write(&Word::new(format!("{prefix}{UNKNOWN}")));
}

/// Perl's `rename` takes one expression before the files, and util-linux's takes two strings.
fn rename(analysis: &mut Analysis, call: &Invocation) {
    let is_expression = call.args.operand(0).starts_with(['s', 'y'])
        && call.args.operand(0).contains(['/', '|', '#']);
    if !call.args.has(&["-n", "--no-act", "--dry-run"]) {
        analysis.touch_all(
            Remove,
            call.args.operands_from(if is_expression { 1 } else { 2 }),
            true,
        );
    }
}

fn mktemp(analysis: &mut Analysis, call: &Invocation) -> Word {
    let template = call.args.operand(0);
    let folder = match call.args.value(&["-p", "--tmpdir"]) {
        Some(folder) => &folder.text,
        None if template.is_empty() || call.args.has(&["-t", "--tmpdir"]) => "/tmp",
        None if template.contains('/') => path::parent(template),
        None => ".",
    };
    let file = Word::new(format!("{folder}/tmp.{UNKNOWN}"));
    analysis.write(&file);
    file
}
