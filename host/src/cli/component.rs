//! `component`: compiles the built-in component, or writes it out for an embedder.

use super::args::ComponentCommand;
use super::output::{Failure, print};
use crate::runtime::COMPONENT;
use crate::{DataDir, Runtime, terminal};
use anyhow::{Context, Result};
use intent_review_words::{phrase, tr};
use std::path::Path;
use std::{fs, io};

macro_rules! wit {
    ($($name:literal),*) => { [$((concat!("wit/", $name), include_bytes!(concat!("../../../wit/", $name)))),*] };
}

const WIT: [(&str, &[u8]); 11] = wit![
    "world.wit",
    "types.wit",
    "hooks.wit",
    "commands.wit",
    "changes.wit",
    "constraints.wit",
    "audit.wit",
    "ledger.wit",
    "waivers.wit",
    "deps/filesystem.wit",
    "policy/policy.wit"
];

pub(super) fn run(command: ComponentCommand) -> Result<()> {
    match command {
        ComponentCommand::Compile => {
            let hint = phrase!(
                "make the data directory writable by you alone, or name another in INTENT_REVIEW_HOME"
            );
            let compiled = Runtime::precompile(&DataDir::from_env()?);
            let path =
                compiled.context(Failure::new(phrase!("cannot compile the component"), hint))?;
            super::policy::compile_all(&DataDir::from_env()?)?;
            print(&tr!("The component is compiled in {}", terminal::path(&path)))
        }
        ComponentCommand::Export { folder } => {
            let failure = Failure::new(
                tr!("cannot export to {}", folder.display()),
                phrase!("name a folder that you can write to"),
            );
            export(&folder).context(failure)?;
            print(&tr!("Wrote intent-review.wasm and wit/ in {}", terminal::path(&folder)))
        }
    }
}

fn export(folder: &Path) -> io::Result<()> {
    for (name, bytes) in WIT.into_iter().chain([("intent-review.wasm", COMPONENT)]) {
        let path = folder.join(name);
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        fs::write(path, bytes)?;
    }
    Ok(())
}
