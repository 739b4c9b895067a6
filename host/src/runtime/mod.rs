//! Loads the component, and creates instances of it with limits on memory and running time.

pub(crate) mod bindings;
pub(crate) mod cache;
pub(crate) mod engine;
pub(crate) mod exposure;
mod filesystem;
mod fuel;

use crate::wit::types::Situation;
use crate::wit::{audit, changes, commands, constraints, hooks, ledger, waivers};
use crate::{DataDir, roots};
use anyhow::{Context, Result, anyhow};
use bindings::Review;
use cache::Cache;
use engine::Addresses;
use filesystem::Filesystem;
use fuel::{call_bytes, event_bytes};
use intent_review_words::phrase;
use std::path::{Path, PathBuf};
use wasmtime::component::{Component, HasSelf, InstancePre, Linker};
use wasmtime::{Store, StoreLimits, StoreLimitsBuilder, Trap};

/// The component that this build carries.
pub(crate) static COMPONENT: &[u8] =
    include_bytes!(concat!(env!("OUT_DIR"), "/intent-review.wasm"));
pub(crate) const COMPONENT_SHA256: &str = env!("COMPONENT_SHA256");

const MEMORY_LIMIT: usize = 1 << 30;

/// The compiled component. Load it once; it serves any number of projects and threads.
pub struct Runtime {
    prepared: InstancePre<Sandbox>,
    hooks: hooks::GuestIndices,
    commands: commands::GuestIndices,
    waivers: Option<waivers::GuestIndices>,
    pub(crate) data: DataDir,
    /// No folder could safely keep the compiled code, so every run compiles it again.
    pub(crate) is_uncached: bool,
}

struct Sandbox {
    files: Filesystem,
    limits: StoreLimits,
    /// How many more of the bytes that this call reads will earn it fuel.
    bytes_that_earn: u64,
}

impl Runtime {
    /// Loads the built-in component from `data`. The first time, this compiles it, which takes seconds.
    pub fn load(data: DataDir) -> Result<Self> {
        let engine = engine::runner(Addresses::allowed())?;
        let loaded = Cache::of(&data).load(&engine, COMPONENT_SHA256, COMPONENT);
        let (component, is_kept) = loaded.context(phrase!("cannot load the component"))?;
        Ok(Self { is_uncached: !is_kept, ..Self::link(data, &component)? })
    }

    /// Compiles another component of the `review` world, to be run in the same sandbox.
    pub fn with_component(data: DataDir, wasm: &[u8]) -> Result<Self> {
        Self::link(
            data,
            &cache::compile(&engine::runner(Addresses::allowed())?, wasm)
                .context(phrase!("cannot compile the component"))?,
        )
    }

    /// Compiles the built-in component into `data` unless it is there, and says where it is.
    pub(crate) fn precompile(data: &DataDir) -> Result<PathBuf> {
        let cache = Cache::of(data);
        let fill = |addresses| cache.fill(&engine::runner(addresses)?, COMPONENT_SHA256, COMPONENT);
        // A hook may run under other limits than this process does.
        fill(Addresses::Few)?;
        fill(Addresses::All)
    }

    fn link(data: DataDir, component: &Component) -> Result<Self> {
        let mut linker = Linker::new(component.engine());
        Review::add_to_linker::<_, HasSelf<_>>(&mut linker, |sandbox: &mut Sandbox| {
            &mut sandbox.files
        })?;
        fuel::pay_for_reads(&mut linker)?;
        let prepared = linker.instantiate_pre(component)?;
        // A component of the first release has no other interface, so only these two are required.
        let hooks = hooks::GuestIndices::new(&prepared)?;
        let commands = commands::GuestIndices::new(&prepared)?;
        let waivers = waivers::GuestIndices::new(&prepared).ok();
        Ok(Self { prepared, hooks, commands, waivers, data, is_uncached: false })
    }

    pub(crate) fn instantiate(&self, root: &Path, may_create: bool) -> Result<Instance<'_>> {
        let files = Filesystem::open(root.join(roots::STATE), may_create)?;
        let limits =
            StoreLimitsBuilder::new().memory_size(MEMORY_LIMIT).memories(1).table_elements(100_000);
        let limits = limits.trap_on_grow_failure(true).build();
        let mut store = Store::new(
            self.prepared.engine(),
            Sandbox { files, limits, bytes_that_earn: fuel::MOST_STORED_BYTES },
        );
        store.limiter(|sandbox| &mut sandbox.limits);
        store.set_fuel(fuel::BASE)?;
        let exports = self.prepared.instantiate(&mut store).map_err(explain)?;
        Ok(Instance { runtime: self, store, exports })
    }
}

/// One instance of the component, working on one project. Do not call it again after an error.
pub(crate) struct Instance<'a> {
    runtime: &'a Runtime,
    store: Store<Sandbox>,
    exports: wasmtime::component::Instance,
}

impl Instance<'_> {
    /// Whether the component has saved a file.
    pub(crate) fn has_saved(&self) -> bool {
        self.store.data().files.saved.get()
    }

    fn refuel(&mut self, situation: &Situation, input_bytes: usize) -> Result<()> {
        fuel::refill(&mut self.store, situation, input_bytes)
    }

    pub(crate) fn decide(
        &mut self,
        situation: &Situation,
        event: &hooks::Event,
    ) -> Result<(hooks::Progress, Option<waivers::Waiver>)> {
        self.refuel(situation, event_bytes(event))?;
        if let Some(waivers) = &self.runtime.waivers {
            let waivers = waivers.load(&mut self.store, &self.exports)?;
            return waivers.call_decide(&mut self.store, situation, event).map_err(explain);
        }
        let hooks = self.runtime.hooks.load(&mut self.store, &self.exports)?;
        Ok((hooks.call_decide(&mut self.store, situation, event).map_err(explain)?, None))
    }

    pub(crate) fn idle(&mut self, session: &str, since: u64) -> Result<hooks::IdleState> {
        let hooks = self.runtime.hooks.load(&mut self.store, &self.exports)?;
        hooks.call_idle(&mut self.store, session, since).map_err(explain)
    }

    pub(crate) fn run(
        &mut self,
        situation: &Situation,
        session: Option<&str>,
        command: &commands::Command,
    ) -> Result<commands::Progress> {
        self.refuel(
            situation,
            if let commands::Command::Check(trial) = command { call_bytes(&trial.call) } else { 0 },
        )?;
        let commands = self.runtime.commands.load(&mut self.store, &self.exports)?;
        commands.call_run(&mut self.store, situation, session, command).map_err(explain)
    }

    pub(crate) fn run_on_changes(
        &mut self,
        situation: &Situation,
        session: Option<&str>,
        request: &changes::Request,
    ) -> Result<changes::Progress> {
        self.refuel(situation, 0)?;
        let indices = changes::GuestIndices::new(&self.runtime.prepared)?;
        let changes = indices.load(&mut self.store, &self.exports)?;
        changes.call_run(&mut self.store, situation, session, request).map_err(explain)
    }

    pub(crate) fn run_on_constraints(
        &mut self,
        situation: &Situation,
        session: Option<&str>,
        request: &constraints::Request,
    ) -> Result<constraints::Progress> {
        self.refuel(situation, 0)?;
        let indices = constraints::GuestIndices::new(&self.runtime.prepared)?;
        let constraints = indices.load(&mut self.store, &self.exports)?;
        constraints.call_run(&mut self.store, situation, session, request).map_err(explain)
    }

    pub(crate) fn run_on_ledger(
        &mut self,
        situation: &Situation,
        session: Option<&str>,
        request: &ledger::Request,
    ) -> Result<ledger::Progress> {
        self.refuel(situation, 0)?;
        let indices = ledger::GuestIndices::new(&self.runtime.prepared)?;
        let ledger = indices.load(&mut self.store, &self.exports)?;
        ledger.call_run(&mut self.store, situation, session, request).map_err(explain)
    }

    pub(crate) fn plan_audit(
        &mut self,
        situation: &Situation,
        session: Option<&str>,
    ) -> Result<audit::Planning> {
        self.refuel(situation, 0)?;
        self.audit()?.call_plan(&mut self.store, situation, session).map_err(explain)
    }

    pub(crate) fn judge_past(
        &mut self,
        situation: &Situation,
        batch: &audit::Batch,
        notes: &str,
    ) -> Result<audit::Judging> {
        self.refuel(situation, batch.calls.iter().map(|past| call_bytes(&past.made.call)).sum())?;
        self.audit()?.call_judge(&mut self.store, situation, batch, notes).map_err(explain)
    }

    fn audit(&mut self) -> Result<audit::Guest> {
        let indices = audit::GuestIndices::new(&self.runtime.prepared)?;
        Ok(indices.load(&mut self.store, &self.exports)?)
    }
}

fn explain(error: wasmtime::Error) -> anyhow::Error {
    match error.downcast_ref() {
        Some(Trap::OutOfFuel) => {
            anyhow!(phrase!("the component ran too long and was stopped (out of fuel)"))
        }
        _ => anyhow::Error::from(error).context(phrase!("the component was stopped")),
    }
}
