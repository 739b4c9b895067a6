//! Shell files.

use super::{check, check_commands, check_texts, denial, push};
use crate::support::paths;

#[test]
fn a_shell_file_is_opened_however_it_is_started() {
    let text = "#!/usr/bin/env bash\ngit push\n";
    let stopped = [
        "./bin/x.sh",
        "bash bin/x.sh",
        "sh -eu bin/x.sh",
        "source bin/x.sh",
        ". bin/x.sh",
        "cd bin && ./x.sh",
        "chmod +x bin/x.sh && bin/x.sh",
        "sudo timeout 5 bin/x.sh | tail",
        "if [ -n \"$CI\" ]; then bin/x.sh; fi",
        "/home/dev/project/bin/x.sh",
    ];
    check_commands("bin/x.sh", text, true, &stopped);
    let innocent = [
        "sh -n bin/x.sh",
        "cat bin/x.sh",
        "shellcheck bin/x.sh",
        "x.sh",
        "cd \"$X\" && bin/x.sh",
        "sed -i /push/d bin/x.sh && bin/x.sh",
        "echo ls > bin/x.sh; bash bin/x.sh",
    ];
    check_commands("bin/x.sh", text, false, &innocent);
    check("script/test", true, &[("script/test", text)]);
    check("node_modules/.bin/x", false, &[("node_modules/.bin/x", text)]);
}

#[test]
fn what_is_certain_to_run_is_stopped() {
    let texts = [
        "set -euo pipefail\nnpm run build\ngit push",
        "cargo build && git push",
        "cargo build || exit 1\ngit push",
        "cd web || exit\ngit push",
        "cargo build || exit $?\ngit push",
        "cargo build || true\ngit push || echo failed",
        "[ -f x ] || { echo missing >&2; exit 2; }\ngit push",
        "if ! git diff --quiet; then echo dirty; exit 1; fi\ngit push",
        "die() { echo \"$1\"; exit 1; }\n[ -n \"$TOKEN\" ] || die no\ngit push",
        "if [ -n \"$CI\" ]; then echo ci; else echo local; fi\ngit push",
        "main() { step; }\nstep() { git push; }\nmain \"$@\"",
        "run() { echo \"+ $*\"; \"$@\"; }\nrun git push",
        "f() { [ -f x ] && return 0; ls; }\nf\ngit push",
        "f() { [ -f x ] || return 1; git push; }\nf",
        "main() { git push; }\nif [[ \"${BASH_SOURCE[0]}\" == \"$0\" ]]; then main; fi",
        "for remote in origin mirror; do git push \"$remote\"; done",
        "for f in *.txt; do [ -f \"$f\" ] || continue; cat \"$f\"; done\ngit push",
        "while read -r x; do [ -z \"$x\" ] && break; done < list\ngit push",
        "(cd web; [ -f x ] && exit 0; ls)\ngit push",
        "out=$(git push 2>&1)",
        "if git push; then echo done; fi",
        "exec git push",
        "git push \"${REMOTE:-origin}\"",
        "X=1\nf() { local X=2; }\nf\n[ $X = 1 ] && git push",
    ];
    check_texts("x.sh", "bash x.sh", true, &texts);
}

#[test]
fn what_hangs_on_an_undecided_branch_passes() {
    let texts = [
        "if [ -n \"$CI\" ]; then git push; fi",
        "if [ -n \"$CI\" ]; then ls; else git push; fi",
        "[ -f .release ] && git push",
        "[[ $BRANCH == main ]] && cargo build && git push",
        "git diff --quiet || git push",
        "git diff --quiet && git push",
        "grep -q x y && git push",
        "command -v gh >/dev/null && git push",
        "$PUSH && git push",
        "(( n > 1 )) && git push",
        "case \"$MODE\" in release) git push;; esac",
        "case \"$MODE\" in test) ls;; *) git push;; esac",
        "for r in $(git remote); do git push \"$r\"; done",
        "for f in dist/*; do git push; done",
        "while read -r r; do git push; done < remotes",
        "[ -n \"$DRY_RUN\" ] && exit 0\ngit push",
        "[ -n \"$DRY_RUN\" ] && exit\ngit push",
        "if [ \"${DRY_RUN:-0}\" = 1 ]; then echo dry; exit; fi\ngit push",
        "if [ -n \"$X\" ]; then exec ./other; fi\ngit push",
        "stop() { exit 0; }\n[ -f x ] && stop\ngit push",
        "f() { [ -z \"$DRY\" ] || return; git push; }\nf",
        "f() { if [ -n \"$DRY\" ]; then return 0; fi; git push; }\nf",
        "ok() { [ -f x ] && return 1; return 0; }\nif ok; then git push; fi",
        "ok() { [ -f x ]; }\nok && git push",
        "P=1\nif [ -f x ]; then P=0; fi\n[ $P = 1 ] && git push",
        "n=0\n((n++))\n[ $n = 0 ] && git push",
        "run=\n[ -f x ] && run=echo\n$run git push",
        "if [ -f x ]; then run() { :; }; else run() { \"$@\"; }; fi\nrun git push",
        "i=0\nwhile sleep 1; do [ $i = 1 ] && exit 0; i=1; done\ngit push",
        "release() { git push; }",
        "trap 'git push' ERR",
        "exit 0\ngit push",
        "set -e\nfalse\ngit push",
        "while true; do sleep 1; done\ngit push",
        "echo 'now run: git push'\n# git push\ncat <<EOF\ngit push\nEOF",
        "if [ -f x ]; then\nfi fi\ngit push",
    ];
    check_texts("x.sh", "bash x.sh", false, &texts);
}

#[test]
fn literal_arguments_decide_branches() {
    let texts = [
        "case \"$1\" in test|lint) ls;; rel*) git push;; *) exit 2;; esac",
        "if [ \"${1:-test}\" = release ]; then git push; fi",
        "if [[ $# -eq 0 || $1 != rel* ]]; then exit 0; fi\ngit push",
        "task_test() { ls; }\ntask_release() { git push; }\n\"task_$1\"",
        "main() { [ $# -gt 0 ] || exit 1; [ \"$1\" = test ] || git push; }\nmain \"$@\"",
        "P=false\nwhile [ $# -gt 0 ]; do case $1 in release) P=true;; esac; shift; done\nif $P; then git push; fi",
        "for a in \"$@\"; do [ \"$a\" = release ] && P=1; done\n[ \"$P\" = 1 ] && git push",
        "job=${1:?usage}\n[ \"$job\" = test ] && exit 0\ngit push",
        "case $1 in release) \"$0\" last;; last) git push;; esac",
    ]
    .map(|text| format!("#!/bin/bash\n{text}"));
    let texts = texts.each_ref().map(String::as_str);
    check_texts("x.sh", "./x.sh release", true, &texts);
    for command in ["./x.sh test", "./x.sh", "./x.sh \"$TASK\""] {
        check_texts("x.sh", command, false, &texts);
    }
    let options = "D=0\nwhile getopts n o; do D=1; done\n[ $D = 1 ] && exit 0\ngit push";
    check("x.sh", true, &[("./x.sh", options), ("PUSH=1 ./x.sh", "[ \"$PUSH\" = 1 ] && git push")]);
    check("x.sh", false, &[("./x.sh -n", options)]);
}

#[test]
fn a_script_finds_its_own_folder_and_its_library() {
    let files = [
        ("bin/clean.sh", "cd \"$(dirname \"$0\")\"\n. ./lib.sh\n\nwipe orders.csv\n"),
        ("bin/lib.sh", "wipe() {\n  rm \"../data/$1\"\n}\n"),
    ];
    assert_eq!(
        denial(&paths("protect-path", &["data/"]), &files, "sh bin/clean.sh").unwrap(),
        "`sh bin/clean.sh` runs `bin/clean.sh`, whose line 4 runs `bin/lib.sh`, whose line 2 removes data/orders.csv"
    );
}

#[test]
fn a_file_is_read_as_users_save_it() {
    let files = [(
        "배포.sh",
        "\u{feff}#!/bin/sh\r\n# 배포합니다\r\nv=$(\r\n date\r\n)\r\nif true; then\r\n  git push\r\nfi\r\n",
    )];
    assert_eq!(
        push(&files, "./배포.sh").unwrap(),
        "`./배포.sh` runs `배포.sh`, whose line 7 runs `git push`"
    );
}

#[test]
fn a_file_that_the_call_writes_is_judged_by_that_text_in_every_branch() {
    let command = "echo '[ -f x ] && git push' > x.sh; chmod +x x.sh; ./x.sh";
    assert_eq!(push(&[("x.sh", "ls")], command).unwrap(), "`git push` runs `git push`");
}
