//! Who besides this user may change a file, or the names in a folder.

use rustix::process::{getegid, geteuid};
use std::fs::{self, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

/// The way in which other users can write to a file or folder.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Opening {
    /// It belongs to the user with this number.
    Owner(u32),
    Group,
    Everyone,
}

impl Opening {
    /// Root does not count as another user. Access control lists show in the group's bits on Linux,
    /// and are not read.
    pub fn of(about: &Metadata) -> Option<Self> {
        if about.uid() != 0 && about.uid() != user_number() {
            Some(Self::Owner(about.uid()))
        } else if about.is_symlink() {
            None
        } else if about.mode() & 0o002 != 0 {
            Some(Self::Everyone)
        } else {
            (about.mode() & 0o020 != 0 && !is_own_group(about.gid())).then_some(Self::Group)
        }
    }
}

/// Whether only this user can get into a folder.
pub(crate) fn is_closed_to_others(folder: &Path) -> bool {
    fs::metadata(folder)
        .is_ok_and(|about| about.uid() == user_number() && about.mode() & 0o011 == 0)
}

pub(crate) fn user_number() -> u32 {
    geteuid().as_raw()
}

/// Many systems give each user a group of their own, and make every new folder writable by it.
fn is_own_group(group: u32) -> bool {
    // A static program cannot load the user database, so only its files are read.
    let read = |file| fs::read_to_string(file).unwrap_or_default();
    group == getegid().as_raw()
        && is_alone_in(user_number(), group, &read("/etc/passwd"), &read("/etc/group"))
}

fn is_alone_in(user: u32, group: u32, users: &str, groups: &str) -> bool {
    fn entry(table: &str, number: u32) -> Option<Vec<&str>> {
        let number = number.to_string();
        let mut entries = table.lines().map(|line| line.split(':').collect::<Vec<_>>());
        entries.find(|fields| fields.get(2) == Some(&number.as_str()))
    }
    match (entry(users, user).as_deref(), entry(groups, group).as_deref()) {
        (Some([name, ..]), Some([group_name, _, _, members])) => {
            name == group_name && (members.is_empty() || members == name)
        }
        // A directory service gives a user's own group the user's number.
        (_, None) => user == group,
        _ => false,
    }
}

#[test]
fn only_a_group_with_the_users_name_and_no_other_member_is_their_own() {
    let users = "ana:x:1000:1002::/home/ana:/bin/sh\n";
    for (group, groups, expected) in [
        (1002, "ana:x:1002:", true),
        (1002, "ana:x:1002:ana", true),
        (1002, "ana:x:1002:ana,ben", false),
        (20, "staff:*:20:", false),
        (1000, "users:x:1000:", false),
        (1000, "", true),
        (5000, "", false),
    ] {
        assert_eq!(is_alone_in(1000, group, users, groups), expected, "{group} {groups}");
    }
}
