//! Paths outside the project.

use crate::support::{MemoryDisk, assert_verdicts, breach, paths, site};
use intent_review_rules::{NoDisk, Paths};
use serde_json::json;

#[test]
fn a_leading_slash_counts_from_the_disk_unless_the_project_has_that_path() {
    let protect = paths("protect-path", &["/etc/hosts", "/data/"]);
    assert_verdicts(
        &protect,
        &MemoryDisk::with_files(&["data/a.csv", "/data/a.csv", "/etc/hosts"]),
        &["rm /etc/hosts", "rm -r /etc", "rm data/a.csv"],
        &["rm /data/a.csv", "rm /etc/hostname"],
    );
}

#[test]
fn a_symlink_leads_into_the_home_folder_and_out_of_it() {
    let disk = MemoryDisk::with_files(&["dotfiles/zshrc", "/home/dev/.ssh/id"])
        .link("/home/dev/.zshrc", "dotfiles/zshrc")
        .link("keys", "/home/dev/.ssh");
    assert_verdicts(
        &paths("protect-path", &["~/.zshrc"]),
        &disk,
        &["echo x >> dotfiles/zshrc"],
        &["touch dotfiles/vimrc"],
    );
    assert_verdicts(
        &paths("no-read", &["~/.ssh/"]),
        &disk,
        &["cat keys/id", "grep -r BEGIN ~"],
        &["ls keys"],
    );
}

#[test]
fn a_folder_above_the_project_leaves_the_project_out() {
    let disk = MemoryDisk::with_files(&["src/a.py", "/home/dev/notes.md"]);
    for above in ["~/", "$HOME/", "/home/dev/"] {
        assert_verdicts(
            &paths("protect-path", &[above]),
            &disk,
            &["rm ../notes.md"],
            &["rm -r src", "touch a", "touch /tmp/a"],
        );
    }
}

#[test]
fn a_path_through_the_home_folder_into_the_project_is_the_projects() {
    let protect = paths("protect-path", &["~/project/data/", "~/.zshrc"]);
    assert_eq!(breach(&protect, &NoDisk, "rm data/a").unwrap(), "removes data/a");
    assert_eq!(
        protect.relative_to(&site(&NoDisk)).to_value()["paths"],
        json!(["/data/", "~/.zshrc"])
    );
}

#[test]
fn the_host_gets_patterns_with_the_home_folder_spelt_out() {
    let written = ["~/.ssh/", "!~/.ssh/config", "src/"].map(str::to_owned);
    assert_eq!(
        Paths::expanded(&written, Some("/home/dev")),
        ["/home/dev/.ssh/", "!/home/dev/.ssh/config", "src/"]
    );
}
