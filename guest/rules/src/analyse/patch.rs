//! Reads the two formats of patch: the `apply_patch` envelope and the unified diff.

use crate::analyse::Analysis;
use crate::effects::{Access, Change, Hunk, Word};

#[derive(Default)]
struct File<'a> {
    /// The path before and after. A new file has no `from`, and a deleted one no `to`.
    from: Option<&'a str>,
    to: Option<&'a str>,
    hunks: Vec<Hunk>,
}

impl File<'_> {
    fn add_line(&mut self, line: &str) {
        if line.starts_with("@@") || self.hunks.is_empty() {
            self.hunks.push(Hunk::default());
        }
        let Some(hunk) = self.hunks.last_mut() else { return };
        let (marker, text) = line.split_at_checked(1).unwrap_or((" ", line));
        if matches!(marker, " " | "-") {
            hunk.old.extend([text, "\n"]);
        }
        if matches!(marker, " " | "+") {
            hunk.new.extend([text, "\n"]);
        }
        // An envelope's `@@ [dependencies]` names a line somewhere above the hunk.
        if let Some(heading) = line.strip_prefix("@@ ").filter(|heading| !heading.starts_with('-'))
        {
            hunk.old.extend([heading, "\n"]);
            hunk.new.extend([heading, "\n"]);
        }
    }
}

/// Records what applying `text` does. `strip` is the number given to `-p`. Without it, a leading `a/` or `b/` is
/// dropped.
pub fn apply(analysis: &mut Analysis, text: &str, strip: Option<usize>) {
    let is_envelope = text.trim_start().starts_with("*** Begin Patch")
        || text.lines().any(|line| header(line).is_some());
    let files = if is_envelope { envelope(text) } else { unified(text, strip) };
    if files.is_empty() {
        analysis.change_unnamed();
    }
    for File { from, to, hunks } in files {
        if let Some(from) = from.filter(|from| Some(*from) != to) {
            analysis.touch(Access::Remove, &Word::new(from), false);
        }
        let change = match from {
            Some(_) => Change::Hunks(hunks.into()),
            None => {
                Change::Whole(hunks.into_iter().map(|hunk| hunk.new).collect::<String>().into())
            }
        };
        if let Some(to) = to {
            analysis.write_text(&Word::new(to), change);
        }
    }
}

fn header(line: &str) -> Option<(&str, &str)> {
    let (verb, path) = line.strip_prefix("*** ")?.split_once(':')?;
    matches!(verb, "Add File" | "Update File" | "Delete File" | "Move to")
        .then(|| (verb, path.trim()))
}

fn envelope(text: &str) -> Vec<File<'_>> {
    let mut files: Vec<File> = Vec::new();
    for line in text.lines() {
        // Codex trims a header, except among the hunks of an update, where a space starts a line of context.
        let is_update = files.last().is_some_and(|file| file.from.and(file.to).is_some());
        match (header(if is_update { line } else { line.trim_start() }), files.last_mut()) {
            (Some(("Move to", path)), Some(file)) => file.to = Some(path),
            (Some((verb, path)), _) => files.push(File {
                from: (verb != "Add File").then_some(path),
                to: (verb != "Delete File").then_some(path),
                hunks: Vec::new(),
            }),
            (None, Some(file)) => file.add_line(line),
            (None, None) => {}
        }
    }
    files
}

fn unified(text: &str, strip: Option<usize>) -> Vec<File<'_>> {
    let mut files: Vec<File> = Vec::new();
    let mut lines = text.lines().peekable();
    let mut in_hunk = false;
    while let Some(line) = lines.next() {
        if let Some(from) = line.strip_prefix("--- ")
            && let Some(to) =
                lines.next_if(|next| next.starts_with("+++ ")).and_then(|next| next.get(4..))
        {
            // `--- x.orig` above `+++ x` does not mean a rename. git marks a real one with `rename from`.
            let (from, to) = (diff_path(from, strip), diff_path(to, strip));
            files.push(File { from: from.and(to).or(from), to, hunks: Vec::new() });
            in_hunk = true;
        } else if let Some(from) = line.strip_prefix("rename from ") {
            let to = lines.next().and_then(|next| next.strip_prefix("rename to "));
            files.push(File { from: Some(from), to, hunks: Vec::new() });
        } else if line.starts_with("diff ") {
            in_hunk = false;
        } else if let Some(file) = files.last_mut().filter(|_| in_hunk) {
            file.add_line(line);
        }
    }
    files
}

fn diff_path(written: &str, strip: Option<usize>) -> Option<&str> {
    let path = written.split('\t').next()?.trim().trim_matches('"');
    match strip {
        _ if path == "/dev/null" => None,
        Some(count) => path.splitn(count.saturating_add(1), '/').last(),
        None => Some(path.strip_prefix("a/").or_else(|| path.strip_prefix("b/")).unwrap_or(path)),
    }
}
