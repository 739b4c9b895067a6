//! The matching that several kinds of rule share: which files a call reaches, which commands it runs, and which text
//! it adds. The kinds themselves are in `rule/`.

pub mod branches;
mod cleaning;
pub mod command;
mod ignores;
mod output;
mod own_files;
pub mod paths;
pub mod reach;
pub mod search;
mod sieve;
pub mod staging;
pub mod success;
pub mod tampering;
pub mod untracked;
pub mod within;
