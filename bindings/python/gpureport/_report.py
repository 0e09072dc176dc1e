"""One handle of the library, as a context manager."""
from __future__ import annotations

import ctypes
import enum
import errno
import itertools
import os
from typing import IO, Any, Callable, Iterable, Mapping, NamedTuple, Union

from ._library import PROGRESS, READ, WRITE, Error, Record, load

Cell = Union[str, int, float, None]
FilePath = Union[str, "os.PathLike[str]"]
Option = Union[FilePath, int, float, bool, Iterable[str]]

EXITED, UNREACHABLE, TIMED_OUT = 1, 2, 3


class Status(enum.IntEnum):
    """From best to worst. UNKNOWN: the input cannot show the fleet to be healthy."""
    OK = 1
    UNKNOWN = 2
    WARN = 3
    FAIL = 4


class Stored(NamedTuple):
    session: int
    rows_added: int


def encode(text: FilePath | None) -> bytes | None:
    encoded = None if text is None else os.fspath(text).encode(errors="surrogateescape")
    if encoded and b"\0" in encoded:
        raise ValueError(f"{text!r} holds a NUL")
    return encoded


def spell(value: Option) -> FilePath:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, (str, os.PathLike)):
        return value
    return str(value) if isinstance(value, (int, float)) else ",".join(value)


def collector_script() -> str:
    """A POSIX shell script to run on each node, whose output a report reads."""
    return bytes(load().gpureport_collector_script()).decode()


class Report:
    """Feed it with read() and push(); the first question that it is asked ends the input.

    Options are those of gpureport(3), with '_' for '-' where they are keywords. One thread uses a
    report at a time. A failing call raises Error, or what a callback raised.
    """

    def __init__(self, options: Mapping[str, Option] | None = None, /, *,
                 plugins: Iterable[FilePath] = (), **keywords: Option) -> None:
        self._handle: int | None = None
        self._library = load()
        self._raised: BaseException | None = None
        self._progress: object = None  # the library keeps its address
        self._built = False
        self._calls = 0
        self._handle = self._library.gpureport_new()
        if not self._handle:
            raise MemoryError
        for plugin in plugins:
            self._call("load_plugin", encode(plugin))
        named = {key.replace("_", "-"): value for key, value in keywords.items()}
        self.set("node-prefix", False)
        for key, value in (*(options or {}).items(), *named.items()):
            self.set(key, value)

    def __enter__(self) -> Report:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __del__(self) -> None:
        self.close()

    def close(self) -> None:
        """Frees the report. An ingest that was not committed stores nothing."""
        if self._handle and self._calls:
            raise ValueError("a callback cannot close its report")
        handle, self._handle = self._handle, None
        if handle:
            self._library.gpureport_free(handle)

    def set(self, key: str, value: Option) -> None:
        self._call("set", encode(key), encode(spell(value)))

    def on_progress(self, progress: Callable[[str, int, int], object]) -> None:
        """Has progress(unit, done, total) called during long reads. It cancels by raising."""
        def tell(unit: bytes, done: int, total: int) -> int:
            progress(unit.decode(), done, total)
            return 0
        callback = PROGRESS(self._guard(tell))
        self._call("on_progress", callback, None)
        self._progress = callback

    def read(self, source: FilePath | IO[bytes], name: str = "stream") -> None:
        """A file, folder, SQLite file or postgresql:// URI; or a binary stream, called `name`."""
        if isinstance(source, (str, os.PathLike)):
            self._call("read", encode(source))
            return
        stream = source

        def fill(address: int, size: int) -> int:
            data = memoryview(stream.read(size)).tobytes()
            if len(data) > size:
                raise ValueError("the stream gave more than was asked for")
            ctypes.memmove(address, data, len(data))
            return len(data)
        self._call("read_stream", encode(name), READ(self._guard(fill)), None)

    def push(self, node: str, message: str | bytes = "", *, label: str = "stdout",
             time: str | None = None, exit_code: int | None = None, unreachable: bool = False,
             timed_out: bool = False, command: str | None = None, attempt: int = 0) -> None:
        """Takes what a node printed, or with `unreachable` or `timed_out` the cause.

        Of a `command` that is pushed in several attempts, only the last counts.
        """
        data = message.encode(errors="surrogateescape") if isinstance(message, str) else message
        outcome = (UNREACHABLE if unreachable else TIMED_OUT if timed_out
                   else 0 if exit_code is None else EXITED)
        record = Record(ctypes.sizeof(Record), encode(node), encode(label), encode(time), data,
                        len(data), outcome, exit_code if outcome == EXITED else 0,
                        encode(command), attempt)
        self._call("push", record)

    def verdict(self) -> Status:
        self._build()
        return Status(self._call("verdict"))

    def complete(self) -> bool:
        """False if something unread could hide a fault. A gate should then fail."""
        self._build()
        return bool(self._call("complete"))

    def render(self, format: str = "text") -> str:
        pieces: list[bytes] = []

        def keep(address: int, size: int) -> int:
            pieces.append(ctypes.string_at(address, size))
            return 0
        self._build()
        self._call("render", encode(format), WRITE(self._guard(keep)), None)
        return b"".join(pieces).decode()

    def rows(self, table: str) -> list[dict[str, Cell]]:
        """A fact table such as "gpus", or a section's, such as "cluster.nodes". None is unknown."""
        name = encode(table)
        if not self._call("fact_exists", name, None):
            self._build()
        count = self._call("fact_count", name)
        columns = list(itertools.takewhile(bool, (
            self._library.gpureport_fact_column(self._handle, name, index)
            for index in itertools.count())))
        return [{column.decode(): self._cell(name, row, column) for column in columns}
                for row in range(count)]

    def ingest(self, database: FilePath) -> None:
        """Makes what is fed from now on a session of the database, once it is committed."""
        self._call("ingest_begin", encode(database))

    def commit(self) -> Stored:
        session, rows = ctypes.c_int64(), ctypes.c_uint64()
        self._call("ingest_commit", session, rows)
        return Stored(session.value, rows.value)

    def _build(self) -> None:
        if not self._built:
            self._call("build")
            self._built = True

    def _cell(self, table: bytes | None, row: int, column: bytes) -> Cell:
        number = ctypes.c_double()
        read = self._library.gpureport_fact_number
        if read(self._handle, table, row, column, None) == 0:
            read(self._handle, table, row, column, number)
            return int(number.value) if number.value.is_integer() else number.value
        text = self._library.gpureport_fact_text(self._handle, table, row, column)
        return None if text is None else bytes(text).decode(errors="replace")

    def _guard(self, function: Callable[..., int]) -> Callable[..., int]:
        """ctypes would print an exception and go on, so it is kept and the call cancelled."""
        def guarded(_user: int, *arguments: Any) -> int:
            try:
                return function(*arguments)
            except BaseException as raised:
                self._raised = raised
                return -errno.ECANCELED
        return guarded

    def _call(self, verb: str, *arguments: object) -> int:
        if not self._handle:
            raise ValueError("the report is closed")
        self._calls += 1
        try:
            result: int = getattr(self._library, f"gpureport_{verb}")(self._handle, *arguments)
        finally:
            self._calls -= 1
        raised, self._raised = self._raised, None
        if raised:
            raise raised
        if result < 0:
            message = self._library.gpureport_error(self._handle).decode(errors="replace")
            raise Error(-result, message)
        return result
