//! Runs a policy with nothing linked in, and with bounded fuel and memory.

use crate::runtime::cache;
use crate::runtime::engine::{self, Addresses};
use crate::wit::types::{Level, PolicyRequest, Ruling, WrittenFile};
use anyhow::{Context, Result, anyhow, bail, ensure};
use bindings::exports::intent_review::policy::judge;
use bindings::{Policy, PolicyPre};
use intent_review_words::{phrase, tr};
use wasmtime::component::{Component, Linker};
use wasmtime::{Store, StoreLimits, StoreLimitsBuilder, Trap};

#[allow(unsafe_code, reason = "the generated calls skip type checks that were made on loading")]
mod bindings {
    wasmtime::component::bindgen!({ path: "../wit/policy" });
}

const MEMORY_MIB: usize = 128;
/// One unit of fuel pays for about one instruction. Longer input gets more fuel.
const BASE_FUEL: u64 = 500_000_000;
const FUEL_PER_BYTE: u64 = 200;
/// A reason is cut to this many characters, because it goes into the model's context.
const LONGEST_REASON: usize = 500;
const CORE_MODULE_HEADER: &[u8] = b"\0asm\x01\0\0\0";

/// Fails unless `wasm` is a component of the policy world that can start within the limits.
pub(super) fn admit(wasm: &[u8]) -> Result<()> {
    ensure!(wasm.starts_with(b"\0asm"), phrase!("it is not WebAssembly"));
    ensure!(
        !wasm.starts_with(CORE_MODULE_HEADER),
        phrase!(
            "it is a core module, not a component: link it with wasm-component-ld, or run `wasm-tools component new` on it"
        )
    );
    start(&cache::compile(&engine::runner(Addresses::Few)?, wasm)?, BASE_FUEL).map(drop)
}

pub(super) fn decide(component: &Component, request: PolicyRequest) -> Result<Ruling> {
    let PolicyRequest { name, config, tool, input, reads, writes, removes, commands, packages } =
        request;
    let bytes = input.len()
        + writes.iter().filter_map(|file| file.text.as_ref()).map(String::len).sum::<usize>();
    let written = |WrittenFile { path, existed, text }| judge::WrittenFile { path, existed, text };
    let writes = writes.into_iter().map(written).collect();
    let request =
        judge::Request { name, config, tool, input, reads, writes, removes, commands, packages };

    let (mut store, policy) = start(component, BASE_FUEL + FUEL_PER_BYTE * bytes as u64)?;
    let ruling =
        policy.intent_review_policy_judge().call_decide(&mut store, &request).map_err(explain)?;
    let level = match ruling.level {
        judge::Level::Pass => Level::Pass,
        judge::Level::Warn => Level::Warn,
        judge::Level::Ask => Level::Ask,
        judge::Level::Deny => Level::Deny,
    };
    Ok(Ruling { level, reason: ruling.reason.chars().take(LONGEST_REASON).collect() })
}

fn start(component: &Component, fuel: u64) -> Result<(Store<StoreLimits>, Policy)> {
    let engine = component.engine();
    if let Some((import, _)) = component.component_type().imports(engine).next() {
        bail!(tr!("it imports {import}, and a policy may import nothing"));
    }
    let linked = Linker::new(engine).instantiate_pre(component)?;
    let prepared = PolicyPre::new(linked).map_err(anyhow::Error::from).context(not_a_policy())?;
    let limits = StoreLimitsBuilder::new().memory_size(MEMORY_MIB << 20).memories(1);
    let limits =
        limits.instances(8).tables(4).table_elements(100_000).trap_on_grow_failure(true).build();
    let mut store = Store::new(engine, limits);
    store.limiter(|limits| limits);
    store.set_fuel(fuel)?;
    let policy = prepared.instantiate(&mut store).map_err(explain)?;
    Ok((store, policy))
}

fn not_a_policy() -> &'static str {
    phrase!("it does not implement the world intent-review:policy/policy@0.1.0")
}

fn explain(error: wasmtime::Error) -> anyhow::Error {
    match error.downcast_ref() {
        Some(Trap::OutOfFuel) => anyhow!(phrase!("it ran too long and was stopped (out of fuel)")),
        Some(trap) => anyhow!(tr!("it crashed ({trap})")),
        None => {
            anyhow!(tr!("it was stopped ({error:#}); a policy may use {MEMORY_MIB} MiB of memory"))
        }
    }
}
