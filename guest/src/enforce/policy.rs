//! Asks the host for a policy component's ruling on a call.

use super::Trial;
use crate::messages::Objection;
use crate::wit::types::{Fact, Level, Need, PolicyRequest, WrittenFile};
use intent_review_rules::{Disk, PlaceKind, Policy, Severity};

/// The policy's objection, if it has one. Its ruling is never graver than `cap`, but a policy that
/// cannot be run has judged nothing, so that always denies.
pub fn consult(policy: &Policy, cap: Severity, trial: &Trial) -> Option<(Severity, Objection)> {
    let (Policy { name, config, .. }, Trial { call, effects, facts, site, .. }) = (policy, trial);
    let effects = policy.part_of(&call.for_rules(), effects, site)?;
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
    let key = format!("policy {} {}", policy.key(), call.digest());
    let request = || PolicyRequest {
        name: name.to_owned(),
        config: config.to_string(),
        tool: call.tool.clone(),
        input: call.subject().to_owned(),
        reads: effects.reads().iter().map(|path| shown(path)).collect(),
        writes,
        removes: effects.removes().iter().map(|path| shown(path)).collect(),
        commands: effects.commands(),
        packages: effects.packages(),
    };
    let answer = facts.ask(key, || Need::Policy(request()));
    let (call, policy) = (call.summary(), name.to_owned());
    let cause = match answer {
        Some(Fact::Ruling(ruling)) => {
            let severity = match ruling.level {
                Level::Pass => return None,
                Level::Warn => Severity::Warn,
                Level::Ask => Severity::Ask,
                Level::Deny => Severity::Deny,
            };
            let reason = ruling.reason.clone();
            return Some((severity.min(cap), Objection::Flagged { call, policy, reason }));
        }
        Some(Fact::Failed(cause)) => Some(cause.clone()),
        _ => None,
    };
    Some((Severity::Deny, Objection::PolicyFailed { call, policy, cause }))
}
