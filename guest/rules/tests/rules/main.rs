//! The crate's promises, through its public interface.

mod afterwards;
mod before_stop;
mod branches;
mod calls;
mod cases;
mod disk;
mod duds;
mod fuzz;
mod kinds;
mod leave;
mod limits;
mod literal;
mod manifests;
mod manual;
mod nearest;
mod outside;
mod powershell;
mod preparations;
mod protected_acts;
mod recorded;
mod required_text;
mod schema;
mod scripts;
mod staging;
mod support;
mod wording;
