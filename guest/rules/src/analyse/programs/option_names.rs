//! What an option's name alone says about whether it takes a value. No table of a program's options is ever complete.

/// An option whose name starts like this is a switch.
const SWITCH_STARTS: &[&str] = &[
    "--no-", "--dry", "--allow-", "--ignore-", "--skip-", "--force", "--prefer-", "--save",
    "--disable-", "--enable-", "--keep-", "--frozen", "--all-", "--without-", "--require-",
    "--strict", "--legacy-", "--include-", "--use-", "--unsafe", "--auto-", "--break-", "--fix",
];
/// These start like a switch, but take a value.
const NO_SWITCHES: &[&str] = &[
    "--no-binary", "--save-prefix", "--ignore-path", "--ignore-pattern", "--ignore-file",
    "--ignore-platform-req", "--use-feature", "--use-deprecated", "--allow-insecure-host",
    "--fix-type", "--fixable", "--no-install-package", "--no-build-package", "--no-group",
];
const SWITCHES: &[&str] = &[
    "-v", "-vv", "-vvv", "-q", "-y", "--verbose", "--quiet", "--silent", "--debug", "--yes",
    "--all", "--global", "--dev", "--development", "--prod", "--production", "--optional",
    "--peer", "--exact", "--tilde", "--caret", "--latest", "--upgrade", "--reinstall", "--refresh",
    "--pre", "--locked", "--offline", "--system", "--isolated", "--compile", "--editable",
    "--recursive", "--interactive", "--non-interactive", "--json", "--cask", "--formula",
    "--classic", "--assume-yes", "--trust", "--build", "--raw", "--active", "--lock",
    "--sort-packages", "--with-all-dependencies", "--with-dependencies",
    "--update-with-dependencies", "--prerelease", "--default-features", "--workspace-root",
    "--workspaces", "--package-lock-only", "--lockfile-only", "--foreground-scripts",
    "--install-links", "--audit", "--fund", "--user-install", "--cache", "--write", "--check",
    "--diff", "--in-place", "--preview", "--list-different", "--apply", "--single-quote",
    "--aggressive", "--autocorrect", "--autocorrect-all", "--watch", "--parallel", "--detach",
    "--rm", "--init", "--tty", "--stdin", "--privileged", "--help", "--version",
];
const USUALLY_VALUED: &[&str] = &[
    "--name", "--env", "--environment", "--profile", "--config", "--context", "--namespace",
    "--project", "--region", "--zone", "--app", "--stage", "--stack", "--target", "--mode",
    "--file", "--dir", "--directory", "--cwd", "--path", "--tag", "--label", "--message",
    "--title", "--filter", "--output", "--format", "--grep", "--scope", "--service", "--schema",
    "--token", "--url", "--port", "--timeout", "--type", "--account", "--org", "--team", "--repo",
    "--database", "--cluster", "--server", "--exclude", "--selector", "--log-level", "--driver",
    "--engine", "--runtime", "--provider", "--tool", "--backend", "--manager", "--template",
    "--with", "--using", "--query", "--search", "--text", "--description", "--prompt", "--body",
];

/// An option whose name ends like this usually takes a value.
const VALUED_ENDS: &[&str] =
    &["-file", "-dir", "-path", "-url", "-token", "-config", "-name", "-id", "-timeout"];

pub fn is_switch(name: &str) -> bool {
    SWITCHES.contains(&name)
        || (SWITCH_STARTS.iter().any(|start| name.starts_with(start))
            && !NO_SWITCHES.contains(&name))
}

pub fn usually_takes_value(name: &str) -> bool {
    let ends_so = VALUED_ENDS.iter().any(|end| name.ends_with(end));
    USUALLY_VALUED.contains(&name) || (ends_so && name.starts_with("--") && !is_switch(name))
}
