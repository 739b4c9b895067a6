//! One command, written or started in other ways.

use crate::support::{MemoryDisk, ROOT, assert_verdicts, breach, effects, rule, site};
use intent_review_rules::rule::Rule;
use intent_review_rules::{NoDisk, proves};
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::json;

fn forbidding(command: &str) -> Rule {
    rule(json!({"kind": "command", "commands": [command]}))
}

const STARTS: &[&str] = &[
    "git", "git -c a.b=c", "git -C web", "git checkout", "git push", "git branch", "git stash",
    "sudo", "sudo rm", "env", "timeout", "npx", "npm", "npm run", "pnpm", "yarn", "uv run",
    "python", "python -m pytest", "bash", "php artisan", "docker", "docker container",
    "docker-compose", "kubectl", "terraform", "make", "mvn", "find", "cargo", "ssh", "kill",
    "./deploy.sh", "stranger",
];
const WORDS: &[&str] = &[
    "--", "-f", "-D", "-c", "-rf", "-auto-approve", "--force", "--har", "--no-force", "--name",
    "--a=b", "--fix=false", "-9", ".", "/", "origin", "main", "+main", "a:b", "a=b", "ns/a",
    "install", "run", "rm", "scripts/a.py", "5",
];

proptest! {
    #![proptest_config(ProptestConfig { failure_persistence: None, ..ProptestConfig::with_cases(3000) })]

    /// Otherwise a rule would be reported as enforced, and stop nothing.
    #[test]
    fn a_rule_that_is_accepted_stops_its_own_words(
        start in select(STARTS),
        words in prop::collection::vec(select(WORDS), 0..4),
    ) {
        let line = [&[start], &words[..]].concat().join(" ");
        let accepted = Rule::parse(&json!({"kind": "command", "commands": [line]}));
        if let Some(rule) = accepted.ok().filter(|rule| rule.dud().is_none()) {
            prop_assert!(breach(&rule, &NoDisk, &line).is_some(), "{line}");
        }
    }
}

#[test]
fn an_alias_of_git_is_the_command_that_it_stands_for() {
    let users = "\u{feff}[user]\r\n\tp = push\r\n[Alias]\r\n\tpf = push --force\r\n\tst = status\r\n\tloop = loop\r\n\
        \tship = \"!git add -A && git commit -m \\\"a b\\\" && git pf\"\r\n\tstatus = push\r\n\tup = push\r\n";
    let disk = MemoryDisk::default()
        .file("/home/dev/.gitconfig", users)
        .file(".git/config", "[alias]\n\tup = pull\n");
    assert_verdicts(
        &forbidding("git push --force"),
        &disk,
        &[
            "git pf",
            "git -C web pf origin",
            "git ship",
            "git -c alias.x='push -f' x",
            "git config alias.y push && git y -f",
        ],
        &["git st", "git p -f", "git loop", "git status -f", "git up -f", "ssh host git pf"],
    );
}

#[test]
fn a_subcommand_of_gits_own_asks_for_no_settings() {
    let disk = MemoryDisk::default();
    assert_eq!(
        breach(&forbidding("git push"), &disk, "git fetch && git log && git switch a"),
        None
    );
    assert_eq!(*disk.questions.borrow(), [""; 0]);
}

#[test]
fn a_push_that_names_no_branch_goes_to_the_one_that_is_checked_out() {
    let on = |branch| MemoryDisk::with_files(&["a"]).branch(ROOT, branch);
    let (rule, plain) =
        (forbidding("git push origin main"), ["git push", "git push -u origin HEAD"]);
    assert_verdicts(
        &rule,
        &on("main"),
        &plain,
        &["git push fork", "git push origin main:fix", "git push --tags"],
    );
    assert_verdicts(&rule, &on("fix"), &["git push --all", "git switch main && git push"], &plain);
}

#[test]
fn what_a_rule_exempts_or_requires_must_be_started_as_it_says() {
    let through_uv =
        rule(json!({"kind": "command", "commands": ["pytest"], "unless": ["uv run pytest tests"]}));
    assert_verdicts(&through_uv, &NoDisk, &["pytest tests"], &["uv run pytest tests"]);
    assert!(!proves(&effects("pytest tests"), "uv run pytest tests", &site(&NoDisk)));
}

#[test]
fn only_a_wrapper_that_says_what_it_is_passes_on_a_success() {
    let proven = |script| proves(&effects(script), "npm test", &site(&NoDisk));
    assert!(proven("doppler run -- npm test") && proven("rtk npm test"));
    assert!(!proven("stranger npm test") && !proven("docker exec -d web npm test"));
}

#[test]
fn the_scripts_of_a_workspaces_package_are_opened() {
    let disk = MemoryDisk::default()
        .file("package.json", r#"{"scripts": {"ship": "echo root"}}"#)
        .file("apps/web/package.json", r#"{"name": "@shop/web", "scripts": {"ship": "git push"}}"#);
    assert_verdicts(
        &forbidding("git push"),
        &disk,
        &[
            "pnpm -F @shop/web ship",
            "pnpm --filter ./apps/web run ship",
            "npm run ship -w apps/web",
            "yarn workspace @shop/web ship",
        ],
        &["pnpm ship", "pnpm -F @shop/api ship", "pnpm ship -F @shop/web"],
    );
}
