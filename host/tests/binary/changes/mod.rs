//! The second judgement: what a call did, whatever it said.

mod allowed;
mod at_stop;
mod authors;
mod branches;
mod commits;
mod git;
mod kinds;
mod leaks;
mod limits;
mod model;
mod names;
mod outside;
mod protected;
mod restoring;
mod spellings;

use crate::rig::{Agent, Reply, Rig, shell_call as shell};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

/// A command of which the analysis can tell nothing.
const OPAQUE: &str = "frobnicate";
const TEXT: &str = "Keep to what we agreed";

fn only(path: &str) -> Value {
    json!({"kind": "only-paths", "paths": [path]})
}

impl Rig {
    pub fn without_git(script: &str) -> Self {
        let rig = Self::new();
        rig.sh(&format!("rmdir .git; mkdir .intent-review; {script}"));
        rig
    }

    pub fn bound(&self, rule: Value) -> Agent<'_> {
        let agent = self.session("s");
        agent.is_told("c1", TEXT, rule);
        agent
    }

    /// The agent makes a call that says nothing, and `script` is what really happens.
    #[track_caller]
    pub fn does(&self, agent: &Agent, script: &str) -> Reply {
        agent.runs(OPAQUE, "PostToolUse", || drop(self.sh(script)))
    }

    #[track_caller]
    fn does_silently(&self, agent: &Agent, script: &str) {
        let call = shell(OPAQUE, "quiet");
        let before = agent.send("PreToolUse", call.clone());
        self.sh(script);
        let replies = [before, agent.send("PostToolUse", call), agent.stop()];
        assert!(replies.iter().all(|reply| reply.0.is_null()), "{script}: {replies:?}");
    }

    /// The files of the open breaches, each as `changed docs/conf.py`, in order.
    pub fn breaches(&self) -> Vec<String> {
        self.listed("breaches")
    }

    pub fn listed(&self, key: &str) -> Vec<String> {
        let changes = self.json(&["changes"]);
        let files =
            changes[key].as_array().unwrap().iter().flat_map(|it| it["files"].as_array().unwrap());
        let line = |file: &Value| {
            format!("{} {}", file["change"].as_str().unwrap(), file["path"].as_str().unwrap())
        };
        let mut lines: Vec<_> = files.map(line).collect();
        lines.sort();
        lines
    }

    /// Everything in the project, with its mode and its contents or target.
    pub fn tree(&self) -> BTreeMap<PathBuf, (u32, Vec<u8>)> {
        let is_own = |entry: &walkdir::DirEntry| {
            entry.file_name() != ".git" && entry.file_name() != ".intent-review"
        };
        let entries =
            walkdir::WalkDir::new(&self.project).into_iter().filter_entry(is_own).flatten();
        let describe = |entry: walkdir::DirEntry| {
            let link =
                fs::read_link(entry.path()).map(|to| to.into_os_string().into_encoded_bytes());
            let bytes = link.or_else(|_| fs::read(entry.path())).unwrap_or_default();
            let mode = entry.metadata().map_or(0, |about| about.mode());
            (entry.into_path(), (mode, bytes))
        };
        entries.map(describe).collect()
    }

    /// Whether some file in the data directory's folder of displaced files has this text.
    pub fn has_displaced(&self, text: &str) -> bool {
        let files = crate::rig::files(&self.data.join("displaced"));
        files.iter().any(|file| fs::read(file).unwrap() == text.as_bytes())
    }
}

/// A file's time is only exact to a few milliseconds, so this sets two moments clearly apart.
fn a_moment_passes() {
    std::thread::sleep(std::time::Duration::from_millis(40));
}
