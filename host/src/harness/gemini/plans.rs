//! Recognises a plan that the model has named without its folder.
//!
//! In plan mode, Gemini CLI puts a file such as `plan.md` in the session's folder of plans, and not
//! in the project. Hooks are not told the mode, so it is inferred from the transcript and the
//! command line. That can be out of date, and so a file that the project has is never taken for a plan.

use std::path::{Path, PathBuf};

use super::HOST;
use crate::protocol::transcript;
use crate::protocol::wire::Payload;
use crate::sys::process;

/// These are in the transcript once plan mode has begun, or has ended.
const BEGUN: &str = "Switching to Plan mode";
const ENDED: [&str; 2] = ["Plan approved. Switching to", "User has manually exited Plan Mode."];

/// Where the plan is, if a file tool's `path` names one.
pub(super) fn file_named(path: &str, payload: &Payload) -> Option<PathBuf> {
    let name = path.strip_prefix("./").unwrap_or(path);
    let stem = name.strip_prefix("plans/").unwrap_or(name).strip_suffix(".md")?;
    let is_plain = stem.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
    let transcript = payload.transcript_path.as_deref()?;
    let file = transcript.parent()?.parent()?.join(&payload.session_id).join("plans").join(name);
    let is_plan = is_plain && !Path::new(&payload.cwd).join(name).exists() && is_on(transcript);
    is_plan.then_some(file)
}

pub(super) fn is_on(transcript: &Path) -> bool {
    let tail = transcript::tail(transcript).unwrap_or_default();
    match (tail.rfind(BEGUN), ENDED.iter().filter_map(|sign| tail.rfind(sign)).max()) {
        (None, None) => process::ancestor(HOST).is_some_and(|gemini| {
            let words: Vec<_> = gemini.arguments.iter().flat_map(|it| it.splitn(2, '=')).collect();
            words.windows(2).any(|pair| pair == ["--approval-mode", "plan"])
        }),
        (begun, ended) => begun > ended,
    }
}
