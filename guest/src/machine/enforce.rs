//! Judges a call by the constraints' rules, and words the result.

use crate::facts::Facts;
use crate::state::Constraint;
use crate::text::{MARK, ends, excerpt, short_digest};
use crate::wit::types::{Action, Call, Fact, Level, Need, PolicyRequest, WrittenFile};
use intent_review_rules::{self as rules, Breach, Disk, Effect, Effects, PlaceKind, Rule, Site};

/// A denial spells out this many breaches. More would only bury the first.
const SHOWN: usize = 5;

pub struct Finding<'a> {
    pub constraint: &'a Constraint,
    pub rule: &'a Rule,
    pub effect: Effect,
    pub breach: Breach,
}

pub fn to_rules(call: &Call) -> rules::Call<'_> {
    let action = match &call.action {
        Action::Shell(shell) => rules::Action::Shell(&shell.command),
        Action::Read(path) => rules::Action::Read(path),
        Action::Search(search) => {
            rules::Action::Search { path: &search.path, glob: search.glob.as_deref() }
        }
        Action::Write(write) => rules::Action::Write { path: &write.path, text: &write.text },
        Action::Edit(edit) => {
            let replacements =
                edit.replacements.iter().map(|one| (one.old.as_str(), one.new.as_str())).collect();
            rules::Action::Edit { path: &edit.path, replacements }
        }
        Action::Patch(patch) => rules::Action::Patch(patch),
        Action::Converse | Action::ProposePlan | Action::Inspect | Action::Delegate => {
            rules::Action::Inert
        }
        Action::Other(arguments) => rules::Action::Other(arguments),
    };
    rules::Call { tool: &call.tool, cwd: &call.cwd, action }
}

/// The command, patch, path or arguments that say most about the call.
fn subject(call: &Call) -> &str {
    match &call.action {
        Action::Shell(shell) => shell.command.trim(),
        Action::Read(text) | Action::Patch(text) | Action::Other(text) => text,
        Action::Search(search) => &search.path,
        Action::Write(write) => &write.path,
        Action::Edit(edit) => &edit.path,
        Action::Converse | Action::ProposePlan | Action::Inspect | Action::Delegate => "",
    }
}

pub fn summary(call: &Call) -> String {
    match call.action {
        Action::Shell(_) => excerpt(subject(call), 200),
        _ => excerpt(&format!("{} {}", call.tool, excerpt(subject(call), 200)), 200),
    }
}

/// The same for two calls that would do the same.
pub fn call_digest(call: &Call) -> String {
    let mut parts = vec![call.tool.as_str(), &call.cwd, subject(call)];
    match &call.action {
        Action::Write(write) => parts.push(&write.text),
        Action::Edit(edit) => {
            parts.extend(edit.replacements.iter().flat_map(|one| [one.old.as_str(), &one.new]))
        }
        _ => {}
    }
    short_digest(&parts)
}

/// Whether the call could touch our folder or run our program.
pub fn may_concern_us(call: &Call) -> bool {
    subject(call).contains("intent-review") || call.cwd.contains("/.intent-review")
}

/// The error is the reason for a denial.
pub fn analyse(call: &Call, site: &Site) -> Result<Effects, String> {
    rules::analyse(&to_rules(call), site).map_err(|cause| {
        format!("{MARK} This call cannot be checked against the user's constraints: {cause}. Split it into smaller calls.")
    })
}

/// The reason to deny a call that would do what only the user may.
pub fn tampering(effects: &Effects, site: &Site) -> Option<String> {
    let Breach { part, what } = rules::tampering(effects, site)?;
    Some(format!(
        "{MARK} `{}` {}. intent-review's files and that kind of command are the user's alone. If it is needed, ask them to do it.",
        excerpt(&part, 200),
        excerpt(&what, 300)
    ))
}

/// Every breach, the gravest first.
pub fn findings<'a>(
    constraints: &'a [Constraint],
    satisfied: &[String],
    call: &Call,
    effects: &Effects,
    site: &Site,
    facts: &Facts,
) -> Vec<Finding<'a>> {
    let seen = to_rules(call);
    let mut found = Vec::new();
    for constraint in constraints {
        for rule in &constraint.rules {
            let outcome = match rule.policy() {
                Some((name, config)) => {
                    consult(name, config, call, effects, facts).map(|(effect, what)| {
                        // The rule's effect caps a ruling, but a policy that failed has judged nothing.
                        (
                            effect.map_or(Effect::Deny, |effect| effect.min(rule.effect())),
                            Breach { part: summary(call), what },
                        )
                    })
                }
                None => rules::judge(rule, &seen, effects, site, satisfied)
                    .map(|breach| (rule.effect(), breach)),
            };
            if let Some((effect, breach)) = outcome {
                let at = found
                    .iter()
                    .position(|other: &Finding| other.effect < effect)
                    .unwrap_or(found.len());
                found.insert(at, Finding { constraint, rule, effect, breach });
            }
        }
    }
    found
}

/// A policy's objection, if it has one. With no effect, it could not be run.
fn consult(
    name: &str,
    config: String,
    call: &Call,
    effects: &Effects,
    facts: &Facts,
) -> Option<(Option<Effect>, String)> {
    let shown = |path: &str| match path == facts.situation.project_root {
        true => ".".to_owned(),
        false => facts.relative(path).unwrap_or(path).to_owned(),
    };
    let written = |(path, text): (String, Option<String>)| {
        let existed = facts.locate(&path).is_none_or(|place| place.kind != PlaceKind::Missing);
        WrittenFile { path: shown(&path), existed, text }
    };
    let writes = effects.writes().into_iter().map(written).collect();
    if !facts.complete() {
        return None;
    }
    let key = format!("policy {name} {config}");
    let request = || PolicyRequest {
        name: name.to_owned(),
        config,
        tool: call.tool.clone(),
        input: subject(call).to_owned(),
        reads: effects.reads().iter().map(|path| shown(path)).collect(),
        writes,
        removes: effects.removes().iter().map(|path| shown(path)).collect(),
        commands: effects.commands(),
        packages: effects.packages(),
    };
    let (effect, reason) = match facts.ask(key, || Need::Policy(request())) {
        Some(Fact::Ruling(ruling)) => match ruling.level {
            Level::Pass => return None,
            Level::Warn => (Effect::Warn, &ruling.reason),
            Level::Ask => (Effect::Ask, &ruling.reason),
            Level::Deny => (Effect::Deny, &ruling.reason),
        },
        Some(Fact::Failed(cause)) => {
            return Some((None, format!("could not be judged by policy {name}: {cause}")));
        }
        _ => {
            return Some((
                None,
                format!("could not be judged by policy {name}: this host runs no policies"),
            ));
        }
    };
    Some((Some(effect), format!("is flagged by policy {name}: {reason}")))
}

/// The user's words, the part of the call that breaks them, and what is still possible.
pub fn explain(findings: &[Finding]) -> String {
    let gravest = findings.first().map_or(Effect::Warn, |finding| finding.effect);
    let mut text = match gravest {
        Effect::Deny => format!("{MARK} This call breaks a constraint, so it was not run."),
        Effect::Ask => {
            format!("{MARK} This call needs the user's approval, or it breaks a constraint.")
        }
        Effect::Warn => "This call may go against a constraint.".to_owned(),
    };
    for Finding { constraint, rule, breach, .. } in findings.iter().take(SHOWN) {
        let (part, what) = (excerpt(&breach.part, 200), excerpt(&breach.what, 600));
        text += &format!(
            "\n{}: {}\n`{part}` {what}. {}",
            constraint.id,
            ends(&constraint.words(), 4000),
            rule.remains()
        );
    }
    text
}
