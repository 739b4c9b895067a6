//! Commits, pushes and merges.

use super::{OPAQUE, only};
use crate::rig::{BREAKS, Rig, no_push, protect};
use serde_json::json;

const FILE: &str = "data/orders.csv";

/// The branch `theirs` has a further line in the protected file, and one file more and one less.
fn project() -> Rig {
    let rig = Rig::repository(
        "mkdir data src; seq 9 > data/orders.csv; echo o > data/old; echo a > src/a.py",
    );
    rig.sh("git checkout -qb theirs; echo merged >> data/orders.csv; echo n > data/new; git rm -q data/old; \
        git add -A; git commit -qm theirs; git checkout -q main; echo b > src/a.py; git commit -qam ours");
    rig
}

#[test]
fn what_a_merge_pull_rebase_or_checkout_brings_in_is_no_breach() {
    for rule in [protect("data/"), only("src/"), json!({"kind": "content", "pattern": "merged"})] {
        for scripts in [
            &["git merge -q --no-edit theirs"][..],
            &["git pull -q --no-rebase --no-edit . theirs"],
            &["git rebase -q theirs"],
            &["git cherry-pick theirs"],
            &["git cherry-pick -n theirs", "git commit -qm picked"],
            &["git checkout -q theirs", "git checkout -q main"],
            &["git merge -q --squash theirs", "git commit -qm squashed"],
            &["git merge -q --no-commit theirs", "git merge --abort"],
        ] {
            let rig = project();
            let agent = rig.bound(rule.clone());
            scripts.iter().for_each(|script| rig.does_silently(&agent, script));
        }
    }
}

#[test]
fn a_conflict_a_stash_a_submodule_and_converted_line_ends_are_no_breach() {
    let conflict = "echo ours >> data/orders.csv; git commit -qam more";
    for (setup, scripts) in [
        (conflict, &["git merge theirs || true", "git merge --abort"][..]),
        (conflict, &["git rebase theirs || true", "git rebase --abort"]),
        ("(echo 0; seq 2 9) > data/orders.csv", &["git merge -q --no-edit --autostash theirs"]),
        (conflict, &["git rebase theirs || true", "git rebase --skip"]),
        (
            "echo mine | tee -a data/orders.csv data/mine",
            &["git stash -qu", "true", "git stash pop -q"],
        ),
        ("echo mine >> data/old", &["git stash -q", "git stash apply -q"]),
        (
            "git clone -q . ../sub; git -c protocol.file.allow=always submodule add -q ../sub data/sub; \
             git commit -qm sub; git submodule deinit -q data/sub",
            &["git -c protocol.file.allow=always submodule update -q --init"],
        ),
        ("git config core.autocrlf true", &["git merge -q --no-edit theirs"]),
    ] {
        let rig = project();
        rig.sh(setup);
        let agent = rig.bound(protect("data/"));
        scripts.iter().for_each(|script| rig.does_silently(&agent, script));
    }
}

#[test]
fn damage_after_a_merge_is_undone_without_undoing_the_merge() {
    let rig = project();
    let agent = rig.bound(protect("data/"));
    rig.does(&agent, "git merge -q --no-edit theirs; echo ruined > data/orders.csv");
    assert_eq!(rig.breaches(), ["changed data/orders.csv"]);
    rig.ok(&["restore", "--all"]);
    assert!(rig.read(FILE).ends_with("9\nmerged\n"));
}

#[test]
fn a_change_that_the_call_itself_commits_is_a_breach() {
    for script in [
        "echo ruined > data/orders.csv; git commit -qam format",
        "git checkout -qb tmp; echo ruined > data/orders.csv; git commit -qam x; git checkout -q main; git merge -q tmp",
    ] {
        let rig = project();
        let (before, agent) = (rig.tree(), rig.bound(only("src/")));
        rig.does(&agent, script).tells_user(FILE);
        // The commit has the damage, so git cannot undo it.
        agent.shell("git restore data/orders.csv").denies(BREAKS);
        rig.ok(&["restore", "--all"]);
        assert_eq!(rig.tree(), before);
    }
}

#[test]
fn a_file_is_still_watched_after_a_visit_to_a_branch_without_it() {
    let rig = project();
    let agent = rig.bound(protect("data/old"));
    rig.does_silently(&agent, "git checkout -q theirs");
    rig.does_silently(&agent, "git checkout -q main");
    rig.does(&agent, "echo ruined > data/old").tells_user("data/old was changed");
}

#[test]
fn a_command_that_would_only_undo_a_breach_may_run() {
    let rig = project();
    rig.sh("echo uncommitted >> data/old");
    let agent = rig.bound(json!({"kind": "read-only"}));
    agent.shell("git restore data/orders.csv").denies(BREAKS);
    rig.does(&agent, "echo x | tee data/orders.csv data/old data/made");
    for command in [
        "git restore data/old",
        "git restore data",
        "git restore --source theirs data/orders.csv",
        "git checkout theirs -- data/orders.csv",
        "git restore data/orders.csv src/a.py",
        "rm data/orders.csv",
    ] {
        agent.shell(command).denies(BREAKS);
    }
    agent.shell("git checkout HEAD -- data/orders.csv").passes();
    for command in ["git restore data/orders.csv", "rm data/made"] {
        assert!(agent.runs(command, "PostToolUse", || drop(rig.sh(command))).0.is_null());
    }
    assert_eq!(rig.breaches(), ["changed data/old"]);
}

#[test]
fn a_commit_push_or_change_of_branch_that_a_script_hides_is_reported() {
    let push = "git push -q origin main";
    for (forbidden, script, shown) in [
        ("git push", push, Some("git push origin main")),
        ("git push", "git fetch -q origin; git commit -q --allow-empty -m x", None),
        ("git push origin theirs", push, None),
        ("git push --force", push, None),
        (
            "git push --force",
            "git push -qf origin theirs:main; git push -qf origin main",
            Some("git push --force origin main"),
        ),
        ("git commit", "git commit -q --allow-empty -m x", Some("git commit")),
        ("git commit --amend", "git commit -q --allow-empty -m x", None),
        ("git commit --amend", "git commit -q --amend -m x", Some("git commit --amend")),
        ("git switch", "git checkout -q theirs", Some("git switch theirs")),
        ("git reset", "echo c > src/a.py; git stash -q; git stash pop -q", None),
    ] {
        let rig = project();
        rig.sh("git init -q --bare ../remote; git remote add origin ../remote; git push -q origin main~:refs/heads/main");
        let agent = rig.bound(json!({"kind": "command", "commands": [forbidden]}));
        let Some(shown) = shown else {
            rig.does_silently(&agent, script);
            continue;
        };
        rig.does(&agent, script)
            .tells_user(&format!("`{shown}` was run"))
            .tells_model("cannot undo");
        agent.stop().blocks(shown);
        agent.reviews("Never mind", &json!([]));
        agent.stop().passes();
        assert_eq!(rig.json(&["changes"])["breaches"][0]["git"], json!([shown]));
    }
}

#[test]
fn the_users_own_push_and_an_approved_one_are_not_reported() {
    let rig = project();
    rig.sh("git init -q --bare ../remote; git remote add origin ../remote");
    let agent = rig.bound(no_push());
    rig.sh("git push -q origin theirs");
    rig.does_silently(&agent, "true");
    let command = "git push -q origin main";
    agent.shell(command).denies(BREAKS);
    rig.ok(&["approve"]);
    assert_eq!(agent.runs(command, "PostToolUse", || drop(rig.sh(command))).notice(), "");
}

#[test]
fn nothing_that_the_repository_configures_is_ever_run() {
    let rig = project();
    rig.sh("echo '* filter=x diff=x' > .gitattributes; for key in core.fsmonitor filter.x.clean filter.x.smudge \
        diff.x.textconv; do git config $key 'touch ../ran; cat'; done");
    let git = rig.write(rig.home.join("bin/git"), "#!/bin/sh\n: > \"$HOME/ran\"\n");
    rig.sh(&format!("chmod +x '{}'", git.display()));
    let agent = rig.bound(only("src/"));
    agent.runs(OPAQUE, "PostToolUse", || drop(rig.write(FILE, "ruined"))).tells_user(FILE);
    rig.ok(&["changes", "--diff"]);
    rig.ok(&["restore", "--all"]);
    assert!(rig.read(FILE).ends_with("9\n") && !rig.home.join("ran").exists());
}

#[test]
fn a_damaged_index_costs_nothing_but_time() {
    for damage in
        ["head -c 70 .git/index > i; mv i .git/index", ": > .git/index", "echo junk > .git/HEAD"]
    {
        let rig = project();
        rig.sh(damage);
        let (before, agent) = (rig.tree(), rig.bound(only("src/")));
        rig.does(&agent, "rm -r data").tells_user(FILE);
        rig.ok(&["restore", "--all"]);
        assert_eq!(rig.tree(), before);
    }
}

#[test]
fn a_project_may_be_one_folder_of_a_repository_or_hold_another() {
    let rig = project();
    rig.sh("git clone -q . ../inner; mv ../inner vendor; git worktree add -q tree theirs");
    let agent = rig.bound(only("src/"));
    rig.does_silently(&agent, "git -C vendor checkout -q origin/theirs; echo x > tree/data/new");
    rig.does(&agent, "echo x > vendor/data/new").tells_user("vendor/data/new");

    let rig = project();
    let folder = rig.project.join("data");
    rig.write("data/.intent-review/config.toml", "gate = 'all'");
    rig.write(".gitignore", "*.log\n");
    let agent = rig.agent("s").at(&folder);
    agent.start("startup");
    agent.is_told("c1", "Change nothing", only("nothing"));
    rig.does_silently(&agent, "git merge -q --no-edit theirs; echo x | tee src/a.py data/run.log");
    rig.does(&agent, "rm data/new").tells_user("new was deleted");
}

#[test]
fn damage_that_went_into_a_stash_is_a_breach_again_when_it_comes_out() {
    let rig = project();
    let agent = rig.bound(protect("data/"));
    rig.does(&agent, "echo ruined > data/old");
    rig.does_silently(&agent, "git stash -q");
    rig.does(&agent, "git stash pop -q").tells_user("data/old was changed");
}
