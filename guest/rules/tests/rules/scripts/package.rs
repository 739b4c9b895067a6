//! Scripts in `package.json`.

use super::{check, check_commands, push};

#[test]
fn the_denial_names_the_chain() {
    let files = [
        ("package.json", r#"{"scripts": {"release": "tsc && scripts/release.sh"}}"#),
        ("scripts/release.sh", "#!/bin/sh\nset -e\ngit push --tags\n"),
    ];
    assert_eq!(
        push(&files, "git status && npm run release").unwrap(),
        "`npm run release` runs the script `release` in `package.json`, which runs `scripts/release.sh`, whose line 3 runs `git push`"
    );
}

#[test]
fn each_manager_finds_the_script() {
    let text = "\u{feff}{\"scripts\": {\"release\": \"git push\", \"add\": \"git push\", \"lint\": \"ls\"}}";
    let stopped = [
        "cd web && npm run release",
        "npm --prefix web run-script release",
        "npm run -s release --prefix=web",
        "pnpm -C web release",
        "yarn --cwd web release",
        "cd web/src/deep && yarn run release",
        "cd web; bun run release",
        "cd web; yarn run add",
        "cd web && npm install zod && npm run release",
        "cd web; npm run release --dry-run",
    ];
    check_commands("web/package.json", text, true, &stopped);
    let innocent = [
        "npm run release",
        "cd web; npm run lint",
        "cd web; npm run",
        "cd web; npm release",
        "cd web; yarn add",
        "cd web; npm run release --help",
        "cd web; npm run release -w other",
        "cd web; pnpm --filter other release",
        "cd web; npm pkg set scripts.release=ls && npm run release",
    ];
    check_commands("web/package.json", text, false, &innocent);
    check_commands("/home/dev/package.json", text, false, &["npm run release"]);
}

#[test]
fn the_nearest_manifest_wins() {
    let files =
        [("package.json", r#"{"scripts": {"test": "git push"}}"#), ("web/package.json", "{}")];
    assert_eq!(push(&files, "cd web && npm test"), None);
    assert!(push(&files, "cd docs && npm t").unwrap().ends_with("runs `git push`"));
}

#[test]
fn pre_and_post_scripts_run_where_the_manager_runs_them() {
    let text =
        r#"{"scripts": {"test": "jest", "posttest": "git push", "postversion": "git push"}}"#;
    check_commands(
        "package.json",
        text,
        true,
        &["npm test", "yarn test", "pnpm test", "npm version patch"],
    );
    let innocent = [
        "npm test --ignore-scripts",
        "bun test",
        "npm version",
        "npm install",
        "npm version patch --ignore-scripts",
    ];
    check_commands("package.json", text, false, &innocent);
    let berry = r#"{"packageManager": "yarn@4.1.0", "scripts": {"a": "ls", "posta": "git push"}}"#;
    let failing = r#"{"scripts": {"prea": "echo no && exit 1", "a": "git push"}}"#;
    check("package.json", false, &[("yarn a", berry), ("npm run a", failing)]);
}

#[test]
fn scripts_take_arguments_and_call_other_scripts() {
    let text = r#"{"scripts": {"git": "git", "ship:git": "npm run git -- push", "ship:x:y": "ls",
        "all": "run-s lint 'ship:*'", "deep": "npm-run-all -p ship:x:*", "lint": "ls"}}"#;
    check_commands(
        "package.json",
        text,
        true,
        &["npm run git -- push", "yarn git push", "npm run all"],
    );
    let innocent = ["npm run git -- status", "npm run deep", "npm run lint -- '; git push'"];
    check_commands("package.json", text, false, &innocent);
}

#[test]
fn a_manifest_that_the_call_writes_is_judged_by_that_text() {
    let write =
        |script| format!(r#"echo '{{"scripts": {{"a": "{script}"}}}}' > package.json; npm run a"#);
    check("package.json", true, &[(&write("git push"), "{}")]);
    check("package.json", false, &[(&write("ls"), r#"{"scripts": {"a": "git push"}}"#)]);
}
