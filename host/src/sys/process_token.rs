//! Identifies a process in a way that a later process with the same id cannot match.

/// Returns `<pid>/<pid namespace>/<start time>`, or `None` if the process is not running.
pub(crate) fn token(pid: u32) -> Option<String> {
    Some(format!("{pid}/{}/{}", namespace(), started(pid)?))
}

/// Whether the process still runs. Returns `None` if it cannot be seen from here, for example from
/// inside a sandbox or a container.
pub(crate) fn is_alive(token: &str) -> Option<bool> {
    let mut parts = token.splitn(3, '/');
    let (pid, its_namespace, start) = (parts.next()?.parse().ok()?, parts.next()?, parts.next()?);
    // If the system hides even our own process, a missing process proves nothing.
    started(std::process::id()).filter(|_| its_namespace == namespace())?;
    Some(started(pid).as_deref() == Some(start))
}

fn namespace() -> String {
    std::fs::read_link("/proc/self/ns/pid").unwrap_or_default().to_string_lossy().into_owned()
}

#[cfg(target_os = "linux")]
fn started(pid: u32) -> Option<String> {
    let stat = std::fs::read(format!("/proc/{pid}/stat")).ok()?;
    let stat = String::from_utf8_lossy(&stat);
    // The program's name comes first, in parentheses, and may contain any character.
    let mut fields = stat.rsplit_once(')')?.1.split_whitespace();
    fields.next().filter(|state| *state != "Z")?;
    let ticks_since_boot = fields.nth(18)?;
    let boot = std::fs::read_to_string("/proc/sys/kernel/random/boot_id").unwrap_or_default();
    Some(format!("{boot:.8}+{ticks_since_boot}"))
}

#[cfg(not(target_os = "linux"))]
fn started(pid: u32) -> Option<String> {
    let mut ps = std::process::Command::new("/bin/ps");
    let output = ps
        .args(["-o", "lstart=", "-p", &pid.to_string()])
        .env_clear()
        .env("TZ", "UTC")
        .output()
        .ok()?;
    Some(String::from_utf8_lossy(&output.stdout).trim().to_owned())
        .filter(|start| !start.is_empty())
}
