//! Gives calls to the component in batches.

use super::places::Places;
use super::tally::{Source, Tally, locked};
use crate::cli::output::Failure;
use crate::path::to_text;
use crate::wit::audit::{Batch, PastCall};
use crate::wit::types::{Answer, Fact};
use crate::{Project, data_dir, harness};
use anyhow::{Context, Result};
use intent_review_words::phrase;
use std::mem;
use std::sync::Mutex;

const BATCH_CALLS: usize = 256;
const BATCH_BYTES: usize = 1 << 20;
/// Answers are kept for later batches, but each costs time in every round. So only the first are,
/// which include those that every call needs.
const KEPT_ANSWERS: usize = 200;
const KEPT_BYTES: usize = 1 << 20;

pub(super) struct Judge<'a> {
    project: &'a Project<'a>,
    tally: &'a Mutex<Tally>,
    batch: Batch,
    /// One for each call of the batch.
    sources: Vec<Source>,
    bytes: usize,
    answers: Vec<Answer>,
}

impl<'a> Judge<'a> {
    pub fn new(project: &'a Project<'a>, tally: &'a Mutex<Tally>) -> Self {
        let batch = Batch {
            rules: locked(tally).checked().map(|rule| rule.json.clone()).collect(),
            calls: Vec::new(),
            memory: String::new(),
            scratch_folders: harness::scratch_folders_from(project.root()),
            home: data_dir::home().map(|home| to_text(&home)),
        };
        Self { project, tally, batch, sources: Vec::new(), bytes: 0, answers: Vec::new() }
    }

    pub fn add(
        &mut self,
        call: PastCall,
        source: Source,
        bytes: usize,
        places: &Places,
    ) -> Result<()> {
        self.batch.calls.push(call);
        self.sources.push(source);
        self.bytes += bytes;
        if self.sources.len() >= BATCH_CALLS || self.bytes >= BATCH_BYTES {
            self.flush(places)?;
        }
        Ok(())
    }

    pub fn end_transcript(&mut self, places: &Places) -> Result<()> {
        self.flush(places)?;
        self.batch.memory.clear();
        Ok(())
    }

    fn flush(&mut self, places: &Places) -> Result<()> {
        let sources = mem::take(&mut self.sources);
        self.bytes = 0;
        if !sources.is_empty() && self.judge(&sources, places).is_err() {
            // One call that stops the component must not hide the others.
            for (call, source) in mem::take(&mut self.batch.calls).into_iter().zip(sources) {
                let is_context = call.is_context;
                self.batch.calls = vec![call];
                if self.judge(&[source], places).is_err() {
                    locked(self.tally).unjudged += usize::from(!is_context);
                    self.batch.calls.clear();
                    self.judge(&[], places).context(Failure::new(
                        phrase!("cannot judge past calls"),
                        phrase!("`intent-review doctor` looks for the cause"),
                    ))?;
                }
            }
        }
        self.batch.calls.clear();
        Ok(())
    }

    fn judge(&mut self, sources: &[Source], places: &Places) -> Result<()> {
        let size = |answer: &Answer| match &answer.fact {
            Fact::Text(text) => text.len(),
            Fact::Entries(names) => names.iter().map(String::len).sum(),
            _ => 0,
        };
        self.answers.truncate(KEPT_ANSWERS);
        if self.answers.iter().map(size).sum::<usize>() > KEPT_BYTES {
            self.answers.clear();
        }
        let redirect = |need| places.redirect(need);
        let judgement = self.project.judge_past(&self.batch, &mut self.answers, &redirect)?;
        locked(self.tally).take_in(&self.batch.calls, sources, &judgement);
        self.batch.memory = judgement.memory;
        Ok(())
    }
}
