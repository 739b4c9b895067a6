"""Settings that make a harness start sooner. Most of the suite's time goes into starting them."""

import atexit
import functools
import shutil
import tempfile
from pathlib import Path


@functools.cache
def _shared() -> Path:
    """A folder that the labs of this process share. They run one at a time."""
    folder = Path(tempfile.mkdtemp(prefix="intent-review-labs-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    (folder / "no-models.json").write_text("{}")
    return folder


def variables(host: str) -> dict[str, str]:
    node = {"NODE_COMPILE_CACHE": str(_shared() / "node"), "NODE_OPTIONS": "--max-semi-space-size=128"}
    return {
        # It would unpack 235 MB into each home.
        "copilot": {"COPILOT_PKG_CACHE_HOME": str(_shared() / "copilot")},
        # It would start itself a second time, with a larger heap.
        "gemini": node | {"GEMINI_CLI_NO_RELAUNCH": "1"},
        # It would read its list of every provider's models, and optimise code that runs only once.
        "opencode": {"OPENCODE_MODELS_PATH": str(_shared() / "no-models.json"), "BUN_JSC_useDFGJIT": "0"},
        "pi": node,
    }.get(host, {})
