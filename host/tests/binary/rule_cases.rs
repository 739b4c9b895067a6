//! The rules crate's labelled calls, through the hook and on real files.
