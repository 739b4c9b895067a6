"""Counts false alarms while real work is done in three real projects, under each kind of rule.

INTENT_REVIEW_BIN names the program to test. The default is target/bin/intent-review. The run needs git, Perl, pip, npm
and Cargo with clippy and rustfmt. It exits with 1 after any false alarm or missed control.

A call is counted once for each rule that judges it. It is a false alarm if the hook prints anything about it. The calls
that a rule rightly forbids are counted as "forbidden", and that rule's session does not see them.
"""

import argparse
import os
import shutil
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from hooks import Session
from projects import PROJECTS, Project
from results import Result, show
from trial import Trial

DEFAULT_PROGRAM = Path(__file__).resolve().parents[2] / "target/bin/intent-review"


def try_project(project: Project, scratch: Path, program: Path, compiled: Path) -> list[Result]:
    download = scratch / project.name / "download"
    download.mkdir(parents=True)
    package = project.fetch(download)
    return [
        Trial(project, has_git, scratch / project.name / variant, program, compiled).run(package)
        for variant, has_git in (("git", True), ("plain", False))
    ]


def main() -> int:
    names = [project.name for project in PROJECTS]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--project", action="append", choices=names, help="try only this project")
    chosen = parser.parse_args().project or names
    built = Path(os.environ.get("INTENT_REVIEW_BIN", DEFAULT_PROGRAM))
    if not built.is_file():
        parser.error(f"{built} does not exist. Run ./x build, or set INTENT_REVIEW_BIN.")
    began = time.monotonic()
    with tempfile.TemporaryDirectory(prefix="realwork-") as name:
        scratch = Path(name).resolve()
        # The copy keeps a rebuild from changing the program in the middle of the run.
        program, compiled = Path(shutil.copy(built, scratch / "intent-review")), scratch / "compiled"
        compiled.mkdir()
        # The first event compiles the component, which all later sessions then share.
        first = scratch / "first"
        Session("first", program, first, first / "home", compiled).send("SessionStart", source="startup")
        with ThreadPoolExecutor(max_workers=2) as pool:
            projects = [project for project in PROJECTS if project.name in chosen]
            each = pool.map(lambda project: try_project(project, scratch, program, compiled), projects)
            results = [result for pair in each for result in pair]
    show(results)
    print(f"\nThe run took {time.monotonic() - began:.0f} seconds.")
    return 0 if all(result.is_clean for result in results) else 1


if __name__ == "__main__":
    sys.exit(main())
