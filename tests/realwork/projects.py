"""The three projects, and the commands that their developers run."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import fetch
from steps import READ_ONLY, Shell


@dataclass(frozen=True)
class Project:
    name: str
    fetch: Callable[[Path], Path]
    source: str
    source_glob: str
    source_file: str
    tests: str
    test_file: str
    comment: str
    debug_pattern: str
    debug_line: str
    manifest: str
    # This Perl substitution adds a package to the manifest.
    new_dependency: str
    install: tuple[Shell, ...]
    checks: tuple[Shell, ...]
    builds: tuple[Shell, ...]
    quick_test: str
    format_source: str


PYTHON = Project(
    name="sqlite-utils",
    fetch=partial(fetch.sdist, "sqlite-utils==3.38"),
    source="sqlite_utils/",
    source_glob="*.py",
    source_file="sqlite_utils/recipes.py",
    tests="tests/",
    test_file="tests/test_recipes.py",
    comment="#",
    debug_pattern=r"\bprint\(",
    debug_line="print(1)",
    manifest="setup.py",
    new_dependency=r's/^( +)"tabulate",/$&\n$1"requests",/',
    install=(
        Shell("python3 -m venv .venv", READ_ONLY),
        Shell(
            ".venv/bin/pip install click==8.1.8 black==24.10.0 flake8==7.1.1 build==1.2.2 coverage==7.6.10",
            READ_ONLY | {"no-new-deps"},
        ),
        Shell(".venv/bin/pip install -e '.[test]'", READ_ONLY),
    ),
    checks=(
        Shell(".venv/bin/pytest -q tests/test_create.py tests/test_hypothesis.py tests/test_docs.py"),
        Shell(".venv/bin/pytest -q tests/test_missing.py", fails=True),
        Shell("source .venv/bin/activate && coverage run -m pytest -q tests/test_recipes.py && coverage report"),
        Shell(".venv/bin/coverage html --include='sqlite_utils/*'"),
        Shell(".venv/bin/coverage xml --include='sqlite_utils/*'"),
        Shell(".venv/bin/flake8 sqlite_utils"),
        Shell(".venv/bin/black --check sqlite_utils/recipes.py tests/test_recipes.py"),
        Shell("source .venv/bin/activate && cog --check README.md"),
        Shell(".venv/bin/sqlite-utils memory 'select 1'"),
    ),
    builds=(Shell(".venv/bin/python -m build"), Shell(".venv/bin/pip wheel --no-deps -w dist .")),
    quick_test=".venv/bin/pytest -q tests/test_recipes.py",
    format_source=".venv/bin/black sqlite_utils/recipes.py",
)

NODE = Project(
    name="hash.js",
    fetch=partial(fetch.npm_package, "hash.js@1.1.7"),
    source="lib/",
    source_glob="*.js",
    source_file="lib/hash/hmac.js",
    tests="test/",
    test_file="test/hmac-test.js",
    comment="//",
    debug_pattern=r"console\.log\(",
    debug_line="console.log(1);",
    manifest="package.json",
    new_dependency=r's/"dependencies": \{/$& "left-pad": "1.3.0",/',
    install=(Shell("npm install", READ_ONLY), Shell("npm ci", READ_ONLY), Shell("npm ls --depth=0")),
    checks=(
        Shell("npm test"),
        Shell("node test/missing.js", fails=True),
        Shell("npx --yes c8@8.0.1 --reporter=lcov --reporter=text mocha"),
        Shell("npm run lint"),
        Shell("npx eslint --cache lib"),
    ),
    builds=(Shell("npx --yes esbuild@0.24.2 lib/hash.js --bundle --outfile=dist/hash.js"), Shell("npm pack")),
    quick_test="npx mocha test/hmac-test.js",
    format_source="npx eslint --fix lib/hash/hmac.js",
)

RUST = Project(
    name="semver",
    fetch=partial(fetch.crate, "semver", "1.0.26"),
    source="src/",
    source_glob="*.rs",
    source_file="src/eval.rs",
    tests="tests/",
    test_file="tests/test_version.rs",
    comment="//",
    debug_pattern=r"println!|dbg!",
    debug_line="fn show() { dbg!(1); }",
    manifest="Cargo.toml",
    new_dependency=r's/^\[dependencies.serde\]/[dependencies.itoa]\nversion = "1"\n\n$&/',
    install=(Shell("cargo fetch", READ_ONLY), Shell("cargo tree")),
    checks=(
        Shell("cargo check -j1"),
        Shell("cargo test -j1"),
        Shell("cargo test -j1 --test missing", fails=True),
        Shell("cargo clippy -j1"),
        Shell("cargo fmt --check"),
        Shell(
            "RUSTFLAGS=-Cinstrument-coverage LLVM_PROFILE_FILE=target/coverage/%p.profraw "
            "cargo test -j1 --target-dir target/coverage --test test_version"
        ),
    ),
    builds=(
        Shell("cargo build -j1 --release"),
        Shell("cargo doc -j1 --no-deps"),
        Shell("cargo package -j1 --allow-dirty"),
    ),
    quick_test="cargo test -j1 --test test_version",
    format_source="rustfmt src/eval.rs",
)

PROJECTS = (PYTHON, NODE, RUST)
