//! How long the component may run. One unit of fuel pays for about one instruction. A call gets enough
//! for a few seconds, and more for each byte that it is given or reads.

use super::Sandbox;
use super::bindings::wasi::filesystem::types::HostDescriptor;
use crate::wit::hooks::{CallResult, Event, EventKind};
use crate::wit::types::{Action, Call, Fact, Situation};
use anyhow::Result;
use wasmtime::component::Linker;
use wasmtime::{Store, StoreContextMut};

pub(super) const BASE: u64 = 5_000_000_000;
const PER_GIVEN_BYTE: u64 = 4_000;
const PER_STORED_BYTE: u64 = 400;
/// Only this many of the bytes that one call reads earn fuel, so that reading in a loop still ends.
pub(super) const MOST_STORED_BYTES: u64 = 128 << 20;

/// Prepares for a call whose own input has this many bytes.
pub(super) fn refill(
    store: &mut Store<Sandbox>,
    situation: &Situation,
    bytes: usize,
) -> Result<()> {
    let texts = situation.answers.iter().map(|answer| match &answer.fact {
        Fact::Text(text) => text.len(),
        _ => 0,
    });
    store.data_mut().bytes_that_earn = MOST_STORED_BYTES;
    Ok(store.set_fuel(BASE + PER_GIVEN_BYTE * (bytes + texts.sum::<usize>()) as u64)?)
}

/// Replaces the linker's `read`, which cannot reach the fuel, with one that adds to it.
pub(super) fn pay_for_reads(linker: &mut Linker<Sandbox>) -> Result<()> {
    let mut files = linker.allow_shadowing(true).instance("wasi:filesystem/types@0.2.0")?;
    let read = |mut store: StoreContextMut<Sandbox>, (file, length, offset)| {
        let sandbox = store.data_mut();
        let outcome = sandbox.files.read(file, length, offset)?;
        let count = outcome.as_ref().map_or(0, |(bytes, _)| bytes.len() as u64);
        let earning = count.min(sandbox.bytes_that_earn);
        sandbox.bytes_that_earn -= earning;
        store.set_fuel(store.get_fuel()? + PER_STORED_BYTE * earning)?;
        Ok((outcome,))
    };
    Ok(files.func_wrap("[method]descriptor.read", read)?)
}

pub(super) fn event_bytes(event: &Event) -> usize {
    match &event.kind {
        EventKind::Message(message) => message.text.len(),
        EventKind::BeforeCall(call) | EventKind::AfterCall(CallResult { call, .. }) => {
            call_bytes(call)
        }
        EventKind::CallsDone(texts) | EventKind::ModelRequest(texts) => {
            texts.iter().map(String::len).sum()
        }
        _ => 0,
    }
}

pub(super) fn call_bytes(call: &Call) -> usize {
    match &call.action {
        Action::Shell(shell) => shell.command.len(),
        Action::Write(write) => write.text.len(),
        Action::Edit(edit) => {
            edit.replacements.iter().map(|each| each.old.len() + each.new.len()).sum()
        }
        Action::Patch(text) | Action::Other(text) => text.len(),
        _ => 0,
    }
}
