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
const LOCAL: Words =
    &["--local", "--site", "--location", "-L", "--kubeconfig", "--help", "-h", "--dry-run"];

pub fn follow(analysis: &mut Analysis, program: &str, words: &[Word]) {
    for (_, lines, file) in FILES.iter().filter(|(programs, ..)| programs.contains(&program)) {
        let args = Args::guess(words, &["--location", "-L"]);
        let fits = |line: &&str| {
            let mut operands = args.operands.iter();
            line.split(' ').all(|wanted| match wanted.starts_with('-') {
                true => args.has(&[wanted]),
                false => operands.next().is_some_and(|own| wanted == "*" || own.text == wanted),
            })
        };
        let is_users =
            args.value(&["--location", "-L"]).is_some_and(|place| place.text != "project");
        if lines.iter().any(fits) && (is_users || !args.has(LOCAL)) {
            analysis.write(&analysis.in_home(file));
        }
    }
}
