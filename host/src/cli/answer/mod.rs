//! `intent-review answer` lends the snapshots, the shelves and the policies to a host that runs the
//! component by itself.

mod policy;

use super::{chat, output};
use crate::path::RealPath;
use crate::shelves::Cupboard;
use crate::tree::{Tree, activity};
use crate::{DataDir, keep_safe};
use anyhow::Result;
use std::io;
use std::path::Path;

/// Prints the answer as JSON, or nothing if this version does not know the question.
pub(super) fn run(name: &str, project: &Path) -> Result<()> {
    let question = io::read_to_string(io::stdin())?;
    let tree = Tree { root: &RealPath::new(project), data: &DataDir::from_env()? };
    // The first four come from the other host itself, and not from the component.
    match name {
        "activity" => serde_json::from_str::<activity::Report>(&question)?.append(tree),
        "chat" => {
            let (session, message): (String, String) = serde_json::from_str(&question)?;
            output::write(
                chat::answer(tree.root, &session, &message).unwrap_or_default().as_bytes(),
            )?
        }
        "keep-safe" => keep_safe::guard(tree.root),
        "stamped-paths" => output::write(&serde_json::to_vec(
            &Cupboard::of(tree.root, tree.data).stamped_paths(),
        )?)?,
        "policy" => {
            let data = tree.data.clone().for_project(tree.root);
            output::write(policy::ruling(&data, &question)?.to_string().as_bytes())?
        }
        _ => {
            output::write(tree.answer(name, &question).transpose()?.unwrap_or_default().as_bytes())?
        }
    }
    Ok(())
}
