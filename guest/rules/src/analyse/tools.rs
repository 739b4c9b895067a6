//! Sends each type of tool call to the analyser for it.

use crate::analyse::programs::narrowed;
use crate::analyse::{Analysis, mcp, patch, powershell, shell};
use crate::effects::{Access, Change, Hunk, Word};
use crate::path;
use crate::text::shorten;
use crate::{Action, Call, Effects, Site, TooLarge};

const MAX_TEXT_BYTES: usize = 32 << 20;

/// Works out what a call does. It asks the disk only for the scripts that the call runs.
pub fn analyse(call: &Call, site: &Site) -> Result<Effects, TooLarge> {
    let mut analysis = Analysis::new(site, call.cwd);
    analysis.origin.part = shorten(call.tool).into();
    match &call.action {
        Action::Write { text, .. } | Action::Patch(text) | Action::Other(text)
            if text.len() > MAX_TEXT_BYTES =>
        {
            return Err(TooLarge::Text);
        }
        Action::Shell(script) if powershell::is_tool(call.tool) => {
            powershell::follow(&mut analysis, script);
        }
        Action::Shell(script) => drop(analysis.script(script, &Word::unknown())),
        Action::Read(path) => {
            let file = subject(&mut analysis, call, path);
            analysis.read(&file);
        }
        Action::Search { path, glob } => {
            let mut files = subject(&mut analysis, call, if path.is_empty() { "." } else { path });
            files.skips_ignored = true;
            // Commas separate globs too, except in `*.{ts,tsx}`.
            let globs = glob.unwrap_or_default().split_whitespace();
            let globs = globs.flat_map(|globs| globs.split(|c| c == ',' && !globs.contains('{')));
            for files in narrowed(&files, globs.filter(|glob| !glob.is_empty())) {
                analysis.touch(Access::Read, &files, !files.wild);
            }
        }
        Action::Write { path, text } => {
            let file = subject(&mut analysis, call, path);
            analysis.write_text(&file, Change::Whole((*text).into()));
        }
        Action::Edit { path, replacements } => {
            let file = subject(&mut analysis, call, path);
            let hunks = replacements
                .iter()
                .map(|(old, new)| Hunk { old: (*old).to_owned(), new: (*new).to_owned() });
            analysis.write_text(&file, Change::Hunks(hunks.collect()));
        }
        Action::Patch(text) => patch::apply(&mut analysis, text, None),
        Action::Inert => {}
        Action::Other(arguments) => mcp::follow(&mut analysis, call.tool, arguments),
    }
    analysis.finish()
}

impl Call<'_> {
    /// The command that a shell call runs, if it is one command and every word of it is literal.
    pub fn lone_command(&self) -> Option<shell::Lone> {
        let Action::Shell(script) = self.action else { return None };
        if powershell::is_tool(self.tool) {
            return powershell::lone_command(script);
        }
        shell::lone_command(script)
    }
}

/// The path that a file tool works on.
fn subject(analysis: &mut Analysis, call: &Call, path: &str) -> Word {
    let file = match (path.strip_prefix("~/"), analysis.site.home) {
        (Some(rest), Some(home)) => path::join(home, rest),
        _ => path.to_owned(),
    };
    let shown = analysis.site.relative(&file).filter(|relative| !relative.is_empty());
    analysis.origin.part =
        shorten(&format!("{} {}", call.tool, shown.as_deref().unwrap_or(path))).into();
    Word::new(file)
}
