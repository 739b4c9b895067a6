//! The commands, run on a made-up machine. The real harnesses are in `tests/harness/test_install.py`.

mod copilot;
mod doctor;
mod hook_commands;
mod project_scope;
mod status_line;
mod user_scope;

use super::{InitArgs, RemoveArgs, UpdateArgs};
use crate::install::machine::Machine;
use crate::install::setup::Console;
use clap::Parser;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::{Mutex, MutexGuard, PoisonError};

#[derive(Parser)]
enum Cli {
    Init(InitArgs),
    Update(UpdateArgs),
    Remove(RemoveArgs),
}

/// A home and a project whose names need quoting, and a script in place of the program.
struct World {
    root: tempfile::TempDir,
    machine: Machine,
    /// What the user types when asked; `None` without a terminal.
    answer: Option<bool>,
    said: RefCell<String>,
}

impl Console for World {
    fn say(&self, line: &str) {
        self.said.borrow_mut().push_str(&format!("{line}\n"));
    }

    fn ask(&self, question: &str) -> Option<bool> {
        self.answer.inspect(|_| self.say(question))
    }
}

impl World {
    fn new() -> Self {
        let root = tempfile::tempdir().unwrap();
        let home = root.path().join("내 집 o'neil $x");
        let cwd = home.join("주문 data");
        let bin = root.path().join("bin");
        fs::create_dir_all(&cwd).unwrap();
        fs::create_dir_all(&bin).unwrap();
        symlink("/bin/sh", bin.join("sh")).unwrap();
        let vars = [("HOME".into(), home.clone().into()), ("PATH".into(), bin.into())].into();
        let data = home.join(".local/share/intent-review");
        let (program, system) = (root.path().join("build"), root.path().join("system"));
        let machine = Machine { vars, home, cwd, data, program, system };
        let world = Self { root, machine, answer: None, said: RefCell::default() };
        world.build("echo one \"$@\"");
        world
    }

    /// Makes the running program another build.
    fn build(&self, script: &str) {
        put(&self.machine.program, format!("#!/bin/sh\n{script}\n"));
    }

    /// Puts a script on PATH.
    fn harness(&self, name: &str, script: &str) {
        let _alone = alone();
        let file = self.root.path().join("bin").join(name);
        put(&file, format!("#!/bin/sh\n{script}\n"));
        fs::set_permissions(file, fs::Permissions::from_mode(0o755)).unwrap();
    }

    /// What the command said, or its errors.
    fn attempt(&self, line: &str) -> Result<String, String> {
        let _alone = alone();
        let outcome = match Cli::parse_from(["intent-review"].into_iter().chain(line.split(' '))) {
            Cli::Init(args) => args.run(&self.machine, self),
            Cli::Update(args) => args.run(&self.machine, self),
            Cli::Remove(args) => args.run(&self.machine, self),
        };
        let said = self.said.take();
        outcome
            .map(|()| said)
            .map_err(|problems| problems.iter().map(ToString::to_string).collect())
    }

    #[track_caller]
    fn run(&self, line: &str) -> String {
        self.attempt(line).unwrap()
    }

    #[track_caller]
    fn refuses(&self, line: &str) -> String {
        self.attempt(line).unwrap_err()
    }

    fn in_project(&self, path: &str) -> PathBuf {
        self.machine.cwd.join(path)
    }

    fn in_home(&self, path: &str) -> PathBuf {
        self.machine.home.join(path)
    }

    /// Runs a hook's command as a harness does. It must succeed and keep stderr empty.
    fn shell(&self, command: &str) -> String {
        let _alone = alone();
        let done = self
            .machine
            .command("sh", &["-c", command])
            .unwrap()
            .stdin(Stdio::null())
            .output()
            .unwrap();
        assert!(done.status.success() && done.stderr.is_empty(), "{done:?}");
        String::from_utf8(done.stdout).unwrap()
    }
}

/// Held while writing or starting a program. A child that another thread starts at that moment
/// inherits the open file, which then cannot be run ("text file busy").
fn alone() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    TURN.lock().unwrap_or_else(PoisonError::into_inner)
}

fn put(path: &Path, bytes: impl AsRef<[u8]>) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, bytes).unwrap();
}

fn text(path: &Path) -> String {
    fs::read_to_string(path).unwrap()
}

fn values(path: &Path) -> serde_json::Value {
    crate::install::settings::Settings::values(path).unwrap()
}

/// Everything under a folder. A folder has no text.
fn tree(root: &Path) -> BTreeMap<PathBuf, Option<String>> {
    let mut found = BTreeMap::new();
    let mut folders = vec![root.to_owned()];
    while let Some(folder) = folders.pop() {
        for path in fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path()) {
            let bytes =
                fs::read(&path).ok().map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
            found.insert(path.strip_prefix(root).unwrap().to_owned(), bytes);
            folders.extend(path.is_dir().then_some(path));
        }
    }
    found
}

#[track_caller]
fn assert_has(text: &str, wanted: &str) {
    assert!(!wanted.trim().is_empty(), "a test must name the text that it expects");
    assert!(text.contains(wanted), "no {wanted:?} in:\n{text}");
}
