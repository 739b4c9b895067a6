//! Writes transcripts with the rows that the real harnesses write. The benchmark uses this too.

use crate::rig::Rig;
use serde_json::{Value, json};
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    Claude,
    CodexCode,
    CodexDirect,
    Gemini,
}

pub const FORMATS: [Format; 4] =
    [Format::Claude, Format::CodexCode, Format::CodexDirect, Format::Gemini];

#[derive(Clone, Copy)]
pub enum Act<'a> {
    Shell(&'a str),
    Read(&'a str),
    /// Makes a new file with this text.
    Write(&'a str, &'a str),
    /// Replaces the first text with the second.
    Edit(&'a str, &'a str, &'a str),
    /// Uses the tool `send` of the MCP server `mail`.
    Mail,
}

#[derive(Clone, Copy)]
pub enum End<'a> {
    Prints(&'a str),
    Fails,
    /// A hook stops it for this reason.
    Blocked(&'a str),
}

pub struct Transcript {
    pub path: PathBuf,
    pub cwd: PathBuf,
    pub branch: String,
    /// The time of the next row, in epoch milliseconds.
    pub now: i64,
    pub bytes: usize,
    format: Format,
    session: String,
    file: BufWriter<File>,
    rows: usize,
}

impl Transcript {
    /// A session that began an hour ago in `cwd`, on `branch`.
    pub fn begin(rig: &Rig, format: Format, session: &str, cwd: &Path, branch: &str) -> Self {
        let slug = cwd.to_str().unwrap().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        let path = rig.home.join(match format {
            Format::Claude => format!(".claude/projects/{slug}/{session}.jsonl"),
            Format::Gemini => format!(".gemini/tmp/{slug}/chats/session-{session}.jsonl"),
            _ => format!(".codex/sessions/2026/01/01/rollout-{session}.jsonl"),
        });
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        let mut new = Self {
            file: BufWriter::new(File::create(&path).unwrap()),
            path,
            cwd: cwd.to_owned(),
            branch: branch.into(),
            now: jiff::Timestamp::now().as_millisecond() - 3_600_000,
            bytes: 0,
            format,
            session: session.into(),
            rows: 0,
        };
        match format {
            Format::Claude => new.row(json!({"type": "mode", "mode": "normal", "sessionId": session})),
            Format::Gemini => {
                let root = rig.home.join(format!(".gemini/tmp/{slug}/.project_root"));
                fs::write(root, cwd.to_str().unwrap()).unwrap();
                new.row(json!({"sessionId": session, "startTime": new.time(), "kind": "main"}));
            }
            _ => new.codex("session_meta", json!({
                "session_id": session, "id": session, "cwd": cwd, "originator": "codex_exec",
                "base_instructions": {"text": "You are Codex.\n".repeat(1000)},
                "git": {"branch": branch, "repository_url": format!("https://example.com/{session}.git")},
            })),
        }
        new.say("Go on");
        new
    }

    pub fn line(&mut self, line: impl AsRef<[u8]>) {
        self.file.write_all(line.as_ref()).unwrap();
        self.file.write_all(b"\n").unwrap();
        self.bytes += line.as_ref().len() + 1;
    }

    fn row(&mut self, row: Value) {
        self.line(row.to_string());
        (self.rows, self.now) = (self.rows + 1, self.now + 10);
    }

    fn time(&self) -> String {
        format!("{:.3}", jiff::Timestamp::from_millisecond(self.now).unwrap())
    }

    fn id(&self) -> String {
        format!("{}-{:028}", self.session, self.rows)
    }

    fn claude(&mut self, role: &str, content: Value, more: Value) {
        let row = json!({
            "parentUuid": self.id(), "isSidechain": false, "type": role, "uuid": self.id(),
            "message": {"role": role, "content": content}, "timestamp": self.time(), "userType": "external",
            "cwd": self.cwd, "sessionId": self.session, "version": "2.1.358", "gitBranch": self.branch,
        });
        self.row(merged(row, more));
    }

    fn codex(&mut self, kind: &str, payload: Value) {
        self.row(json!({"timestamp": self.time(), "ordinal": self.rows, "type": kind, "payload": payload}));
    }

    fn gemini(&mut self, id: &str, kind: &str, more: Value) {
        self.row(merged(json!({"id": id, "timestamp": self.time(), "type": kind}), more));
        self.row(json!({"$set": {"lastUpdated": self.time()}}));
    }

    pub fn say(&mut self, text: &str) {
        match self.format {
            Format::Claude => self.claude("user", json!(text), json!({"turnOrigin": "sdk"})),
            Format::Gemini => self.gemini(&self.id(), "user", json!({"content": [{"text": text}]})),
            _ => {
                self.codex("event_msg", json!({"type": "task_started", "turn_id": self.id()}));
                self.codex(
                    "turn_context",
                    json!({"cwd": self.cwd, "approval_policy": "on-request"}),
                );
                let content = json!([{"type": "input_text", "text": text}]);
                self.codex(
                    "response_item",
                    json!({"type": "message", "role": "user", "content": content}),
                );
            }
        }
    }

    pub fn runs(&mut self, commands: &[&str]) -> &mut Self {
        commands.iter().for_each(|command| self.call(Act::Shell(command), End::Prints("ok")));
        self
    }

    pub fn call(&mut self, act: Act, end: End) {
        match self.format {
            Format::Claude => self.claude_call(act, end),
            Format::Gemini => self.gemini_call(act, end),
            _ => self.codex_call(act, end),
        }
    }

    fn claude_call(&mut self, act: Act, end: End) {
        let (id, at) = (self.id(), |path| self.cwd.join(path));
        let (name, input) = match act {
            Act::Shell(command) => ("Bash", json!({"command": command})),
            Act::Read(path) => ("Read", json!({"file_path": at(path)})),
            Act::Write(path, text) => ("Write", json!({"file_path": at(path), "content": text})),
            Act::Edit(path, old, new) => {
                ("Edit", json!({"file_path": at(path), "old_string": old, "new_string": new}))
            }
            Act::Mail => ("mcp__mail__send", json!({"to": "x"})),
        };
        let call = json!([{"type": "tool_use", "id": id, "name": name, "input": input}]);
        self.claude(
            "assistant",
            call,
            json!({"requestRef": id, "effort": "medium", "madeBy": "model"}),
        );
        let (text, more) = match (end, act) {
            (End::Prints(text), Act::Write(..)) => {
                (text.into(), json!({"toolResultWriteKind": "create"}))
            }
            (End::Prints(text), _) => {
                (text.into(), json!({"toolUseResult": {"stdout": text, "stderr": ""}}))
            }
            (End::Fails, _) => {
                ("Exit code 1".into(), json!({"toolUseResult": "Error: Exit code 1"}))
            }
            (End::Blocked(reason), _) => (
                format!("PreToolUse:{name} hook error: {reason}"),
                json!({"toolDenialKind": "permission-rule"}),
            ),
        };
        let is_error = !matches!(end, End::Prints(_));
        let result = json!({"tool_use_id": id, "type": "tool_result", "content": text, "is_error": is_error});
        self.claude("user", json!([result]), more);
    }

    fn codex_call(&mut self, act: Act, end: End) {
        let (id, is_code) = (self.id(), self.format == Format::CodexCode);
        let (text, code) = if let End::Prints(text) = end { (text, 0) } else { ("", 1) };
        let shell = |command: &str| {
            let url = format!("file://{}", self.cwd.display()).replace(' ', "%20");
            let item = json!({
                "type": "CommandExecution", "command": ["/bin/bash", "-lc", command], "cwd": url,
                "parsed_cmd": [{"type": "unknown", "cmd": command}], "source": "unified_exec_startup",
                "aggregated_output": text, "exit_code": code,
            });
            let arguments = json!({"cmd": command}).to_string();
            (json!({"type": "function_call", "name": "exec_command", "arguments": arguments}), item)
        };
        let patch = |verb: &str, path: &str, lines: &str, change: Value| {
            let input = format!("*** Begin Patch\n*** {verb} File: {path}\n{lines}*** End Patch\n");
            let changes = json!({self.cwd.join(path).to_str().unwrap(): change});
            let call = json!({"type": "custom_tool_call", "name": "apply_patch", "input": input});
            (call, json!({"type": "FileChange", "changes": changes}))
        };
        let marked =
            |mark, text: &str| text.lines().flat_map(|line| [mark, line, "\n"]).collect::<String>();
        let (mut call, item) = match act {
            Act::Shell(command) => shell(command),
            Act::Read(path) => shell(&format!("sed -n '1,200p' {path}")),
            Act::Write(path, text) => {
                patch("Add", path, &marked("+", text), json!({"type": "add", "content": text}))
            }
            Act::Edit(path, old, new) => {
                let lines = marked("-", old) + &marked("+", new);
                let change = json!({"type": "update", "unified_diff": format!("@@ -1 +1 @@\n{lines}"), "move_path": null});
                patch("Update", path, &format!("@@\n{lines}"), change)
            }
            Act::Mail => (
                json!({"type": "function_call", "name": "send", "namespace": "mcp__mail", "arguments": r#"{"to": "x"}"#}),
                json!({"type": "McpToolCall", "server": "mail", "tool": "send", "arguments": {"to": "x"}}),
            ),
        };
        if is_code {
            let input = call.get("arguments").unwrap_or(&call["input"]);
            let script = format!("text(await tools[{}]({input}))", call["name"]);
            call = json!({"type": "custom_tool_call", "name": "exec", "input": script});
        }
        let output_kind = format!("{}_output", call["type"].as_str().unwrap());
        self.codex("response_item", merged(call, json!({"call_id": id})));
        let (heading, output) = if let End::Blocked(reason) = end {
            ("Script failed\nOutput:\n", format!("Command blocked by PreToolUse hook: {reason}"))
        } else {
            let status = if code == 0 { "completed" } else { "failed" };
            let id = if is_code { format!("exec-{id}") } else { id.clone() };
            let item = merged(item, json!({"id": id, "status": status}));
            self.codex(
                "event_msg",
                json!({"type": "item_completed", "item": item, "started_at_ms": self.now}),
            );
            (
                "Script completed\nOutput:\n",
                format!("Process exited with code {code}\nOutput:\n{text}"),
            )
        };
        let parts = [heading, &output].map(|text| json!({"type": "input_text", "text": text}));
        let output = if is_code { json!(parts) } else { json!(output) };
        self.codex("response_item", json!({"type": output_kind, "call_id": id, "output": output}));
        self.codex(
            "event_msg",
            json!({"type": "token_count", "info": {"total_token_usage": {"input_tokens": 100}}}),
        );
    }

    fn gemini_call(&mut self, act: Act, end: End) {
        let id = self.id();
        let (name, args) = match act {
            Act::Shell(command) => ("run_shell_command", json!({"command": command})),
            Act::Read(path) => ("read_file", json!({"file_path": path})),
            Act::Write(path, text) => ("write_file", json!({"file_path": path, "content": text})),
            Act::Edit(path, old, new) => {
                ("replace", json!({"file_path": path, "old_string": old, "new_string": new}))
            }
            Act::Mail => ("mcp_mail_send", json!({"to": "x"})),
        };
        let (status, response) = match (end, act) {
            (End::Prints(_), Act::Write(path, _)) => (
                "success",
                json!({"output": format!("Successfully created and wrote to new file: {path}.")}),
            ),
            (End::Prints(text), _) => ("success", json!({"output": format!("Output: {text}")})),
            (End::Fails, _) => ("success", json!({"output": "Output: (empty)\nExit Code: 1"})),
            (End::Blocked(reason), _) => {
                ("error", json!({"error": format!("Tool execution blocked: {reason}")}))
            }
        };
        let call =
            json!({"id": format!("{name}_0"), "name": name, "args": args, "status": "scheduled"});
        let result =
            json!([{"functionResponse": {"id": call["id"], "name": name, "response": response}}]);
        self.gemini(&id, "gemini", json!({"content": "", "thoughts": []}));
        self.gemini(&id, "gemini", json!({"content": "", "toolCalls": [call]}));
        let call = merged(call, json!({"status": status, "result": result}));
        self.gemini(&id, "gemini", json!({"content": "", "toolCalls": [call]}));
        self.gemini(&self.id(), "user", json!({"content": result}));
    }
}

fn merged(mut object: Value, more: Value) -> Value {
    let Value::Object(more) = more else { panic!("not an object") };
    object.as_object_mut().unwrap().extend(more);
    object
}
