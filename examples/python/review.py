"""intent-review in a Python program: give it one folder and typed events, and get verdicts."""

import time
from pathlib import Path
from typing import Any

from wasmtime import Config, Engine, Store, WasiConfig
from wasmtime.component import Component, Linker, Record, Variant


def record(**fields: object) -> Record:
    """A WIT record. `can_ask=` sets the field `can-ask`."""
    made = Record()
    vars(made).update({name.replace("_", "-"): value for name, value in fields.items()})
    return made


HOOKS = "intent-review:core/hooks@0.1.0"
HOME = str(Path.home())
HARNESS = record(name="python", attended=True, can_ask=False, reports_batches=False, scratch_folders=[], home=HOME)


class Review:
    def __init__(self, component: Path, project: Path) -> None:
        config = Config()
        config.cache = True  # Compiling takes seconds, so keep the result in the user's cache.
        config.consume_fuel = True
        self.engine = Engine(config)
        self.component = Component.from_file(self.engine, component)
        self.linker = Linker(self.engine)
        self.linker.add_wasip2()
        self.project = project.resolve()
        self.folder = self.project / ".intent-review"
        if self.folder.is_symlink():
            raise NotADirectoryError(f"{self.folder} is a symlink")
        self.folder.mkdir(mode=0o700, exist_ok=True)

    def call(self, tool: str, action: Variant) -> Record:
        return record(id=None, tool=tool, cwd=str(self.project), action=action)

    def decide(self, session: str, kind: Variant, agent: str | None = None) -> Any:
        """Returns the `verdict` on one event. Raises WasmtimeError if the component traps."""
        wasi = WasiConfig()
        wasi.preopen_dir(str(self.folder), "state")
        store = Store(self.engine)
        store.set_wasi(wasi)
        store.set_fuel(10_000_000_000)
        store.set_limits(memory_size=512 << 20)
        instance = self.linker.instantiate(store, self.component)
        index = instance.get_export_index(store, "decide", self.component.get_export_index(HOOKS))
        decide = index and instance.get_func(store, index)
        if not decide:
            raise LookupError(f"the component does not export {HOOKS}")

        # With `last_round` set, the component asks no questions.
        now = time.time_ns() // 1_000_000
        situation = record(now=now, project_root=str(self.project), user_key="", answers=[], last_round=True)
        event = record(session=session, agent=agent, harness=HARNESS, room=1_000_000, planning=False, kind=kind)
        return decide(store, situation, event)
