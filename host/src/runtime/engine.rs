//! How wasmtime is set up. Compiled code fits only the settings and the kind of machine that it was
//! compiled for.

use crate::sys::limits::address_space_is_limited;
use anyhow::{Context, Result};
use std::env::consts::{ARCH, OS};
use wasmtime::{Config, Engine};

const FEW_ADDRESSES: u64 = 64 << 20;

/// How much address space an instance's memory reserves.
#[derive(Clone, Copy)]
pub(crate) enum Addresses {
    /// The memory reserves over 4 GiB, so the compiled code needs no bounds checks. The code uses
    /// every instruction that this processor has.
    All,
    /// The memory reserves little, which also works under `ulimit -v`. Policies always use this,
    /// because a hook has no time to compile one again for other settings. For the same reason, the
    /// code uses only the instructions that every processor of its architecture has.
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

/// Names the engine's settings and the machines that its code suits, so that machines which share a
/// cache do not replace each other's code. Change the names when the settings change.
///
/// The architecture is the program's own, so an Intel build under Rosetta gets Intel code.
pub(super) fn name(engine: &Engine) -> String {
    match Addresses::of(engine) {
        Addresses::All => format!("wasmtime48a-{ARCH}-{OS}-{:x}", processor_features()),
        Addresses::Few => format!("wasmtime48a-few-{ARCH}-{OS}"),
    }
}

/// One bit for each optional feature that the compiler looks for. Wasmtime checks the features again
/// when it loads code, so one that is missing from these lists costs a compile and never a crash.
fn processor_features() -> u32 {
    #[allow(unused_macros, reason = "other architectures have no list")]
    macro_rules! detect {
        ($has:ident: $($feature:tt)*) => { [$(std::arch::$has!($feature)),*] };
    }
    #[cfg(target_arch = "x86_64")]
    let found = detect!(is_x86_feature_detected:
        "cmpxchg16b" "sse3" "ssse3" "sse4.1" "sse4.2" "popcnt" "avx" "avx2" "fma" "avxvnni" "bmi1" "bmi2"
        "lzcnt" "avx512f" "avx512vl" "avx512dq" "avx512bitalg" "avx512vbmi" "avx512vnni");
    #[cfg(target_arch = "aarch64")]
    let found = detect!(is_aarch64_feature_detected: "lse" "paca" "fp16" "dotprod" "i8mm");
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    let found: [bool; 0] = [];
    found.into_iter().fold(0, |bits, has| bits << 1 | u32::from(has))
}

/// An engine that runs compiled code, and skips the cost of setting up a compiler.
pub(crate) fn runner(addresses: Addresses) -> Result<Engine> {
    let mut config = Config::new();
    config.enable_compiler(false);
    build(config, addresses)
}

/// An engine that compiles code for `runner`.
pub(super) fn compiler(runner: &Engine) -> Result<Engine> {
    let (mut config, addresses) = (Config::new(), Addresses::of(runner));
    if let Addresses::Few = addresses {
        // Naming the platform stops wasmtime from looking at this processor.
        let platform = Engine::new(&config)?.get_target().context("wasmtime has no compiler")?;
        config.target(&platform)?;
    }
    build(config, addresses)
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

#[cfg(test)]
#[allow(unsafe_code)]
mod tests {
    use super::*;
    use wasmtime::component::Component;

    const EMPTY_COMPONENT: &[u8] = b"\0asm\x0d\0\x01\0";

    fn loads_on_the_plainest_processor(addresses: Addresses) -> bool {
        let compiler = compiler(&runner(addresses).unwrap()).unwrap();
        let code = compiler.precompile_component(EMPTY_COMPONENT).unwrap();
        let mut plain = Config::new();
        // SAFETY: the engine is told of fewer features than the processor has.
        unsafe { plain.enable_compiler(false).detect_host_feature(|_| Some(false)) };
        // SAFETY: this test has just compiled these bytes.
        unsafe { Component::deserialize(&build(plain, addresses).unwrap(), code) }.is_ok()
    }

    #[test]
    fn code_for_policies_suits_every_processor_and_other_code_is_refused_by_a_plainer_one() {
        assert!(loads_on_the_plainest_processor(Addresses::Few));
        assert_eq!(loads_on_the_plainest_processor(Addresses::All), processor_features() == 0);
    }
}
