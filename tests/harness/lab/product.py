"""The build of intent-review that is under test."""

import atexit
import functools
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[3]


def _built() -> Path:
    return Path(os.environ.get("INTENT_REVIEW_BIN", REPOSITORY / "target/bin/intent-review"))


@functools.cache
def binary() -> Path:
    """A copy for this run, which a rebuild cannot change halfway through a test."""
    folder = tempfile.mkdtemp(prefix="intent-review-bin-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(shutil.copy(_built(), folder))


@functools.cache
def compiled() -> Path:
    """The folder of compiled code that all labs share. It is kept between runs, beside the build."""
    data = _built().resolve().parent / "lab-data"
    subprocess.run([binary(), "component", "compile"], env={"INTENT_REVIEW_HOME": str(data)}, check=True)
    return data / "compiled"
