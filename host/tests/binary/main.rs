//! Tests of the whole program, run as harnesses and users run it. They share one test binary,
//! because each binary takes long to link.
#![allow(
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic,
    reason = "a test's helpers fail by panicking"
)]

mod audit;
mod changes;
mod cleaning;
mod cli;
mod clock;
mod command_classes;
mod copilot;
mod data_dir;
mod dice;
mod editing;
mod failures;
mod faults;
mod fuzz;
mod gate;
mod instructions;
mod korean;
mod large;
mod ledger;
mod limits;
mod moving;
mod native_code;
mod pins;
mod projects;
mod quirks;
mod raw_text;
mod released;
mod removing;
mod replies;
mod rig;
mod rule_cases;
mod sandbox;
mod shelves;
mod snapshots;
mod standing;
mod structure;
mod tasks;
mod unsupported;
mod waivers;
