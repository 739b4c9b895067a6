"""What can be checked about the Mac program without a Mac to run it on."""

import hashlib
import struct
import subprocess
from pathlib import Path
from typing import Any

import pytest
from macholib import mach_o
from macholib.MachO import MachO

from programs import MAC, NATIVE

CPU_TYPE_ARM64 = 0x0100000C
PLATFORM_MACOS = 1
CODE_DIRECTORY = 0xFADE0C02
SHA256 = 2
ADHOC = 0x2
HARDENED_RUNTIME = 0x10000


@pytest.fixture(scope="module")
def image() -> Any:
    (only,) = MachO(str(MAC)).headers
    return only


def load_command(image: Any, kind: int) -> Any:
    (found,) = (command for head, command, _ in image.commands if head.cmd == kind)
    return found


def code_directory(signature: bytes) -> bytes:
    """The part of a signature that holds the hashes. XNU's `cs_blobs.h` gives the layout."""
    (count,) = struct.unpack_from(">8xI", signature)
    parts = (signature[start:] for (start,) in struct.iter_unpack(">4xI", signature[12 : 12 + 8 * count]))
    return next(part for part in parts if int.from_bytes(part[:4]) == CODE_DIRECTORY)


def test_it_is_an_arm64_program_for_macos_13(image: Any) -> None:
    assert (image.header.cputype, image.header.filetype) == (CPU_TYPE_ARM64, mach_o.MH_EXECUTE)
    version = load_command(image, mach_o.LC_BUILD_VERSION)
    assert (version.platform, version.minos >> 16) == (PLATFORM_MACOS, 13)


def test_it_loads_only_libraries_that_every_mac_has_and_no_framework(image: Any) -> None:
    libraries = {name for _, _, name in image.walkRelocatables()}
    assert libraries - {"/usr/lib/libiconv.2.dylib", "/usr/lib/libcharset.1.dylib"} == {"/usr/lib/libSystem.B.dylib"}


def test_its_signature_matches_every_page_and_needs_no_entitlement(image: Any) -> None:
    """An Arm Mac kills a program that is not signed, or that was changed afterwards, as stripping can do."""
    program, place = MAC.read_bytes(), load_command(image, mach_o.LC_CODE_SIGNATURE)
    code, directory = program[: place.dataoff], code_directory(program[place.dataoff :])
    flags, hashes, pages, length, algorithm, page_bits = struct.unpack_from(">12xII8xIIxBxB", directory)
    assert flags & (ADHOC | HARDENED_RUNTIME) == ADHOC
    assert (length, algorithm) == (len(code), SHA256)
    page = 1 << page_bits
    actual = b"".join(hashlib.sha256(code[start : start + page]).digest() for start in range(0, length, page))
    assert directory[hashes : hashes + 32 * pages] == actual


def test_it_holds_the_component_that_the_other_tests_run(tmp_path: Path) -> None:
    subprocess.run([NATIVE, "component", "export", tmp_path], env={"HOME": str(tmp_path)}, check=True)
    is_embedded = (tmp_path / "intent-review.wasm").read_bytes() in MAC.read_bytes()
    assert is_embedded
