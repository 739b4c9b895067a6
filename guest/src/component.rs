//! The component's exports, and its folder.

use crate::bindings::wasi::filesystem::preopens::get_directories;
use crate::bindings::wasi::filesystem::types::{
    Descriptor, DescriptorFlags, ErrorCode, OpenFlags, PathFlags,
};
use crate::wit::types::Situation;
use crate::wit::{audit, changes, commands, constraints, hooks, ledger, waivers};
use crate::{Folder, IoError};
use intent_review_words::mark;

struct Component;

impl hooks::Guest for Component {
    fn decide(situation: Situation, event: hooks::Event) -> hooks::Progress {
        crate::decide(&Preopened::new(), &situation, &event)
    }

    fn idle(session: String, since: u64) -> hooks::IdleState {
        crate::idle(&Preopened::new(), &session, since)
    }
}

impl waivers::Guest for Component {
    fn decide(
        situation: Situation,
        event: hooks::Event,
    ) -> (hooks::Progress, Option<waivers::Waiver>) {
        crate::decide_and_waive(&Preopened::new(), &situation, &event)
    }
}

impl commands::Guest for Component {
    fn run(
        situation: Situation,
        session: Option<String>,
        command: commands::Command,
    ) -> commands::Progress {
        crate::run(&Preopened::new(), &situation, session.as_deref(), &command)
    }
}

impl changes::Guest for Component {
    fn run(
        situation: Situation,
        session: Option<String>,
        request: changes::Request,
    ) -> changes::Progress {
        crate::run_on_changes(&Preopened::new(), &situation, session.as_deref(), &request)
    }
}

impl constraints::Guest for Component {
    fn run(
        situation: Situation,
        session: Option<String>,
        request: constraints::Request,
    ) -> constraints::Progress {
        crate::run_on_constraints(&Preopened::new(), &situation, session.as_deref(), &request)
    }
}

impl ledger::Guest for Component {
    fn run(
        situation: Situation,
        session: Option<String>,
        request: ledger::Request,
    ) -> ledger::Progress {
        crate::run_on_ledger(&Preopened::new(), &situation, session.as_deref(), &request)
    }
}

impl audit::Guest for Component {
    fn plan(situation: Situation, session: Option<String>) -> audit::Planning {
        crate::plan_audit(&Preopened::new(), &situation, session.as_deref())
    }

    fn judge(situation: Situation, batch: audit::Batch, notes: String) -> audit::Judging {
        crate::judge_past_calls(&situation, &batch, &notes)
    }
}

#[allow(unsafe_code, reason = "generated code that crosses the component boundary")]
mod exports {
    use super::Component;
    crate::bindings::export!(Component with_types_in crate::bindings);
}

/// Most files fit in one read, and hosts that allocate the whole length do not mind this much.
const READ_SIZE: u64 = 1 << 20;

struct Preopened(Option<Descriptor>);

impl Preopened {
    fn new() -> Self {
        Self(get_directories().into_iter().next().map(|(folder, _)| folder))
    }

    fn root(&self) -> Result<&Descriptor, IoError> {
        self.0.as_ref().ok_or(IoError::Missing)
    }

    fn open(
        &self,
        path: &str,
        how: OpenFlags,
        access: DescriptorFlags,
    ) -> Result<Descriptor, IoError> {
        Ok(self.root()?.open_at(PathFlags::empty(), path, how, access)?)
    }
}

impl Folder for Preopened {
    fn read(&self, path: &str) -> Result<Vec<u8>, IoError> {
        let file = self.open(path, OpenFlags::empty(), DescriptorFlags::READ)?;
        let (mut bytes, mut ended) = file.read(READ_SIZE, 0)?;
        while !ended {
            let (more, end) = file.read(READ_SIZE, bytes.len() as u64)?;
            ended = end || more.is_empty();
            bytes.extend(more);
        }
        Ok(bytes)
    }

    fn list(&self, path: &str) -> Result<Vec<String>, IoError> {
        let folder = self.open(path, OpenFlags::DIRECTORY, DescriptorFlags::READ)?;
        let entries = folder.read_directory()?;
        let mut names = Vec::new();
        while let Some(entry) = entries.read_directory_entry()? {
            names.push(entry.name);
        }
        Ok(names)
    }

    fn create(&self, path: &str, bytes: &[u8]) -> Result<(), IoError> {
        let file =
            self.open(path, OpenFlags::CREATE | OpenFlags::EXCLUSIVE, DescriptorFlags::WRITE)?;
        let mut done = 0;
        while let Some(rest @ [_, ..]) = bytes.get(done..) {
            match file.write(rest, done as u64)? {
                0 => return Err(ErrorCode::InsufficientSpace.into()),
                count => done += count as usize,
            }
        }
        if done > 0 {
            file.sync()?;
        }
        Ok(())
    }

    fn link(&self, from: &str, to: &str) -> Result<(), IoError> {
        Ok(self.root()?.link_at(PathFlags::empty(), from, self.root()?, to)?)
    }

    fn rename(&self, from: &str, to: &str) -> Result<(), IoError> {
        Ok(self.root()?.rename_at(from, self.root()?, to)?)
    }

    fn remove(&self, path: &str) -> Result<(), IoError> {
        Ok(self.root()?.unlink_file_at(path)?)
    }

    fn create_folder(&self, path: &str) -> Result<(), IoError> {
        Ok(self.root()?.create_directory_at(path)?)
    }

    fn remove_folder(&self, path: &str) -> Result<(), IoError> {
        Ok(self.root()?.remove_directory_at(path)?)
    }

    fn sync_folder(&self, path: &str) -> Result<(), IoError> {
        Ok(self.open(path, OpenFlags::DIRECTORY, DescriptorFlags::READ)?.sync()?)
    }
}

impl From<ErrorCode> for IoError {
    fn from(code: ErrorCode) -> Self {
        match code {
            ErrorCode::NoEntry => Self::Missing,
            ErrorCode::Exist => Self::Exists,
            ErrorCode::InsufficientSpace | ErrorCode::Quota | ErrorCode::FileTooLarge => {
                Self::Other(mark!("io" => "the disk is full"))
            }
            ErrorCode::ReadOnly => Self::Other(mark!("io" => "the file system is read-only")),
            ErrorCode::Access => Self::Other(mark!("io" => "permission denied")),
            ErrorCode::NotPermitted | ErrorCode::Unsupported => Self::Other(
                mark!("io" => "not permitted (the folder must be writable, on a file system with hard links)"),
            ),
            ErrorCode::Loop => Self::Other(mark!("io" => "it is a symbolic link")),
            ErrorCode::IsDirectory => Self::Other(mark!("io" => "it is a folder")),
            ErrorCode::NotDirectory => Self::Other(mark!("io" => "it is not a folder")),
            _ => Self::Other(mark!("io" => "input/output error")),
        }
    }
}
