//! A throwaway home and project, and an agent that sends hook events from it.

use serde_json::{Value, json};
use std::cell::Cell;
use std::ffi::OsStr;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::{env, fs};
use tempfile::TempDir;

pub const GATED: &str = "has not been checked for constraints";
pub const BREAKS: &str = "breaks a constraint";
pub const UNCHECKED: &str = "could not be checked";

/// `PROGRAM_UNDER_TEST` names another build, such as the static one.
pub fn program() -> PathBuf {
    env::var_os("PROGRAM_UNDER_TEST").unwrap_or(env!("CARGO_BIN_EXE_intent-review").into()).into()
}

pub struct Rig {
    _folder: TempDir,
    pub home: PathBuf,
    pub data: PathBuf,
    pub project: PathBuf,
}

impl Rig {
    /// The project's name has a space and Hangul, so that every test covers them.
    pub fn new() -> Self {
        Self::within(&env::temp_dir(), "내 project")
    }

    pub fn within(parent: &Path, project: &str) -> Self {
        let folder = tempfile::tempdir_in(parent).unwrap();
        let home = folder.path().canonicalize().unwrap();
        let (data, project) = (home.join("data"), home.join(project));
        let compiled = Path::new(env!("CARGO_TARGET_TMPDIR")).join("compiled");
        for each in [&data, &project.join(".git"), &compiled] {
            fs::create_dir_all(each).unwrap();
        }
        std::os::unix::fs::symlink(compiled, data.join("compiled")).unwrap();
        Self { _folder: folder, home, data, project }
    }

    /// Gives `folder` the compiled code that all tests share.
    pub fn share_compiled_with(&self, folder: &Path) {
        fs::create_dir_all(folder).unwrap();
        let shared = Path::new(env!("CARGO_TARGET_TMPDIR")).join("compiled");
        std::os::unix::fs::symlink(shared, folder.join("compiled")).unwrap();
    }

    /// Writes a file, named from the project, and the folders above it.
    pub fn write(&self, name: impl AsRef<Path>, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.project.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, bytes).unwrap();
        path
    }

    pub fn read(&self, name: impl AsRef<Path>) -> String {
        fs::read_to_string(self.project.join(name)).unwrap()
    }

    /// A new folder in the home.
    pub fn folder(&self, name: &str) -> PathBuf {
        fs::create_dir_all(self.home.join(name)).unwrap();
        self.home.join(name)
    }

    pub fn state(&self) -> PathBuf {
        self.project.join(".intent-review")
    }

    /// Any program, in the project, with nothing of the real user's in its environment.
    pub fn spawnable(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().env("HOME", &self.home).env("INTENT_REVIEW_HOME", &self.data);
        command.env("PATH", self.home.join("bin")).env("TZ", "UTC");
        command.current_dir(if self.project.exists() { &self.project } else { &self.home });
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.spawnable(program());
        command.args(arguments);
        command
    }

    /// What a command prints. It must succeed.
    #[track_caller]
    pub fn ok(&self, arguments: &[&str]) -> String {
        stdout(&mut self.command(arguments))
    }

    /// A command's error. It must fail, and say what to do.
    #[track_caller]
    #[must_use = "check why the command failed"]
    pub fn fails(&self, arguments: &[&str]) -> String {
        let output = self.command(arguments).output().unwrap();
        let error = String::from_utf8(output.stderr).unwrap();
        assert!(matches!(output.status.code(), Some(1 | 2)), "{arguments:?}: {}", output.status);
        assert!(
            error.starts_with("error: ") && error.contains("\nhint: "),
            "{arguments:?}: {error}"
        );
        error
    }

    #[track_caller]
    pub fn json(&self, arguments: &[&str]) -> Value {
        serde_json::from_str(&self.ok(&[arguments, &["--json"]].concat())).unwrap()
    }

    #[track_caller]
    pub fn git(&self, arguments: &[&str]) -> String {
        let mut git = self.spawnable("git");
        git.env("PATH", env::var_os("PATH").unwrap()).args([
            "-c",
            "user.name=t",
            "-c",
            "user.email=t@example.com",
        ]);
        stdout(git.args(arguments))
    }

    /// Really runs a shell script in the project, with no hook around it.
    #[track_caller]
    pub fn sh(&self, script: &str) -> String {
        let mut shell = self.spawnable("/bin/sh");
        shell.env("PATH", env::var_os("PATH").unwrap()).args(["-ec", script]);
        for role in ["AUTHOR", "COMMITTER"] {
            shell
                .env(format!("GIT_{role}_NAME"), "t")
                .env(format!("GIT_{role}_EMAIL"), "t@example.com");
        }
        stdout(&mut shell)
    }

    /// A repository in which whatever `script` makes is committed.
    pub fn repository(script: &str) -> Self {
        let rig = Self::new();
        rig.sh(&format!("git init -qb main; {script}; git add -A; git commit -qm start"));
        rig
    }

    #[track_caller]
    pub fn commit(&self) {
        self.git(&["add", "-A"]);
        self.git(&["commit", "-m", "Work"]);
    }

    /// A Claude Code session that has sent nothing yet.
    pub fn agent(&self, id: &str) -> Agent<'_> {
        let (cwd, variables) =
            (self.project.clone(), vec![("CLAUDE_PID", std::process::id().to_string())]);
        Agent {
            rig: self,
            id: id.into(),
            host: "claude",
            cwd,
            variables,
            limit: None,
            events: Cell::new(0),
        }
    }

    /// A session that has started.
    pub fn session(&self, id: &str) -> Agent<'_> {
        let agent = self.agent(id);
        agent.start("startup");
        agent
    }
}

#[track_caller]
pub fn stdout(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// Starts `command` and writes `input` to it.
pub fn feed(command: &mut Command, input: impl AsRef<[u8]>) -> Child {
    let mut child = command.stdin(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_ref()).unwrap();
    child
}

/// Every file under `folder`.
pub fn files(folder: &Path) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
    entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path).collect()
}

/// Whether `text` contains `wanted`. Every text contains a blank, so asking for one fails the test.
#[track_caller]
pub fn has(text: &str, wanted: &str) -> bool {
    assert!(!wanted.trim().is_empty(), "a test must name the text that it expects");
    text.contains(wanted)
}

/// Lists each command's words, and whether it has no subcommands. The program itself comes first,
/// with no words.
pub fn command_tree() -> Vec<(Vec<String>, bool)> {
    fn walk(command: &clap::Command, words: Vec<String>, found: &mut Vec<(Vec<String>, bool)>) {
        found.push((words.clone(), !command.has_subcommands()));
        for child in command.get_subcommands() {
            walk(child, [&words[..], &[child.get_name().to_owned()]].concat(), found);
        }
    }
    let mut found = Vec::new();
    walk(&intent_review::command_line(), Vec::new(), &mut found);
    found
}

/// The fields that the events before and after one shell call share.
pub fn shell_call(command: &str, id: &str) -> Value {
    json!({"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": id})
}

pub fn protect(path: &str) -> Value {
    json!({"kind": "protect-path", "paths": [path]})
}

pub fn no_push() -> Value {
    json!({"kind": "command", "commands": ["git push"]})
}

pub struct Agent<'a> {
    rig: &'a Rig,
    pub id: String,
    pub host: &'static str,
    pub cwd: PathBuf,
    pub variables: Vec<(&'static str, String)>,
    /// Arguments for `ulimit`.
    pub limit: Option<&'static str>,
    events: Cell<u32>,
}

impl Agent<'_> {
    pub fn at(self, cwd: &Path) -> Self {
        Self { cwd: cwd.to_owned(), ..self }
    }

    pub fn with(mut self, variable: &'static str, value: impl AsRef<OsStr>) -> Self {
        self.variables.push((variable, value.as_ref().to_str().unwrap().into()));
        self
    }

    pub fn transcript(&self) -> PathBuf {
        self.rig.home.join(format!("{}.jsonl", self.id))
    }

    pub fn event(&self, name: &str, fields: Value) -> String {
        self.events.set(self.events.get() + 1);
        let number = format!("event-{}", self.events.get());
        let mut event = json!({
            "hook_event_name": name, "session_id": self.id, "cwd": self.cwd, "transcript_path": self.transcript(),
            "prompt_id": number, "tool_use_id": number,
        });
        let Value::Object(fields) = fields else { panic!("not an object") };
        event.as_object_mut().unwrap().extend(fields);
        event.to_string()
    }

    pub fn shell_event(&self, command: &str) -> String {
        self.event("PreToolUse", json!({"tool_name": "Bash", "tool_input": {"command": command}}))
    }

    pub fn submit_event(&self, review: &str, changes: &Value) -> String {
        self.shell_event(&format!("intent-review submit {review} <<'EOF'\n{changes}\nEOF"))
    }

    pub fn hook(&self) -> Command {
        let mut hook = match self.limit {
            None => self.rig.spawnable(program()),
            Some(limit) => {
                let mut shell = self.rig.spawnable("/bin/sh");
                shell.args(["-c", &format!("ulimit {limit} && exec \"$0\" \"$@\"")]).arg(program());
                shell
            }
        };
        hook.args(["hook", "--host", self.host]).envs(self.variables.iter().cloned());
        hook
    }

    #[track_caller]
    pub fn send_raw(&self, payload: impl AsRef<[u8]>) -> Reply {
        Reply::of(feed(&mut self.hook(), payload))
    }

    #[track_caller]
    pub fn send(&self, name: &str, fields: Value) -> Reply {
        self.send_raw(self.event(name, fields))
    }

    #[track_caller]
    pub fn start(&self, source: &str) -> Reply {
        self.send("SessionStart", json!({"source": source}))
    }

    #[track_caller]
    pub fn say(&self, text: &str) -> Reply {
        self.send("UserPromptSubmit", json!({"prompt": text}))
    }

    #[track_caller]
    pub fn stop(&self) -> Reply {
        self.send("Stop", json!({"stop_hook_active": false}))
    }

    pub fn end(&self) {
        self.send("SessionEnd", json!({"reason": "other"}));
    }

    #[track_caller]
    pub fn call(&self, tool: &str, input: Value) -> Reply {
        self.send("PreToolUse", json!({"tool_name": tool, "tool_input": input}))
    }

    #[track_caller]
    pub fn shell(&self, command: &str) -> Reply {
        self.send_raw(self.shell_event(command))
    }

    /// A shell call that passes, has `effect` and ends with the event `ending`. Returns the reply to that.
    #[track_caller]
    pub fn runs(&self, command: &str, ending: &str, effect: impl FnOnce()) -> Reply {
        let id = format!("call-{}", self.events.get());
        let call = shell_call(command, &id);
        self.send("PreToolUse", call.clone()).passes();
        effect();
        let reply = self.send(ending, call);
        self.send("PostToolBatch", json!({"tool_calls": []}));
        reply
    }

    /// One of the agent's own commands, which the hook must record.
    #[track_caller]
    pub fn records(&self, payload: String) -> Reply {
        let reply = self.send_raw(payload);
        assert!(reply.is_recorded(), "{reply:?}");
        reply
    }

    /// The user says `text`, and the agent reviews it with `changes`.
    #[track_caller]
    pub fn reviews(&self, text: &str, changes: &Value) -> Reply {
        self.records(self.submit_event(&self.say(text).review(), changes))
    }

    /// The user says `text`, which becomes the constraint `id` with this rule.
    #[track_caller]
    pub fn is_told(&self, id: &str, text: &str, rule: Value) -> Reply {
        self.reviews(
            text,
            &json!([{"op": "add", "id": id, "text": text, "source_quote": text, "rules": [rule]}]),
        )
    }

    /// This session, as `status` shows it.
    #[track_caller]
    pub fn status(&self) -> Value {
        self.rig.json(&["status", "--session", &self.id])["sessions"][0].take()
    }

    #[track_caller]
    pub fn constraint_ids(&self) -> Vec<String> {
        let status = self.status();
        status["constraints"]
            .as_array()
            .unwrap()
            .iter()
            .map(|each| each["id"].as_str().unwrap().to_owned())
            .collect()
    }
}

/// What a hook printed: one JSON object, or null for nothing.
#[derive(Debug)]
pub struct Reply(pub Value);

impl Reply {
    #[track_caller]
    pub fn of(hook: Child) -> Self {
        Self::from_output(&hook.wait_with_output().unwrap())
    }

    /// Whatever has gone wrong, a hook must exit with 0, keep stderr empty and print at most one
    /// JSON object.
    #[track_caller]
    pub fn from_output(output: &Output) -> Self {
        assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
        if output.stdout.is_empty() {
            return Self(Value::Null);
        }
        Self(Value::Object(serde_json::from_slice(&output.stdout).expect("one JSON object")))
    }

    fn text(&self, pointer: &str) -> &str {
        self.0.pointer(pointer).and_then(Value::as_str).unwrap_or_default()
    }

    pub fn context(&self) -> &str {
        self.text("/hookSpecificOutput/additionalContext")
    }

    pub fn notice(&self) -> &str {
        self.text("/systemMessage")
    }

    /// `allow`, `ask`, `deny`, `block` or nothing.
    pub fn decision(&self) -> &str {
        if self.sends_back() {
            return "block";
        }
        self.text("/hookSpecificOutput/permissionDecision").max(self.text("/decision"))
    }

    /// Claude Code goes on with a turn whose Stop is answered with context.
    fn sends_back(&self) -> bool {
        self.text("/hookSpecificOutput/hookEventName") == "Stop" && !self.context().is_empty()
    }

    pub fn reason(&self) -> &str {
        if self.sends_back() {
            return self.context();
        }
        self.text("/hookSpecificOutput/permissionDecisionReason").max(self.text("/reason"))
    }

    pub fn is_recorded(&self) -> bool {
        self.text("/hookSpecificOutput/updatedInput/command").starts_with("echo 'intent-review: ")
    }

    /// The id of the review that this asks for.
    #[track_caller]
    pub fn review(&self) -> String {
        let asked = [self.context(), self.reason()].concat();
        let Some((_, rest)) = asked.rsplit_once("intent-review submit r") else {
            panic!("no review in {self:?}")
        };
        "r".chars()
            .chain(rest.chars().take_while(|each| each.is_ascii_alphanumeric() || *each == '-'))
            .collect()
    }

    #[track_caller]
    pub fn passes(&self) -> &Self {
        assert_eq!(self.decision(), "", "{self:?}");
        self
    }

    #[track_caller]
    fn decides(&self, decision: &str, because: &str) -> &Self {
        assert!(
            has(self.reason(), because) && self.decision() == decision,
            "expected {decision} because of {because:?} in {self:?}"
        );
        self
    }

    #[track_caller]
    pub fn denies(&self, because: &str) -> &Self {
        self.decides("deny", because)
    }

    #[track_caller]
    pub fn asks(&self, because: &str) -> &Self {
        self.decides("ask", because)
    }

    #[track_caller]
    pub fn blocks(&self, because: &str) -> &Self {
        self.decides("block", because)
    }

    #[track_caller]
    pub fn tells_user(&self, text: &str) -> &Self {
        assert!(has(self.notice(), text), "expected {text:?} in {self:?}");
        self
    }

    #[track_caller]
    pub fn tells_model(&self, text: &str) -> &Self {
        assert!(has(self.context(), text), "expected {text:?} in {self:?}");
        self
    }
}
