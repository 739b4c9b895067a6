//! A real path is never read as a pattern, whatever characters it holds.

use crate::support::{MemoryDisk, ROOT, breach, call, effects, paths, rule, site, verdict};
use intent_review_rules::{Action, Call, ChangedFiles, NoDisk, Site, analyse, composed};
use serde_json::json;

const APP: &[&str] = &["app/[id]/page.tsx", "app/i/page.tsx", "app/layout.tsx"];

fn changed(script: &str) -> ChangedFiles {
    effects(script).changed_files(&site(&MemoryDisk::with_files(APP)))
}

fn among<'p>(changed: &ChangedFiles, paths: &[&'p str]) -> Vec<&'p str> {
    paths.iter().copied().filter(|path| changed.contains(path)).collect()
}

#[test]
fn a_file_tool_changes_only_the_file_that_it_names() {
    for path in
        ["app/[id]/page.tsx", "app/*", "app/?/page.tsx", "app/{i,j}/page.tsx", r"app/\i/page.tsx"]
    {
        let site = site(&NoDisk);
        let write = analyse(&call(Action::Write { path, text: "" }), &site).unwrap();
        let changed = write.changed_files(&site);
        assert!(changed.contains(path) && changed.contains(&format!("{ROOT}/{path}")), "{path}");
        assert_eq!(among(&changed, &APP[1..]), [""; 0], "{path}");
    }
}

#[test]
fn a_quoted_folder_stays_literal_beside_a_real_wildcard() {
    let (disk, protect) = (MemoryDisk::with_files(APP), paths("protect-path", &["app/i/"]));
    let only = paths("only-paths", &[r"app/\[id]/"]);
    for script in [
        "rm 'app/[id]/page.tsx'",
        "rm -r 'app/[id]'",
        "rm 'app/[id]/'*.tsx",
        r"rm app/\[id\]/*",
        "d='app/[id]'; rm \"$d\"/*",
        "cd 'app/[id]' && rm *.tsx",
        "cd 'app/[id]' && rm $(pwd)/*.tsx",
        "cd 'app/[id]' && prettier --write .",
        "prettier --write 'app/[id]'",
        "find 'app/[id]' -name '*.tsx' -delete",
        "find 'app/[id]' -maxdepth 1 -name '*.tsx' -exec rm {} +",
        "fd -e tsx . 'app/[id]' -x rm",
        "cp /tmp/*.tsx 'app/[id]/'",
        "rsync -a /tmp/new*/ 'app/[id]'",
        "ls *.tsx | xargs -I{} touch 'app/[id]/{}'",
        "ls 'app/[id]/'*.tsx | head -1 | xargs rm",
        "git ls-files 'app/[id]' | xargs rm",
        "grep -rl x 'app/[id]' | xargs sed -i s/x/y/",
        "ln -s \"$PWD/app/[id]\" /tmp/l; rm /tmp/l/*",
        "python -c 'for f in Path(\"app/[id]\").glob(\"*.tsx\"): f.unlink()'",
    ] {
        assert_eq!(among(&changed(script), APP), ["app/[id]/page.tsx"], "{script}");
        for disk in [&disk as &dyn intent_review_rules::Disk, &NoDisk] {
            assert_eq!(breach(&protect, disk, script), None, "{script}");
            assert_eq!(breach(&only, disk, script), None, "{script}");
        }
    }
}

#[test]
fn a_real_glob_changes_what_it_matches() {
    for (script, expected) in [
        ("rm app/*.tsx", &APP[2..]),
        ("rm app/*/page.tsx", &APP[..2]),
        ("rm app/[id]/page.tsx", &APP[..2]),
        ("for d in app/*/; do (cd $d && rm page.tsx); done", &APP[..2]),
        ("for d in app/*/; do prettier --write \"$d*.tsx\"; done", &APP[..2]),
        ("for d in app/*/; do git rm \"$d*.tsx\"; done", &APP[..2]),
        ("rm -r app", APP),
        ("tar xf a.tar -C app", APP),
        ("find app -name '*.tsx' -not -name 'page.*' -delete", &APP[2..]),
        ("rm 'app/*.tsx'", &[]),
        ("echo 'app/*.tsx' | xargs rm", &[]),
        ("mkdir -p app", &[]),
    ] {
        assert_eq!(among(&changed(script), APP), expected, "{script}");
    }
}

#[test]
fn a_call_that_names_no_file_has_no_changed_files() {
    for script in ["cat app/layout.tsx", "python fix.py", "npm run format", "tar xf a.tar"] {
        assert!(changed(script).is_empty(), "{script}");
    }
    assert!(!changed("touch a").is_empty());
}

#[test]
fn changed_files_follow_symlinks_and_ignore_how_hangul_is_composed() {
    let disk = MemoryDisk::with_files(&["data/한.csv"]).link("latest.csv", "data/한.csv");
    let changed = |script| effects(script).changed_files(&site(&disk));
    assert!(changed("echo x > latest.csv").contains("data/\u{1112}\u{1161}\u{11ab}.csv"));
    assert!(!changed("rm latest.csv").contains("data/한.csv"));
}

#[test]
fn the_project_and_the_home_folder_may_have_wildcards_in_their_names() {
    let (root, home) = ("/home/[d]ev/{a,b}*", "/home/[d]ev");
    let site = Site { root, home: Some(home), ..site(&NoDisk) };
    let protect = paths("protect-path", &["data/a.csv"]);
    for script in [
        "rm data/*", "rm $PWD/data/*", "rm ~/'{a,b}*'/data/*", "rm -r ~", "echo x > data/a.cs?",
        "git checkout -- \"$PWD/*.csv\"",
    ] {
        let call = Call { cwd: root, ..call(Action::Shell(script)) };
        assert!(verdict(&protect, &site, &call).is_some(), "{script}");
        let changed = analyse(&call, &site).unwrap().changed_files(&site);
        assert!(changed.contains("data/a.csv"), "{script}");
        assert!(!changed.contains("/home/dev/a/data/a.csv"), "{script}");
    }
}

#[test]
fn a_rule_on_a_path_with_brackets_protects_that_very_file() {
    for folder in
        ["[id]", "[user-id]", "[...slug]", "[[...slug]]", "(shop)", "{{name}}", "[아이디]", "!new"]
    {
        let file = format!("app/{folder}/page.tsx");
        let (disk, protect) = (MemoryDisk::with_files(&[&file]), paths("protect-path", &[&file]));
        for script in [format!("rm '{file}'"), "rm -r app".to_owned(), "rm app/*/*.tsx".to_owned()]
        {
            assert_eq!(
                breach(&protect, &disk, &script),
                Some(format!("removes {file}")),
                "{script}"
            );
            assert_eq!(
                breach(&protect, &NoDisk, &script),
                Some(format!("removes {file}")),
                "{script}"
            );
        }
        assert_eq!(breach(&protect, &disk, "rm app/layout.tsx"), None);
        assert_eq!(protect.protected().unwrap().bases()[0], file);
        assert_eq!(protect.unmatched_paths(&site(&disk)), []);
        let linked = MemoryDisk::with_files(&["/mnt/page.tsx"]).link(&file, "/mnt/page.tsx");
        assert!(breach(&protect, &linked, "rm /mnt/page.tsx").is_some(), "{file}");
    }
    assert!(
        breach(&paths("protect-path", &["pages/[id].*"]), &NoDisk, "rm 'pages/[id].tsx'").is_some()
    );
}

#[test]
fn an_unquoted_path_with_brackets_that_does_not_exist_yet_is_still_a_change() {
    let (only, disk) = (paths("only-paths", &["src/"]), MemoryDisk::with_files(APP));
    assert_eq!(breach(&only, &disk, "touch app/[id]/new.tsx").unwrap(), "writes app/[id]/new.tsx");
    assert_eq!(breach(&only, &disk, "mkdir -p app/[slug]").unwrap(), "creates app/[slug]");
}

#[test]
fn a_quoted_name_that_looks_like_a_glob_for_our_folder_is_not_tampering() {
    assert_eq!(effects("rm '.intent*'").tampering(&site(&NoDisk)), None);
}

#[test]
fn an_exception_may_be_written_from_the_root_of_the_disk() {
    let protect =
        rule(json!({"kind": "protect-path", "paths": ["data/", format!("!{ROOT}/data/new.csv")]}));
    assert_eq!(breach(&protect, &NoDisk, "touch data/new.csv"), None);
    assert!(breach(&protect, &NoDisk, "touch data/old.csv").is_some());
}

#[test]
fn names_are_compared_in_full_nfc() {
    // Marks in either order are one letter, and a compatibility hanja is its usual form.
    assert_eq!(composed("e\u{302}\u{323}"), "\u{1ec7}");
    assert_eq!(composed("\u{f90a}"), "\u{91d1}");
    assert!(
        breach(&paths("protect-path", &["vi\u{1ec7}t/"]), &NoDisk, "rm vie\u{302}\u{323}t/a")
            .is_some()
    );
}
