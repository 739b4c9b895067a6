"""Holds the build against wit/released: nothing released may change, and anything may be added."""

import shutil
import subprocess
from pathlib import Path
from typing import Any

import pytest
from wasmtime import Config, Engine
from wasmtime import component as wit

from builds import JCO, Build
from hosts import REPOSITORY

WIT = REPOSITORY / "wit"
Items = dict[str, object]


def shape(kind: Any) -> object:
    """A type as plain data, with the names and the order of its parts."""
    match kind:
        case wit.FuncType():
            return "func", [(name, shape(part)) for name, part in kind.params], shape(kind.result)
        case wit.RecordType():
            return "record", [(name, shape(part)) for name, part in kind.fields]
        case wit.VariantType():
            return "variant", [(name, shape(part)) for name, part in kind.cases]
        case wit.EnumType() | wit.FlagsType():
            return type(kind).__name__, kind.names
        case wit.TupleType():
            return "tuple", [shape(part) for part in kind.elements]
        case wit.ListType():
            return "list", shape(kind.element)
        case wit.OptionType():
            return "option", shape(kind.payload)
        case wit.ResultType():
            return "result", shape(kind.ok), shape(kind.err)
        case _:
            return type(kind).__name__


class Interface:
    """Each function and type that a component imports and exports, by its full name."""

    def __init__(self, wasm: Path) -> None:
        config = Config()
        config.cranelift_opt_level = "none"
        self.engine = Engine(config)
        component = wit.Component.from_file(self.engine, wasm)
        self.imports = self._items(component.type.imports(self.engine))
        self.exports = self._items(component.type.exports(self.engine))

    def _items(self, named: dict[str, Any], prefix: str = "") -> Items:
        items: Items = {}
        for name, item in named.items():
            if isinstance(item, wit.ComponentInstanceType):
                items |= self._items(item.exports(self.engine), f"{name}#")
            else:
                items[prefix + name] = shape(item)
        return items

    @classmethod
    def of_wit(cls, folder: Path, scratch: Path) -> "Interface":
        stand_in = scratch / "stand-in.wasm"
        subprocess.run([JCO, "embed", "--dummy", "--wit", folder, "--output", stand_in], check=True)
        subprocess.run([JCO, "new", stand_in, "--output", stand_in], check=True)
        return cls(stand_in)

    def breaks(self, released: "Interface") -> list[str]:
        """What would stop a host that was written for `released`."""
        changed = [name for name, kind in released.exports.items() if self.exports.get(name) != kind]
        return changed + [name for name, kind in self.imports.items() if released.imports.get(name) != kind]


@pytest.fixture(scope="module")
def built(build: Build) -> Interface:
    return Interface(build.wasm)


@pytest.fixture(scope="module")
def released(tmp_path_factory: pytest.TempPathFactory) -> Interface:
    return Interface.of_wit(WIT / "released", tmp_path_factory.mktemp("released"))


def test_the_component_keeps_the_released_interface(built: Interface, released: Interface) -> None:
    assert built.breaks(released) == []


def test_the_component_imports_the_file_system_and_nothing_else(built: Interface) -> None:
    assert {name.partition("@")[0] for name in built.imports} == {"wasi:filesystem/types", "wasi:filesystem/preopens"}


def test_the_policy_world_is_as_released_and_imports_nothing(tmp_path: Path) -> None:
    policy = Interface.of_wit(WIT / "policy", tmp_path)
    assert policy.breaks(Interface.of_wit(WIT / "released/policy", tmp_path)) == []
    assert policy.imports == {}


def test_a_policy_is_given_what_the_component_asks_for(built: Interface, tmp_path: Path) -> None:
    policy = Interface.of_wit(WIT / "policy", tmp_path).exports
    for ours, theirs in [("policy-request", "request"), ("ruling", "ruling")]:
        own = built.exports[f"intent-review:core/types@0.1.0#{ours}"]
        assert own == policy[f"intent-review:policy/judge@0.1.0#{theirs}"]


@pytest.mark.parametrize(
    ("file", "old", "new", "broken"),
    [
        ("hooks.wit", "record verdict {", "record verdict { extra: bool,", "verdict"),
        ("hooks.wit", "variant decision {", "variant decision { allow,", "decision"),
        ("hooks.wit", "fresh, resumed,", "resumed, fresh,", "start-kind"),
        ("types.wit", "type timestamp = u64", "type timestamp = u32", "decide"),
        ("hooks.wit", "idle: func", "rest: func", "idle"),
        ("waivers.wit", "record waiver {", "record waiver { extra: bool,", "waiver"),
        ("world.wit", "export hooks;", "export hooks; import clock: func() -> u64;", "clock"),
        ("hooks.wit", "idle: func", "record later { a: u8 } added: func() -> later; idle: func", None),
    ],
    ids=["new field", "new case", "new order", "other type", "lost function", "newer file", "new import", "addition"],
)
def test_a_change_is_caught_and_an_addition_is_not(
    file: str, old: str, new: str, broken: str | None, released: Interface, tmp_path: Path
) -> None:
    edited = shutil.copytree(WIT / "released", tmp_path / "wit")
    text = (edited / file).read_text()
    assert old in text
    (edited / file).write_text(text.replace(old, new))

    found = [name.rpartition("#")[2] for name in Interface.of_wit(edited, tmp_path).breaks(released)]

    assert broken in found if broken else found == []
