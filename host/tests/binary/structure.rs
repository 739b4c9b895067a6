//! Rules about this crate's own source, which the compiler does not check.

use crate::rig::files;
use regex_lite::Regex;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

/// Each file of `src/` outside the `tests` folders, with its text less the comment lines.
fn sources() -> Vec<(PathBuf, String)> {
    let src = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let read = |file: &PathBuf| {
        let text = fs::read_to_string(file).unwrap();
        let code: Vec<_> = text.lines().filter(|line| !line.trim().starts_with("//")).collect();
        (file.strip_prefix(&src).unwrap().to_owned(), code.join("\n"))
    };
    files(&src)
        .iter()
        .map(read)
        .filter(|(file, _)| file.iter().all(|part| part != "tests"))
        .collect()
}

#[test]
fn only_sys_depends_on_the_operating_system() {
    let names = r#"\bos::|rustix|libc|signal_hook|target_os|target_family|\(unix\)|\(windows\)|(OpenOptions|DirBuilder|Metadata|Permissions)Ext|"/proc"#;
    let names = Regex::new(names).unwrap();
    let mut users = sources();
    users.retain(|(_, code)| names.is_match(code));
    let (inside, outside): (Vec<_>, Vec<_>) =
        users.into_iter().map(|(file, _)| file).partition(|file| file.starts_with("sys"));
    assert!(!inside.is_empty(), "the pattern no longer finds anything");
    assert!(outside.is_empty(), "move the system calls of {outside:?} into src/sys/");
}

#[test]
fn no_two_modules_depend_on_each_other() {
    let import = Regex::new(r"crate::(\{[^}]*\}|\w+)").unwrap();
    let mut uses: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    for (file, code) in sources() {
        let module = file.iter().next().unwrap().to_str().unwrap().trim_end_matches(".rs");
        let imports = import.captures_iter(&code).map(|found| found.extract::<1>().1[0]);
        let names = imports.flat_map(|names| names.split([',', '{', '}'])).map(str::trim);
        // `lib.rs` exports these types under their own names.
        let used = names.map(|name| match name {
            "DataDir" => "data_dir",
            "Project" => "project",
            "Runtime" => "runtime",
            name => name,
        });
        uses.entry(module.into())
            .or_default()
            .extend(used.filter(|name| *name != module).map(Into::into));
    }
    assert!(uses["cli"].contains("tui"), "the pattern no longer finds imports");

    // A module that uses none of the remaining ones is in no circle.
    while let Some(free) =
        uses.iter().find(|(_, used)| used.iter().all(|name| !uses.contains_key(name)))
    {
        let free = free.0.clone();
        uses.remove(&free);
    }
    assert!(uses.is_empty(), "some of these modules import each other: {uses:#?}");
}
