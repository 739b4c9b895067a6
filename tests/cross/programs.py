"""The programs that `./x cross` builds."""

import os
from pathlib import Path

TARGET = Path(os.environ.get("CARGO_TARGET_DIR", Path(__file__).resolve().parents[2] / "target"))
NATIVE = Path(os.environ.get("INTENT_REVIEW_BIN", TARGET / "bin/intent-review"))
MAC = TARGET / "aarch64-apple-darwin/release/intent-review"
ARM_LINUX = TARGET / "aarch64-unknown-linux-gnu/release/intent-review"
