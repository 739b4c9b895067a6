//! The crate's promises, through its public interface.

mod cases;
mod support;
