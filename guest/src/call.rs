//! Ways to look at a tool call.

use crate::text::{excerpt, short_digest};
use crate::wit::types::{Action, Call, ShellCommand};
use intent_review_rules::{self as rules, Effects};

impl Call {
    /// A shell call that nobody has made, for trying out what the rules would say.
    pub(crate) fn imagined(tool: &str, cwd: &str, command: &str) -> Self {
        let action = Action::Shell(ShellCommand { command: command.to_owned(), background: false });
        Self { id: None, tool: tool.to_owned(), cwd: cwd.to_owned(), action }
    }

    /// The call in the form that the rules crate takes.
    pub(crate) fn for_rules(&self) -> rules::Call<'_> {
        let action = match &self.action {
            Action::Shell(shell) => rules::Action::Shell(&shell.command),
            Action::Read(path) => rules::Action::Read(path),
            Action::Search(search) => {
                rules::Action::Search { path: &search.path, glob: search.glob.as_deref() }
            }
            Action::Write(write) => rules::Action::Write { path: &write.path, text: &write.text },
            Action::Edit(edit) => {
                let pairs = edit.replacements.iter().map(|one| (&*one.old, &*one.new));
                rules::Action::Edit { path: &edit.path, replacements: pairs.collect() }
            }
            Action::Patch(patch) => rules::Action::Patch(patch),
            Action::Converse | Action::ProposePlan | Action::Inspect | Action::Delegate => {
                rules::Action::Inert
            }
            Action::Other(arguments) => rules::Action::Other(arguments),
        };
        rules::Call { tool: &self.tool, cwd: &self.cwd, action }
    }

    /// The command, patch, path or arguments that say most about the call.
    pub(crate) fn subject(&self) -> &str {
        match &self.action {
            Action::Shell(shell) => shell.command.trim(),
            Action::Read(text) | Action::Patch(text) | Action::Other(text) => text,
            Action::Search(search) => &search.path,
            Action::Write(write) => &write.path,
            Action::Edit(edit) => &edit.path,
            Action::Converse | Action::ProposePlan | Action::Inspect | Action::Delegate => "",
        }
    }

    /// The call on one short line.
    pub(crate) fn summary(&self) -> String {
        match self.action {
            Action::Shell(_) => excerpt(self.subject(), 200),
            _ => excerpt(&format!("{} {}", self.tool, excerpt(self.subject(), 200)), 200),
        }
    }

    /// Two calls that would do the same thing have the same digest.
    pub(crate) fn digest(&self) -> String {
        let mut parts = vec![self.tool.as_str(), &self.cwd, self.subject()];
        match &self.action {
            Action::Write(write) => parts.push(&write.text),
            Action::Edit(edit) => {
                parts.extend(edit.replacements.iter().flat_map(|one| [one.old.as_str(), &one.new]))
            }
            _ => {}
        }
        short_digest(&parts)
    }

    /// Whether the call could touch our folder or run our program.
    pub(crate) fn may_concern_us(&self) -> bool {
        let cleans = matches!(&self.action, Action::Shell(it) if it.command.contains(" clean -"));
        let has = |text: &str, name: &str| text.to_ascii_lowercase().contains(name);
        cleans || has(self.subject(), "intent-review") || has(&self.cwd, "/.intent-review")
    }

    /// Whether the call may still be at work after it has returned.
    pub(crate) fn runs_on(&self, effects: &Effects) -> bool {
        effects.backgrounds() || matches!(&self.action, Action::Shell(shell) if shell.background)
    }
}
