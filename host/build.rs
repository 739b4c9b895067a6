//! Builds the component from `guest/`, so that the program can embed it.

use anyhow::{Context, Result, ensure};
use sha2::{Digest, Sha256};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

const TARGET: &str = "wasm32-unknown-unknown";

fn main() {
    if let Err(error) = build() {
        println!("cargo::error={error:#}");
    }
}

fn build() -> Result<()> {
    let workspace = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?).join("..");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    for input in [
        "guest/src",
        "guest/Cargo.toml",
        "guest/rules/src",
        "guest/rules/Cargo.toml",
        "guest/tree/src",
        "words/src",
        "words/Cargo.toml",
        "words/macros",
        "locales",
        "docs/rule-kinds.md",
        "wit",
        "Cargo.toml",
    ] {
        println!("cargo::rerun-if-changed={}", workspace.join(input).display());
    }
    require_target()?;

    let module = fs::read(compile(&workspace, &out)?)?;
    let component = wit_component::ComponentEncoder::default()
        .debug_names(false)
        .validate(true)
        .module(&module)?
        .encode()?;
    println!("cargo::rustc-env=COMPONENT_SHA256={:x}", Sha256::digest(&component));
    Ok(fs::write(out.join("intent-review.wasm"), component)?)
}

fn require_target() -> Result<()> {
    let found = Command::new(env::var("RUSTC")?)
        .args(["--print", "target-libdir", "--target", TARGET])
        .output()?;
    ensure!(
        Path::new(String::from_utf8(found.stdout)?.trim()).is_dir(),
        "this Rust toolchain lacks the {TARGET} target. Run `rustup target add {TARGET}`, then the same command again"
    );
    Ok(())
}

fn compile(workspace: &Path, out: &Path) -> Result<PathBuf> {
    let folder = component_folder(out)?;
    let mut cargo = Command::new(env::var("CARGO")?);
    cargo.current_dir(workspace).args([
        "rustc",
        "--package",
        "intent-review-guest",
        "--profile",
        "guest",
    ]);
    cargo.args(["--target", TARGET, "--target-dir"]).arg(&folder);
    // The linker otherwise pads every index and address in the code to five bytes.
    cargo.args(["--crate-type", "cdylib", "--", "-C", "link-arg=--compress-relocations"]);
    // This replaces any flags that were meant for the host. SIMD moves make the code smaller.
    cargo.env("CARGO_ENCODED_RUSTFLAGS", "-Ctarget-feature=+simd128");
    cargo.env_remove("RUSTC_WORKSPACE_WRAPPER");
    ensure!(
        cargo.status()?.success(),
        "the component did not compile: run `cargo check -p intent-review-guest`"
    );
    Ok(folder.join(TARGET).join("guest/intent_review_guest.wasm"))
}

/// `out` is `[<platform>/]<profile>/build/<package>/out`. The outer cargo has locked `<profile>`, so
/// the component is built in a folder of its own. All platforms' builds and clippy share that folder.
fn component_folder(out: &Path) -> Result<PathBuf> {
    let mut top = out.ancestors().nth(4).context("OUT_DIR is not inside a target folder")?;
    if top.ends_with(env::var("TARGET")?) {
        top = top.parent().unwrap_or(top);
    }
    Ok(top.join("component"))
}
