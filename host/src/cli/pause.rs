//! `pause` and `resume`, which work even when the component does not.

use super::context::{Context, current_folder, surrounding_session};
use super::output::{Failure, print};
use crate::index::Index;
use crate::path::RealPath;
use crate::terminal::line;
use crate::wit::commands::Command;
use crate::{DataDir, roots};
use anyhow::{Context as _, Result, bail};
use intent_review_words::{phrase, tr};

fn last_way_out() -> &'static str {
    phrase!("to switch intent-review off, start the agent with INTENT_REVIEW_OFF=1 set")
}

pub(super) fn pause(name: Option<String>) -> Result<()> {
    let Err(error) =
        Context::session(name.clone()).and_then(|context| context.tell(&Command::Pause))
    else {
        return Ok(());
    };
    // If the component can still list the sessions, it knows best which one is meant.
    let listed = Context::session(name.clone()).and_then(|context| context.status());
    let known = Known::here(name)?;
    let session = match listed.map(|status| status.sessions).unwrap_or_default().as_slice() {
        [] => known.sessions().next(),
        [only] => Some(only.id.clone()),
        _ => None,
    };
    let Some(session) = session else { return Err(error) };
    known
        .index
        .pause_marker(&session, &known.root)
        .set()
        .context(Failure::new(phrase!("cannot store the pause"), last_way_out()))?;
    let (session, error) = (line(&session), line(&format!("{error:#}")));
    print(&tr!(
        "Paused session {session}: nothing is recorded or enforced. `intent-review resume` turns it back on.\n\
         The pause is kept in your data directory, because it could not be stored in the project: {error}"
    ))
}

pub(super) fn resume(name: Option<String>) -> Result<()> {
    let known = Known::here(name.clone())?;
    let marker = |session: &str| known.index.pause_marker(session, &known.root);
    let mut paused: Vec<_> = known.sessions().filter(|session| marker(session).is_set()).collect();
    if paused.is_empty() && name.is_some() {
        // The name may be a tag, which only the component knows.
        let listed = Context::session(name.clone()).and_then(|context| context.status());
        paused.extend(
            listed.into_iter().flat_map(|status| status.sessions).map(|session| session.id),
        );
        paused.retain(|session| marker(session).is_set());
    }
    match paused.as_slice() {
        [] => Context::session(name)?.tell(&Command::Resume),
        [session] => {
            if !marker(session).clear() {
                bail!(Failure::new(
                    phrase!("cannot remove the pause"),
                    phrase!("make the data directory writable, then try again")
                ));
            }
            // The component may have stored a pause too. If it is still broken, the next hook says
            // so.
            let _ = Context::session(Some(session.clone()))
                .and_then(|context| context.run(&Command::Resume));
            print(&tr!("Resumed session {}.", line(session)))
        }
        several => bail!(
            Failure::new(
                phrase!("several sessions are paused:"),
                phrase!("name one with --session")
            )
            .listing(several)
        ),
    }
}

/// What the host knows of the project's sessions without the component.
struct Known {
    index: Index,
    root: RealPath,
    name: String,
}

impl Known {
    fn here(name: Option<String>) -> Result<Self> {
        let (index, root) =
            (Index::of(&DataDir::from_env()?), roots::for_command(&current_folder()?));
        let name = name.or_else(|| surrounding_session(&index, &root)).unwrap_or_default();
        Ok(Self { index, root, name })
    }

    /// The sessions whose id starts with the name, with the most recently started first.
    fn sessions(&self) -> impl Iterator<Item = String> {
        self.index.sessions_in(&self.root).filter(|session| session.starts_with(&self.name))
    }
}
