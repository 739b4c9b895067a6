//! The hook's arguments. They are read with `lexopt`, because building clap's parser for the whole
//! command line would slow every tool call down.

use crate::harness::Host;
use crate::install::Scope;
use anyhow::{Context, Result, bail};
use clap::ValueEnum;
use lexopt::{Arg, Parser};
use std::ffi::OsString;

pub(super) struct Options {
    /// This is Claude Code when no harness is named, so that even that mistake gets a reply.
    pub host: Host,
    pub scope: Scope,
    pub wake: bool,
    /// With `wake`, look for a response once instead of waiting for one.
    pub once: bool,
    mistake: Option<anyhow::Error>,
}

impl Options {
    /// Reads on after a mistake, because the reply that reports it must suit the harness.
    pub fn parse(arguments: &[OsString]) -> Self {
        let (mut host, mut scope, mut wake, mut mistake) = (None, Scope::User, false, None);
        let mut once = false;
        let mut parser = Parser::from_args(arguments);
        let mut read_one = || -> Result<bool> {
            match parser.next()? {
                Some(Arg::Long("wake")) => wake = true,
                Some(Arg::Long("once")) => once = true,
                Some(Arg::Long("host")) => {
                    let name = parser.value()?;
                    host = Host::with_hooks().find(|host| name == host.name());
                }
                Some(Arg::Long("scope")) => {
                    let named = Scope::from_str(&parser.value()?.to_string_lossy(), false);
                    scope = named.ok().context("--scope must be user or project")?;
                }
                Some(other) => bail!(other.unexpected()),
                None => return Ok(false),
            }
            Ok(true)
        };
        while read_one().unwrap_or_else(|error| {
            mistake = Some(error);
            true
        }) {}
        if host.is_none() {
            let names: Vec<_> = Host::with_hooks().map(Host::name).collect();
            mistake = Some(anyhow::anyhow!("--host must be one of {}", names.join(", ")));
        }
        Self { host: host.unwrap_or(Host::Claude), scope, wake, once, mistake }
    }

    /// Fails if the arguments had a mistake.
    pub fn check(&self) -> Result<()> {
        match &self.mistake {
            Some(mistake) => {
                bail!("the hook command in the harness's settings is wrong: {mistake}")
            }
            None => Ok(()),
        }
    }
}
