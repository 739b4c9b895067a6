//! Hook entries: the commands that start the program, and their place in a settings file.

use crate::NAME;
use crate::install::Scope;
use crate::install::edit::Part;
use crate::install::machine::quoted;
use crate::install::problem::Result;
use crate::install::settings::{self, Settings};
use intent_review_words::{phrase, tr};
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode};
use jsonc_parser::json;
use std::path::Path;

/// The shell's spelling of the link to the installed program. It must find the data directory as
/// `DataDir::from_env` does. It uses `:=` because Gemini CLI expands `${A:-b}` in its settings by
/// itself, and gets nested ones wrong.
const CURRENT: &str = r#""${INTENT_REVIEW_HOME:=${XDG_DATA_HOME:=$HOME/.local/share}/intent-review}/bin/intent-review""#;

/// One row of a harness's hook table.
pub(crate) struct Hook {
    pub event: &'static str,
    /// Arguments after `hook --host NAME`.
    pub flags: &'static [&'static str],
    /// The handler's other keys.
    pub options: Vec<(&'static str, CstInputValue)>,
}

impl Hook {
    pub fn on(event: &'static str) -> Self {
        Self { event, flags: &[], options: Vec::new() }
    }

    pub fn with(mut self, key: &'static str, value: impl Into<CstInputValue>) -> Self {
        self.options.push((key, value.into()));
        self
    }
}

/// How a hook starts the program.
#[derive(Clone, Copy)]
pub(crate) enum Launch<'a> {
    /// The harness runs this file directly, without a shell.
    Direct(&'a Path),
    /// The harness runs this file through a shell of any kind.
    Shell(&'a Path),
    /// A POSIX shell runs this file, and does nothing if the file is gone.
    Guarded(&'a Path),
    /// A POSIX shell runs whichever copy the user has installed, if any. This suits settings that a
    /// team shares.
    Shared,
    /// This works like `Shared`, for a harness that uses the login shell, which may be fish.
    SharedInAnyShell,
    /// A POSIX shell runs this file, or else whichever copy the user has installed, and succeeds
    /// whatever becomes of it. This suits a harness that denies every call when a hook fails, and
    /// that shows the user a line of progress.
    NeverFailing(Option<&'a Path>),
}

pub(crate) struct Hooks<'a> {
    pub host: &'static str,
    pub table: Vec<Hook>,
    pub launch: Launch<'a>,
    pub scope: Scope,
}

impl Hooks<'_> {
    /// The value of `hooks` in a plugin's hook file.
    pub fn to_json(&self) -> CstInputValue {
        CstInputValue::Object(
            self.groups()
                .into_iter()
                .map(|(event, group)| (event.into(), json!([group])))
                .collect(),
        )
    }

    /// One matcher group for each event.
    fn groups(&self) -> Vec<(&'static str, CstInputValue)> {
        let events = self.table.chunk_by(|a, b| a.event == b.event);
        let group = |rows: &[Hook]| {
            let handlers = CstInputValue::Array(rows.iter().map(|row| self.handler(row)).collect());
            Some((rows.first()?.event, json!({ "hooks": handlers })))
        };
        events.filter_map(group).collect()
    }

    fn handler(&self, hook: &Hook) -> CstInputValue {
        let scope: &[&str] =
            if self.scope == Scope::Project { &["--scope", "project"] } else { &[] };
        let args = [&["hook", "--host", self.host], scope, hook.flags].concat();
        // A user without the program is told once in each session. The hook must still succeed, or
        // Gemini CLI would block every prompt. The notice is part of the installed command, so
        // rewording it would make every installation look out of date.
        let init = [&["init", "--host", self.host], scope].concat().join(" ");
        let notice = format!(
            "{NAME} is set up here but not installed, so it is off. Install it and run: {NAME} {init}"
        );
        let never_failing = |program: &str| {
            let tell = |text: &str| format!(r#"echo '{{"type":"progress","message":"{text}"}}'"#);
            let missing = if hook.event == "SessionStart" { tell(&notice) } else { ":".into() };
            let failed = tell(&format!(
                "{NAME} has failed, so this step was not checked. To find the cause, run: {NAME} doctor"
            ));
            let run = format!(r#""$1" {} || {failed}"#, args.join(" "));
            format!(r#"set -- {program}; if [ -x "$1" ]; then {run}; else {missing}; fi"#)
        };
        let guarded = |program: &str| {
            let missing = match hook.event {
                "SessionStart" => {
                    format!(r#"{{ echo "{{\"systemMessage\":\"{notice}\"}}"; exit 0; }}"#)
                }
                _ => "exit 0".into(),
            };
            format!(r#"set -- {program}; [ -x "$1" ] || {missing}; exec "$1" {}"#, args.join(" "))
        };
        let command = match self.launch {
            Launch::Direct(file) => file.to_string_lossy().into_owned(),
            Launch::Shell(file) => format!("{} {}", quoted(file), args.join(" ")),
            Launch::Guarded(file) => guarded(&quoted(file)),
            Launch::Shared => guarded(CURRENT),
            Launch::SharedInAnyShell => format!("exec sh -c '{}'", guarded(CURRENT)),
            Launch::NeverFailing(file) => never_failing(&file.map_or(CURRENT.into(), quoted)),
        };
        let mut keys = vec![("type", json!("command")), ("command", command.into())];
        if let Launch::Direct(_) = self.launch {
            keys.push(("args", CstInputValue::Array(args.into_iter().map(Into::into).collect())));
        }
        CstInputValue::Object(
            keys.into_iter()
                .chain(hook.options.clone())
                .map(|(key, value)| (key.into(), value))
                .collect(),
        )
    }

    fn owns(&self, handler: &CstNode) -> bool {
        let ours = match self.launch {
            Launch::NeverFailing(_) => format!("then \"$1\" hook --host {} ", self.host),
            _ => format!("exec \"$1\" hook --host {} --scope project", self.host),
        };
        let value = handler.to_serde_value().unwrap_or_default();
        value["command"]
            .as_str()
            .is_some_and(|command| command.contains(NAME) && command.contains(&ours))
    }

    /// Our handlers in a file, each with its event, in an order that can be compared.
    fn found(&self, settings: &Settings) -> Vec<String> {
        let mut found = Vec::new();
        for event in settings
            .object
            .object_value("hooks")
            .map(|hooks| hooks.properties())
            .unwrap_or_default()
        {
            let groups = event.array_value().map(|groups| groups.elements()).unwrap_or_default();
            for handler in groups
                .iter()
                .filter_map(handlers)
                .flat_map(|all| all.elements())
                .filter(|it| self.owns(it))
            {
                found.push(format!("{:?} {:?}", event.decoded_name(), handler.to_serde_value()));
            }
        }
        found.sort();
        found
    }

    /// Removes our handlers, and each container that held nothing else.
    fn remove_from(&self, settings: &Settings) {
        let Some(hooks) = settings.object.object_value("hooks") else { return };
        let mut removed = false;
        for event in hooks.properties() {
            let Some(groups) = event.array_value() else { continue };
            for group in groups.elements() {
                let Some(all) = handlers(&group) else { continue };
                let ours: Vec<_> =
                    all.elements().into_iter().filter(|handler| self.owns(handler)).collect();
                if ours.is_empty() {
                    continue;
                }
                removed = true;
                ours.into_iter().for_each(CstNode::remove);
                if settings::is_bare(&all.into()) {
                    group.remove();
                    if settings::is_bare(&groups.clone().into()) {
                        event.clone().remove();
                    }
                }
            }
        }
        if let Some(key) =
            settings.object.get("hooks").filter(|_| removed && settings::is_bare(&hooks.into()))
        {
            key.remove();
        }
    }
}

fn handlers(group: &CstNode) -> Option<CstArray> {
    group.as_object()?.array_value("hooks")
}

impl Part for Hooks<'_> {
    fn add(&self, path: &Path, text: Option<&str>) -> Result<String> {
        let settings = Settings::parse(path, text)?;
        settings.require_single(&settings.object, "hooks")?;
        let wanted =
            Settings::parse(path, Some(&settings::render(json!({ "hooks": (self.to_json()) }))))?;
        if self.found(&settings) == self.found(&wanted) {
            return Ok(settings.text());
        }
        self.remove_from(&settings);
        let hooks = settings.object.object_value_or_create("hooks");
        let hooks = hooks.ok_or_else(|| settings.refuse(phrase!("\"hooks\" is not an object")))?;
        for (event, group) in self.groups() {
            settings.require_single(&hooks, event)?;
            let groups = hooks.array_value_or_create(event);
            groups
                .ok_or_else(|| settings.refuse(tr!("\"hooks.{event}\" is not an array")))?
                .append(group);
        }
        Ok(settings.text())
    }

    fn cut(&self, path: &Path, text: &str) -> Result<String> {
        let settings = Settings::parse(path, Some(text))?;
        if self.found(&settings).is_empty() {
            return Ok(text.to_owned());
        }
        self.remove_from(&settings);
        Ok(settings.text())
    }
}
