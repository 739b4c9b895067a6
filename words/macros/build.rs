//! Lists the catalogues, so that adding or editing one builds its users again.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    let folder = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?).join("../../locales");
    println!("cargo::rerun-if-changed={}", folder.display());
    let mut rows = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if let Some(tag) = name.strip_suffix(".po") {
            rows.push(format!("({tag:?}, include_str!({path:?})),"));
        }
    }
    rows.sort();
    let list = PathBuf::from(env::var("OUT_DIR")?).join("catalogues.rs");
    Ok(fs::write(list, format!("&[{}]", rows.concat()))?)
}
