//! The matching that several kinds of rule share: which files a call reaches, which commands it runs, and which text
//! it adds. The kinds themselves are in `rule/`.

pub mod branches;
mod cleaning;
pub mod command;
pub mod command_text;
mod own_files;
pub mod paths;
pub mod reach;
pub mod search;
mod sieve;
pub mod staging;
pub mod success;
pub mod tampering;
pub mod within;
