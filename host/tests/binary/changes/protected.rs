//! Changes to a protected file that no rule could foresee.

use crate::rig::{Agent, Rig, files, protect, stdout};
use std::fs::{self, File, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::time::{Duration, SystemTime};

const FILE: &str = "data/orders.csv";

fn guarding(rig: &Rig) -> Agent<'_> {
    fs::set_permissions(rig.write(FILE, "original"), Permissions::from_mode(0o640)).unwrap();
    let agent = rig.session("s");
    agent.is_told("c1", "Leave the original alone", protect(FILE));
    agent
}

fn mode(rig: &Rig) -> u32 {
    rig.project.join(FILE).metadata().unwrap().mode() & 0o777
}

#[test]
fn a_change_is_reported_at_once_and_restore_loses_neither_version() {
    let rig = Rig::new();
    let agent = guarding(&rig);
    for (ending, text, aside) in
        [("PostToolUse", "first", "changed"), ("PostToolUseFailure", "second", "changed-2")]
    {
        agent
            .runs("python clean.py", ending, || drop(rig.write(FILE, text)))
            .tells_user(FILE)
            .tells_model(FILE);
        assert!(rig.ok(&["status"]).contains(FILE));
        let said =
            stdout(rig.command(&["restore", "orders.csv"]).current_dir(rig.project.join("data")));
        assert!(said.contains(&format!("orders.csv.{aside}")), "{said}");
        assert_eq!(
            (rig.read(FILE), rig.read(format!("{FILE}.{aside}"))),
            ("original".into(), text.into())
        );
        assert_eq!(mode(&rig), 0o640);
    }
    assert_eq!(agent.runs("make", "PostToolUse", || {}).notice(), "");
}

#[test]
fn a_deleted_file_comes_back_with_its_folder_and_mode() {
    let rig = Rig::new();
    let remove = || fs::remove_dir_all(rig.project.join("data")).unwrap();
    guarding(&rig).runs("python clean.py", "PostToolUse", remove).tells_user(FILE);
    rig.ok(&["restore", FILE]);
    assert_eq!((rig.read(FILE).as_str(), mode(&rig)), ("original", 0o640));
}

#[test]
fn a_change_that_keeps_the_size_and_the_time_is_seen() {
    let rig = Rig::new();
    let agent = guarding(&rig);
    let time = rig.project.join(FILE).metadata().unwrap().modified().unwrap();
    let disguised = || File::open(rig.write(FILE, "ORIGINAL")).unwrap().set_modified(time).unwrap();
    agent.runs("python clean.py", "PostToolUse", disguised).tells_user(FILE);
}

#[test]
fn restore_does_not_write_through_a_symlink_left_in_the_files_place() {
    let rig = Rig::new();
    let (agent, other) = (guarding(&rig), rig.write("other.csv", "other"));
    agent.runs("python clean.py", "PostToolUse", || {
        fs::remove_file(rig.project.join(FILE)).unwrap();
        symlink(&other, rig.project.join(FILE)).unwrap();
    });
    rig.ok(&["restore", FILE]);
    assert_eq!((rig.read(FILE), rig.read(other)), ("original".into(), "other".into()));
}

#[test]
fn the_users_own_edit_is_not_blamed_and_becomes_the_version_to_keep() {
    let rig = Rig::new();
    let agent = guarding(&rig);
    agent.runs("make", "PostToolUse", || {});
    rig.write(FILE, "the user's");
    assert_eq!(agent.runs("make", "PostToolUse", || {}).notice(), "");
    agent.runs("python clean.py", "PostToolUse", || drop(rig.write(FILE, "the script's")));
    rig.ok(&["restore", FILE]);
    assert_eq!(rig.read(FILE), "the user's");
}

#[test]
fn a_damaged_copy_is_not_put_back() {
    let rig = Rig::new();
    guarding(&rig).runs("python clean.py", "PostToolUse", || drop(rig.write(FILE, "changed")));
    let copies = files(&rig.data.join("snapshots/objects"));
    fs::write(copies.iter().find(|copy| rig.read(copy) == "original").unwrap(), "0riginal")
        .unwrap();
    assert!(rig.fails(&["restore", FILE]).contains("damaged"));
    assert_eq!(rig.read(FILE), "changed");
}

#[test]
fn the_first_releases_copies_go_after_thirty_days_or_past_two_gibibytes() {
    let rig = Rig::new();
    let copy = |name: &str, days: u64, length: u64| {
        let path = rig.write(rig.data.join("copies").join(name), "");
        let file = File::options().write(true).open(&path).unwrap();
        file.set_len(length).unwrap();
        file.set_modified(SystemTime::now() - Duration::from_secs(days * 86_400)).unwrap();
        path
    };
    let (expired, recent) = (copy("a", 31, 1), copy("b", 29, 1));
    rig.ok(&["gc"]);
    assert!(!expired.exists() && recent.exists());

    let (older, newer) = (copy("c", 2, 1 << 30), copy("d", 1, (1 << 30) + 1));
    rig.ok(&["gc"]);
    assert!(!older.exists() && newer.exists());
}
