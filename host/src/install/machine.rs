//! Everything that the installer takes from its surroundings. It is one value, so that tests can
//! make one up.

use crate::data_dir::{DataDir, home};
use crate::install::problem::{Problem, Result};
use intent_review_words::{phrase, tr};
use serde_json::Value;
use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::io::{Read, Seek};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::Duration;
use std::{env, io};
use wait_timeout::ChildExt;

/// How long another program may take. Compiling the component on a busy machine is the slowest.
const PATIENCE: Duration = Duration::from_secs(300);

#[derive(Clone)]
pub(crate) struct Machine {
    pub vars: BTreeMap<OsString, OsString>,
    pub home: PathBuf,
    pub cwd: PathBuf,
    pub data: PathBuf,
    /// The running binary.
    pub program: PathBuf,
    /// The folder that the administrator's files are below. It is `/` except in tests.
    pub system: PathBuf,
}

impl Machine {
    pub fn current() -> Result<Self> {
        let data = DataDir::from_env()
            .map_err(|error| Problem::to_fix(phrase!("cannot find the data directory"), error))?;
        let data = data.path().to_owned();
        if data.to_str().is_none() {
            let hint = phrase!("set INTENT_REVIEW_HOME to another folder");
            return Err(Problem::new(
                tr!("cannot use {}", data.display()),
                phrase!("its name is not UTF-8"),
                hint,
            ));
        }
        Ok(Self {
            vars: env::vars_os().collect(),
            home: home().ok_or_else(|| {
                Problem::to_fix(phrase!("cannot find your home folder"), phrase!("HOME is not set"))
            })?,
            cwd: env::current_dir().map_err(|error| {
                Problem::to_fix(phrase!("cannot find the current folder"), error)
            })?,
            program: env::current_exe().map_err(|error| {
                Problem::to_fix(phrase!("cannot find this program's file"), error)
            })?,
            data,
            system: "/".into(),
        })
    }

    /// The same machine, seen from another folder.
    pub fn at(&self, cwd: &Path) -> Self {
        Self { cwd: cwd.to_owned(), ..self.clone() }
    }

    /// One of the administrator's files, from its absolute path.
    pub fn system_file(&self, path: &str) -> PathBuf {
        self.system.join(path.trim_start_matches('/'))
    }

    pub fn var(&self, name: &str) -> Option<&OsStr> {
        self.vars.get(OsStr::new(name)).map(OsString::as_os_str).filter(|value| !value.is_empty())
    }

    /// Every executable file on PATH with this name, in the shell's order.
    pub fn on_path(&self, name: &str) -> impl Iterator<Item = PathBuf> {
        let found = which::which_in_global(name, self.var("PATH")).into_iter().flatten();
        // A relative entry of PATH would find a file in the project, and we never run one of those.
        found.filter(|file| file.is_absolute())
    }

    /// `name` is a program on PATH, or an absolute path.
    pub fn command(&self, name: &str, args: &[&str]) -> Result<Command> {
        let absolute = Path::new(name).is_absolute().then(|| PathBuf::from(name));
        let file = absolute.or_else(|| self.on_path(name).next()).ok_or_else(|| {
            let hint = tr!(
                "install it or add it to PATH, check with `{name} --version`, then run this again"
            );
            Problem::new(tr!("cannot run {name}"), phrase!("it is not on PATH"), hint)
        })?;
        let mut command = Command::new(file);
        command.args(args).env_clear().envs(&self.vars).current_dir(&self.cwd);
        Ok(command)
    }

    /// Runs a command that lists things as JSON.
    pub fn query(&self, name: &str, args: &[&str]) -> Result<Value> {
        let mut command = self.command(name, args)?;
        let printed = finish(&mut command)?;
        listed(&command, &printed.stdout)
    }
}

pub(crate) fn listed(command: &Command, json: &str) -> Result<Value> {
    serde_json::from_str(json).map_err(|error| {
        let what = tr!("cannot understand the output of `{}`", spelled(command));
        Problem::new(what, error, phrase!("update that program, then run this again"))
    })
}

/// `file` must be an absolute path.
pub(crate) fn is_executable(file: &Path) -> bool {
    which::which(file).is_ok()
}

/// Quotes `word` for a shell.
pub(crate) fn quoted(word: impl AsRef<OsStr>) -> String {
    // Quoting fails only on a NUL byte, which no path or argument can contain.
    shlex::try_quote(&word.as_ref().to_string_lossy()).unwrap_or_default().into_owned()
}

/// The command as a user would type it.
pub(crate) fn spelled(command: &Command) -> String {
    let name = Path::new(command.get_program()).file_name().unwrap_or_default();
    [name].into_iter().chain(command.get_args()).map(quoted).collect::<Vec<_>>().join(" ")
}

pub(crate) struct Printed {
    pub stdout: String,
    pub stderr: String,
}

/// Runs a command with no input. It must succeed.
pub(crate) fn finish(command: &mut Command) -> Result<Printed> {
    let what = tr!("`{}` failed", spelled(command));
    let failed = |cause: String| Problem::to_fix(&what, cause);
    let (status, printed) = capture(command).map_err(|error| failed(error.to_string()))?;
    if !status.success() {
        let said = if printed.stderr.trim().is_empty() { printed.stdout } else { printed.stderr };
        let said: Vec<_> = said.split_whitespace().collect();
        return Err(failed(format!("{} ({status})", said.join(" "))));
    }
    Ok(printed)
}

/// The output goes to files, because a daemon that the harness starts would keep a pipe open.
fn capture(command: &mut Command) -> io::Result<(ExitStatus, Printed)> {
    let (stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
    let mut child = command
        .stdin(Stdio::null())
        .stdout(stdout.try_clone()?)
        .stderr(stderr.try_clone()?)
        .spawn()?;
    let status = wait(&mut child, PATIENCE)?;
    let read = |mut file: std::fs::File| -> io::Result<String> {
        let mut bytes = Vec::new();
        file.rewind()?;
        file.read_to_end(&mut bytes)?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    };
    Ok((status, Printed { stdout: read(stdout)?, stderr: read(stderr)? }))
}

/// Waits for a child, and ends it when `patience` runs out.
pub(crate) fn wait(child: &mut Child, patience: Duration) -> io::Result<ExitStatus> {
    if let Some(status) = child.wait_timeout(patience)? {
        return Ok(status);
    }
    child.kill()?;
    child.wait()?;
    Err(io::Error::new(io::ErrorKind::TimedOut, tr!("no answer in {} seconds", patience.as_secs())))
}
