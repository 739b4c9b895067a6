//! Recognises a program whose name is written in another case. On a Mac, `RM` runs `rm`.

use super::{Recent, TABLES, acts, canonical, is_known};
use crate::Site;
use crate::effects::Machine;
use crate::path::{self, Casing};
use crate::text::UNKNOWN;

/// This folder stands for all those in `PATH`.
const SYSTEM_PROGRAMS: &str = "/usr/bin";

/// The name that the tables have for a program, if `name` is that name in another case.
pub fn usual_name(name: &str) -> Option<String> {
    thread_local!(static FOUND: Recent<Option<String>> = const { Recent::new() });
    let is_listed = |name: &str| is_known(name) || acts::is_listed(canonical(name));
    let search = || {
        let small = name.to_ascii_lowercase();
        if small != name && is_listed(&small) {
            return (!is_listed(name)).then_some(small);
        }
        let mut names = TABLES.iter().flat_map(|table| table.iter()).flat_map(|row| row.names);
        names
            .find(|own| own.eq_ignore_ascii_case(name) && **own != name)
            .map(|own| (*own).to_owned())
    };
    if is_known(name) { None } else { FOUND.with(|found| found.get(name, search)) }
}

/// Whether a program would be found whatever the case of its name. `file` is its path, if the call gives one.
pub fn is_found_in_any_case(file: Option<&str>, cwd: &str, machine: Machine, site: &Site) -> bool {
    let file = file.map(|file| path::resolve(cwd, file)).filter(|file| !file.contains(UNKNOWN));
    let folder = file.as_deref().map_or(SYSTEM_PROGRAMS, path::parent);
    machine == Machine::This && site.casing_at(folder) == Casing::Ignored
}
