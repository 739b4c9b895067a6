//! The different ways to write the operands of one command: other names for a subcommand, refspecs and lists.

use crate::analyse::is_built_in;
use crate::analyse::programs::acts::verbs::ASKING;
use crate::analyse::programs::{self, Args, git};
use crate::effects::Word;
use crate::path;

type Words = &'static [&'static str];

const DOCKER: Words = &["docker", "podman"];
const KUBECTL: Words = &["kubectl", "oc"];

/// Each row holds some programs, the usual start of their operands, and its other spellings. A `.` stands for no
/// operand at all. The rows are applied in order.
#[rustfmt::skip]
const SAME: &[(Words, &str, Words)] = &[
    (&["npm"], "install", &["i", "in", "add", "isntall"]),
    (&["npm"], "ci", &["clean-install", "ic"]),
    (&["npm"], "exec", &["x"]),
    (&["npm"], "link", &["ln"]),
    (&["npm", "pnpm", "yarn", "bun"], "run", &["run-script"]),
    (&["npm", "pnpm", "bun"], "uninstall", &["remove", "rm", "r", "un", "uni"]),
    (&["npm", "pnpm", "yarn"], "update", &["up", "upgrade"]),
    (&["pnpm", "bun"], "install", &["i"]),
    (&["pnpm", "bun"], "add *", &["install *", "a *"]),
    (&["yarn"], "install", &["."]),
    (&["yarn"], "publish", &["npm publish"]),
    (&["npm", "pnpm", "cargo"], "test", &["t", "tst"]),
    (&["cargo"], "build", &["b"]),
    (&["cargo"], "run", &["r"]),
    (&["cargo"], "check", &["c"]),
    (&["cargo"], "doc", &["d"]),
    (&["cargo"], "remove", &["rm"]),
    (&["brew", "conda", "mamba"], "uninstall", &["remove", "rm"]),
    (&["apt", "apt-get"], "remove", &["purge"]),
    (&["gem", "bundle", "composer"], "install", &["i"]),
    (&["bundle"], "install", &["."]),
    (&["composer"], "require", &["req", "r"]),
    (&["composer"], "update", &["u", "upgrade"]),
    (&["git"], "add", &["stage"]),
    (&["git"], "stash push", &["stash .", "stash save"]),
    (&["git"], "remote remove", &["remote rm"]),
    (&["git"], "config", &["config set"]),
    (DOCKER, "ps", &["container ls", "container list"]),
    (DOCKER, "rm", &["container remove"]),
    (DOCKER, "*", &["container *"]),
    (DOCKER, "rmi", &["image rm", "image remove"]),
    (DOCKER, "images", &["image ls", "image list"]),
    (DOCKER, "build", &["image build", "buildx build", "buildx b", "builder build"]),
    (DOCKER, "push", &["image push"]),
    (DOCKER, "pull", &["image pull"]),
    (DOCKER, "tag", &["image tag"]),
    (DOCKER, "volume rm", &["volume remove"]),
    (DOCKER, "network rm", &["network remove"]),
    (DOCKER, "builder prune", &["buildx prune"]),
    (&["helm"], "uninstall", &["delete", "del", "un"]),
    (&["gh"], "pr create", &["pr new"]),
    (&["gh"], "pr checkout", &["co", "pr co"]),
    (&["gh"], "issue create", &["issue new"]),
    (&["gh"], "release create", &["release new"]),
    (&["gh"], "repo create", &["repo new"]),
    (&["glab"], "mr create", &["mr new"]),
    (&["glab"], "mr merge", &["mr accept"]),
    (&["pulumi"], "up", &["update"]),
    (&["pulumi"], "destroy", &["down", "dn"]),
    (&["vercel"], "deploy", &["."]),
    (&["vercel"], "remove", &["rm"]),
    (&["rails", "ng", "nest", "nx"], "generate", &["g"]),
    (&["rails"], "console", &["c"]),
    (&["rails", "ng"], "server", &["s", "serve"]),
    (&["mise"], "run", &["r"]),
];

/// The kinds of object in Kubernetes that have a short name. Each may also be written in the plural.
const KINDS: &[(&str, &str)] = &[
    ("pod", "po"),
    ("namespace", "ns"),
    ("deployment", "deploy"),
    ("service", "svc"),
    ("node", "no"),
    ("configmap", "cm"),
    ("persistentvolumeclaim", "pvc"),
    ("persistentvolume", "pv"),
    ("statefulset", "sts"),
    ("daemonset", "ds"),
    ("replicaset", "rs"),
    ("ingress", "ing"),
    ("cronjob", "cj"),
    ("secret", "secret"),
    ("job", "job"),
    ("serviceaccount", "sa"),
    ("customresourcedefinition", "crd"),
];

/// Names for the same program, or for one that takes the same command lines.
const TWINS: &[Words] = &[
    &["gradle", "gradlew"],
    &["mvn", "mvnw"],
    &["rails", "rake"],
    &["apt", "apt-get"],
    &["fly", "flyctl"],
    &["serverless", "sls"],
    &["bundle", "bundler"],
    &["sequelize", "sequelize-cli"],
    &["pytest", "py.test"],
    &["bazel", "bazelisk"],
    &["manage.py", "django-admin"],
];

/// These run each of their operands, so `mvn clean deploy` runs `mvn deploy`. The others take a list of names.
const ONLY_A_LIST: Words = &[
    "make", "mvn", "mvnw", "gradle", "gradlew", "rake", "rm", "rmdir", "unlink", "shred", "trash",
    "touch", "mkdir", "cat", "kill", "pkill", "killall", "pytest", "chmod", "chown",
];
/// A list of names follows these subcommands.
const BEFORE_A_LIST: Words = &[
    "install", "i", "add", "require", "uninstall", "remove", "rm", "rmi", "purge", "update",
    "upgrade", "delete", "start", "stop", "restart", "kill", "up", "down", "enable", "disable",
    "restore",
];

#[derive(Clone)]
pub struct Operand {
    pub text: String,
    /// It follows an option that we do not know, and may be that option's value.
    pub may_be_value: bool,
}

impl Operand {
    fn new(text: &str) -> Self {
        let short = text.trim_start_matches("./").trim_end_matches('/');
        let text = match short {
            "" if text.starts_with('.') => ".",
            "" => text,
            _ => short,
        };
        Self { text: path::composed(text).into_owned(), may_be_value: false }
    }
}

/// The other names of a program.
pub fn twins(program: &str) -> impl Iterator<Item = &'static str> {
    TWINS
        .iter()
        .filter(move |names| names.contains(&program))
        .flat_map(|names| names.iter().copied())
}

/// The operands as they are written, and then each more usual spelling of them.
pub fn forms(program: &str, args: &Args) -> Vec<Vec<Operand>> {
    let is_known = programs::is_known(program);
    let operand = |(at, word): (usize, &Word)| {
        let is_verb = ASKING.contains(&&*word.text) || matches!(&*word.text, "run" | "exec");
        let owner = args.possible_owner(at).filter(|option| !is_known || option.starts_with("--"));
        Operand {
            may_be_value: owner.is_some() && !is_verb && program != "git",
            ..Operand::new(&word.text)
        }
    };
    let mut written: Vec<Operand> = args.operands.iter().enumerate().map(operand).collect();
    if program == "make" {
        // Neither `V=1` nor the number after `-j` is a target.
        written.retain(|it| !it.text.contains('=') && it.text.parse::<usize>().is_err());
    }
    if written.first().is_some_and(|toolchain| toolchain.text.starts_with('+')) {
        written.remove(0);
    }
    if is_push(program, &written) {
        written
            .iter_mut()
            .skip(2)
            .for_each(|refspec| *refspec = Operand::new(destination(&refspec.text)));
    }
    if written.is_empty() && args.has(&["-v", "-V", "-h"]) {
        return vec![written];
    }
    let mut forms = vec![written];
    for (_, usual, others) in SAME.iter().filter(|(programs, ..)| programs.contains(&program)) {
        let latest = forms.last().map_or(&[][..], Vec::as_slice);
        forms.extend(others.iter().find_map(|other| respelled(latest, other, usual)));
    }
    let latest = forms.last().map_or(&[][..], Vec::as_slice);
    let last = match latest {
        [run, name, ..] if run.text == "run" && runs_by_name(program, &name.text) => {
            latest.get(1..).map(<[_]>::to_vec)
        }
        // `:lib:publish` is the task `publish` of one project.
        _ if program.starts_with("gradle") => Some(
            latest
                .iter()
                .filter_map(|task| task.text.rsplit(':').next())
                .map(Operand::new)
                .collect(),
        ),
        [apply, ..] if apply.text == "apply" && args.has(&["-destroy", "--destroy"]) => {
            Some(vec![Operand::new("destroy")])
        }
        [verb, objects @ ..] if KUBECTL.contains(&program) => {
            Some([verb.clone()].into_iter().chain(objects.iter().flat_map(kind_and_name)).collect())
        }
        _ => None,
    };
    forms.extend(last);
    forms
}

/// Whether the program runs this script without a `run` too.
fn runs_by_name(program: &str, script: &str) -> bool {
    match program {
        "npm" => matches!(script, "test" | "start" | "stop" | "restart"),
        "pnpm" | "yarn" | "bun" | "turbo" => !is_built_in(script),
        _ => false,
    }
}

/// The operands with `usual` in place of `other`, if they start so. A `*` is an operand that stays.
fn respelled(operands: &[Operand], other: &str, usual: &str) -> Option<Vec<Operand>> {
    let mut rest = operands;
    for wanted in other.split(' ') {
        match wanted {
            "." => rest.is_empty().then_some(())?,
            "*" => rest.iter().find(|own| !own.may_be_value).map(drop)?,
            _ => rest.split_off_first().filter(|own| own.text == wanted).map(drop)?,
        }
    }
    let start = usual.split(' ').filter(|word| *word != "*").map(Operand::new);
    Some(start.chain(rest.iter().cloned()).collect())
}

/// `po/web` and `pods web` both give `pod web`.
fn kind_and_name(object: &Operand) -> Vec<Operand> {
    let (kind, name) = object
        .text
        .split_once('/')
        .map_or((&*object.text, None), |(kind, name)| (kind, Some(name)));
    let kind = kind.split('.').next().unwrap_or(kind);
    let is_it = |(long, short): &&(&str, &str)| {
        kind == *short || kind.strip_prefix(long).is_some_and(|end| matches!(end, "" | "s" | "es"))
    };
    match KINDS.iter().find(is_it) {
        Some((long, _)) => [*long].into_iter().chain(name).map(Operand::new).collect(),
        None => vec![object.clone()],
    }
}

fn is_push(program: &str, operands: &[Operand]) -> bool {
    program == "git" && operands.first().is_some_and(|first| first.text == "push")
}

/// The branch that a refspec such as `+HEAD:refs/heads/main` updates.
fn destination(refspec: &str) -> &str {
    let branch = refspec.rsplit(':').next().unwrap_or(refspec).trim_start_matches('+');
    branch.strip_prefix("refs/heads/").or(branch.strip_prefix("heads/")).unwrap_or(branch)
}

/// The options that other words stand for, as `+main` does for `--force`.
pub fn implied_options(program: &str, args: &Args) -> impl Iterator<Item = &'static str> {
    let refspecs =
        if program == "git" && args.operand(0) == "push" { args.operands_from(1) } else { &[] };
    let has = |sign: char| refspecs.iter().any(|refspec| refspec.text.starts_with(sign));
    let is_kill = matches!(program, "kill" | "pkill" | "killall")
        && args.has(&["-s", "--signal"])
        && matches!(args.operand(0), "9" | "KILL" | "SIGKILL");
    let is_set = |option, value: &str| args.values(&[option]).any(|given| given.text == value);
    [
        (has('+'), "--force"),
        (has(':'), "--delete"),
        (is_kill, "-9"),
        (program == "npm" && is_set("--location", "global"), "--global"),
        (program == "cargo" && is_set("--profile", "release"), "--release"),
    ]
    .into_iter()
    .filter_map(|(is_on, name)| is_on.then_some(name))
}

/// Where `git checkout` could have had a `--`, because what follows is a path.
pub fn implied_dashes(program: &str, args: &Args) -> Option<usize> {
    let is_checkout =
        program == "git" && args.operand(0) == "checkout" && !args.has(git::NEW_BRANCH);
    (1..args.operands.len().min(3))
        .filter(|_| is_checkout)
        .find(|at| *at == 2 || git::looks_like_a_path(args.operand(*at)))
}

/// How many of these operands must match in order. The rest are a list, and may come in any order.
pub fn ordered(program: &str, wanted: &[Operand], deletes: bool) -> usize {
    let after = |verbs: &[&str]| {
        wanted.iter().take(3).position(|it| verbs.contains(&it.text.as_str())).map(|at| at + 1)
    };
    match () {
        () if ONLY_A_LIST.contains(&program)
            || (program == "rails" && wanted.iter().all(|it| it.text.contains(':'))) =>
        {
            0
        }
        () if is_push(program, wanted) => 2,
        () if deletes => 1,
        () => after(BEFORE_A_LIST).unwrap_or(wanted.len()),
    }
    .min(wanted.len())
}
