"""include/pliant.h through ctypes, and the life of MPI and of each Pliant."""

import atexit
import ctypes as c
import functools
import os
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

from pliant.errors import BadInput, SystemFault, error_of

Log = Callable[[str, str], None]
LogFunction = c.CFUNCTYPE(None, c.c_void_p, c.c_int, c.c_char_p)
LEVELS = ("note", "warning")
WHOLE, SHARE = 0, 1


def members(*groups: tuple[str, Any]) -> list[tuple[str, Any]]:
    return [(name, kind) for names, kind in groups for name in names.split()]


class Observer(c.Structure):
    _fields_ = members(("log", LogFunction), ("progress user", c.c_void_p))


class Progress(c.Structure):
    _fields_ = members(
        ("time start end", c.c_double),
        ("steps newton krylov", c.c_longlong),
        ("seconds", c.c_double),
    )


class RunOptions(c.Structure):
    _fields_ = members(
        ("folder", c.c_char_p),
        ("overwrite resume", c.c_bool),
        ("source", c.c_char_p),
        ("seconds", c.c_double),
        ("stop", c.c_void_p),
    )


class ModeOptions(c.Structure):
    _fields_ = members(
        ("folder", c.c_char_p),
        ("count", c.c_int),
        ("near", c.c_double),
        ("overwrite", c.c_bool),
        ("frequencies", c.POINTER(c.c_double)),
    )


class Array(c.Structure):
    _fields_ = members(
        ("values", c.POINTER(c.c_double)), ("first rows total", c.c_longlong), ("width", c.c_int)
    )


# The others give an int, or nothing.
RESULTS = {
    "bridge_create": c.c_void_p,
    "bridge_stop_flag": c.c_void_p,
    "pliant_version": c.c_char_p,
    "pliant_message": c.c_char_p,
    "pliant_body_name": c.c_char_p,
    "pliant_body_kind": c.c_char_p,
    "pliant_progress": Progress,
    "pliant_can_step": c.c_bool,
}


@functools.cache
def library() -> c.CDLL:
    functions = c.CDLL(str(Path(__file__).with_name("_bridge.so")))
    for name, result in RESULTS.items():
        getattr(functions, name).restype = result
    return functions


def version() -> str:
    """Of the library."""
    return os.fsdecode(library().pliant_version())


@functools.cache
def initialize() -> None:
    """Starts MPI and PETSc, unless they run. All processes must, or make a Simulation."""
    require_main_thread()
    status = library().pliant_initialize()
    if status:
        raise error_of(status, "MPI or PETSc cannot start; MPI starts only once in a process")
    atexit.register(finalize, library().bridge_size(None))


def is_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()


def require_main_thread() -> None:
    if not is_main_thread():
        raise BadInput("only the main thread may use the library; run cases in several processes")


def finalize(all_ranks: int) -> None:
    """Ranks that have not met this one's error may be waiting for it, and would wait for ever."""
    error = getattr(sys, "last_value", None)
    is_lone = error is not None and ranks_that_met(error) < all_ranks
    if all_ranks > 1 and (is_lone or Handle.has_faulted):
        sys.stdout.flush()
        library().bridge_abort()
    for handle in reversed(list(Handle.living.values())):
        handle.destroy()
    if not Handle.has_faulted:
        library().pliant_finalize()


def ranks_that_met(error: BaseException) -> int:
    return int(getattr(error, "ranks", 1))


class Handle:
    """A Pliant, whose statuses become exceptions."""

    living: "WeakValueDictionary[int, Handle]" = WeakValueDictionary()
    has_faulted = False

    def __init__(self, comm: Any, log: Log) -> None:
        self.pointer: c.c_void_p | None = None
        require_main_thread()
        initialize()
        fortran = None if comm is None else c.byref(c.c_int(comm.py2f()))
        self.rank: int = library().bridge_rank(fortran)
        self.ranks: int = library().bridge_size(fortran)
        self.observer = Observer(
            LogFunction(lambda _, level, line: log(LEVELS[level], os.fsdecode(line)))
        )
        address = library().bridge_create(fortran, c.byref(self.observer))
        if not address:
            raise MemoryError
        self.pointer = c.c_void_p(address)
        Handle.living[address] = self

    def ask(self, function: str, *arguments: Any) -> Any:
        if self.pointer is None:
            raise BadInput("the simulation is closed")
        require_main_thread()
        return getattr(library(), function)(self.pointer, *arguments)

    def call(self, function: str, *arguments: Any) -> None:
        status = self.ask(function, *arguments)
        if not status:
            return
        error = error_of(status, os.fsdecode(self.ask("pliant_message")))
        if isinstance(error, SystemFault):
            self.pointer, Handle.has_faulted = None, True
        else:
            vars(error)["ranks"] = self.ranks
        raise error

    def destroy(self) -> None:
        if self.pointer is not None:
            self.ask("pliant_destroy")
        self.pointer = None

    def __del__(self) -> None:
        """That is collective, and the ranks need not drop an object together."""
        if self.pointer is not None and self.ranks == 1 and is_main_thread():
            self.destroy()
