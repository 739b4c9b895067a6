//! Gives calls to the component in batches.

use super::places::Places;
use super::tally::{Source, Tally};
use crate::cli::output::Failure;
use crate::path::to_text;
use crate::wit::audit::{Batch, PastCall};
use crate::wit::types::{Answer, Fact};
use crate::{Project, data_dir, harness};
use anyhow::{Context, Result};
use std::mem;

const BATCH_CALLS: usize = 256;
const BATCH_BYTES: usize = 1 << 20;
/// Answers are kept for later batches until there are this many, or they are this large. The
/// component asks nothing more about the disk once it has been given 4,000.
const KEPT_ANSWERS: usize = 2_000;
const KEPT_BYTES: usize = 1 << 20;

pub(super) struct Judge<'a> {
    project: &'a Project<'a>,
    batch: Batch,
    /// One for each call of the batch.
    sources: Vec<Source>,
    bytes: usize,
    answers: Vec<Answer>,
}

impl<'a> Judge<'a> {
    pub fn new(project: &'a Project<'a>, tally: &Tally) -> Self {
        let batch = Batch {
            rules: tally.checked().map(|rule| rule.json.clone()).collect(),
            calls: Vec::new(),
            memory: String::new(),
            scratch_folders: harness::scratch_folders(),
            home: data_dir::home().map(|home| to_text(&home)),
        };
        Self { project, batch, sources: Vec::new(), bytes: 0, answers: Vec::new() }
    }

    pub fn add(
        &mut self,
        call: PastCall,
        source: Source,
        bytes: usize,
        places: &Places,
        tally: &mut Tally,
    ) -> Result<()> {
        self.batch.calls.push(call);
        self.sources.push(source);
        self.bytes += bytes;
        if self.sources.len() >= BATCH_CALLS || self.bytes >= BATCH_BYTES {
            self.flush(places, tally)?;
        }
        Ok(())
    }

    pub fn end_transcript(&mut self, places: &Places, tally: &mut Tally) -> Result<()> {
        self.flush(places, tally)?;
        self.batch.memory.clear();
        Ok(())
    }

    fn flush(&mut self, places: &Places, tally: &mut Tally) -> Result<()> {
        let sources = mem::take(&mut self.sources);
        self.bytes = 0;
        if !sources.is_empty() && self.judge(&sources, places, tally).is_err() {
            // One call that stops the component must not hide the others.
            for (call, source) in mem::take(&mut self.batch.calls).into_iter().zip(sources) {
                let is_context = call.is_context;
                self.batch.calls = vec![call];
                if self.judge(&[source], places, tally).is_err() {
                    tally.unjudged += usize::from(!is_context);
                    self.batch.calls.clear();
                    self.judge(&[], places, tally).context(Failure::new(
                        "cannot judge past calls",
                        "`intent-review doctor` looks for the cause",
                    ))?;
                }
            }
        }
        self.batch.calls.clear();
        Ok(())
    }

    fn judge(&mut self, sources: &[Source], places: &Places, tally: &mut Tally) -> Result<()> {
        let size = |answer: &Answer| match &answer.fact {
            Fact::Text(text) => text.len(),
            Fact::Entries(names) => names.iter().map(String::len).sum(),
            _ => 0,
        };
        if self.answers.len() > KEPT_ANSWERS
            || self.answers.iter().map(size).sum::<usize>() > KEPT_BYTES
        {
            self.answers.clear();
        }
        let redirect = |need| places.redirect(need);
        let judgement = self.project.judge_past(&self.batch, &mut self.answers, &redirect)?;
        tally.take_in(&self.batch.calls, sources, &judgement);
        self.batch.memory = judgement.memory;
        Ok(())
    }
}
