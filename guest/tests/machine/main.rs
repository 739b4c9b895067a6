//! The component's logic, run natively on a folder in memory and a clock that the tests set.

#![allow(
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic,
    reason = "helpers fail the test that calls them"
)]

mod adopting;
mod allowing;
mod at_stop;
mod authority;
mod authorship;
mod basic_host;
mod casing;
mod config;
mod duties;
mod enforcement;
mod following;
mod gate;
mod language;
mod layers;
mod ledger;
mod mending;
mod model;
mod restore;
mod rounds;
mod scripts;
mod search;
mod shortcut;
mod storage;
mod support;
mod tasks;
mod trust;
mod vetting;
mod waivers;
mod wording;
mod worktrees;
