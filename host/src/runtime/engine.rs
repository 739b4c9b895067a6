//! How wasmtime is set up. Compiled code fits only the settings that it was compiled with.

use crate::sys::limits::address_space_is_limited;
use anyhow::Result;
use wasmtime::{Config, Engine};

const FEW_ADDRESSES: u64 = 64 << 20;

/// How much address space an instance's memory reserves.
#[derive(Clone, Copy)]
pub(crate) enum Addresses {
    /// The memory reserves over 4 GiB, so the compiled code needs no bounds checks.
    All,
    /// The memory reserves little, which also works under `ulimit -v`. Policies always use this,
    /// because a hook has no time to compile one again for other settings.
    Few,
}

impl Addresses {
    pub(crate) fn allowed() -> Self {
        if address_space_is_limited() { Self::Few } else { Self::All }
    }

    fn of(engine: &Engine) -> Self {
        if engine.get_memory_reservation() == FEW_ADDRESSES { Self::Few } else { Self::All }
    }
}

/// Names the engine's settings in the cache. Change the names when the settings change.
pub(super) fn name(engine: &Engine) -> &'static str {
    match Addresses::of(engine) {
        Addresses::All => "wasmtime48a",
        Addresses::Few => "wasmtime48a-few",
    }
}

/// An engine that runs compiled code, and skips the cost of setting up a compiler.
pub(crate) fn runner(addresses: Addresses) -> Result<Engine> {
    let mut config = Config::new();
    config.enable_compiler(false);
    build(config, addresses)
}

/// An engine that compiles code for `runner`.
pub(super) fn compiler(runner: &Engine) -> Result<Engine> {
    build(Config::new(), Addresses::of(runner))
}

fn build(mut config: Config, addresses: Addresses) -> Result<Engine> {
    config.consume_fuel(true);
    config.max_wasm_stack(1 << 20);
    if let Addresses::Few = addresses {
        config.memory_reservation(FEW_ADDRESSES);
        config.memory_reservation_for_growth(FEW_ADDRESSES);
        config.memory_guard_size(64 << 10);
    }
    // A trap is reported by its cause alone, so nothing needs to walk or name the frames.
    config.wasm_backtrace_max_frames(None);
    config.generate_address_map(false);
    config.native_unwind_info(false);
    Ok(Engine::new(&config)?)
}
