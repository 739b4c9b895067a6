"""Fetches source packages with the usual clients, from the registries that those are configured to use.

Each function works in an empty folder, and returns the folder of the unpacked sources.
"""

import json
import shutil
import subprocess
import sys
from pathlib import Path


def sdist(requirement: str, folder: Path) -> Path:
    name = requirement.partition("==")[0]
    _run(folder, sys.executable, "-m", "pip", "download", "--no-deps", "--no-binary", name, requirement)
    return _unpack(folder)


def npm_package(specifier: str, folder: Path) -> Path:
    _run(folder, "npm", "pack", specifier)
    return _unpack(folder)


def crate(name: str, version: str, folder: Path) -> Path:
    """Cargo has no command that downloads one crate, so this makes a package that depends on it."""
    manifest = '[package]\nname = "fetcher"\nedition = "2021"\n[lib]\npath = "lib.rs"\n[workspace]\n[dependencies]\n'
    (folder / "Cargo.toml").write_text(f'{manifest}{name} = "={version}"\n')
    (folder / "lib.rs").touch()
    packages = json.loads(_run(folder, "cargo", "metadata", "--format-version=1"))["packages"]
    (source,) = (Path(package["manifest_path"]).parent for package in packages if package["name"] == name)
    # Cargo adds these files itself, and refuses to package a folder that has them.
    added = shutil.ignore_patterns(".cargo-ok", ".cargo_vcs_info.json", "Cargo.toml.orig")
    return Path(shutil.copytree(source, folder / name, ignore=added))


def _unpack(folder: Path) -> Path:
    (archive,) = folder.glob("*gz")
    _run(folder, "tar", "--no-same-owner", "-xzf", archive.name)
    (source,) = (entry for entry in folder.iterdir() if entry.is_dir())
    return source


def _run(folder: Path, *command: str) -> str:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"`{' '.join(command)}` failed:\n{done.stderr}")
    return done.stdout
