"""Machines of different kinds that share one home folder. qemu stands in for their processors."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from programs import ARM_LINUX, NATIVE

GATED = "has not been checked for constraints"
BROKEN = "breaks a constraint"

# The demo starts the program again for each hook, so the kernel must hand Arm programs to qemu. This
# registers it by the ELF header's machine field, in a namespace that ends with the command.
WITH_ARM = r"""
mount -t binfmt_misc none "$HOME/binfmt"
printf %s ":arm:M:18:\xb7\x00::$0:" >"$HOME/binfmt/register"
exec "$@"
"""
WITH_NOEXEC_DATA = """
mount --bind "$0" "$0"
mount -o remount,bind,noexec "$0"
exec "$@"
"""
NAMESPACE = ["unshare", "--user", "--map-root-user", "--mount", "sh", "-ec"]


def require(is_met: object, what: str) -> None:
    if not is_met:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"this test needs {what}")


def qemu(architecture: str) -> str:
    found = shutil.which(f"qemu-{architecture}")
    require(found, "the package qemu-user")
    return str(found)


class Home:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.data = folder / ".local/share/intent-review"

    def start(self, *command: str | Path) -> subprocess.CompletedProcess[str]:
        env = {"HOME": str(self.folder), "PATH": os.environ["PATH"]}
        return subprocess.run(command, cwd=self.folder, env=env, capture_output=True, text=True, check=False)

    def run(self, *command: str | Path) -> str:
        done = self.start(*command)
        assert done.returncode == 0, done.stderr
        return " ".join(done.stdout.split())

    def compiled(self) -> set[tuple[str, int]]:
        """Each compiled file with its inode, which changes when the file is compiled again."""
        return {(file.name, file.stat().st_ino) for file in self.folder.rglob("*.cwasm")}


@pytest.fixture(scope="module")
def home(tmp_path_factory: pytest.TempPathFactory) -> Home:
    """A home folder in which this machine has compiled the component."""
    home = Home(tmp_path_factory.mktemp("home"))
    (home.folder / "binfmt").mkdir()
    home.run(NATIVE, "component", "compile")
    assert home.compiled()
    return home


def test_the_arm_program_plays_the_demo_with_code_of_its_own(home: Home) -> None:
    arm = [*NAMESPACE, WITH_ARM, qemu("aarch64")]
    require(home.start(*arm, "true").returncode == 0, "user namespaces, and Linux 6.7 or later")
    before = home.compiled()
    demo = home.run(*arm, ARM_LINUX, "demo")
    assert GATED in demo
    assert BROKEN in demo
    assert before < home.compiled()
    assert all("-aarch64-linux" in name for name, _ in home.compiled() - before)


def test_an_older_processor_compiles_its_own_code_and_replaces_none(home: Home) -> None:
    before = home.compiled()
    # It has no AVX. The code that uses only the common instructions is there already.
    home.run(qemu("x86_64"), "-cpu", "Nehalem", NATIVE, "component", "compile")
    assert before < home.compiled()
    assert len(home.compiled() - before) == 1


def test_code_on_a_disk_that_forbids_running_it_is_copied_and_not_compiled_again(home: Home) -> None:
    noexec: list[str | Path] = [*NAMESPACE, WITH_NOEXEC_DATA, home.data]
    require(home.start(*noexec, "true").returncode == 0, "user namespaces")
    before = home.compiled()
    assert BROKEN in home.run(*noexec, NATIVE, "demo")
    assert home.compiled() == before
