//! Programs that run a command on another machine or in a container. The command counts, but its paths are not the
//! project's.

use super::Role::Acts;
use super::{Args, Invocation, Program, Words, files, program};
use crate::analyse::Analysis;
use crate::effects::{Access, Machine, Word, joined};
use crate::path;

pub(super) const PROGRAMS: &[Program] = &[
    program(&["ssh", "autossh", "mosh"], Acts(ssh)).valued(&[
        "-i", "-p", "-l", "-o", "-F", "-J", "-L", "-R", "-D", "-b", "-c", "-E", "-e", "-m", "-O",
        "-Q", "-S", "-W", "-w", "-B", "-I",
    ]),
    program(&["docker", "podman", "nerdctl", "docker-compose", "podman-compose"], Acts(container))
        .valued(&[
            "-H", "-c", "-f", "-p", "-l", "--host", "--context", "--config", "--log-level",
            "--file", "--project-name", "--project-directory", "--profile", "--env-file",
            "--progress", "--ansi", "--parallel",
        ]),
    program(&["kubectl", "oc"], Acts(cluster)).valued(KUBERNETES),
    program(&["helm"], super::Role::Opaque).valued(KUBERNETES),
    program(&["sail", "ddev", "lando"], Acts(workshop))
        .valued(&["-s", "-d", "-c", "--service", "--dir"]),
    program(&["devcontainer"], Acts(workshop)).valued(&["--*"]),
    program(&["vagrant", "multipass", "lxc", "incus", "limactl", "adb"], Acts(server))
        .valued(&["-c", "-s", "--command"]),
    program(&["fly", "flyctl"], Acts(server)).valued(&["-a", "-c", "-C", "-r", "--command"]),
    program(&["heroku"], Acts(server)).valued(&["-a", "-r", "-e", "-s", "--remote", "--size"]),
    program(&["aws", "gcloud", "az"], Acts(server)).valued(&[
        "--profile", "--region", "--output", "--endpoint-url", "--project", "--account", "--query",
        "--command", "--subscription", "--configuration", "--ca-bundle", "--color", "--verbosity",
    ]),
];

const KUBERNETES: Words = &[
    "-n", "-s", "-f", "-l", "-o", "-c", "-v", "-k", "-p", "--namespace", "--context",
    "--kube-context", "--kubeconfig", "--cluster", "--user", "--server", "--filename",
    "--container", "--as", "--as-group", "--as-uid", "--request-timeout",
    "--certificate-authority", "--client-certificate", "--client-key", "--cache-dir", "--image",
    "--from-file", "--from-env-file", "--set", "--values",
];

/// The options of `docker run`, `docker exec` and their forms in Compose.
const STARTING: Words = &[
    "-a", "-c", "-e", "-h", "-l", "-m", "-p", "-u", "-v", "-w", "--*", "--read-only!",
    "--publish-all!", "--sig-proxy!", "--oom-kill-disable!", "--service-ports!",
    "--remove-orphans!", "--quiet-pull!",
];

/// Images that start the program of their own name.
const ENTRY_POINTS: Words = &["terraform", "kubectl", "helm", "git", "composer", "curl", "flyway"];

impl Analysis<'_> {
    fn elsewhere(&mut self, machine: Machine, body: impl FnOnce(&mut Self) -> Word) {
        self.child(Some(&Word::unknown()), |analysis| {
            analysis.scope.machine = machine;
            body(analysis)
        });
    }

    fn run_elsewhere(&mut self, machine: Machine, command: &[Word], stdin: &Word) {
        self.elsewhere(machine, |analysis| analysis.run_or_script(command, stdin));
    }
}

/// ssh joins its words, and gives them to a shell. With none, the shell reads its input.
fn ssh(analysis: &mut Analysis, call: &Invocation) {
    analysis.effects.opaque = true;
    let (options, rest) = call.leading();
    let Some(after_host) = rest.get(1..).filter(|_| !options.has(&["-G", "-N", "-O", "-Q"])) else {
        return;
    };
    let (_, command) = Args::leading(after_host, call.valued);
    analysis.elsewhere(Machine::Server, |analysis| {
        analysis.scope.start_process();
        match command {
            [] => analysis.script(&call.stdin.text, &Word::unknown()),
            _ => analysis.script(&joined(command), call.stdin),
        }
    });
}

fn container(analysis: &mut Analysis, call: &Invocation) {
    analysis.effects.opaque = true;
    let (_, mut words) = call.leading();
    let mut is_compose = call.name.ends_with("-compose");
    if let Some((group, rest)) = words.split_first()
        && matches!(&*group.text, "compose" | "container")
    {
        is_compose |= group.text == "compose";
        words = Args::leading(rest, call.valued).1;
    }
    let Some((verb, rest)) = words.split_first() else { return };
    let machine = match &*verb.text {
        "run" if !is_compose => Machine::Throwaway,
        "run" | "exec" => Machine::Workshop,
        "cp" => return copy(analysis, &Args::parse(rest, &[]).operands),
        _ => return,
    };
    let (options, rest) = Args::leading(rest, STARTING);
    let Some((image, mut arguments)) = rest.split_first() else { return };
    if arguments.first().is_some_and(|first| first.text == "--") {
        arguments.split_off_first();
    }
    let own = path::name(&image.text).split([':', '@']).next().unwrap_or_default();
    let own =
        if own == "aws-cli" { Some("aws") } else { ENTRY_POINTS.contains(&own).then_some(own) };
    let is_implied = |own: &&str| {
        machine == Machine::Throwaway && arguments.first().is_some_and(|first| first.text != *own)
    };
    let mut command = match options.value(&["--entrypoint"]) {
        Some(entry) => entry.words(),
        None => own.filter(is_implied).map(Word::new).into_iter().collect(),
    };
    command.extend_from_slice(arguments);
    let given = analysis.given;
    analysis.elsewhere(machine, |analysis| analysis.run(&command, call.stdin));
    if options.has(&["-d", "--detach"]) {
        analysis.given = given;
    }
}

/// Copies between the project and a container, whose side has a colon.
fn copy(analysis: &mut Analysis, operands: &[Word]) {
    match operands {
        [source, target] if target.text.contains(':') => {
            analysis.touch(Access::Read, source, true);
        }
        [source, target] => analysis.write(&files::destination(source, target, false)),
        _ => {}
    }
}

fn cluster(analysis: &mut Analysis, call: &Invocation) {
    analysis.effects.opaque = true;
    let args = &call.args;
    for source in args.values(&["--from-file", "--from-env-file"]) {
        analysis.read(&source.with_text(source.text.rsplit('=').next().unwrap_or_default()));
    }
    let machine = match args.operand(0) {
        _ if args.has(&["--dry-run"]) => return,
        "exec" | "rsh" | "debug" => Machine::Server,
        "run" | "create" => Machine::Throwaway,
        "cp" => return copy(analysis, args.operands_from(1)),
        _ => return,
    };
    let bare = || matches!(args.operand(0), "exec" | "rsh").then(|| args.operands_from(2));
    let command = args.after_dashes().or_else(bare).unwrap_or_default();
    analysis.elsewhere(machine, |analysis| analysis.run(command, call.stdin));
}

/// These run their operands in the project's container, as `sail artisan migrate` and `ddev exec npm test` do.
fn workshop(analysis: &mut Analysis, call: &Invocation) {
    analysis.effects.opaque = true;
    let (_, words) = call.leading();
    let command = match words.split_first() {
        Some((verb, rest)) if matches!(&*verb.text, "exec" | "ssh") => {
            let (options, command) = Args::leading(rest, call.valued);
            options.value(&["-c"]).map_or(command.to_vec(), |line| vec![line.clone()])
        }
        Some((verb, _)) if super::is_known(&verb.text) || super::acts::is_listed(&verb.text) => {
            words.to_vec()
        }
        _ => return,
    };
    analysis.run_elsewhere(Machine::Workshop, &command, call.stdin);
}

/// These take a command as an option or after `--`, once they are given a subcommand such as `ssh` or `exec`.
fn server(analysis: &mut Analysis, call: &Invocation) {
    analysis.effects.opaque = true;
    let args = Args::guess(call.words, call.valued);
    let own = args.operands.iter().take(args.before_dashes.unwrap_or(usize::MAX).min(3));
    let mut verbs = own.map(|word| word.text.as_str());
    let is_running =
        |verb: &str| matches!(verb, "ssh" | "exec" | "shell" | "execute-command" | "run:detached");
    let Some(at) =
        verbs.position(|verb| is_running(verb) || (verb == "run" && call.name == "heroku"))
    else {
        return;
    };
    let option = args.value(if call.name == "vagrant" {
        &["--command", "-c"]
    } else {
        &["--command", "-C"]
    });
    let command = match (option, args.after_dashes(), call.name) {
        (Some(line), ..) => std::slice::from_ref(line),
        (None, Some(command), _) => command,
        (None, None, "heroku" | "adb") => {
            let after = call.words.splitn(2, |word| word.text == args.operand(at)).last();
            Args::leading(after.unwrap_or_default(), &[call.valued, &["--app"]].concat()).1
        }
        _ => return,
    };
    analysis.run_elsewhere(Machine::Server, command, call.stdin);
}
