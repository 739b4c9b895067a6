//! Which version of `config.toml` is in force.
//!
//! Its text reaches the model as the user's, and anyone who can commit can change it. So what
//! applies is the version that this user last trusted or wrote by command, kept under their seal.

use super::folder::{Folder, IoError, replace, unless};
use super::record::{MAX_TRIES, Slot, Versioned, WriteError};
use super::{encode, problem, read_problem, write_problem};
use crate::state::config::Config;
use crate::state::{FORMAT, Unknown};
use crate::text::{seal, short_digest};
use crate::wit::commands::Problem;
use crate::wit::types::Situation;
use serde::{Deserialize, Serialize};

const FILE: &str = "config.toml";
const MAX_BYTES: usize = 1 << 20;
/// How long after a command saved its version it may still be replacing the file.
const REPLACING_MS: u64 = 5_000;

#[derive(Serialize, Deserialize)]
struct Trusted {
    oldest_reader: u32,
    text: String,
    /// `text` parsed, as JSON, so that hooks parse no TOML.
    config: String,
    seal: String,
    at: u64,
    /// Digests of the texts that commands lately replaced.
    replaced: Vec<String>,
    #[serde(flatten)]
    unknown: Unknown,
}

impl Versioned for Trusted {
    fn oldest_reader(&self) -> u32 {
        self.oldest_reader
    }
}

impl Trusted {
    fn config(&self) -> Config {
        serde_json::from_str(&self.config).unwrap_or_default()
    }

    fn is_replacing(&self, text: &str, now: u64) -> bool {
        now.abs_diff(self.at) < REPLACING_MS && self.replaced.contains(&short_digest(&[text]))
    }
}

fn read_file(folder: &dyn Folder) -> Result<Option<String>, Problem> {
    let unreadable =
        |cause: &str, hint| problem(format!("cannot read .intent-review/{FILE}: {cause}"), hint);
    match unless(IoError::Missing, folder.read(FILE)) {
        Err(error) => Err(unreadable(&error.to_string(), "make it a readable file")),
        Ok(Some(bytes)) if bytes.len() > MAX_BYTES => {
            Err(unreadable("it is larger than 1 MiB", "shorten it"))
        }
        Ok(bytes) => bytes
            .map(String::from_utf8)
            .transpose()
            .map_err(|_| unreadable("it is not UTF-8", "save it as UTF-8")),
    }
}

fn read_trusted(folder: &dyn Folder, key: &str) -> Result<(Slot, Option<Trusted>), Problem> {
    let path = format!("trust/{}", short_digest(&[key]));
    let mut slot = Slot::open(folder, path)
        .map_err(|error| read_problem("trust", super::ReadError::Io(error)))?;
    let trusted = slot.read::<Trusted>(folder).map_err(|error| read_problem("trust", error))?;
    Ok((
        slot,
        trusted.filter(|trusted| !key.is_empty() && trusted.seal == seal(key, &trusted.config)),
    ))
}

fn parse(text: &str) -> Result<Config, Problem> {
    let mend = "mend it, then run `intent-review trust`";
    Config::parse(text).map_err(|cause| problem(format!(".intent-review/{FILE}: {cause}"), mend))
}

/// Whether the file says what was trusted. Comments and line endings may differ.
fn check(text: &str, trusted: Option<&Trusted>) -> Result<(), Problem> {
    if trusted.is_some_and(|trusted| trusted.text == text)
        || parse(text)? == trusted.map(Trusted::config).unwrap_or_default()
    {
        return Ok(());
    }
    let meanwhile = if trusted.is_some() {
        "the last trusted version still applies"
    } else {
        "it is not applied yet"
    };
    Err(problem(
        format!(".intent-review/{FILE} has changes that you have not trusted; {meanwhile}"),
        "read it, then run `intent-review trust`",
    ))
}

pub fn in_force(folder: &dyn Folder, situation: &Situation) -> (Config, Option<Problem>) {
    let file = read_file(folder).transpose();
    let trusted = match read_trusted(folder, &situation.user_key) {
        Ok((_, trusted)) => trusted,
        Err(problem) => return (Config::default(), file.map(|_| problem)),
    };
    let config = trusted.as_ref().map(Trusted::config).unwrap_or_default();
    let problem = match file {
        Some(file) => file.and_then(|text| check(&text, trusted.as_ref())).err(),
        // The agent's `git stash -u` or `git clean` may have taken it, and must not lift a lock.
        None => (config != Config::default()).then(|| {
            problem(
                format!(".intent-review/{FILE} is gone; the last trusted version still applies"),
                "put the file back, or run `intent-review trust` to drop what it held",
            )
        }),
    };
    (config, problem)
}

/// Trusts the file as it is, or its absence.
pub fn accept(folder: &dyn Folder, situation: &Situation) -> Result<Config, Problem> {
    let absent = || {
        problem(
            format!("there is no .intent-review/{FILE} to trust"),
            "run this inside the project that has one",
        )
    };
    commit(folder, situation, &|file, trusted| {
        file.or(trusted.map(|_| "")).map(String::from).ok_or_else(absent)
    })
}

/// Changes the file, which must be trusted already, and trusts the result.
pub fn edit(
    folder: &dyn Folder,
    situation: &Situation,
    change: &dyn Fn(&str, &Config) -> Result<String, Problem>,
) -> Result<Config, Problem> {
    commit(folder, situation, &|file, trusted| {
        let text = match trusted {
            Some(trusted)
                if file.is_none()
                    || trusted.is_replacing(file.unwrap_or_default(), situation.now) =>
            {
                &trusted.text
            }
            _ => file.map_or(Ok(""), |text| check(text, trusted).map(|()| text))?,
        };
        change(text, &parse(text)?)
    })
}

type Rewrite<'a> = dyn Fn(Option<&str>, Option<&Trusted>) -> Result<String, Problem> + 'a;

/// The trust record orders concurrent commands; the file then follows it.
fn commit(
    folder: &dyn Folder,
    situation: &Situation,
    rewrite: &Rewrite,
) -> Result<Config, Problem> {
    let (key, now) = (&situation.user_key, situation.now);
    if key.is_empty() {
        return Err(problem(
            "this host gave no user key, so nothing can be trusted",
            "use the intent-review command",
        ));
    }
    for _ in 0..MAX_TRIES {
        let file = read_file(folder)?;
        let (slot, before) = read_trusted(folder, key)?;
        let text = rewrite(file.as_deref(), before.as_ref())?;
        let config = parse(&text)?;
        let json = String::from_utf8_lossy(&encode(&config).map_err(write_problem)?).into_owned();
        let mut replaced = Vec::new();
        if file.as_deref().unwrap_or_default() != text {
            replaced.push(short_digest(&[file.as_deref().unwrap_or_default()]));
            if let Some(before) =
                before.as_ref().filter(|before| now.abs_diff(before.at) < REPLACING_MS)
            {
                replaced.push(short_digest(&[&before.text]));
                replaced.extend(before.replaced.iter().take(200).cloned());
            }
        }
        let unknown = before.map(|before| before.unknown).unwrap_or_default();
        let next = Trusted {
            oldest_reader: FORMAT,
            seal: seal(key, &json),
            config: json,
            text,
            at: now,
            replaced,
            unknown,
        };
        match slot.write(folder, &encode(&next).map_err(write_problem)?, now) {
            Err(WriteError::Conflict) => {}
            Err(WriteError::Io(error)) => return Err(write_problem(error)),
            Ok(()) if next.replaced.is_empty() => return Ok(config),
            Ok(()) => return publish(folder, key, next.text).map(|()| config),
        }
    }
    Err(write_problem(IoError::Other("too many commands are changing it at once")))
}

/// Writes the file, and writes it again if that may have covered a later command's version.
fn publish(folder: &dyn Folder, key: &str, mut text: String) -> Result<(), Problem> {
    loop {
        replace(folder, FILE, text.as_bytes()).map_err(write_problem)?;
        match read_trusted(folder, key)?.1 {
            Some(latest) if latest.text != text => text = latest.text,
            _ => return Ok(()),
        }
    }
}
