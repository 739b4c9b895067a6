//! Tools whose subcommands change a server, a database or the machine, or generate files.

use crate::analyse::programs::Words;
use crate::effects::Act::{
    self, ChangesDatabase, ChangesMachine, ChangesServer, Deploys, GeneratesFiles,
    InstallsGlobally, Publishes,
};

/// `Args::start_with` says how the entries of `also` and `except` are written. A colon in a command line counts as a space.
pub struct Tool {
    pub names: Words,
    pub act: Act,
    /// Whether the usual verbs, such as `create` and `delete`, do the act.
    pub has_usual_verbs: bool,
    pub also: Words,
    pub except: Words,
}

const fn usual(names: Words, act: Act) -> Tool {
    Tool { names, act, has_usual_verbs: true, also: &[], except: &[] }
}

const fn only(names: Words, act: Act, also: Words) -> Tool {
    Tool { names, act, has_usual_verbs: false, also, except: &[] }
}

impl Tool {
    const fn also(self, also: Words) -> Self {
        Self { also, ..self }
    }

    const fn except(self, except: Words) -> Self {
        Self { except, ..self }
    }
}

const DOCKER: Words = &["docker", "podman", "nerdctl", "docker-compose"];
const ALWAYS: Words = &["*", "."];

/// A tool may have several rows. The first that fits counts.
#[rustfmt::skip]
pub const TOOLS: &[Tool] = &[
    only(&["npm", "pnpm", "yarn", "bun"], Publishes, &[
        "publish", "unpublish", "deprecate", "dist-tag add", "dist-tag rm", "owner add", "owner rm", "access set",
    ]),
    only(&["cargo", "poetry", "uv", "pdm", "hatch", "flit", "rye", "deno", "jsr", "vsce", "ovsx", "lerna", "changeset"], Publishes, &["publish", "yank"]),
    only(&["twine", "gem", "dotnet", "dart", "flutter", "pod", "mix", "maturin", "nuget"], Publishes, &[
        "upload", "push", "yank", "nuget push", "pub publish", "trunk push", "hex.publish",
    ]),
    only(&["semantic-release", "release-it", "np"], Publishes, ALWAYS).except(&["-d"]),
    only(&["gh-pages"], Publishes, ALWAYS),
    only(&["goreleaser"], Publishes, &[".", "release"]).except(&["--snapshot"]),
    only(&["gh", "glab"], Publishes, &["release create", "release upload"]),
    only(DOCKER, Publishes, &["push", "image push", "compose push", "manifest push", "buildx --push", "build --push"]),
    only(&["mkdocs", "docusaurus"], Deploys, &["gh-deploy", "deploy"]),

    usual(&["gh", "glab"], ChangesServer)
        .also(&["workflow run", "ci run", "pr ready", "pr revert", "repo sync", "mr note", "issue note", "issue develop"])
        .except(&["api", "search", "repo set-default", "job artifact"]),
    usual(&["kubectl", "oc", "helm", "argocd", "flux", "eksctl", "istioctl", "nomad", "helmfile", "skaffold"], Deploys)
        .also(&["run", "autoscale", "job run", "app sync", "sync", "reconcile", "bootstrap"])
        .except(&["config", "repo", "dependency", "dep", "auth", "exec", "kustomize", "port-forward", "apply view-last-applied"]),
    only(&["terraform", "tofu", "terragrunt"], Deploys, &[
        "apply", "destroy", "import", "taint", "untaint", "refresh", "force-unlock", "state rm", "state mv", "state push",
        "workspace new", "workspace delete", "run-all apply", "run-all destroy", "run apply", "run destroy",
    ]),
    usual(&["pulumi", "cdk", "cdktf", "sam", "serverless", "sls", "sst", "amplify", "eb", "copilot-cli", "kamal"], Deploys)
        .also(&["bootstrap", "sync", "refresh"]).except(&["local", "offline", "invoke local"]),
    usual(&["vercel"], Deploys).also(&[".", "alias * *"]),
    usual(&["netlify", "fly", "flyctl", "heroku", "railway", "wrangler", "firebase", "render", "eas", "modal", "dokku"], Deploys)
        .also(&["launch", "submit", "ps scale", "maintenance on"]).except(&["emulators", "run", "ssh", "--local"]),
    only(&["cap"], Deploys, &["* deploy"]),
    only(&["ansible-playbook"], Deploys, &["*"]).except(&["-C", "--syntax-check"]),
    usual(&["doppler", "op", "infisical"], ChangesServer).except(&["run"]),
    usual(&["supabase"], ChangesServer).except(&["start", "stop"]),
    usual(&[
        "aws", "gcloud", "az", "doctl", "hcloud", "oci", "bq", "stripe", "vault", "consul",
        "sentry-cli", "jira", "linear", "databricks", "huggingface-cli", "hf", "pscale", "neonctl", "turso", "atlas",
        "gsutil", "s3cmd", "mc", "rclone", "azcopy", "dvc",
    ], ChangesServer)
        .also(&["ec2 run-instances", "ecs run-task", "lambda invoke", "builds submit", "mk", "load", "s3 mv", "appservice plan create"])
        .except(&["logs start-query", "logs start-live-tail", "athena start-query-execution", "ssm start-session"]),
    only(&["mail", "mailx", "sendmail", "mutt", "msmtp", "swaks"], ChangesServer, &["*", "-t", "--to"]),

    only(&["prisma"], ChangesDatabase, &["migrate dev", "migrate deploy", "migrate reset", "migrate resolve", "db push", "db seed", "db execute"]),
    only(&["alembic"], ChangesDatabase, &["upgrade", "downgrade", "stamp"]).except(&["--sql"]),
    only(&["flask"], ChangesDatabase, &["db upgrade", "db downgrade", "db stamp"]).except(&["--sql"]),
    only(&["manage.py", "django-admin", "django"], ChangesDatabase, &["migrate", "flush", "loaddata", "createsuperuser", "changepassword"]),
    only(&["artisan", "rails", "rake", "console"], ChangesDatabase, &[
        "migrate", "db migrate", "db rollback", "db seed", "db drop", "db create", "db reset", "db setup", "db wipe",
        "db schema load", "doctrine migrations migrate", "doctrine database", "doctrine fixtures load",
    ]).except(&["migrate status", "db migrate status", "-T", "-D"]),
    only(&["mix"], ChangesDatabase, &["ecto.migrate", "ecto.rollback", "ecto.drop", "ecto.create", "ecto.reset", "ecto.setup"]),
    only(&["dotnet"], ChangesDatabase, &["ef database update", "ef database drop"]),
    only(&["flyway", "liquibase"], ChangesDatabase, &["migrate", "clean", "repair", "undo", "baseline", "update", "rollback", "drop-all"]),
    only(&["goose"], ChangesDatabase, &["up", "down", "* * up", "* * down", "reset", "redo"]),
    usual(&["knex", "sequelize", "sequelize-cli", "typeorm", "drizzle-kit", "diesel", "sqlx", "dbmate", "migrate", "mikro-orm"], ChangesDatabase)
        .also(&["migration run", "migration revert", "migration redo", "seed run", "db seed", "schema sync", "setup"]).except(&["db migrate status"]),
    only(&["dbt"], ChangesDatabase, &["run", "build", "seed", "snapshot", "run-operation"]),
    only(&["dropdb", "createdb", "dropuser", "createuser", "pg_restore", "mongorestore", "mongoimport", "mysqlimport"], ChangesDatabase, ALWAYS)
        .except(&["-l", "-f"]),
    only(&["redis-cli", "valkey-cli"], ChangesDatabase, &[
        "flushall", "flushdb", "set", "setex", "mset", "del", "unlink", "hset", "hdel", "lpush", "rpush", "sadd", "zadd",
        "expire", "incr", "rename", "config set", "shutdown",
    ]),

    usual(&["systemctl", "launchctl", "pm2", "supervisorctl", "ufw", "minikube", "kind", "vagrant", "multipass"], ChangesMachine)
        .also(&["daemon-reload", "mask", "load", "unload", "bootstrap", "bootout", "kickstart", "allow", "deny", "halt"]),
    only(&["service"], ChangesMachine, &["* start", "* stop", "* restart", "* reload"]),
    only(&["brew"], ChangesMachine, &["services start", "services stop", "services restart", "link", "unlink", "cleanup", "bundle ."]).except(&["-n"]),
    // Starting containers is part of running tests, and so is taking those down again.
    only(DOCKER, ChangesMachine, &[
        "rm", "rmi", "stop", "kill", "restart", "* rm", "* remove", "* prune", "container stop", "container kill",
        "container restart", "down -v", "down --volumes", "compose down -v", "compose down --volumes", "stack deploy",
        "service update", "service create", "service scale",
    ]).except(&["run", "exec", "logs", "inspect", "build"]),
    only(&["crontab"], ChangesMachine, ALWAYS).except(&["-l"]),
    only(&["reboot", "shutdown", "useradd", "userdel", "usermod", "chsh", "passwd"], ChangesMachine, ALWAYS),
    only(&["rustup", "nvm", "fnm", "pyenv", "rbenv", "asdf", "mise", "volta", "sdk", "nix", "ollama", "playwright"], InstallsGlobally, &[
        "install", "uninstall", "update", "upgrade", "use -g", "toolchain install", "toolchain uninstall", "component add",
        "target add", "plugin add", "profile install", "profile add", "profile remove", "pull", "rm",
    ]).except(&["-l"]),
    only(&["pacman"], InstallsGlobally, &["-S", "-R", "-U"]).except(&["-Ss", "-Si", "-Sl", "-Sp", "-Q"]),
    only(&["dpkg", "rpm", "nix-env"], InstallsGlobally, &["-i", "-U", "-e", "-r", "-P", "--install", "--remove", "--purge"]).except(&["-q"]),
    only(&["code"], InstallsGlobally, &["--install-extension", "--uninstall-extension"]),

    only(&["venv", "virtualenv", "pip-compile"], GeneratesFiles, ALWAYS),
    only(&["nix"], GeneratesFiles, &["flake update", "flake lock", "flake init", "fmt"]),
    only(&["mvn", "mvnw"], GeneratesFiles, &["versions set", "versions use-latest-versions", "release prepare"]),
    only(&["home-manager", "darwin-rebuild", "nixos-rebuild"], ChangesMachine, &["switch"]),
    only(&["uv"], GeneratesFiles, &["venv", "pip compile -o", "pip compile --output-file"]),
    only(&["gh", "glab"], GeneratesFiles, &["repo clone", "run download", "release download"]),
    only(&["prisma"], GeneratesFiles, &["generate", "format", "init", "db pull"]),
    only(&[
        "rails", "ng", "nest", "nx", "buf", "sqlc", "go", "graphql-codegen", "openapi-generator", "openapi-generator-cli",
        "drizzle-kit", "hygen", "hugo", "amplify", "swag", "templ", "wire",
    ], GeneratesFiles, &["generate", "g", "gen", "new", "init", "destroy", "d", "add", "format -w", "format write"]).except(&["-n", "-d"]),
    only(&["graphql-codegen", "wire", "mockery", "cookiecutter", "yo", "plop", "degit"], GeneratesFiles, ALWAYS).except(&["check", "diff", "show", "help"]),
    only(&["flask"], GeneratesFiles, &["db migrate", "db revision"]),
    only(&["artisan"], GeneratesFiles, &["make", "key generate", "vendor publish"]).except(&["--show"]),
    only(&["manage.py", "django-admin", "django"], GeneratesFiles, &["makemigrations", "startapp", "startproject", "makemessages"]),
    only(&["alembic", "dotnet", "knex", "sequelize", "sequelize-cli", "typeorm", "diesel"], GeneratesFiles, &[
        "revision", "ef migrations add", "migration generate", "model generate", "new *",
    ]).except(&["new list", "new search"]),
    only(&["npm", "pnpm", "yarn", "bun", "composer"], GeneratesFiles, &["create", "create-project"]),
    only(&["shadcn", "shadcn-ui", "astro", "storybook", "husky", "pre-commit", "lefthook", "tailwindcss", "tsc", "eslint", "biome", "copier"], GeneratesFiles, &[
        "init", "--init", "add", "install", "uninstall", "autoupdate", "copy",
    ]),
    only(&["dart", "flutter"], GeneratesFiles, &["run build_runner build", "pub run build_runner build", "create", "gen-l10n", "fix --apply"]),
    only(&["lerna", "changeset"], GeneratesFiles, &["version"]),
    only(&["bumpversion", "bump2version", "bump-my-version", "cz"], GeneratesFiles, &["bump", "major", "minor", "patch"]),
    only(&["mix", "hatch", "rye", "zig", "swift"], GeneratesFiles, &["format", "fmt"]).except(&["--check-formatted", "format lint"]),
    only(&["pint", "php-cs-fixer", "phpcbf", "rector", "scalafmt", "dprint"], GeneratesFiles, &[".", "fix", "process", "fmt"]).except(&["--test"]),
];
