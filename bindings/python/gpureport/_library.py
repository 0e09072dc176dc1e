"""Finds libgpureport, and declares its functions as gpureport.h does."""
from __future__ import annotations

import ctypes
import functools
import os
import shutil
from ctypes import (CFUNCTYPE, POINTER, c_char_p, c_double, c_int, c_int32, c_int64, c_size_t,
                    c_ssize_t, c_uint64, c_void_p)
from pathlib import Path
from typing import Any

SONAME = "libgpureport.so.1"
OLDEST = (1, 1)


class Error(OSError):
    """A call failed. `errno` and `strerror` are the library's."""

    def __str__(self) -> str:
        return str(self.strerror)


class LibraryError(ImportError):
    """libgpureport is missing or too old."""


class Record(ctypes.Structure):
    _fields_ = [("size", c_size_t), ("node", c_char_p), ("label", c_char_p), ("time", c_char_p),
                ("message", c_char_p), ("message_size", c_size_t), ("outcome", c_int32),
                ("exit_code", c_int32), ("command", c_char_p), ("attempt", c_uint64)]


READ = CFUNCTYPE(c_ssize_t, c_void_p, c_void_p, c_size_t)
WRITE = CFUNCTYPE(c_int, c_void_p, c_void_p, c_size_t)
PROGRESS = CFUNCTYPE(c_int, c_void_p, c_char_p, c_uint64, c_uint64)

# Each function's result, then its arguments.
SIGNATURES: dict[str, tuple[Any, ...]] = {
    "collector_script": (c_char_p,),
    "new": (c_void_p,),
    "free": (None, c_void_p),
    "error": (c_char_p, c_void_p),
    "load_plugin": (c_int, c_void_p, c_char_p),
    "set": (c_int, c_void_p, c_char_p, c_char_p),
    "on_progress": (c_int, c_void_p, PROGRESS, c_void_p),
    "read": (c_int, c_void_p, c_char_p),
    "read_stream": (c_int, c_void_p, c_char_p, READ, c_void_p),
    "push": (c_int, c_void_p, POINTER(Record)),
    "build": (c_int, c_void_p),
    "verdict": (c_int, c_void_p),
    "complete": (c_int, c_void_p),
    "render": (c_int, c_void_p, c_char_p, WRITE, c_void_p),
    "fact_exists": (c_int, c_void_p, c_char_p, c_char_p),
    "fact_column": (c_char_p, c_void_p, c_char_p, c_size_t),
    "fact_count": (c_ssize_t, c_void_p, c_char_p),
    "fact_text": (c_char_p, c_void_p, c_char_p, c_size_t, c_char_p),
    "fact_number": (c_int, c_void_p, c_char_p, c_size_t, c_char_p, POINTER(c_double)),
    "ingest_begin": (c_int, c_void_p, c_char_p),
    "ingest_commit": (c_int, c_void_p, POINTER(c_int64), POINTER(c_uint64)),
}


def locate() -> str:
    """$GPUREPORT_LIBRARY, else the one installed with the command, else the system's."""
    command = shutil.which("gpureport")
    prefix = Path(command).resolve().parents[1] if command else None
    beside = [*prefix.glob(f"lib*/{SONAME}")] if prefix else []
    return os.environ.get("GPUREPORT_LIBRARY") or str(beside[0] if beside else SONAME)


@functools.lru_cache(maxsize=None)
def load() -> ctypes.CDLL:
    path = locate()
    try:
        library = ctypes.CDLL(path)
        library.gpureport_version.restype = c_char_p
    except (OSError, AttributeError) as failure:
        raise LibraryError(f"cannot load libgpureport ({failure}); install gpureport, or set "
                           "GPUREPORT_LIBRARY to the library's path") from None
    version = library.gpureport_version().decode()
    if tuple(map(int, version.split(".")[:2])) < OLDEST:
        raise LibraryError(f"{path} is libgpureport {version}, which is too old; "
                           f"upgrade to {OLDEST[0]}.{OLDEST[1]} or later")
    for name, (result, *arguments) in SIGNATURES.items():
        function = getattr(library, f"gpureport_{name}")
        function.restype, function.argtypes = result, arguments
    return library
