//! Hook output. Codex ignores a whole reply that has one key too many, so only what is set is written.

use serde_json::{Map, Value, json};

use crate::wit::hooks::{Decision, Verdict};

pub struct Reply<'a> {
    event: &'a str,
    top: Map<String, Value>,
    specific: Map<String, Value>,
}

impl<'a> Reply<'a> {
    pub fn new(event: &'a str) -> Self {
        Reply { event, top: Map::new(), specific: Map::new() }
    }

    /// A verdict in the form that Claude Code defined and Codex took over.
    pub fn in_claude_form(event: &'a str, verdict: &Verdict) -> Self {
        let mut reply = Reply::new(event);
        match &verdict.decision {
            Decision::Pass => {}
            Decision::Deny(reason) => reply.permission("deny", reason),
            Decision::Ask(reason) => reply.permission("ask", reason),
            Decision::Substitute(command) => {
                reply.set_specific("permissionDecision", "allow");
                reply.set_specific("updatedInput", json!({ "command": command }));
            }
            Decision::KeepGoing(reason) | Decision::Withhold(reason) => {
                reply.decision("block", reason)
            }
        }
        if let Some(context) = &verdict.context {
            reply.set_specific("additionalContext", context.as_str());
        }
        reply.tell_user(verdict);
        reply
    }

    pub fn set(&mut self, key: &str, value: impl Into<Value>) {
        self.top.insert(key.to_owned(), value.into());
    }

    /// Sets a key of `hookSpecificOutput`.
    pub fn set_specific(&mut self, key: &str, value: impl Into<Value>) {
        self.specific.insert(key.to_owned(), value.into());
    }

    pub fn take_specific(&mut self, key: &str) -> Option<Value> {
        self.specific.remove(key)
    }

    pub fn decision(&mut self, decision: &str, reason: &str) {
        self.set("decision", decision);
        self.set("reason", reason);
    }

    pub fn permission(&mut self, decision: &str, reason: &str) {
        self.set_specific("permissionDecision", decision);
        self.set_specific("permissionDecisionReason", reason);
    }

    pub fn tell_user(&mut self, verdict: &Verdict) {
        if let Some(text) = verdict.notice.as_ref().or(verdict.alert.as_ref()) {
            self.set("systemMessage", text.as_str());
        }
    }

    pub fn finish(mut self) -> Option<Value> {
        if !self.specific.is_empty() {
            self.set_specific("hookEventName", self.event);
            self.top.insert("hookSpecificOutput".to_owned(), self.specific.into());
        }
        (!self.top.is_empty()).then(|| self.top.into())
    }
}

/// The reply as one line of JSON, with everything but ASCII escaped. Gemini CLI decodes each piece
/// of a hook's output by itself, which would corrupt a character that lies across two pieces.
pub fn line(reply: &Value) -> String {
    let mut line = String::new();
    for character in reply.to_string().chars() {
        if character.is_ascii() {
            line.push(character);
        } else {
            let mut units = [0; 2];
            line.extend(character.encode_utf16(&mut units).iter().map(|it| format!("\\u{it:04x}")));
        }
    }
    line + "\n"
}
