//! An `add` that quotes an instruction file. It is the only entry that may, so a file can only
//! restrict.

use super::entry::Draft;
use crate::adoption::Sentences;
use crate::input::WrittenConstraint;
use crate::messages::Mistake;
use crate::state::{Constraint, Session, Source};
use intent_review_rules::composed;
use intent_review_tree::InstructionFile;

impl Draft<'_> {
    fn files(&self) -> &[InstructionFile] {
        self.session.following.adoption.as_ref().map_or(&[], |adoption| &adoption.files)
    }

    /// The file under review that has this quote. Models forget to name it.
    pub(super) fn file_quoted(&self, quote: &str) -> Option<String> {
        let file = self.files().iter().find(|file| Sentences::of(&file.blocks).has(quote))?;
        Some(file.at.name.clone())
    }

    fn file_named(&self, name: &str) -> Result<InstructionFile, Mistake> {
        let (facts, home) = (self.cx.facts, self.cx.event.harness.home.as_deref());
        let whole = |name: &str| {
            let path = match name.strip_prefix("~/").zip(home) {
                Some((rest, home)) => format!("{home}/{rest}"),
                None if name.starts_with('/') => name.to_owned(),
                None => facts.absolute(name.trim_start_matches("./")),
            };
            composed(&path).into_owned()
        };
        let is_meant = |file: &&InstructionFile| {
            [&file.at.name].into_iter().chain(&file.aliases).any(|own| whole(own) == whole(name))
        };
        self.files().iter().find(is_meant).cloned().ok_or_else(|| {
            match self.files().iter().map(|file| file.at.name.clone()).collect::<Vec<_>>() {
                names if names.is_empty() => Mistake::NoFileIsUnderReview,
                names => Mistake::FileIsNotUnderReview { name: name.to_owned(), names },
            }
        })
    }

    pub(super) fn adopt(&mut self, written: &WrittenConstraint, name: &str) -> Result<(), Mistake> {
        let (file, mut constraint) = (self.file_named(name)?, written.to_new()?);
        // The model was given the file as a quotation, and may have copied its marks.
        for text in [&mut constraint.text, &mut constraint.source_quote] {
            *text = text.trim_start_matches("> ").replace("\n> ", "\n");
        }
        let quote = &constraint.source_quote;
        if quote.is_empty() {
            return Err(Mistake::Missing("source_quote"));
        }
        if !Sentences::of(&file.blocks).has(quote) {
            return Err(Mistake::QuoteIsNotInFile { quote: quote.clone(), file: file.at.name });
        }
        if constraint.this_turn {
            return Err(Mistake::PinWithUntil);
        }
        if constraint.rules.iter().any(|rule| rule.policy().is_some()) {
            return Err(Mistake::PolicyFromFile);
        }
        let source = Source::from(file.kind);
        let constraint = Constraint { source, source_file: Some(file.at.name), ..constraint };
        let (mut new, mut unmatched) = self.vetted(constraint.clone(), &[])?;
        if source.is_everywhere() {
            // Its paths must not be made relative to the project that it happens to be adopted in.
            (new, unmatched) = (constraint, Vec::new());
        }
        if !file.folder.is_empty() || !file.paths.is_empty() {
            let site = &self.cx.site();
            let confined =
                new.rules.drain(..).map(|it| it.confined(&file.folder, &file.paths, site));
            new.rules = confined.collect();
            unmatched = new.rules.iter().flat_map(|rule| rule.unmatched_paths(site)).collect();
        }
        self.require_free(&new)?;
        self.report(&new, unmatched);
        self.adopted.push(new);
        Ok(())
    }

    /// The same sentence may be adopted again under its id, if it loses none of its rules.
    fn require_free(&self, new: &Constraint) -> Result<(), Mistake> {
        let all = || self.session.constraints.iter().chain(&self.adopted);
        let is_kept = |old: &Constraint| old.is_adopted() && new.supersedes(old);
        if all().any(|old| old.id == new.id && !is_kept(old)) {
            return Err(Mistake::IdTaken {
                id: new.id.clone(),
                free: Constraint::free_id("f", all()),
            });
        }
        if all().count() >= Session::MAX_CONSTRAINTS {
            return Err(Mistake::TooManyConstraints { limit: Session::MAX_CONSTRAINTS });
        }
        Ok(())
    }
}
