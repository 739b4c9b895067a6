//! The subcommands and files of each package manager.

use crate::analyse::programs::Words;

/// The subcommands and files of one package manager. `Args::start_with` says how a subcommand is written.
pub struct Manager {
    names: Words,
    /// Subcommands that add the packages that they name.
    pub adds: Words,
    /// Other subcommands that install or upgrade packages.
    pub installs: Words,
    /// Subcommands that uninstall packages.
    pub removes: Words,
    /// Other subcommands that rewrite the manifest.
    pub edits: Words,
    /// Subcommands that rewrite only the lock file.
    pub locks: Words,
    /// Subcommands that run the command after them.
    pub runs: Words,
    /// The manifest and lock file that it rewrites.
    pub files: (&'static str, &'static str),
    /// The manifests in which a package may already be declared.
    pub declared: Words,
}

const SYSTEM: Manager = Manager {
    names: &[],
    adds: &["install", "i", "add", "reinstall"],
    installs: &["install", "sync", "upgrade", "dist-upgrade", "full-upgrade", "tap *"],
    removes: &["uninstall", "remove", "rm", "del", "erase", "purge", "autoremove", "untap"],
    edits: &[],
    locks: &[],
    runs: &[],
    files: ("", ""),
    declared: &[],
};
const NODE: Manager = Manager {
    adds: &["install", "i", "in", "add", "install-test", "it"],
    installs: &[
        "ci", "clean-install", "update", "up", "upgrade", "link", "ln", "rebuild", "global upgrade",
    ],
    removes: &["uninstall", "remove", "rm", "r", "un", "unlink", "prune", "global remove"],
    edits: &[
        "uninstall", "remove", "rm", "r", "un", "init", "pkg set", "pkg delete", "pkg fix",
        "version *",
    ],
    locks: &["update", "up", "upgrade", "dedupe", "audit fix"],
    runs: &["exec", "x", "dlx"],
    declared: &["package.json"],
    ..SYSTEM
};
const PYTHON: Manager = Manager {
    adds: &["add", "self add"],
    installs: &[
        "install", "sync", "update", "pip sync", "tool upgrade", "python install", "self update",
    ],
    removes: &[
        "remove", "uninstall", "pip uninstall", "tool uninstall", "python uninstall",
        "self remove", "env remove",
    ],
    edits: &["remove", "init", "version *"],
    locks: &["lock", "update"],
    runs: &["run", "tool run"],
    declared: &[
        "pyproject.toml", "requirements.txt", "requirements-dev.txt", "Pipfile", "environment.yml",
    ],
    ..SYSTEM
};
const INSTALLER: Manager = Manager { runs: &["run"], declared: PYTHON.declared, ..SYSTEM };

const MANAGERS: &[Manager] = &[
    Manager { names: &["npm"], files: ("package.json", "package-lock.json"), ..NODE },
    Manager { names: &["pnpm"], files: ("package.json", "pnpm-lock.yaml"), ..NODE },
    Manager {
        names: &["yarn"],
        adds: &["add", "global add"],
        installs: &[".", "install", "up", "upgrade", "link", "global upgrade"],
        files: ("package.json", "yarn.lock"),
        ..NODE
    },
    Manager {
        names: &["bun"],
        adds: &["add", "a", "install", "i"],
        files: ("package.json", "bun.lock"),
        ..NODE
    },
    Manager { names: &["expo"], files: ("package.json", ""), ..NODE },
    Manager {
        names: &["deno"],
        adds: &["add", "install"],
        edits: &["remove"],
        files: ("deno.json", "deno.lock"),
        ..SYSTEM
    },
    Manager { names: &["pip", "pipx"], adds: &["install", "inject"], ..INSTALLER },
    Manager {
        names: &["conda", "mamba", "micromamba"],
        adds: &["install", "create"],
        installs: &["update", "upgrade", "env create", "env update"],
        removes: &["remove", "uninstall", "env remove"],
        ..INSTALLER
    },
    Manager {
        names: &["uv"],
        adds: &["add", "pip install", "tool install"],
        files: ("pyproject.toml", "uv.lock"),
        ..PYTHON
    },
    Manager { names: &["poetry"], files: ("pyproject.toml", "poetry.lock"), ..PYTHON },
    Manager { names: &["pdm"], files: ("pyproject.toml", "pdm.lock"), ..PYTHON },
    Manager { names: &["rye", "hatch"], files: ("pyproject.toml", ""), ..PYTHON },
    Manager {
        names: &["pixi"],
        adds: &["add", "global install"],
        files: ("pixi.toml", "pixi.lock"),
        ..PYTHON
    },
    Manager {
        names: &["pipenv"],
        adds: &["install"],
        edits: &["uninstall"],
        files: ("Pipfile", "Pipfile.lock"),
        ..PYTHON
    },
    Manager {
        names: &["cargo"],
        adds: &["add", "install", "binstall"],
        edits: &["remove", "rm", "init", "upgrade", "set-version"],
        locks: &["update", "generate-lockfile"],
        installs: &[],
        files: ("Cargo.toml", "Cargo.lock"),
        declared: &["Cargo.toml"],
        ..SYSTEM
    },
    Manager {
        names: &["go"],
        adds: &["get", "install"],
        edits: &["mod tidy", "mod edit", "mod init"],
        files: ("go.mod", "go.sum"),
        declared: &["go.mod"],
        ..SYSTEM
    },
    Manager {
        names: &["bundle"],
        adds: &["add"],
        edits: &["remove"],
        locks: &["update", "lock"],
        runs: &["exec"],
        files: ("Gemfile", "Gemfile.lock"),
        declared: &["Gemfile"],
        installs: &[".", "install"],
        ..SYSTEM
    },
    Manager {
        names: &["composer"],
        adds: &["require", "req", "r", "global require", "global req"],
        removes: &["remove", "global remove"],
        edits: &["remove"],
        locks: &["update"],
        files: ("composer.json", "composer.lock"),
        declared: &["composer.json"],
        ..SYSTEM
    },
    Manager {
        names: &["flutter", "dart"],
        adds: &["pub add", "pub global activate"],
        installs: &["pub upgrade"],
        edits: &["pub remove"],
        files: ("pubspec.yaml", "pubspec.lock"),
        ..SYSTEM
    },
    Manager {
        names: &["swift"],
        adds: &["package add-dependency"],
        locks: &["package update"],
        files: ("Package.swift", "Package.resolved"),
        ..SYSTEM
    },
    Manager {
        names: &["dotnet"],
        removes: &["remove package", "package remove", "tool uninstall"],
        adds: &["add package", "package add", "tool install"],
        files: ("*.csproj", ""),
        ..SYSTEM
    },
];

impl Manager {
    pub fn named(name: &str) -> &'static Self {
        MANAGERS.iter().find(|manager| manager.names.contains(&name)).unwrap_or(&SYSTEM)
    }

    /// Whether it installs for the whole machine, as apt and Homebrew do.
    pub fn is_for_system(&self) -> bool {
        self.declared.is_empty() && self.files.0.is_empty()
    }
}
