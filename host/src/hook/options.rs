//! The hook's arguments. Building clap's parser would cost every tool call more than reading them does.

use crate::adapter::Host;
use anyhow::{Result, bail};
use clap::ValueEnum;
use intent_review_install::Scope;
use std::ffi::OsString;

pub(super) struct Options {
    /// Claude Code when none is named, so that even that mistake gets a reply.
    pub host: Host,
    pub scope: Scope,
    pub wake: bool,
    mistake: Option<String>,
}

impl Options {
    /// Reads all that it can. `check` reports the rest.
    pub fn parse(arguments: &[OsString]) -> Self {
        let mut options =
            Self { host: Host::Claude, scope: Scope::User, wake: false, mistake: None };
        let mut host = None;
        let mut words =
            arguments.iter().flat_map(|word| word.to_str().unwrap_or("?").splitn(2, '='));
        while let Some(word) = words.next() {
            match word {
                "--wake" => options.wake = true,
                "--host" => host = words.next().and_then(|name| Host::from_str(name, false).ok()),
                "--scope" => match words.next() {
                    Some("project") => options.scope = Scope::Project,
                    Some("user") => options.scope = Scope::User,
                    _ => options.mistake = Some("--scope must be user or project".into()),
                },
                _ => options.mistake = Some(format!("it takes no argument {word:?}")),
            }
        }
        match host {
            Some(host) => options.host = host,
            None => options.mistake = Some("it needs --host claude, codex or gemini".into()),
        }
        options
    }

    pub fn check(&self) -> Result<()> {
        match &self.mistake {
            Some(mistake) => {
                bail!("the hook command in the harness's settings is wrong: {mistake}")
            }
            None => Ok(()),
        }
    }
}
