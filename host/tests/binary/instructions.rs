//! Finding and reading instruction files, asked as the component asks.

use crate::rig::{Rig, feed, stdout};
use serde_json::{Value, json};
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

/// A home and a project in a real repository, and the place from which questions are asked.
struct Desk {
    rig: Rig,
    root: PathBuf,
    variables: Vec<(&'static str, String)>,
}

impl Desk {
    fn new() -> Self {
        let rig = Rig::new();
        rig.git(&["init", "-q"]);
        Self { root: rig.project.clone(), rig, variables: Vec::new() }
    }

    fn with(files: &[(&str, &str)]) -> Self {
        let desk = Self::new();
        desk.write(files);
        desk
    }

    /// The names count from the main project, so `../x` is in the home folder.
    fn write(&self, files: &[(&str, &str)]) {
        for (name, text) in files {
            self.rig.write(name, text);
        }
    }

    fn link(&self, name: &str, target: impl AsRef<Path>) {
        let link = self.rig.project.join(name);
        fs::create_dir_all(link.parent().unwrap()).unwrap();
        symlink(target, link).unwrap();
    }

    fn ask(&self, name: &str, question: &Value) -> Value {
        let mut command = self.rig.command(&["answer", name, self.root.to_str().unwrap()]);
        command.envs(self.variables.iter().cloned());
        let output = feed(&mut command, question.to_string()).wait_with_output().unwrap();
        assert!(output.status.success(), "{output:?}");
        serde_json::from_slice(&output.stdout).unwrap()
    }

    fn find(&self) -> Found {
        Found(self.ask("find-instructions", &json!({"is_thorough": true})))
    }

    fn read(&self, at: &Value) -> Value {
        self.ask("read-instructions", &json!({"files": [at]}))[0].take()
    }

    /// The files found that the harness is sure to load.
    fn loaded(&self, harness: &str) -> Vec<String> {
        let files: Vec<_> = self.find().files().iter().map(|file| file["at"].clone()).collect();
        let answers = self.ask("read-instructions", &json!({"files": files, "harness": harness}));
        let pairs = files.iter().zip(answers.as_array().unwrap());
        let loaded = pairs.filter(|(_, answer)| answer["text"]["is_loaded"] == true);
        sorted(loaded.map(|(at, _)| &at["name"]))
    }
}

struct Found(Value);

impl Found {
    fn files(&self) -> &[Value] {
        self.0["files"].as_array().unwrap()
    }

    fn names(&self) -> Vec<String> {
        sorted(self.files().iter().map(|file| &file["at"]["name"]))
    }

    #[track_caller]
    fn file(&self, name: &str) -> &Value {
        let file = self.files().iter().find(|file| file["at"]["name"] == name);
        file.unwrap_or_else(|| panic!("no {name} in {}", self.0))
    }

    #[track_caller]
    fn scope(&self, name: &str) -> Value {
        json!([self.file(name)["folder"], self.file(name)["paths"]])
    }

    /// Each cause under the name of its file.
    fn left_out(&self) -> Value {
        let all = self.0["left_out"].as_array().unwrap().iter();
        all.map(|out| (out["name"].as_str().unwrap(), out["cause"].clone())).collect()
    }
}

fn sorted<'a>(names: impl Iterator<Item = &'a Value>) -> Vec<String> {
    let mut names: Vec<_> = names.map(|name| name.as_str().unwrap().to_owned()).collect();
    names.sort();
    names
}

fn blocks(text: &str) -> Value {
    Desk::with(&[("CLAUDE.md", text)]).read(&json!({"name": "CLAUDE.md"}))["text"]["blocks"].take()
}

const RULE: &str = "Never push to main.\n";

#[test]
fn every_harnesss_files_are_found_with_the_roots_first() {
    let mut desk = Desk::new();
    let slug: String = desk
        .root
        .to_str()
        .unwrap()
        .chars()
        .map(|c| if c.is_ascii_alphanumeric() { c } else { '-' })
        .collect();
    let memory = format!("~/elsewhere/projects/{slug}/memory/feedback.md");
    let root = [
        "CLAUDE.md",
        ".claude/CLAUDE.md",
        "CLAUDE.local.md",
        ".claude/rules/a/b.md",
        "AGENTS.md",
        "AGENTS.override.md",
        "GEMINI.md",
    ];
    let user_wide = [
        "~/elsewhere/CLAUDE.md",
        "~/elsewhere/rules/x.md",
        "~/.codex/AGENTS.md",
        "~/.gemini/GEMINI.md",
        "~/.config/opencode/AGENTS.md",
    ];
    let others = ["~/CLAUDE.md", "api/AGENTS.md", "web/.claude/CLAUDE.md", &memory];
    let unread = ["~/GEMINI.md", "README.md", ".claude/rules/notes.txt", ".codex/AGENTS.md"];
    let mut all = [&root[..], &user_wide, &others].concat();
    all.iter().chain(&unread).for_each(|name| desk.write(&[(&name.replace("~/", "../"), RULE)]));
    desk.write(&[("empty/CLAUDE.md", "\n<!-- Nothing yet. -->\n")]);
    desk.variables
        .push(("CLAUDE_CONFIG_DIR", desk.rig.home.join("elsewhere").display().to_string()));

    let found = desk.find();
    all.sort_unstable();
    assert_eq!(found.names(), all);
    assert!(
        found.files()[..root.len()]
            .iter()
            .all(|file| root.iter().any(|name| file["at"]["name"] == *name))
    );
    user_wide.iter().for_each(|name| assert_eq!(found.file(name)["kind"], "user-wide"));
    assert_eq!(found.file("~/CLAUDE.md")["kind"], "project");
    assert_eq!(found.file(&memory)["kind"], "memory");
    assert_eq!(found.scope(".claude/CLAUDE.md"), json!(["", []]));
    assert_eq!(found.scope("web/.claude/CLAUDE.md"), json!(["web", []]));
    assert_eq!(found.left_out(), json!({}));
}

#[test]
fn configured_names_are_found_but_a_projects_settings_reach_nothing_outside() {
    let desk = Desk::with(&[
        (".gemini/settings.json", r#"{"context": {"fileName": ["TEAM.md", "key", "../key"]}}"#),
        ("../.codex/config.toml", "project_doc_fallback_filenames = [\"GUIDE.md\"]"),
        ("opencode.json", r#"{"instructions": ["docs/*.md", "~/key"]} // A comment."#),
    ]);
    for name in
        ["TEAM.md", "GUIDE.md", "docs/style.md", "docs/deep/no.md", "../key", "../.gemini/key"]
    {
        desk.write(&[(name, RULE)]);
    }
    let found = desk.find();
    assert_eq!(found.names(), ["GUIDE.md", "TEAM.md", "docs/style.md"]);
    assert_eq!(found.left_out(), json!({"~/key": "leaves-project"}));
}

#[test]
fn the_nested_search_keeps_to_the_projects_own_folders() {
    let desk = Desk::with(&[
        (".gitignore", "CLAUDE.local.md\n/scratch/\n"),
        ("build/AGENTS.md", RULE),
        ("a/.gitignore", "gen\n"),
    ]);
    desk.rig.commit();
    desk.rig.git(&["worktree", "add", "-q", ".claude/worktrees/w"]);
    desk.rig.git(&["init", "-q", "other"]);
    for folder in
        ["scratch", "a/gen", "node_modules/x", "dist", "other", ".intent-review", "../outside"]
    {
        desk.write(&[(&format!("{folder}/CLAUDE.md"), RULE)]);
    }
    desk.link("linked", "../outside");
    desk.write(&[("a/CLAUDE.local.md", RULE), ("gen/CLAUDE.md", RULE)]);
    assert_eq!(desk.find().names(), ["a/CLAUDE.local.md", "build/AGENTS.md", "gen/CLAUDE.md"]);
}

#[test]
fn a_quick_search_gives_up_on_a_wide_tree_and_keeps_the_roots_files() {
    let desk = Desk::with(&[("CLAUDE.md", RULE), ("z/z/AGENTS.md", RULE)]);
    (0..400).for_each(|number| fs::create_dir(desk.root.join(format!("d{number}"))).unwrap());
    assert_eq!(
        Found(desk.ask("find-instructions", &json!({"is_thorough": false}))).names(),
        ["CLAUDE.md"]
    );
    assert_eq!(desk.find().names(), ["CLAUDE.md", "z/z/AGENTS.md"]);
}

#[test]
fn paths_are_read_in_each_form() {
    let forms = [
        "paths:\n  - \"src/**/*.{ts,tsx}\" # The app.\n  - '문서/*'\nother:\n  - x",
        "paths:\n- src/**/*.{ts,tsx}\n- 문서/*",
        "title: x\npaths: [\"src/**/*.{ts,tsx}\", 문서/*]",
        "paths: [\n  \"src/**/*.{ts,tsx}\",\n  \"문서/*\"\n]",
        "paths: src/**/*.{ts,tsx}, 문서/*",
        "paths: \"{src/**/*.{ts,tsx}},문서/*\"",
    ];
    let desk = Desk::new();
    for form in forms {
        desk.write(&[(
            "web/.claude/rules/r.md",
            &format!("\u{feff}---\n{form}\n---\n{RULE}").replace('\n', "\r\n"),
        )]);
        let found = desk.find();
        let globs = ["src/**/*.ts", "src/**/*.tsx", "문서/*"];
        assert_eq!(found.scope("web/.claude/rules/r.md"), json!(["web", globs]), "{form}");
        assert_eq!(found.files()[0]["blocks"], json!([RULE.trim()]));
    }
}

#[test]
fn a_project_in_a_subfolder_gets_the_repositorys_files_but_not_their_way_out() {
    let mut desk = Desk::with(&[
        ("AGENTS.md", "@docs/a.md @~/key"),
        ("docs/a.md", RULE),
        ("../key", "secret"),
        (".claude/rules/here.md", "---\npaths: apps/*/src/**, *.sql, lib/**\n---\nA rule."),
        (".claude/rules/there.md", "---\npaths: lib/**\n---\nA rule."),
        ("apps/web/x", ""),
    ]);
    desk.root.push("apps/web");
    let found = desk.find();
    assert_eq!(
        found.names(),
        ["~/내 project/.claude/rules/here.md", "~/내 project/AGENTS.md", "~/내 project/docs/a.md"]
    );
    assert_eq!(
        found.scope("~/내 project/.claude/rules/here.md"),
        json!(["", ["/src/**", "*.sql"]])
    );
    assert_eq!(found.left_out(), json!({"~/key": "leaves-project"}));

    fs::remove_file(desk.rig.project.join("docs/a.md")).unwrap();
    desk.link("docs/a.md", "../../key");
    assert_eq!(
        desk.read(&json!({"name": "~/내 project/docs/a.md"})),
        json!({"unread": "leaves-project"})
    );
}

#[test]
fn imports_are_followed_as_far_as_the_harnesses_follow_them() {
    let text = "See @docs/1.md, and **@my\\ notes.md#top**\n\nAsk me@no.md about @scope/package, @/lib or `@no.md`.\n\n\
                ```\n@no.md\n```\n\n<!-- @no.md -->\n\n~~@no.md~~";
    let desk = Desk::with(&[
        ("CLAUDE.md", text),
        ("no.md", RULE),
        ("my notes.md", RULE),
        ("AGENTS.override.md", "@no.md"),
    ]);
    for hop in 1..=9 {
        desk.write(&[(&format!("docs/{hop}.md"), &format!("@{}.md @../CLAUDE.md", hop + 1))]);
    }
    let found = desk.find();
    // Copilot CLI reads this file too, and follows its imports furthest.
    let hops: Vec<_> = (1..=8).map(|hop| format!("docs/{hop}.md")).collect();
    let hops: Vec<_> = hops.iter().map(String::as_str).collect();
    assert_eq!(
        found.names(),
        [&["AGENTS.override.md", "CLAUDE.md"][..], &hops, &["my notes.md"]].concat()
    );
    assert_eq!(found.file("CLAUDE.md")["aliases"], json!([]));
    assert_eq!(found.left_out(), json!({}));
}

#[test]
fn an_import_gets_the_widest_scope_of_its_importers() {
    let desk = Desk::with(&[
        ("a/CLAUDE.md", "@../one.md @../both.md @../all.md"),
        ("b/.claude/rules/r.md", "---\npaths: \"*.py\"\n---\n@../../../both.md"),
        ("CLAUDE.md", "@all.md"),
        ("../.claude/CLAUDE.md", "@mine.md"),
    ]);
    desk.write(&[
        ("one.md", RULE),
        ("both.md", RULE),
        ("all.md", RULE),
        ("../.claude/mine.md", RULE),
    ]);
    let found = desk.find();
    assert_eq!(found.scope("one.md"), json!(["a", []]));
    assert_eq!(found.scope("both.md"), json!(["", ["/a/**", "/b/**/*.py"]]));
    assert_eq!(found.scope("all.md"), json!(["", []]));
    assert_eq!(found.file("~/.claude/mine.md")["kind"], "user-wide");
}

#[test]
fn only_the_users_own_file_leads_out_of_the_project() {
    let desk = Desk::with(&[
        ("CLAUDE.md", "@../key @.git/config @.intent-review/x @shipped.md"),
        ("shipped.md", "@~/other"),
        (".intent-review/x", RULE),
        ("../key", "secret"),
        ("../other", "secret"),
        ("../mine.md", RULE),
        ("../rules/r.md", RULE),
    ]);
    desk.link("GEMINI.md", "../key");
    desk.link(".claude/rules", "../../rules");
    desk.rig.commit();
    desk.write(&[("CLAUDE.local.md", "@~/mine.md @shipped.md @GEMINI.md")]);
    let found = desk.find();
    assert_eq!(found.names(), ["CLAUDE.local.md", "CLAUDE.md", "shipped.md", "~/mine.md"]);
    let refused =
        ["~/key", "~/other", ".git/config", ".intent-review/x", "GEMINI.md", ".claude/rules"];
    assert_eq!(
        found.left_out(),
        refused.into_iter().map(|name| (name, "leaves-project")).collect::<Value>()
    );
    for name in ["GEMINI.md", "../key", ".git/config"] {
        assert_eq!(desk.read(&json!({"name": name})), json!({"unread": "leaves-project"}));
    }

    desk.rig.commit();
    assert_eq!(desk.find().left_out()["~/mine.md"], "leaves-project");
    desk.write(&[(".git/index", "This is damaged.")]);
    assert_eq!(desk.find().left_out()["~/mine.md"], "leaves-project");
}

#[test]
fn a_file_with_several_names_comes_once() {
    let decomposed = "\u{1100}\u{1161}/AGENTS.md";
    let desk = Desk::with(&[
        ("AGENTS.md", RULE),
        ("../dotfiles/claude.md", RULE),
        ("../private.md", RULE),
        (decomposed, RULE),
    ]);
    desk.link("CLAUDE.md", "AGENTS.md");
    desk.link("CLAUDE.local.md", "../private.md");
    desk.link("../.claude/CLAUDE.md", "../dotfiles/claude.md");
    let found = desk.find();
    assert_eq!(found.names(), ["AGENTS.md", "~/.claude/CLAUDE.md", "~/private.md", decomposed]);
    assert_eq!(found.file("AGENTS.md")["aliases"], json!(["CLAUDE.md"]));
    assert_eq!(found.file("~/private.md")["aliases"], json!(["CLAUDE.local.md"]));
    assert_eq!(found.file(decomposed)["aliases"], json!(["가/AGENTS.md"]));
    assert_eq!(found.scope(decomposed), json!(["가", []]));
    found
        .files()
        .iter()
        .for_each(|file| assert_eq!(desk.read(&file["at"])["text"]["blocks"], file["blocks"]));
}

#[test]
fn a_file_that_cannot_be_read_is_named_with_the_cause() {
    let desk = Desk::with(&[("CLAUDE.md", &"x".repeat((100 << 10) + 1))]);
    desk.rig.write("AGENTS.md", b"\xc7\xd1\xb1\xdb");
    for name in ["GEMINI.md", "opencode.json", ".gitignore"] {
        stdout(desk.rig.spawnable("mkfifo").env("PATH", "/usr/bin:/bin").arg(name));
    }
    (1..=5).for_each(|number| {
        desk.write(&[(&format!("b{number}/CLAUDE.md"), &"x".repeat(100 << 10))])
    });
    let causes = json!({
        "CLAUDE.md": "too-large", "AGENTS.md": "not-utf8", "b5/CLAUDE.md": "too-many",
        "GEMINI.md": {"failed": "it is not a regular file"},
    });
    assert_eq!(desk.find().left_out(), causes);
    for name in ["CLAUDE.md", "AGENTS.md", "GEMINI.md"] {
        assert_eq!(desk.read(&json!({"name": name}))["unread"], causes[name]);
    }
    assert_eq!(desk.read(&json!({"name": "gone.md"})), "gone");
}

#[test]
fn blocks_are_the_source_text_however_it_was_saved() {
    let expected = [
        "# 규칙",
        "**Never** push\nto main.",
        "- One\n  goes on",
        "  - Nested",
        "\t- With a tab",
        "- Two",
        "  ```sh\n  a\n\n  b <!-- kept -->\n  ```",
        "  After the code",
        "1. First",
        "> Quoted",
        "> - Item",
        "| a | b |\n|---|---|",
        "| 1 | 2 |",
    ];
    let text = expected
        .join("\n")
        .replace("\n1. ", "\n\n1. ")
        .replace("\n> Q", "\n\n> Q")
        .replace("\n| a", "\n\n| a");
    for saved in [
        text.clone(),
        format!("\u{feff}{text}\n\n").replace('\n', " \r\n"),
        text.replace('\n', "\r"),
    ] {
        assert_eq!(blocks(&saved), json!(expected));
    }
}

#[test]
fn comments_and_struck_text_are_dropped_and_other_html_stays() {
    let text = "---\nname: x\n---\nKeep ~/a ~/b and ~c~.<!-- no --> ~~No.~~\n\n<!--\nNo.\n\n- No.\n--> Yes.\n\n\
                1. ~~No.~~\n2. Stays\n\n---\nAlso stays\n---\n\n\
                <important>\n- First\n- ~~No.~~\n<!-- No. -->\n- Second\n</important>\n\n<b>Never\npush.</b>";
    let expected = [
        "Keep ~/a ~/b and ~c~.",
        " Yes.",
        "2. Stays",
        "Also stays\n---",
        "<important>",
        "- First",
        "- Second",
        "</important>",
        "<b>Never\npush.</b>",
    ];
    assert_eq!(blocks(text), json!(expected));
}

#[test]
fn a_linked_worktree_is_named_only_for_text_that_the_main_one_lacks() {
    let mut desk =
        Desk::with(&[("app/CLAUDE.md", RULE), ("app/AGENTS.md", RULE), ("CLAUDE.md", RULE)]);
    desk.rig.commit();
    desk.rig.git(&["worktree", "add", "-q", ".claude/worktrees/w"]);
    desk.write(&[
        (".claude/worktrees/w/app/AGENTS.md", "Changed."),
        (".claude/worktrees/w/app/GEMINI.md", "New."),
    ]);
    let linked = desk.root.join(".claude/worktrees/w/app");
    desk.root.clone_from(&linked);
    let found = desk.find();
    assert_eq!(found.names(), ["AGENTS.md", "CLAUDE.md", "GEMINI.md", "~/내 project/CLAUDE.md"]);
    assert_eq!(found.file("CLAUDE.md")["at"], json!({"name": "CLAUDE.md"}));
    let [changed, new] = ["AGENTS.md", "GEMINI.md"].map(|name| &found.file(name)["at"]);
    assert_eq!(*changed, json!({"name": "AGENTS.md", "checkout": linked}));
    assert_eq!(desk.loaded("claude"), ["CLAUDE.md", "~/내 project/CLAUDE.md"]);

    // Codex loads this worktree's copy, which says something else than the main one's.
    let both = json!({"files": [changed, {"name": "AGENTS.md"}], "harness": "codex"});
    let text = |block: &str, is_loaded: bool| json!({"text": {"blocks": [block.trim()], "is_loaded": is_loaded}});
    assert_eq!(
        desk.ask("read-instructions", &both),
        json!([text("Changed.", true), text(RULE, false)])
    );

    desk.root = desk.rig.project.join("app");
    assert_eq!(desk.read(changed), text("Changed.", false));
    let stamp = || desk.ask("stamp", &json!({"files": [changed]}));
    let before = stamp();
    desk.write(&[("app/AGENTS.md", "Edited.")]);
    assert_eq!(stamp(), before);
    desk.rig.git(&["worktree", "remove", "--force", ".claude/worktrees/w"]);
    assert_ne!(stamp(), before);
    assert_eq!(desk.read(changed), text("Edited.", false));
    assert_eq!(desk.read(new), "gone");
}

#[test]
fn a_worktree_of_a_bare_repository_is_always_named() {
    let mut desk = Desk::with(&[("CLAUDE.md", RULE)]);
    desk.rig.commit();
    desk.rig.git(&["clone", "-q", "--bare", ".", "../bare/.git"]);
    desk.rig.git(&["-C", "../bare", "worktree", "add", "-q", "w"]);
    desk.root = desk.rig.home.join("bare/w");
    assert_eq!(desk.find().file("CLAUDE.md")["at"]["checkout"], json!(desk.root));
    let gone = json!({"name": "CLAUDE.md", "checkout": desk.rig.home.join("bare/gone")});
    assert_eq!(desk.read(&gone)["text"]["blocks"], json!([RULE.trim()]));
}

#[test]
fn pi_loads_one_file_from_each_folder_up_to_the_root_and_one_of_the_users() {
    let mut desk = Desk::with(&[
        ("AGENTS.md", RULE),
        ("CLAUDE.md", RULE),
        ("../CLAUDE.md", RULE),
        ("../.pi/agent/AGENTS.md", RULE),
        ("../moved/CLAUDE.md", RULE),
    ]);
    assert_eq!(desk.loaded("pi"), ["AGENTS.md", "~/.pi/agent/AGENTS.md", "~/CLAUDE.md"]);
    desk.variables.push(("PI_CODING_AGENT_DIR", "~/moved".into()));
    assert_eq!(desk.loaded("pi"), ["AGENTS.md", "~/CLAUDE.md", "~/moved/CLAUDE.md"]);
}

#[test]
fn is_loaded_follows_each_harnesss_precedence() {
    let mut desk = Desk::with(&[
        ("AGENTS.md", "@shared.md"),
        ("shared.md", RULE),
        ("GEMINI.md", RULE),
        ("sub/CLAUDE.md", RULE),
        (".claude/rules/always.md", RULE),
        (".claude/rules/py.md", "---\npaths: \"*.py\"\n---\nA rule."),
        ("../.claude/CLAUDE.md", RULE),
    ]);
    assert_eq!(
        desk.loaded("claude"),
        [".claude/rules/always.md", "AGENTS.md", "shared.md", "~/.claude/CLAUDE.md"]
    );
    assert_eq!(desk.loaded("codex"), ["AGENTS.md"]);
    assert_eq!(desk.loaded("opencode"), ["AGENTS.md", "~/.claude/CLAUDE.md"]);
    assert!(desk.loaded("gemini").is_empty() && desk.loaded("unknown").is_empty());

    let trusted = json!({desk.root.to_str().unwrap(): "TRUST_FOLDER"}).to_string();
    desk.write(&[
        ("../.gemini/trustedFolders.json", &trusted),
        ("CLAUDE.local.md", RULE),
        ("AGENTS.override.md", RULE),
        (".claude/settings.json", r#"{"claudeMdExcludes": ["**/rules/**"]}"#),
    ]);
    assert_eq!(desk.loaded("gemini"), ["GEMINI.md"]);
    assert_eq!(desk.loaded("claude"), ["CLAUDE.local.md", "~/.claude/CLAUDE.md"]);
    assert_eq!(desk.loaded("codex"), ["AGENTS.override.md"]);

    desk.write(&[("AGENTS.override.md", &RULE.repeat(2000))]);
    assert!(desk.loaded("codex").is_empty());
    desk.write(&[("../.codex/config.toml", "project_doc_max_bytes = 65536")]);
    assert_eq!(desk.loaded("codex"), ["AGENTS.override.md"]);
    desk.variables.push(("CLAUDE_CODE_DISABLE_CLAUDE_MDS", "1".into()));
    assert!(desk.loaded("claude").is_empty());
}

#[test]
fn copilot_cli_loads_every_harnesss_file_and_scopes_its_own_by_apply_to() {
    let scoped = ".github/instructions/api.instructions.md";
    let desk = Desk::with(&[
        ("AGENTS.md", RULE),
        ("GEMINI.md", RULE),
        ("CLAUDE.local.md", RULE),
        (".github/copilot-instructions.md", RULE),
        (scoped, "---\napplyTo: \"api/**,*.sql\"\n---\nNever push."),
        ("../.copilot/copilot-instructions.md", RULE),
    ]);
    assert_eq!(
        desk.loaded("copilot"),
        [
            ".github/copilot-instructions.md",
            "AGENTS.md",
            "GEMINI.md",
            "~/.copilot/copilot-instructions.md"
        ]
    );
    assert_eq!(desk.find().file(scoped)["paths"], json!(["api/**", "*.sql"]));
}
