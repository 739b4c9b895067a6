//! `intent-review answer` lends the snapshots to a host that runs the component by itself.

use super::output;
use crate::DataDir;
use crate::path::RealPath;
use crate::tree::{Tree, activity};
use anyhow::Result;
use std::io;
use std::path::Path;

/// Prints the answer as JSON, or nothing if this version does not know the question.
pub(super) fn run(name: &str, project: &Path) -> Result<()> {
    let question = io::read_to_string(io::stdin())?;
    let tree = Tree { root: &RealPath::new(project), data: &DataDir::from_env()? };
    if name == "activity" {
        serde_json::from_str::<activity::Report>(&question)?.append(tree);
        return Ok(());
    }
    output::write(tree.answer(name, &question).transpose()?.unwrap_or_default().as_bytes())
}
