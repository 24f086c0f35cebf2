"""The runtime's instances, and what becomes of them at a reload, a fork and the exit."""

from __future__ import annotations

import atexit
import ctypes
import os
import threading
from typing import Any

from .driver import DRIVER
from .errors import ArgumentError, DeviceError, NoGpuError
from .futures import Flights
from .library import Library

HANDLES: set[Handle] = set()
_exiting = False


class Handle:
    """A hyc_instance. The C side takes its lock, and has it raise errors and follow copies."""

    def __init__(self, library: Library) -> None:
        self.library, self.pointer = library, ctypes.c_void_p()
        self.locking: list[Any] = []  # the lock's `acquire` and `release`, for C
        self.renew_lock()
        self.flights = Flights(library, self.pointer)
        self.inherited = False
        self.why_closed = "the instance is closed"

    def renew_lock(self) -> None:
        # Reentrant, since a signal handler or __del__ may use the instance between two C calls.
        self.lock: Any = threading.RLock()
        self.locking[:] = self.lock.acquire, self.lock.release

    def check(self, status: int) -> None:
        if not status:
            return
        if _exiting and threading.current_thread() is not threading.main_thread():
            raise SystemExit  # which ends a daemon thread without a traceback
        if not self.pointer:
            raise ArgumentError(self.why_closed)
        self.library.check(status)

    def call(self, function: Any, *arguments: Any) -> None:
        with self.lock:
            self.check(function(self.pointer, *arguments))

    def refuse_gpu_arrays(self) -> None:
        raise NoGpuError("GPU arrays need a library built with CUDA, and no simulated device")

    def fail_to_wait(self, error: int) -> None:
        raise DeviceError(f"waiting for an array's stream failed with CUDA error {error}")

    def follow_copies(self) -> None:
        DRIVER.wait_for_copies()

    def cancel(self) -> None:
        self.library.cancel(self.pointer)

    def close(self) -> None:
        with self.lock:
            self.flights.collect()
            pointer, self.pointer.value = self.pointer.value, None
            HANDLES.discard(self)
            # A forked child has neither the threads nor the GPU that the instance would wait for.
            if pointer and not self.inherited:
                self.library.destroy(pointer)


def close_replaced(library: Library, name: str) -> None:
    """Closes the instances of libraries that were in this one's file before."""
    for handle in list(HANDLES):
        if handle.library.path == library.path and handle.library.module != library.module:
            handle.why_closed = f"the instance was closed when {name} was reloaded with new code"
            handle.close()


def _close_at_exit() -> None:
    """Cancels the calls that daemon threads or `submit` have begun. A thread that does not stop
    is left running."""
    global _exiting
    _exiting = True
    for handle in list(HANDLES):
        for _ in range(50):
            handle.cancel()
            if handle.lock.acquire(timeout=0.02):
                handle.close()
                handle.lock.release()
                break


def _inherit() -> None:
    for handle in list(HANDLES):
        handle.inherited = True
        in_flight, handle.flights = handle.flights.pending, Flights(handle.library, handle.pointer)
        if not in_flight and handle.lock.acquire(blocking=False):
            handle.lock.release()
        else:
            handle.renew_lock()
            handle.pointer.value = None
            handle.why_closed = "the instance was in use when this process was forked"


atexit.register(_close_at_exit)
os.register_at_fork(after_in_child=_inherit)
