//! Programs that pack and unpack.

use super::Role::Acts;
use super::{Args, Invocation, Program, program};
use crate::analyse::Analysis;
use crate::effects::Access::{Read, Remove, Write};
use crate::effects::Word;

pub(super) const PROGRAMS: &[Program] = &[
    program(&["tar", "bsdtar"], Acts(tar)).valued(&[
        "-f", "-C", "-T", "-X", "-I", "--file", "--directory", "--exclude", "--strip-components",
    ]),
    program(&["zip"], Acts(zip)).valued(&["-P", "-b", "-n"]),
    program(&["unzip"], Acts(unzip)).valued(&["-d", "-P", "-x"]),
    program(
        &["gzip", "gunzip", "bzip2", "bunzip2", "xz", "unxz", "zstd", "unzstd", "pigz"],
        Acts(compress),
    )
    .valued(&["-S", "-T", "-o"])
    .outputs(&["-o"]),
];

const SUFFIXES: &[(&[&str], &str)] = &[
    (&["gzip", "gunzip", "pigz"], ".gz"),
    (&["bzip2", "bunzip2"], ".bz2"),
    (&["xz", "unxz"], ".xz"),
];

fn tar(analysis: &mut Analysis, call: &Invocation) {
    // The first word may leave out its dash, as in `tar xzf`.
    let mut words = call.words.to_vec();
    if let Some(first) = words.first_mut().filter(|first| !first.text.starts_with('-')) {
        first.text = format!(
            "-{}{}",
            first.text.replace('f', ""),
            if first.text.contains('f') { "f" } else { "" }
        );
    }
    let args = Args::parse(&words, call.valued);
    let packs = args.has(&["-c", "-r", "-u", "--create", "--append", "--update"]);
    if let Some(archive) = args.value(&["-f", "--file"]) {
        analysis.touch(if packs { Write } else { Read }, archive, false);
    }
    analysis.child(args.value(&["-C", "--directory"]), |analysis| {
        if packs {
            pack(
                analysis,
                &args.operands,
                args.values(&["--exclude"]),
                args.has(&["--remove-files"]),
            );
        } else if args.has(&["-x", "--extract", "--get"]) && !args.has(&["-O", "--to-stdout"]) {
            unpack(analysis, &args.operands);
        }
    });
}

fn zip(analysis: &mut Analysis, call: &Invocation) {
    let (own, except) =
        call.words.split_at(call.words.iter().take_while(|word| word.text != "-x").count());
    let args = Args::parse(own, call.valued);
    if let Some((archive, members)) = args.operands.split_first() {
        analysis.write(archive);
        pack(analysis, members, except.iter(), args.has(&["-m", "--move"]));
    }
}

fn unzip(analysis: &mut Analysis, call: &Invocation) {
    let Some((archive, members)) = call.args.operands.split_first() else { return };
    analysis.read(archive);
    if !call.args.has(&["-l", "-p", "-t", "-v", "-c", "-Z"]) {
        analysis.child(call.args.value(&["-d"]), |analysis| unpack(analysis, members));
    }
}

fn pack<'w>(
    analysis: &mut Analysis,
    members: &[Word],
    except: impl Iterator<Item = &'w Word>,
    removes: bool,
) {
    let mut filter = Word::default();
    except.for_each(|glob| filter.leave_out(&glob.text));
    for member in members {
        let mut files = member.clone();
        files.append(&filter);
        analysis.touch(Read, &files, true);
        if removes {
            analysis.touch(Remove, &files, true);
        }
    }
}

fn unpack(analysis: &mut Analysis, members: &[Word]) {
    if members.is_empty() {
        analysis.write_within(&Word::new("."));
    }
    analysis.touch_all(Write, members, true);
}

fn compress(analysis: &mut Analysis, call: &Invocation) {
    let suffix = SUFFIXES
        .iter()
        .find(|(names, _)| names.contains(&call.name))
        .map_or(".zst", |(_, suffix)| suffix);
    let recursive = call.args.has(&["-r", "--recursive"]);
    for file in &call.args.operands {
        analysis.touch(Read, file, recursive);
        if call.args.has(&["-c", "-t", "-l", "-o", "--stdout", "--test", "--list"]) {
            continue;
        }
        let result = file
            .text
            .strip_suffix(suffix)
            .map_or_else(|| format!("{}{suffix}", file.text), str::to_owned);
        analysis.write(&file.with_text(result));
        if !call.args.has(&["-k", "--keep"]) && (suffix != ".zst" || call.args.has(&["--rm"])) {
            analysis.touch(Remove, file, recursive);
        }
    }
}
