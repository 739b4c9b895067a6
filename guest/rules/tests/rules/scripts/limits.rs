//! No script makes a call too large, slow or costly to check.

use super::{disk, push};
use crate::support::{MemoryDisk, call, site};
use intent_review_rules::breach::Chain;
use intent_review_rules::{Action, Disk, Place, analyse};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use std::cell::RefCell;
use std::collections::BTreeSet;

/// Answers only what was asked in an earlier round, as the host does.
struct SlowDisk {
    disk: MemoryDisk,
    answered: BTreeSet<String>,
    asked: RefCell<BTreeSet<String>>,
}

impl SlowDisk {
    fn ask(&self, question: String) -> Option<&MemoryDisk> {
        self.asked.borrow_mut().insert(question.clone());
        self.answered.contains(&question).then_some(&self.disk)
    }
}

impl Disk for SlowDisk {
    fn locate(&self, path: &str) -> Option<Place> {
        self.ask(format!("locate {path}"))?.locate(path)
    }

    fn list(&self, folder: &str, depth: u32) -> Option<Vec<String>> {
        self.ask(format!("list {folder}"))?.list(folder, depth)
    }

    fn read(&self, path: &str) -> Option<String> {
        self.ask(format!("read {path}"))?.read(path)
    }
}

/// How many rounds of questions the analysis of `command` takes.
fn rounds(files: &[(&str, &str)], command: &str) -> usize {
    let mut slow =
        SlowDisk { disk: disk(files), answered: BTreeSet::new(), asked: RefCell::default() };
    let asks_more = |_: &usize| {
        assert!(analyse(&call(Action::Shell(command)), &site(&slow)).is_ok());
        let known = slow.answered.len();
        slow.answered.extend(slow.asked.take());
        slow.answered.len() > known
    };
    (0..).take_while(asks_more).count()
}

#[test]
fn each_level_of_scripts_costs_one_round() {
    let files = [
        ("package.json", r#"{"scripts": {"a": "npm run b && sh x.sh && sh y.sh", "b": "ls"}}"#),
        ("Makefile", "a: b c\nb:\n\tls\nc:\n\tls\n"),
    ];
    assert_eq!(
        rounds(&files, "git status; npm install; cargo test; /usr/bin/env ls; python -m pytest"),
        0
    );
    assert_eq!(rounds(&files, "cd web/src && npm run b"), 1);
    assert_eq!(rounds(&files, "npm run a"), 2);
    assert_eq!(rounds(&files, "make"), 2);
}

#[test]
fn a_cycle_ends_and_what_follows_it_is_judged() {
    let files = [
        (
            "package.json",
            r#"{"scripts": {"a": "npm run b; npm run b", "b": "npm run a; npm run a"}}"#,
        ),
        ("Makefile", "a:\n\t$(MAKE) a\n"),
        ("justfile", "a:\n  just a\n"),
        ("x.sh", "sh x.sh; sh x.sh; . ./x.sh; f() { f; f; }; f"),
        ("x.py", "os.system('python x.py')\ndef f():\n    f(); f(); f(); f(); f()\nf()"),
    ];
    for command in ["npm run a", "make", "just", "sh x.sh", "python x.py"] {
        assert_eq!(push(&files, command), None);
        assert_eq!(
            push(&files, &format!("{command}; git push")).unwrap(),
            "`git push` runs `git push`"
        );
    }
}

#[test]
fn a_long_chain_is_followed_to_a_limit_and_worded_briefly() {
    let chain = |length: usize| {
        let name = |at| format!("{}/{at}.sh", "long".repeat(50));
        let text =
            |at| if at == length { "git push".into() } else { format!("sh {}", name(at + 1)) };
        let files: Vec<(String, String)> = (1..=length).map(|at| (name(at), text(at))).collect();
        let files: Vec<(&str, &str)> =
            files.iter().map(|(name, text)| (&**name, &**text)).collect();
        assert!(rounds(&files, &format!("sh {}", name(1))) <= 8);
        push(&files, &format!("sh {}", name(1)))
    };
    let denial = chain(8).unwrap();
    assert!(denial.contains("runs 5 more scripts in turn"), "{denial}");
    assert!(denial.ends_with("/8.sh`, whose line 1 runs `git push`"), "{denial}");
    assert!(denial.chars().count() < Chain::MAX_CHARACTERS);
    assert_eq!(chain(100), None);
}

#[test]
fn a_script_past_a_limit_leaves_the_call_opaque_and_the_rest_judged() {
    let doubling = "x=$x$x\n".repeat(60);
    let loops = "for a in 1 2 3 4 5 6 7 8 9; do ".repeat(12);
    for (file, command, text) in [
        ("x.sh", "sh x.sh", "touch a\n".repeat(100_000)),
        ("x.sh", "sh x.sh", "touch a\n".repeat(30_000)),
        ("x.sh", "sh x.sh", "$(".repeat(5000)),
        ("x.sh", "sh x.sh", "ls && ".repeat(5000) + "ls"),
        ("x.sh", "sh x.sh", format!("x=a\n{doubling}")),
        ("x.sh", "sh x.sh", format!("{loops}ls{}", "; done".repeat(12))),
        ("x.py", "python x.py", "(".repeat(50_000) + &")".repeat(50_000)),
        ("x.py", "python x.py", (0..600).map(|depth| " ".repeat(depth) + "try:\n").collect()),
        ("x.js", "node x.js", "try {".repeat(20_000) + &"}".repeat(20_000)),
        ("Makefile", "make", format!("x := a\n{}a:\n\t$x", "x := $x$x\n".repeat(5000))),
        ("Makefile", "make", (0..9000).map(|at| format!("t{at}: t{}\n", at + 1)).collect()),
        ("justfile", "just", "a x='a': (a x + x) (b x)\nb x: (a x)\n  {{x}}\n".to_owned()),
        ("package.json", "npm test", "[".repeat(50_000)),
    ] {
        let disk = disk(&[(file, &text)]);
        assert!(!analyse(&call(Action::Shell(command)), &site(&disk)).unwrap().only_reads());
        let denial = push(&[(file, &text)], &format!("{command}; git push"));
        assert_eq!(denial.unwrap(), "`git push` runs `git push`");
    }
}

const PIECES: &[&str] = &[
    "a", "a:", " ", "\t", "\n", "\n\t", "\n  ", "\\\n", ":=", "=", "$", "$(", "${", "(", ")", "{",
    "}", "{{", "}}", "[", "]", "'", "\"", "`", "#", "#!", ";", ",", "&&", "||", "|", "=>", "*",
    ".", "한", "if ", "then ", "fi", "else", "def ", "function ", "const a = ", "async ", "try",
    "for ", "while ", "do ", "done", "case ", "exit", "return", "shift", "ifdef", "define", "set ",
    "a()", "git push", "$@", "make", "just",
];

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_text_can_be_opened(pieces in prop::collection::vec(prop::sample::select(PIECES), 0..40)) {
        let text = pieces.concat();
        let disk = disk(&["x", "Makefile", "justfile"].map(|file| (file, &*text)));
        let command = "sh x a; python x; node x; make; make a; just; just a b";
        prop_assert!(analyse(&call(Action::Shell(command)), &site(&disk)).is_ok());
    }
}
