//! The crate's promises, through its public interface.

mod calls;
mod cases;
mod disk;
mod fuzz;
mod kinds;
mod limits;
mod literal;
mod manifests;
mod powershell;
mod schema;
mod scripts;
mod support;
mod wording;
