//! What components can and cannot do in this host: the main one, and policies.

mod component;
mod policy;
mod replay;

use crate::rig::{Rig, has, stdout};
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

static PROBE: LazyLock<String> = LazyLock::new(|| build("tests/embed/probe", "sandbox_probe"));
static UNRULY: LazyLock<String> = LazyLock::new(|| build("tests/embed/unruly", "unruly_policy"));
static APPEND_ONLY: LazyLock<String> =
    LazyLock::new(|| build("examples/append-only", "append_only"));

/// Builds the crate in `folder` as its author would, and returns the component's path.
fn build(folder: &str, artifact: &str) -> String {
    // Beside the main component, whose dependencies it shares.
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("component");
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(folder));
    cargo.args([
        "build",
        "--profile",
        "guest",
        "--target",
        "wasm32-unknown-unknown",
        "--target-dir",
    ]);
    stdout(cargo.arg(&target));
    format!("{}/wasm32-unknown-unknown/guest/{artifact}.wasm", target.display())
}

/// A project with one migration, whose user has installed `file` as the policy `guard`.
fn with_policy(file: &str) -> Rig {
    let rig = Rig::new();
    rig.write("migrations/001_orders.sql", "create table orders;");
    rig.ok(&["policy", "add", "guard", file]);
    rig
}

#[track_caller]
fn assert_has(text: &str, wanted: &[&str]) {
    assert!(wanted.iter().all(|each| has(text, each)), "wanted {wanted:?} in: {text}");
}
