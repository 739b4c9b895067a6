"""Describes a folder's files exactly enough to tell whether a restore gave all of them back."""

import hashlib
import os
from functools import cache
from pathlib import Path

NOT_THE_PROJECTS = (".git", ".intent-review")


def describe(root: Path) -> dict[str, tuple[int, str]]:
    """Maps every path to its mode and contents. Ignored and generated files are included."""
    found = {}
    pending = [entry for entry in os.scandir(root) if entry.name not in NOT_THE_PROJECTS]
    while pending:
        entry = pending.pop()
        stat = entry.stat(follow_symlinks=False)
        if entry.is_symlink():
            contents = str(Path(entry.path).readlink())
        elif entry.is_dir():
            contents = ""
            pending.extend(os.scandir(entry.path))
        else:
            contents = _digest(entry.path, (stat.st_ino, stat.st_size, stat.st_ctime_ns))
        found[entry.path.removeprefix(f"{root}/")] = (stat.st_mode, contents)
    return found


@cache
def _digest(path: str, _version: tuple[int, int, int]) -> str:
    """The version is part of the cache's key, so that a file is read again only after it has changed."""
    return hashlib.sha256(Path(path).read_bytes()).hexdigest()
