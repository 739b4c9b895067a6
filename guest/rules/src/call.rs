//! What the analysis is given: a tool call, and the place where it runs.

use crate::analyse::powershell;

/// What a tool call asks for, in terms that every harness shares.
#[derive(Clone, Debug)]
pub enum Action<'a> {
    /// A script for a POSIX shell, or for PowerShell if the tool is named `PowerShell` or `pwsh`.
    Shell(&'a str),
    Read(&'a str),
    /// A search through the contents of a file or folder.
    Search {
        path: &'a str,
        glob: Option<&'a str>,
    },
    Write {
        path: &'a str,
        text: &'a str,
    },
    /// Each replacement is the old text and the new.
    Edit {
        path: &'a str,
        replacements: Vec<(&'a str, &'a str)>,
    },
    /// An `apply_patch` envelope or a unified diff.
    Patch(&'a str),
    /// Known to change nothing.
    Inert,
    /// The raw arguments of an unknown or MCP tool.
    Other(&'a str),
}

#[derive(Clone, Debug)]
pub struct Call<'a> {
    pub tool: &'a str,
    pub cwd: &'a str,
    pub action: Action<'a>,
}

impl Call<'_> {
    /// The command that a shell call runs, if it is one command and every word of it is literal.
    pub fn lone_command(&self) -> Option<crate::Lone> {
        let Action::Shell(script) = self.action else { return None };
        if powershell::is_tool(self.tool) {
            return powershell::lone_command(script);
        }
        crate::lone_command(script)
    }
}

/// The project and its surroundings. Every path is absolute.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub root: &'a str,
    pub home: Option<&'a str>,
    /// Where writing is always harmless, besides the usual temp folders: the harness's plan and memory files.
    pub scratch: &'a [String],
    pub disk: &'a dyn Disk,
}

/// Where a path leads.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    /// The path with every symlink followed.
    pub real: String,
    pub kind: PlaceKind,
    /// The root of the project, or of its worktree, that holds `real`.
    pub root: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PlaceKind {
    Missing,
    File,
    Folder,
}

/// Questions about the disk. `None` means unknown, and the spelling of a path then decides alone.
///
/// An answer may cost a round trip to the host, so only a rule that needs one asks.
pub trait Disk {
    fn locate(&self, path: &str) -> Option<Place>;
    /// Names relative to `folder`, down to `depth` levels (1 is its own entries). Folders end in `/`.
    fn list(&self, folder: &str, depth: u32) -> Option<Vec<String>>;
    fn read(&self, path: &str) -> Option<String>;
}

/// A disk that answers nothing.
pub struct NoDisk;

impl Disk for NoDisk {
    fn locate(&self, _: &str) -> Option<Place> {
        None
    }

    fn list(&self, _: &str, _: u32) -> Option<Vec<String>> {
        None
    }

    fn read(&self, _: &str) -> Option<String> {
        None
    }
}
