//! Finds the runs of a rule's programs whose names the call writes in another case than the rule does. The analysis
//! has already seen to the programs that its tables know.

use crate::analyse::programs::casing::is_found_in_any_case;
use crate::effects::Run;
use crate::{Effects, Site, path};

/// The call with those names spelled as in `commands`. `None` if it has no name that differs only in case.
pub fn respelled(commands: &[String], effects: &Effects, site: &Site) -> Option<Effects> {
    let programs =
        commands.iter().filter_map(|line| line.split_whitespace().next()).map(path::name);
    let programs: Vec<&str> = programs.collect();
    let spelling = |run: &Run| {
        let differs = |own: &&str| *own != run.program && own.eq_ignore_ascii_case(&run.program);
        let own = programs.iter().copied().find(differs)?;
        is_found_in_any_case(run.file.as_deref(), &run.cwd, run.machine, site)
            .then(|| own.to_owned())
    };
    effects.runs.iter().any(|run| spelling(run).is_some()).then(|| effects.with_programs(spelling))
}
