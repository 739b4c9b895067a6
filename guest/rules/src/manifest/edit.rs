//! Works out the text of a file after a write.

use crate::effects::{Change, Hunk};
use crate::text::UNKNOWN;

/// Each hunk costs a pass over the file, so a change with more hunks than this is not applied.
const MAX_APPLIED_HUNKS: usize = 256;
/// Each hunk that is placed by itself costs a scan of the file, so only this many are.
pub const MAX_PLACED_HUNKS: usize = 16;
const MAX_FILE_BYTES: usize = 4 << 20;

/// The whole file after the change. `None` if that cannot be known exactly.
pub fn applied(before: Option<&str>, change: &Change) -> Option<String> {
    let after = match change {
        // Such a text comes from a program whose output we mostly cannot see.
        Change::Whole(text) | Change::Append(text) if text.starts_with(UNKNOWN) => return None,
        Change::Whole(text) => text.to_string(),
        Change::Append(text) => with_plain_line_ends(before?) + text,
        Change::Hunks(hunks) if hunks.len() > MAX_APPLIED_HUNKS => return None,
        Change::Hunks(hunks) => hunks
            .iter()
            .try_fold(with_plain_line_ends(before?), |file, hunk| replaced(&file, hunk))?,
    };
    (after.len() <= MAX_FILE_BYTES).then_some(after)
}

/// The file with one hunk applied. If the hunk does not fit, this is the file up to the hunk's first line and then
/// the new text, so that a scanner still sees which section the new text is in.
pub fn placed(file: &str, hunk: &Hunk) -> Option<String> {
    let file = with_plain_line_ends(file);
    replaced(&file, hunk).or_else(|| {
        let (start, _) = file.split_once(hunk.old.lines().find(|line| !line.trim().is_empty())?)?;
        Some(format!("{start}{}", hunk.new))
    })
}

fn replaced(file: &str, hunk: &Hunk) -> Option<String> {
    let old = Some(hunk.old.replace("\r\n", "\n")).filter(|old| !old.trim().is_empty())?;
    // An edit tool refuses old text that occurs twice unless it was told to replace it everywhere, as sed does.
    let count = file.matches(&old).count();
    if count > 0 {
        let fits =
            file.len().saturating_add(count.saturating_mul(hunk.new.len())) <= MAX_FILE_BYTES;
        return fits.then(|| file.replace(&old, &hunk.new));
    }
    // In a patch, the first line of a hunk may be a heading that stands somewhere above the rest.
    let (heading, old) = old.split_once('\n')?;
    let new = hunk.new.strip_prefix(heading)?.strip_prefix('\n')?;
    let (above, below) = file.split_at(file.find(heading.trim())?);
    (!old.is_empty() && below.contains(old))
        .then(|| above.to_owned() + &below.replacen(old, new, 1))
}

/// The text with every line, the last one included, ending in `\n`.
fn with_plain_line_ends(text: &str) -> String {
    text.lines().flat_map(|line| [line, "\n"]).collect()
}
