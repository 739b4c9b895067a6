//! pi. It has no adapter here, because its extension (`js/src/pi/`) runs the component by itself.

mod installer;
mod instructions;
mod trust;

use super::Harness;
use super::reading::{Reading, Start};
use crate::install::Installer;
use crate::protocol::Adapter;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

const HOST: &str = "pi";
/// This variable moves the folder that holds the user's settings and extensions.
const MOVED: &str = "PI_CODING_AGENT_DIR";

pub(super) struct Pi;

impl Harness for Pi {
    fn name(&self) -> &'static str {
        HOST
    }

    fn title(&self) -> &'static str {
        HOST
    }

    fn agent_variable(&self) -> &'static str {
        "PI_CODING_AGENT"
    }

    fn session_variable(&self) -> Option<&'static str> {
        Some("PI_SESSION_ID")
    }

    fn adapter(&self) -> Option<&dyn Adapter> {
        None
    }

    fn installer(&self) -> &dyn Installer {
        self
    }

    fn instructions(&self, start: &Start) -> Reading {
        instructions::reading(start)
    }
}

/// The user's folder, given the value of [`MOVED`]. pi expands a `~` in that itself.
fn user_folder(home: &Path, moved: Option<&OsStr>) -> PathBuf {
    let Some(moved) = moved.filter(|moved| !moved.is_empty()).map(Path::new) else {
        return home.join(".pi/agent");
    };
    moved.strip_prefix("~").map_or_else(|_| moved.to_owned(), |rest| home.join(rest))
}
