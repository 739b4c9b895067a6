//! Finds the harness among this process's ancestors, to learn what its payloads do not say.

use std::path::Path;

pub use std::os::unix::process::parent_id;

/// How many ancestors are searched. A hook may be started through a shell and a launcher script.
const GENERATIONS: usize = 4;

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

#[cfg(target_os = "macos")]
mod system {
    use sysctl::{Ctl, CtlValue, Sysctl};

    /// `CTL_KERN` and `KERN_PROCARGS2`.
    const ARGUMENTS_OF: [i32; 2] = [1, 49];

    fn ps(pid: u32, column: &str) -> String {
        let output = std::process::Command::new("/bin/ps")
            .args(["-ww", "-o", column, "-p", &pid.to_string()])
            .output();
        output
            .map(|output| String::from_utf8_lossy(&output.stdout).trim().to_owned())
            .unwrap_or_default()
    }

    /// `ps` would join them with spaces, so that a word in a prompt could pass for an option.
    pub fn arguments(pid: u32) -> Vec<String> {
        match Ctl::Oid([&ARGUMENTS_OF[..], &[pid.cast_signed()]].concat()).value() {
            Ok(CtlValue::Node(bytes) | CtlValue::Struct(bytes)) => {
                crate::sys::process_arguments::parse(&bytes).unwrap_or_default()
            }
            _ => Vec::new(),
        }
    }

    pub fn parent(pid: u32) -> Option<u32> {
        ps(pid, "ppid=").parse().ok()
    }

    /// Whether it has a controlling terminal, which is as much as `ps` tells.
    pub fn on_a_terminal(pid: u32) -> bool {
        !ps(pid, "tty=").starts_with('?')
    }
}

#[cfg(test)]
mod tests {
    use std::io::Read;
    use std::process::{Command, Stdio};

    #[test]
    fn the_system_gives_each_argument_of_another_process_whole() {
        let given = ["-c", "echo; read line", "review this 코드", "", "-p"];
        let mut shell = Command::new("/bin/sh");
        shell.args(given).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = shell.spawn().unwrap();
        child.stdout.take().unwrap().read_exact(&mut [0]).unwrap();
        let (arguments, parent) = (super::arguments(child.id()), super::system::parent(child.id()));
        child.wait().unwrap();
        assert_eq!(arguments[1..], given);
        assert_eq!(parent, Some(std::process::id()));
    }
}
