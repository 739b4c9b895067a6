//! Programs that only read and print.

use super::Role::{Acts, Inert, Operands, Prints};
use super::{Invocation, Program, program};
use crate::analyse::Analysis;
use crate::effects::Access::Read;
use crate::effects::{Word, joined};
use crate::path;
use crate::text::UNKNOWN;

pub(super) const PROGRAMS: &[Program] = &[
    program(
        &[
            "cd", "pushd", "popd", "set", "unset", "shift", "export", "local", "declare",
            "readonly", "read", "mapfile", "readarray", ":", "true", "false",
        ],
        Prints(silent),
    ),
    program(
        &[
            "test", "[", "sleep", "wait", "break", "continue", "shopt", "umask", "alias",
            "unalias", "hash",
        ],
        Prints(silent),
    ),
    program(&["echo"], Prints(echo)),
    program(&["printf"], Prints(printf)),
    program(&["cat"], Prints(cat)),
    program(&["ls"], Prints(ls)).valued(&["-I", "-w"]),
    program(&["pwd"], Prints(|analysis, _| Word::new(&*analysis.scope.cwd))),
    program(&["dirname", "basename", "realpath", "readlink"], Prints(path_part))
        .valued(&["--relative-to"]),
    program(&["head", "tail"], Prints(filter)).valued(&["-n", "-c", "--lines", "--bytes"]),
    program(&["sort"], Prints(filter))
        .valued(&["-k", "-t", "-S", "-T", "-o", "--key", "--output"])
        .outputs(&["-o", "--output"]),
    program(&["shuf"], Prints(filter))
        .valued(&["-n", "-i", "-o", "--output"])
        .outputs(&["-o", "--output"]),
    program(&["uniq"], Prints(input_then_output))
        .valued(&["-f", "-s", "-w", "--skip-fields", "--skip-chars", "--check-chars"]),
    program(&["xxd"], Prints(input_then_output)).valued(&[
        "-c", "-g", "-l", "-s", "-o", "-n", "-R", "-cols", "-groupsize", "-len", "-seek",
        "-offset", "-name", "-ps!", "-plain!", "-postscript!", "-bits!", "-include!", "-revert!",
        "-upper!", "-autoskip!",
    ]),
    program(&["cut", "paste"], Operands(Read))
        .valued(&["-d", "-f", "-c", "-b", "--delimiter", "--fields", "--output-delimiter"]),
    program(&["join"], Operands(Read)).valued(&["-t", "-1", "-2", "-a", "-v", "-e", "-j", "-o"]),
    program(&["od", "hexdump", "strings"], Operands(Read))
        .valued(&["-A", "-j", "-N", "-n", "-s", "-e"]),
    program(&["nl", "fold", "fmt", "column", "expand", "unexpand", "pr"], Operands(Read))
        .valued(&["-w", "-s?", "-b?"]),
    program(&["base64", "base32"], Operands(Read))
        .valued(&["-w", "-o", "-b", "--wrap", "--output"])
        .outputs(&["-o", "--output"]),
    program(&["iconv"], Operands(Read))
        .valued(&["-f", "-t", "-o", "--output"])
        .outputs(&["-o", "--output"]),
    program(&["bat", "batcat"], Operands(Read)).valued(&["-l", "-r", "--language", "--line-range"]),
    program(
        &[
            "wc", "tac", "rev", "less", "more", "view", "cmp", "comm", "file", "zcat", "bzcat",
            "xzcat", "zless", "cksum", "sum",
        ],
        Operands(Read),
    ),
    program(&["md5", "md5sum", "sha1sum", "sha256sum", "sha512sum", "b2sum"], Operands(Read)),
    program(&["shasum"], Operands(Read)).valued(&["-a"]),
    program(&["csvlook", "csvstat", "csvcut", "csvsort", "csvjson", "in2csv"], Operands(Read))
        .valued(&["-c", "-C", "-d", "-e"]),
    program(&["xsv", "qsv", "pdfinfo", "identify", "hexyl", "glow", "cloc"], Operands(Read)),
    program(&["diff", "colordiff", "sdiff"], Acts(diff))
        .valued(&["-U", "-C", "-x", "-I", "-L", "--label", "--exclude"]),
    program(&["tree"], Inert).valued(&["-L", "-I", "-P", "-o"]).outputs(&["-o"]),
    program(
        &[
            "stat", "du", "df", "which", "whereis", "type", "whoami", "id", "groups", "hostname",
            "uname", "uptime", "printenv", "date", "cal", "seq", "expr",
        ],
        Inert,
    ),
    program(
        &[
            "tr", "bc", "ps", "pgrep", "free", "nproc", "lsof", "locale", "getconf", "man", "help",
            "history", "jobs", "dirs", "tty", "eza", "exa", "yes", "clear",
        ],
        Inert,
    ),
];

fn silent(_: &mut Analysis, _: &Invocation) -> Word {
    Word::default()
}

fn echo(_: &mut Analysis, call: &Invocation) -> Word {
    let is_option = |word: &&Word| matches!(word.text.as_str(), "-n" | "-e" | "-E" | "-ne" | "-en");
    let (options, words) = call.words.split_at(call.words.iter().take_while(is_option).count());
    let has = |letter| options.iter().any(|option| option.text.contains(letter));
    let text = if has('e') { unescaped(&joined(words)) } else { joined(words) };
    Word::listing(words).with_text(if has('n') { text } else { text + "\n" })
}

fn printf(analysis: &mut Analysis, call: &Invocation) -> Word {
    let (options, words) = super::Args::leading(call.words, &["-v"]);
    let Some((format, values)) = words.split_first() else { return Word::default() };
    let (format, mut text, mut rest) = (unescaped(&format.text), String::new(), values.iter());
    while analysis.spend(format.len()) {
        let before = rest.len();
        let mut characters = format.chars();
        while let Some(c) = characters.next() {
            match (c == '%').then(|| characters.find(|c| c.is_ascii_alphabetic() || *c == '%')) {
                None | Some(Some('%')) => text.push(c),
                Some(_) => text.extend(rest.next().map(|value| value.text.as_str())),
            }
        }
        if rest.len() == 0 || rest.len() == before {
            break;
        }
    }
    let output = Word::listing(values).with_text(text);
    let Some(variable) = options.value(&["-v"]) else { return output };
    analysis.variables.set(&variable.text, vec![output]);
    Word::default()
}

pub fn unescaped(text: &str) -> String {
    let pieces = text
        .split("\\\\")
        .map(|piece| piece.replace("\\n", "\n").replace("\\t", "\t").replace("\\0", "\n"));
    pieces.collect::<Vec<_>>().join("\\")
}

fn cat(analysis: &mut Analysis, call: &Invocation) -> Word {
    if call.args.operands.is_empty() {
        return call.stdin.clone();
    }
    call.args.operands.iter().fold(Word::default(), |mut all, file| {
        all.append(&analysis.contents(file, call.stdin));
        all
    })
}

fn ls(_: &mut Analysis, call: &Invocation) -> Word {
    let names = call.args.paths_from(0).into_iter().map(|operand| {
        if operand.wild || call.args.has(&["-d"]) || path::has_extension(&operand.text) {
            operand
        } else {
            Word { skips_hidden: !call.args.has(&["-a", "-A"]), ..Word::pattern("*") }
        }
    });
    if call.args.has(&["-l"]) { Word::unknown() } else { Word::listing(&names.collect::<Vec<_>>()) }
}

fn path_part(analysis: &mut Analysis, call: &Invocation) -> Word {
    let Some(word) = call.args.operands.first().filter(|word| !word.is_blank()) else {
        return Word::unknown();
    };
    let name = path::name(&word.text);
    match call.name {
        "basename" => word.with_text(name.strip_suffix(call.args.operand(1)).unwrap_or(name)),
        "dirname" if path::parent(&word.text).is_empty() => Word::new("."),
        "dirname" => word.with_text(path::parent(&word.text)),
        _ => analysis
            .absolute(&word.text)
            .map_or_else(Word::unknown, |absolute| word.with_text(absolute)),
    }
}

fn filter(analysis: &mut Analysis, call: &Invocation) -> Word {
    analysis.touch_all(Read, &call.args.operands, false);
    match call.name {
        _ if !call.args.operands.is_empty() => Word::unknown(),
        "sort" => call.stdin.clone(),
        _ => some_of(call.stdin),
    }
}

fn input_then_output(analysis: &mut Analysis, call: &Invocation) -> Word {
    let Some((input, outputs)) = call.args.operands.split_first() else {
        return call.stdin.clone();
    };
    analysis.read(input);
    outputs.iter().take(1).for_each(|output| analysis.write(output));
    Word::unknown()
}

fn diff(analysis: &mut Analysis, call: &Invocation) {
    for operand in &call.args.operands {
        let mut files = operand.clone();
        call.args.values(&["-x", "--exclude"]).for_each(|glob| files.leave_out(&glob.text));
        analysis.touch(Read, &files, call.args.has(&["-r", "--recursive"]));
    }
}

/// A list of file names after a filter such as `head` or `grep`. We still know their folder, but not which names are
/// left.
pub fn some_of(names: &Word) -> Word {
    if !names.wild {
        return if names.text.starts_with("./") && !names.is_known() {
            names.clone()
        } else {
            Word::unknown()
        };
    }
    let vague = |name: &Word| match name.literal_folder().as_str() {
        "" => Word::new(format!("./{UNKNOWN}")),
        folder => Word::new(path::join(folder, &UNKNOWN.to_string())),
    };
    Word::listing(&names.lines().iter().filter(|name| name.wild).map(vague).collect::<Vec<_>>())
}
