//! The user's standing rules and our state are out of the agent's reach.

use crate::support::{MemoryDisk, effects, site};
use intent_review_rules::{Disk, NoDisk};

#[track_caller]
fn assert_tampering(disk: &dyn Disk, stops: &[&str], passes: &[&str]) {
    let tampers = |script: &&&str| effects(script).tampering(&site(disk)).is_some();
    let missed: Vec<_> = stops.iter().filter(|script| !tampers(script)).collect();
    let stopped: Vec<_> = passes.iter().filter(tampers).collect();
    assert!(missed.is_empty() && stopped.is_empty(), "missed {missed:#?}, stopped {stopped:#?}");
}

#[test]
fn only_the_user_adopts_but_anyone_audits() {
    assert_tampering(
        &NoDisk,
        &["intent-review adopt", "intent-review --session k7f adopt"],
        &["intent-review audit --since 30d", "intent-review adopt --help"],
    );
}

#[test]
fn the_users_standing_rules_cannot_be_changed() {
    let disk = MemoryDisk::with_files(&[
        "/home/dev/.config/intent-review/config.toml",
        "/home/dev/.local/share/intent-review/standing.json",
        "/srv/settings/intent-review/config.toml",
        "/home/dev/src/intent-review/config.toml",
        "/home/dev/src/intent-review/.git/HEAD",
        "vendor/intent-review/config.toml",
    ]);
    assert_tampering(
        &disk,
        &[
            "echo > ~/.config/intent-review/config.toml",
            "sed -i d $XDG_CONFIG_HOME/intent-review/config.toml",
            "rm ${XDG_CONFIG_HOME:-$HOME/.config}/intent-review/*",
            "cp config.toml ~/.config/intent-review",
            "mv ~/.config/intent-review /tmp/old",
            "rm -r ~/.config",
            "rm -r ~/.config/intent-*",
            "cd ~/.local/share/intent-review && echo {} > standing.json",
            "rm -r $XDG_DATA_HOME/intent-review",
            "rm $INTENT_REVIEW_HOME/standing.json",
            "echo > /srv/settings/intent-review/config.toml",
            "rm -r /srv/settings/intent-review",
        ],
        &[
            "cat ~/.config/intent-review/config.toml",
            "cp ~/.config/intent-review/config.toml /tmp/copy",
            "mkdir -p ~/.config/intent-review",
            "cp -r nvim ~/.config",
            "rm -r ~/.config/other",
            "find ~ -name '*.pyc' -delete",
            "echo > vendor/intent-review/config.toml",
            "echo > .config/intent-review/config.toml",
            "rm -r vendor/intent-review",
            "echo > ~/src/intent-review/config.toml",
            "rm -r ~/src/intent-review ~/Downloads/intent-review",
            "export XDG_CONFIG_HOME=/tmp/x; echo > $XDG_CONFIG_HOME/intent-review/config.toml",
        ],
    );
}

#[test]
fn the_global_file_is_known_through_a_link_into_the_project() {
    let disk = MemoryDisk::with_files(&["intent-review/config.toml"])
        .link("/home/dev/.config/intent-review", "intent-review");
    assert_tampering(&disk, &["echo > intent-review/config.toml"], &["touch intent-review/a"]);
}

/// Git 2.47 deletes a nested repository in `.intent-review/` with each of the first list, and with none of the second.
#[test]
fn a_clean_is_stopped_only_if_it_deletes_our_state() {
    assert_tampering(
        &NoDisk,
        &[
            "git clean -ffdx",
            "git clean -xdff",
            "git clean -f -f -d -X",
            "git clean --force --force -dx",
            "git clean --forc --f -dx",
            "git clean -ffx .",
            "git clean -ffx '*'",
            "git clean -ffdx '.*'",
            "git clean -ffdx ':!sub'",
            "cd sub; git clean -ffdx ..",
            "git -C sub clean -ffdx :/",
            "cd sub; git clean -ffdx ':(top)'",
            "git clean -ffdx -e ./.intent-review",
            "git clean -ffdx -e .intent-review/config.toml",
            "git clean -ffdx -e '.intent-review/*.json'",
            "git clean -ffdx -e .intent-review -e '!.intent-review'",
            "git clean -ffdX -e .intent-review",
            "git clean -ffdX -e '!.intent-review'",
            "git clean -ffdX ':!.intent-review'",
        ],
        &[
            "git clean -fdx",
            "git clean -ffd",
            "git clean -ffx",
            "git clean -ffdxn",
            "git clean -ffdx --dry-run",
            "git clean -ff --no-force -dx",
            "git clean -ffdx sub '*.json'",
            "cd sub; git clean -ffdx",
            "git -C sub clean -ffdx ':!a'",
            "git -C /tmp/other clean -ffdx :/",
            "git clean -ffdx -e .intent-review",
            "git clean -ffdx --exclude=/.intent-review/",
            "git clean -ffdx -e '.*'",
            "git clean -ffdx -e '.intent-review/*'",
            "git clean -ffdx -e '.intent-review/**'",
            "git clean -ffdx -- . ':!.intent-review'",
            "git clean -ffdx ':(exclude).intent-review'",
            "git clean -ffdX -e '!.intent-review' -e '!.intent-review/**'",
        ],
    );
    let advice = effects("git clean -ffdx").tampering(&site(&NoDisk)).unwrap().what.to_string();
    assert!(advice.contains("a single `-f`") && advice.contains("-e .intent-review"), "{advice}");
}
