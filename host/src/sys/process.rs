//! Finds the harness among this process's ancestors, to learn what its payloads do not say.

use std::path::Path;

pub use std::os::unix::process::parent_id;

/// How many ancestors are searched. A hook may be started through a shell and a launcher script.
const GENERATIONS: usize = 4;

/// Whether [`arguments`] keeps an argument with spaces in one piece. `ps` does not.
pub const ARGUMENTS_ARE_WHOLE: bool = cfg!(target_os = "linux");

pub struct Process {
    pub pid: u32,
    pub arguments: Vec<String>,
}

impl Process {
    pub fn has_argument(&self, any_of: &[&str]) -> bool {
        self.arguments
            .iter()
            .any(|argument| any_of.contains(&argument.split('=').next().unwrap_or_default()))
    }

    /// The program is the first word, or the second after an interpreter such as `node`.
    fn runs(&self, program: &str) -> bool {
        let words = self.arguments.iter().filter(|word| !word.starts_with('-'));
        words.take(2).any(|word| Path::new(word).file_stem().is_some_and(|stem| stem == program))
    }
}

/// The nearest ancestor that runs `program`.
pub fn ancestor(program: &str) -> Option<Process> {
    std::iter::successors(Some(parent_id()), |pid| system::parent(*pid))
        .take(GENERATIONS)
        .map(|pid| Process { pid, arguments: arguments(pid) })
        .find(|process| process.runs(program))
}

pub use system::{arguments, on_a_terminal};

#[cfg(target_os = "linux")]
mod system {
    use std::fs;

    pub fn arguments(pid: u32) -> Vec<String> {
        let line = fs::read(format!("/proc/{pid}/cmdline")).unwrap_or_default();
        String::from_utf8_lossy(&line).split_terminator('\0').map(str::to_owned).collect()
    }

    pub fn parent(pid: u32) -> Option<u32> {
        let stat = fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
        stat.rsplit_once(") ")?.1.split(' ').nth(1)?.parse().ok()
    }

    /// Whether both its input and its output are a terminal.
    pub fn on_a_terminal(pid: u32) -> bool {
        [0, 1].iter().all(|stream| {
            let target = fs::read_link(format!("/proc/{pid}/fd/{stream}")).unwrap_or_default();
            target.starts_with("/dev/pts") || target.to_string_lossy().starts_with("/dev/tty")
        })
    }
}

#[cfg(not(target_os = "linux"))]
mod system {
    fn ps(pid: u32, column: &str) -> String {
        let output = std::process::Command::new("/bin/ps")
            .args(["-ww", "-o", column, "-p", &pid.to_string()])
            .output();
        output
            .map(|output| String::from_utf8_lossy(&output.stdout).trim().to_owned())
            .unwrap_or_default()
    }

    pub fn arguments(pid: u32) -> Vec<String> {
        ps(pid, "command=").split_whitespace().map(str::to_owned).collect()
    }

    pub fn parent(pid: u32) -> Option<u32> {
        ps(pid, "ppid=").parse().ok()
    }

    /// Whether it has a controlling terminal, which is as much as `ps` tells.
    pub fn on_a_terminal(pid: u32) -> bool {
        !ps(pid, "tty=").starts_with('?')
    }
}
