"""Submitted calls, and the thread that finishes their futures."""

from __future__ import annotations

import collections
import concurrent.futures
import ctypes
import dataclasses
import importlib
import threading
from collections.abc import Callable, Generator
from typing import TYPE_CHECKING, Any

from .library import Library

if TYPE_CHECKING:
    import asyncio

    _Base = concurrent.futures.Future[Any]
else:
    _Base = concurrent.futures.Future


class Future(_Base):
    """What `submit` gives. It can also be awaited."""

    def __await__(self) -> Generator[Any, None, Any]:
        wrapped: asyncio.Future[Any] = importlib.import_module("asyncio").wrap_future(self)
        return wrapped.__await__()


@dataclasses.dataclass
class Flight:
    ticket: int
    future: Future
    result: Callable[[], Any]  # it also keeps the arrays alive


class Flights:
    """An instance's calls that have not been collected. The thread lives only while there are any.

    Whoever needs them over collects them too. Waiting for the thread would deadlock, if it were
    running a future's callback that uses the instance.
    """

    def __init__(self, library: Library, pointer: ctypes.c_void_p) -> None:
        self.library, self.pointer = library, pointer
        self.pending = collections.deque[Flight]()
        self.waiting = threading.RLock()  # held in C, so that the instance is not freed meanwhile
        self.adding, self.served = threading.RLock(), False

    def add(self, flight: Flight) -> None:
        flight.future.set_running_or_notify_cancel()
        with self.adding:
            self.pending.append(flight)
            if not self.served:
                threading.Thread(target=self._serve, name="hycuda futures", daemon=True).start()
                self.served = True

    def _serve(self) -> None:
        while True:
            self.collect()
            with self.adding:
                if not self.pending:
                    self.served = False
                    return

    def collect(self) -> None:
        while self.pending:
            with self.waiting:
                if not self.pending:
                    return
                flight = self.pending[0]
                error = self.library.error(self.library.wait(self.pointer, flight.ticket))
                # A signal handler may have collected it just now.
                if not self.pending or self.pending[0] is not flight:
                    continue
                self.pending.popleft()
            _finish(flight, error)


def _finish(flight: Flight, error: BaseException | None) -> None:
    try:
        if error:
            raise error
        result = flight.result()
    except BaseException as raised:
        flight.future.set_exception(raised)
        if not isinstance(raised, Exception):
            raise
    else:
        flight.future.set_result(result)
