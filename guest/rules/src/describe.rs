//! Describes a call's effects for people and for policies.

use crate::breach::{Chain, Deed};
use crate::effects::{Fact, Origin, joined};
use crate::text::{readable, shorten};
use crate::{Effects, Site};
use intent_review_words::{phrase, tr};

impl Effects {
    /// The packages that a command names, or that an edit adds to a manifest. This does not read the manifest on disk.
    pub fn packages(&self) -> Vec<String> {
        let named = self.notes.iter().filter_map(|note| match &note.fact {
            Fact::Package { name, .. } => Some(readable(name)),
            _ => None,
        });
        named.chain(self.changes().flat_map(|touch| crate::manifest::added(touch, None))).collect()
    }

    /// One line for each effect. One that comes from an opened script starts with the way there.
    pub fn describe(&self, site: &Site) -> Vec<String> {
        let line = |origin: &Origin, what: &dyn std::fmt::Display| {
            format!("{}{what}", Chain(origin.via.to_vec()))
        };
        let runs = self.runs.iter().filter(|run| !run.wrapper);
        let mut lines: Vec<String> = runs
            .map(|run| line(&run.origin, &tr!("runs {}", shorten(&joined(&run.words)))))
            .collect();
        for touch in &self.touches {
            let files = site.target(touch.files.path().as_str());
            lines.push(line(&touch.origin, &Deed::Touches { access: touch.access, files }));
            let packages = crate::manifest::added(touch, None);
            lines.extend(
                packages
                    .into_iter()
                    .map(|name| Deed::AddsPackage { name, manifest: None }.to_string()),
            );
        }
        lines.extend(self.notes.iter().map(|note| line(&note.origin, &Deed::from(&note.fact))));
        if self.background {
            lines.push(phrase!("leaves a process running").to_owned());
        }
        lines.dedup();
        lines
    }
}
