"""Cuts this process, and all that it starts, off from every network but loopback."""

import ctypes
import fcntl
import os
import socket
import struct
import sys
from pathlib import Path

CLONE_NEWUSER = 0x10000000
CLONE_NEWNET = 0x40000000
SIOCSIFFLAGS = 0x8914
IFF_UP = 1


def isolate() -> None:
    """Moves into a new network namespace. Call it before any thread starts."""
    if sys.platform != "linux":
        raise OSError("network namespaces need Linux")
    uid, gid = os.geteuid(), os.getegid()
    # Without root, a user namespace lends the right to make the other one.
    if ctypes.CDLL(None, use_errno=True).unshare(CLONE_NEWNET | (CLONE_NEWUSER if uid else 0)):
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    if uid:
        Path("/proc/self/setgroups").write_text("deny")
        Path("/proc/self/uid_map").write_text(f"{uid} {uid} 1")
        Path("/proc/self/gid_map").write_text(f"{gid} {gid} 1")
    with socket.socket() as handle:
        fcntl.ioctl(handle, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))


def is_isolated() -> bool:
    return [name for _, name in socket.if_nameindex()] == ["lo"]
