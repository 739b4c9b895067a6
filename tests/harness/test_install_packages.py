"""What `scripts/dist.sh` packs, and `cargo install --git`, each used outside the checkout."""

import contextlib
import os
import shutil
import subprocess
import tarfile
import uuid
from collections.abc import Iterator
from pathlib import Path

import pytest

from lab import Claude, Shell, UnavailableError, product
from story import GATED

TARGET = Path(os.environ.get("CARGO_TARGET_DIR", product.REPOSITORY / "target"))
LARGE_CRATES = ["intent-review", "intent-review-rules"]


@pytest.fixture(scope="module")
def dist(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("dist")
    subprocess.run([product.REPOSITORY / "scripts/dist.sh", product.binary(), folder], check=True)
    return folder


def unpack(dist: Path, pattern: str, into: Path) -> Path:
    (archive,) = dist.glob(pattern)
    with tarfile.open(archive) as tar:
        tar.extractall(into, filter="data")
    return into / archive.name.removesuffix(".tar.gz")


def assert_plays_the_demo(lab: Claude, *program: str | Path) -> None:
    lab.share_compiled()
    assert GATED in " ".join(lab.run(*program, "demo").stdout.split())


def test_the_release_archive_runs_the_demo_and_completes_commands(claude: Claude, dist: Path) -> None:
    folder = unpack(dist, "*-linux-*.tar.gz", claude.home)
    assert_plays_the_demo(claude, folder / "intent-review")
    complete = """. "$1"; COMP_WORDS=(intent-review doc) COMP_CWORD=1
        $(complete -p intent-review | grep -o '_intent[^ ]*') intent-review doc intent-review; echo "$COMPREPLY" """
    assert claude.run("bash", "-c", complete, "bash", folder / "completions/intent-review.bash").stdout == "doctor\n"


def test_the_component_archive_holds_the_binarys_component_and_its_wit(dist: Path, tmp_path: Path) -> None:
    folder = unpack(dist, "*-component.tar.gz", tmp_path)
    component = (folder / "intent-review.wasm").read_bytes()
    assert component.startswith(b"\0asm")
    assert component in product.binary().read_bytes()
    for file in (product.REPOSITORY / "wit").glob("*.wit"):
        assert (folder / "wit" / file.name).read_bytes() == file.read_bytes()


@pytest.mark.parametrize("pattern", ["*-linux-*.tar.gz", "*-component.tar.gz", "*.npm.tgz"])
def test_every_package_holds_the_third_party_notices(dist: Path, tmp_path: Path, pattern: str) -> None:
    unpack(dist, pattern, tmp_path)
    (notices,) = tmp_path.glob("*/licenses")
    for name, words in {
        "crates.txt": "\n  wasmtime v",
        "rust.html": "Rust Standard Library",
        "jco.txt": "LLVM Exceptions",
        "glibc.txt": "LESSER GENERAL PUBLIC LICENSE",
    }.items():
        assert words in (notices / name).read_text()
        assert f"`{name}`" in (notices / "README.md").read_text()


def test_the_npm_package_runs_the_demo_and_leaves_hooks_that_outlive_npms_cache(claude: Claude, dist: Path) -> None:
    npm = shutil.which("npm")
    if npm is None:
        raise UnavailableError("npm is not installed")
    (package,) = dist.glob("*.npm.tgz")
    program = [npm, "exec", "--yes", "--offline", "--ignore-scripts", "--package", str(package), "--", "intent-review"]
    assert_plays_the_demo(claude, *program)
    assert "export PATH=" in claude.run(*program, "init").stdout
    shutil.rmtree(claude.home / ".npm")
    assert (claude.data / "bin/intent-review").read_bytes() == product.binary().read_bytes()
    assert GATED in claude.turn("Make a file", Shell("touch a")).after(0).news


@pytest.fixture
def repository(tmp_path: Path) -> Iterator[Path]:
    """The files of this checkout, committed to a new repository."""
    folder = tmp_path / f"intent-review-{uuid.uuid4().hex}"
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listing, cwd=product.REPOSITORY, text=True).split("\0"):
        if (product.REPOSITORY / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(product.REPOSITORY / name, folder / name)
    git = ["git", "-C", str(folder), "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for step in (["init", "-q"], ["add", "."], ["commit", "-q", "--no-gpg-sign", "-m", "test"]):
        subprocess.run([*git, *step], check=True)
    yield folder
    for clone in Path(os.environ.get("CARGO_HOME", Path.home() / ".cargo")).glob(f"git/*/{folder.name}-*"):
        shutil.rmtree(clone)


@pytest.fixture
def target(tmp_path: Path) -> Iterator[Path]:
    """A copy of the built dependencies: wasmtime is not compiled again, and the checkout's builds are not touched."""
    folder = tmp_path / "target"
    ours = shutil.ignore_patterns("incremental", "*intent?review*")
    for part in ("release", "component"):
        # A build that runs beside this test deletes its temporary files. Cargo makes again whatever is missing.
        with contextlib.suppress(shutil.Error):
            shutil.copytree(TARGET / part, folder / part, ignore=ours)
    yield folder
    shutil.rmtree(folder)


def test_cargo_install_names_a_missing_wasm_target_and_with_it_gives_a_working_program(
    claude: Claude, repository: Path, target: Path
) -> None:
    def install(*args: str, **env: str) -> subprocess.CompletedProcess[str]:
        where = ["--git", repository.as_uri(), "--root", str(claude.home), "--target-dir", str(target)]
        # Optimising our own crates a second time would take minutes, and show nothing about installing.
        quickly = [f"--config=profile.release.package.{name}.opt-level=0" for name in LARGE_CRATES]
        command = [str(product.REPOSITORY / "x"), "cargo", "install", "--locked", *where, *quickly, *args]
        return subprocess.run(command, env=os.environ | env, capture_output=True, text=True, check=False)

    # These tests have no network, and `--offline` refuses to clone even a local repository. Asking for a
    # package that it does not hold has cargo clone it and stop before it turns to the registry.
    assert "could not find `absent`" in install("absent").stderr

    # The same compiler, but with nothing where the target's library should be.
    rustc = claude.root / "rustc-without-wasm"
    rustc.write_text('#!/bin/sh\ncase "$*" in *target-libdir*wasm32*) echo /missing;; *) exec rustc "$@";; esac\n')
    rustc.chmod(0o755)
    refused = install("--offline", "intent-review", RUSTC=str(rustc))
    assert refused.returncode
    assert "rustup target add wasm32-unknown-unknown" in refused.stderr

    installed = install("--offline", "intent-review")
    assert installed.returncode == 0, installed.stderr
    shutil.rmtree(repository)
    assert GATED in " ".join(claude.run(claude.home / "bin/intent-review", "demo").stdout.split())
