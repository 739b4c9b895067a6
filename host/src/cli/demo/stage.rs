//! Stands in for Claude Code: sends its events to this program's `hook`, and shows the replies.

use super::transcript::{Who, show, show_for_model};
use crate::runtime::cache;
use intent_review_words::{Language, phrase, tr};

use crate::{DataDir, Runtime, language};
use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::{env, fs};
use tempfile::TempDir;

const SUBMIT: &str = "intent-review submit ";

pub(super) struct Stage {
    folder: TempDir,
    project: PathBuf,
    /// The folder in which the user's compiled component is kept.
    cache: Option<PathBuf>,
    /// All that the agent has been told.
    context: String,
    steps: u32,
}

/// What the user and the agent are told after a call.
pub(super) struct Told {
    pub user: String,
    pub agent: String,
}

impl Stage {
    pub fn new(files: &[(&str, &str)]) -> Result<Self> {
        let folder = tempfile::Builder::new().prefix("intent-review-demo-").tempdir()?;
        let project = folder.path().canonicalize()?.join("orders");
        // The project gets its own `.git`, so that a repository above the temporary folder is not
        // taken for the project.
        fs::create_dir_all(project.join(".git"))?;
        fs::create_dir(project.join("data"))?;
        for (name, text) in files {
            fs::write(project.join(name), text)?;
        }
        // The demo has its own data directory, and borrows only the compiled component from the
        // user's.
        fs::create_dir(folder.path().join("home"))?;
        let compiled = DataDir::from_env().and_then(|data| Runtime::precompile(&data));
        let cache = compiled.ok().and_then(|file| Some(file.parent()?.parent()?.to_owned()));
        Ok(Self { folder, cache, project, context: String::new(), steps: 0 })
    }

    pub fn read(&self, name: &str) -> Result<String> {
        Ok(fs::read_to_string(self.project.join(name))?)
    }

    pub fn write(&self, name: &str, text: &str) -> Result<()> {
        Ok(fs::write(self.project.join(name), text)?)
    }

    /// Begins a context, and returns what the agent is told.
    pub fn start(&mut self, source: &str) -> Result<String> {
        self.context.clear();
        self.send("SessionStart", json!({"source": source}))?;
        Ok(self.context.clone())
    }

    pub fn say(&mut self, text: &str) -> Result<()> {
        show(Who::User, text)?;
        self.steps += 1;
        self.send("UserPromptSubmit", json!({"prompt": text, "prompt_id": self.steps.to_string()}))
            .map(drop)
    }

    /// The id of the review that the agent has yet to submit.
    pub fn open_review(&self) -> Result<Option<String>> {
        let output = self.program()?.args(["status", "--json"]).output()?;
        let status: Value = serde_json::from_slice(&output.stdout)?;
        Ok(status["sessions"][0]["pending_review"].as_str().map(str::to_owned))
    }

    /// Submits the open review.
    pub fn submit(&mut self, changes: &Value) -> Result<()> {
        let review = self.open_review()?.context("no review is open")?;
        ensure!(self.context.contains(&review), "the agent was not asked for the review");
        let summary = changes
            .as_array()
            .into_iter()
            .flatten()
            .map(|change| format!("{} {}", text(&change["op"]), text(&change["id"])));
        show(
            Who::Agent,
            &format!("$ {SUBMIT}{review} ...  ({})", summary.collect::<Vec<_>>().join(", ")),
        )?;
        let reply = self.before(&format!("{SUBMIT}{review} <<'EOF'\n{changes}\nEOF"))?;
        let replacement = text(&reply["hookSpecificOutput"]["updatedInput"]["command"]);
        ensure!(
            !replacement.is_empty() && self.open_review()?.is_none(),
            "the review was not recorded: {reply}"
        );
        self.after(replacement).map(drop)
    }

    pub fn is_gated(&mut self, command: &str, review: &str) -> Result<()> {
        self.denial(command, review, &tr!("(the review {review} must be submitted first)"))
    }

    pub fn is_denied(&mut self, command: &str, constraint: &str) -> Result<()> {
        self.denial(
            command,
            constraint,
            &tr!("(the call breaks \"{constraint}\", and what can be done instead)"),
        )
    }

    /// The reason must name `cause`.
    fn denial(&mut self, command: &str, cause: &str, gist: &str) -> Result<()> {
        show(Who::Agent, &format!("$ {command}"))?;
        let reply = self.before(command)?;
        let reason = text(&reply["hookSpecificOutput"]["permissionDecisionReason"]);
        ensure!(
            decision(&reply) == "deny" && reason.contains(cause),
            "expected a denial, and got {reply}"
        );
        show_for_model(Who::Denied, reason, gist)?;
        self.end_batch()
    }

    pub fn is_let_through(&mut self, command: &str) -> Result<()> {
        self.passes(command)?;
        show(Who::Passes, phrase!("(the demo does not run it)"))?;
        self.end_batch()
    }

    /// Sends one of the agent's own commands, which the hook carries out and replaces.
    pub fn has_carried_out(&mut self, command: &str) -> Result<()> {
        show(Who::Agent, &format!("$ {command}"))?;
        let reply = self.before(command)?;
        let replacement = text(&reply["hookSpecificOutput"]["updatedInput"]["command"]);
        ensure!(!replacement.is_empty(), "the hook did not carry it out: {reply}");
        self.after(replacement).map(drop)
    }

    /// Really runs `command`.
    pub fn runs(&mut self, command: &str) -> Result<Told> {
        self.passes(command)?;
        ensure!(
            Command::new("sh").args(["-c", command]).current_dir(&self.project).status()?.success(),
            "it failed"
        );
        show(Who::Passes, phrase!("(it runs)"))?;
        self.after(command)
    }

    /// Runs one of the user's commands.
    pub fn command(&self, arguments: &[&str]) -> Result<()> {
        show(Who::User, &format!("$ intent-review {}", arguments.join(" ")))?;
        let output = self.program()?.args(arguments).stderr(Stdio::inherit()).output()?;
        ensure!(output.status.success(), "it failed");
        show(Who::Nobody, &String::from_utf8_lossy(&output.stdout))
    }

    fn passes(&mut self, command: &str) -> Result<()> {
        show(Who::Agent, &format!("$ {command}"))?;
        let reply = self.before(command)?;
        ensure!(decision(&reply).is_empty(), "expected no objection, and got {reply}");
        Ok(())
    }

    fn before(&mut self, command: &str) -> Result<Value> {
        self.steps += 1;
        self.send("PreToolUse", self.call(command))
    }

    fn after(&mut self, command: &str) -> Result<Told> {
        let reply = self.send("PostToolUse", self.call(command))?;
        self.end_batch()?;
        let agent = text(&reply["hookSpecificOutput"]["additionalContext"]).to_owned();
        Ok(Told { user: text(&reply["systemMessage"]).to_owned(), agent })
    }

    fn end_batch(&mut self) -> Result<()> {
        self.send("PostToolBatch", json!({"tool_calls": []})).map(drop)
    }

    fn call(&self, command: &str) -> Value {
        json!({"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": format!("call-{}", self.steps)})
    }

    fn send(&mut self, name: &str, mut event: Value) -> Result<Value> {
        event["hook_event_name"] = name.into();
        event["session_id"] = "demo".into();
        event["cwd"] = self.project.to_string_lossy().into();
        let mut hook = self.program()?;
        let mut hook = hook
            .args(["hook", "--host", "claude"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        hook.stdin.take().context("no pipe")?.write_all(event.to_string().as_bytes())?;
        let output = hook.wait_with_output()?;
        ensure!(output.status.success(), "the hook failed: {}", output.status);

        let reply = if output.stdout.is_empty() {
            Value::Null
        } else {
            serde_json::from_slice(&output.stdout)?
        };
        self.context += text(&reply["hookSpecificOutput"]["additionalContext"]);
        self.context.push('\n');
        if let Some(notice) = reply["systemMessage"].as_str() {
            show(Who::ToUser, notice)?;
        }
        Ok(reply)
    }

    fn program(&self) -> Result<Command> {
        let mut program = Command::new(env::current_exe()?);
        program
            .current_dir(&self.project)
            .env_clear()
            .env(language::VARIABLE, Language::current().tag())
            .env("INTENT_REVIEW_HOME", self.folder.path().join("home"));
        if let Some(cache) = &self.cache {
            // With this home, the cache is accepted even if the user's own home is a temporary one.
            program.env(cache::VARIABLE, cache).env("HOME", self.folder.path().join("home"));
        }
        // The session is marked as unattended, so that the demo raises no desktop notification.
        program
            .env("CLAUDE_CODE_SESSION_ATTENDED", "0")
            .env("CLAUDE_PID", std::process::id().to_string());
        Ok(program)
    }
}

fn decision(reply: &Value) -> &str {
    text(&reply["hookSpecificOutput"]["permissionDecision"])
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
