//! The formatters, generators and script runners that come with a package manager.

use crate::analyse::programs::{Args, Invocation, formatters, interpreters};
use crate::analyse::{Analysis, scripts};
use crate::effects::Word;

/// Names of package scripts that rewrite files by convention. This guess is for a script that cannot be opened.
const REWRITING_SCRIPTS: &[&str] = &[
    "format", "fmt", "fix", "lint:fix", "lint-fix", "format:fix", "format:write", "prettier:write",
];

pub(super) fn follow(analysis: &mut Analysis, call: &Invocation, args: &Args, words: &[Word]) {
    let here = [Word::new(".")];
    let fixes = args.has(&["--fix"])
        || args.operands.iter().any(|word| matches!(word.text.as_str(), "--fix" | "--write"));
    let checks = call
        .words
        .iter()
        .any(|word| matches!(word.text.as_str(), "--check" | "--verify-no-changes"));
    match (call.name, args.operand(0)) {
        ("cargo", "fmt") if !checks => {
            let files: Vec<Word> =
                args.operands.iter().filter(|word| word.text.ends_with(".rs")).cloned().collect();
            formatters::RUST.apply(analysis, args, if files.is_empty() { &here } else { &files });
        }
        ("cargo", tool) if tool == "fix" || (tool == "clippy" && fixes) => {
            formatters::RUST.apply(analysis, args, &here)
        }
        ("cargo", "new") => {
            args.operands_from(1).iter().for_each(|folder| analysis.write_within(folder))
        }
        ("go", "fmt" | "fix") => formatters::GO.apply(analysis, args, &args.paths_from(1)),
        ("dart", "format") => formatters::DART.apply(analysis, args, &args.paths_from(1)),
        ("cargo", "vendor") | ("go", "mod")
            if args.operands.iter().any(|word| word.text == "vendor") =>
        {
            analysis.write_within(&Word::new("vendor"))
        }
        ("deno", "fmt") => formatters::DENO.apply(analysis, args, &args.paths_from(1)),
        ("deno", "eval") => interpreters::code(analysis, call, args.operands.get(1), &[]),
        ("bun", _) if call.args.has(&["-e", "--eval"]) => {
            interpreters::code(analysis, call, call.args.value(&["-e", "--eval"]), &[])
        }
        ("bun" | "deno", first)
            if let [file, ..] = args.operands_from(usize::from(first == "run"))
                && [".js", ".mjs", ".cjs", ".ts", ".mts"]
                    .iter()
                    .any(|end| file.text.ends_with(end)) =>
        {
            let own = words.iter().position(|word| word == file).unwrap_or_default();
            scripts::file::interpret(analysis, call.name, words.split_at(own).1, &[])
        }
        ("dotnet", "format") if !checks => analysis.change_unnamed(),
        ("cargo", "watch") => {
            let args = Args::parse(words, &["-x", "-s", "-w", "-i", "--exec", "--shell"]);
            let lines = args.values(&["-x", "--exec"]).map(|line| format!("cargo {}", line.text));
            for line in lines.chain(args.values(&["-s", "--shell"]).map(|line| line.text.clone())) {
                analysis.child_script(&line);
            }
        }
        ("npm" | "pnpm" | "yarn" | "bun", first) => {
            let script =
                if matches!(first, "run" | "run-script") { args.operand(1) } else { first };
            let sets_version = first == "version"
                && (args.has(&["--new-version", "--patch", "--minor", "--major"]));
            if fixes || sets_version || (REWRITING_SCRIPTS.contains(&script) && !checks) {
                analysis.change_unnamed();
            }
        }
        _ => {}
    }
}
