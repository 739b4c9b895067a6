//! `policy`: installs the user's policy components, and tries them on commands.

use super::context::Context;
use super::output::{Failure, print, print_json};
use super::{check, text};
use crate::DataDir;
use crate::policy::Policy;
use crate::project::Checked;
use crate::terminal::line;
use anyhow::{Context as _, Result, ensure};
use clap::Subcommand;
use intent_review_words::{phrase, tr};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

fn see_list() -> &'static str {
    phrase!("`intent-review policy list` shows the installed policies")
}

#[derive(Subcommand)]
pub(super) enum PolicyCommand {
    /// Install a policy component. It has no effect until a rule names it
    Add {
        /// The name that rules will use for it. An earlier policy of this name is replaced
        name: String,
        /// The .wasm file
        file: PathBuf,
    },
    /// List the installed policies
    List {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Uninstall a policy. A rule that still names it will deny the calls that the policy would have checked, unless the rule is global
    Remove { name: String },
    /// Show an installed policy's verdict on shell commands, without running them
    Test {
        name: String,
        /// The shell commands, each as one argument
        #[arg(required = true, value_name = "COMMAND")]
        commands: Vec<String>,
        /// The `config` to give the policy, as a rule would
        #[arg(long, value_name = "JSON", value_parser = |text: &str| text.parse::<Value>())]
        config: Option<Value>,
        /// Fail unless every verdict is this one
        #[arg(long, value_name = "VERDICT", value_parser = ["pass", "warn", "ask", "deny"])]
        expect: Option<String>,
    },
}

pub(super) fn run(command: PolicyCommand) -> Result<()> {
    let data = super::context::data_dir()?;
    match command {
        PolicyCommand::Add { name, file } => add(&data, &name, &file),
        PolicyCommand::List { json } => list(&data, json),
        PolicyCommand::Remove { name } => {
            let removed = Policy::named(&data, &name).and_then(|policy| policy.remove());
            removed.context(Failure::new(tr!("cannot remove policy {name}"), see_list()))?;
            print(&tr!(
                "Removed policy {name}. A rule that still names it will deny the calls that the policy would have checked. \
                 A global rule is not checked instead. `intent-review status` lists both kinds."
            ))
        }
        PolicyCommand::Test { name, commands, config, expect } => {
            test(&name, commands, config, expect.as_deref())
        }
    }
}

/// Compiles each policy for this version's engine. A broken policy is reported, and does not stop
/// an update.
pub(super) fn compile_all(data: &DataDir) -> Result<()> {
    for policy in Policy::all(data) {
        if let Err(error) = policy.compile() {
            print(&line(&tr!("Policy {} could not be compiled: {error:#}", policy.name)))?;
        }
    }
    Ok(())
}

fn add(data: &DataDir, name: &str, file: &Path) -> Result<()> {
    let policy = Policy::named(data, name).context(Failure::new(
        tr!("cannot use the name {name:?}"),
        phrase!("choose another name"),
    ))?;
    let replaces = policy.is_installed();
    let hint = phrase!("nothing was changed; docs/policies.md shows how to build a policy");
    let sha256 = policy
        .install(file)
        .context(Failure::new(tr!("cannot add {} as policy {name}", file.display()), hint))?;
    let done = match replaces {
        true => tr!("Replaced policy {name}, with SHA-256 {sha256}."),
        false => tr!("Added policy {name}, with SHA-256 {sha256}."),
    };
    let next = tr!(
        "To switch it on in a project:\n  intent-review constraint add 'WHAT IT ENFORCES' --pin --rule '{}'",
        rule(name, None)
    );
    print(&format!("{done} {next}"))
}

fn list(data: &DataDir, wants_json: bool) -> Result<()> {
    let (mut lines, mut objects) = (Vec::new(), Vec::new());
    for policy in Policy::all(data) {
        let (sha256, problem) =
            (policy.pin().ok(), policy.load().err().map(|error| error.to_string()));
        lines.push(format!(
            "{}  {}",
            policy.name,
            problem.as_deref().or(sha256.as_deref()).unwrap_or_default()
        ));
        objects.push(json!({"name": policy.name, "sha256": sha256, "problem": problem}));
    }
    match (wants_json, lines.is_empty()) {
        (true, _) => print_json(&json!({"policies": objects})),
        (false, true) => print(phrase!("No policies are installed.")),
        (false, false) => print(&lines.join("\n")),
    }
}

fn test(
    name: &str,
    commands: Vec<String>,
    config: Option<Value>,
    expect: Option<&str>,
) -> Result<()> {
    let context = Context::project()?;
    let mut unexpected = Vec::new();
    for command in commands {
        let trial = check::from_command(command.clone(), vec![rule(name, config.clone())])?;
        let Checked { judgement, policy_failed } = context.check(trial)?;
        print(&format!("$ {}\n{}", line(&command), text::judgement(&judgement)))?;
        // A crash is a denial too, and must not satisfy `--expect deny`.
        ensure!(
            !policy_failed,
            Failure::new(tr!("policy {name} gave no ruling"), phrase!("the cause is above"))
        );
        if expect.is_some_and(|level| level != text::level(judgement.ruling.level)) {
            unexpected.push(command);
        }
    }
    ensure!(
        unexpected.is_empty(),
        Failure::new(
            tr!(
                "the verdict was not {} for: {}",
                expect.unwrap_or_default(),
                unexpected.join("; ")
            ),
            phrase!("each verdict is above, with what was seen in the call")
        )
    );
    Ok(())
}

fn rule(name: &str, config: Option<Value>) -> String {
    match config {
        Some(config) => json!({"kind": "policy", "name": name, "config": config}),
        None => json!({"kind": "policy", "name": name}),
    }
    .to_string()
}
