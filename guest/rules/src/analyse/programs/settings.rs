//! Commands that change a tool's settings for the user, and so write a file in the home folder.

use super::{Args, Words};
use crate::analyse::Analysis;
use crate::effects::Word;

/// Each row holds some programs, the starts of their command lines that change a setting, and the file that holds it.
#[rustfmt::skip]
const FILES: &[(Words, Words, &str)] = &[
    (&["npm", "pnpm"], &["config set", "config delete", "config rm", "set", "login", "logout", "adduser"], ".npmrc"),
    (&["yarn"], &["config set", "config delete", "config unset"], ".yarnrc"),
    (&["pip"], &["config set", "config unset"], ".config/pip/pip.conf"),
    (&["poetry"], &["config * *"], ".config/pypoetry/config.toml"),
    (&["conda", "mamba"], &["config --add", "config --append", "config --set", "config --remove", "init"], ".condarc"),
    (&["composer"], &["config -g * *", "config --global * *"], ".config/composer/config.json"),
    (&["bundle"], &["config set"], ".bundle/config"),
    (&["go"], &["env -w", "env -u"], ".config/go/env"),
    (&["cargo"], &["login", "logout"], ".cargo/credentials.toml"),
    (&["rustup"], &["default *", "override set", "set"], ".rustup/settings.toml"),
    (&["pyenv"], &["global *"], ".pyenv/version"),
    (&["rbenv"], &["global *"], ".rbenv/version"),
    (&["nvm"], &["alias * *"], ".nvm/alias"),
    (&["asdf"], &["global", "set -u", "set --home"], ".tool-versions"),
    (&["mise"], &["use -g", "use --global", "settings set"], ".config/mise/config.toml"),
    (&["gh"], &["config set", "alias set", "alias delete", "auth login", "auth logout", "auth switch"], ".config/gh"),
    (&["gh"], &["auth setup-git"], ".gitconfig"),
    (&["aws"], &["configure set"], ".aws/config"),
    (&["aws"], &["eks update-kubeconfig"], ".kube/config"),
    (&["gcloud"], &["config set", "config unset", "auth login"], ".config/gcloud"),
    (&["az"], &["account set", "config set", "login"], ".azure"),
    (&["kubectl"], &["config use-context", "config set-context", "config set-cluster", "config set-credentials", "config set",
        "config unset", "config delete-context", "config rename-context"], ".kube/config"),
    (&["docker"], &["login", "logout", "context use"], ".docker/config.json"),
    (&["defaults"], &["write", "delete"], "Library/Preferences"),
];

/// With one of these, the setting is the project's.
const LOCAL: Words = &[
    "--local", "--site", "--location", "-L", "--kubeconfig", "--userconfig", "--help", "-h",
    "--dry-run",
];

/// A call that sets one of these has put the settings somewhere else.
const MOVING: Words = &[
    "KUBECONFIG", "GIT_CONFIG_GLOBAL", "NPM_CONFIG_USERCONFIG", "DOCKER_CONFIG", "AWS_CONFIG_FILE",
    "HOME",
];

/// Where the settings are that usually lie at `name` in the home folder.
pub fn users_file(analysis: &Analysis, name: &str) -> Word {
    let moved = MOVING.iter().find_map(|variable| analysis.variables.get(variable)?.first());
    moved.map_or_else(
        || analysis.in_home(name),
        |place| Word::new(crate::path::join(&place.text, name)),
    )
}

pub fn follow(analysis: &mut Analysis, program: &str, words: &[Word]) {
    for (_, lines, file) in FILES.iter().filter(|(programs, ..)| programs.contains(&program)) {
        let args = Args::guess(words, &["--location", "-L"]);
        let is_users =
            args.value(&["--location", "-L"]).is_some_and(|place| place.text != "project");
        if lines.iter().any(|line| args.start_with(line)) && (is_users || !args.has(LOCAL)) {
            analysis.write(&users_file(analysis, file));
        }
    }
}
