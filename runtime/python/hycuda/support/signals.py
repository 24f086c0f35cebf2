"""Lets a signal end a call.

Python runs signal handlers on the main thread, and not while that thread is in C. A call that may
be long is therefore either watched by another thread, or made on one.
"""

from __future__ import annotations

import _thread
import contextlib
import importlib
import os
import threading
import time
from collections.abc import Callable
from typing import Any

from .driver import DRIVER
from .lifetime import Handle

# `signal` wraps this module in slow conversions.
_signal: Any = importlib.import_module("_signal")

# A cancelled call spoils state, so an interrupted one first gets this long to finish.
_GRACE_SECONDS = 0.05
_CANCEL_EVERY_SECONDS = 0.005
# A call is not watched if the last one of its sizes was so quick that the watch would slow it.
QUICK_SECONDS = 2e-4
# Nor is it moved to another thread if the last one was this brief.
BRIEF_SECONDS = 0.02


def on_main_thread() -> bool:
    return threading.get_ident() == threading.main_thread().ident


def watch(handle: Handle, call: Callable[[], None]) -> None:
    """Makes a call on this thread, and has it cancelled if Ctrl-C would raise KeyboardInterrupt."""
    if on_main_thread() and _signal.getsignal(_signal.SIGINT) is _signal.default_int_handler:
        Watcher.run(handle, call)
    else:
        call()


def has_own_handlers() -> bool:
    """Whether the program handles a signal that may be meant to end a call."""
    handlers = map(_signal.getsignal, (*range(1, _signal.SIGTERM + 1), _signal.SIGXCPU))
    return any(callable(one) and one is not _signal.default_int_handler for one in handlers)


class Watcher:
    """A thread that cancels the main thread's call at Ctrl-C. It learns of signals from Python's
    wakeup descriptor, and passes them on to an event loop that had set its own."""

    current: Watcher | None = None

    def __init__(self) -> None:
        self.watched: Handle | None = None
        self.displaced = -1
        reading, self.writing = os.pipe()
        os.set_blocking(self.writing, False)
        _thread.start_new_thread(self.listen, (reading,))

    def listen(self, reading: int) -> None:
        while signals := os.read(reading, 64):
            if self.displaced != -1:
                with contextlib.suppress(OSError):
                    os.write(self.displaced, signals)
            if _signal.SIGINT in signals:
                time.sleep(_GRACE_SECONDS)
                while handle := self.watched:
                    handle.cancel()
                    time.sleep(_CANCEL_EVERY_SECONDS)
        os.close(reading)

    @classmethod
    def dismiss(cls) -> None:
        """Ends the watcher, so that a signal which it has yet to act on cancels no later call."""
        watcher, cls.current = cls.current, None
        if watcher:
            watcher.watched = None
            wakeup = _signal.set_wakeup_fd(-1)
            _signal.set_wakeup_fd(watcher.displaced if wakeup == watcher.writing else wakeup)
            os.close(watcher.writing)

    @classmethod
    def run(cls, handle: Handle, call: Callable[[], None]) -> None:
        try:
            watcher = cls.current = cls.current or cls()
        except RuntimeError:  # no thread can start while the interpreter exits
            return call()
        if watcher.watched:  # this is a signal handler's call, inside the watched one
            return call()
        try:
            watcher.watched = handle
            watcher.displaced = _signal.set_wakeup_fd(watcher.writing)
            call()
            _signal.set_wakeup_fd(watcher.displaced)
            watcher.watched = None
        except BaseException:
            cls.dismiss()
            raise


class Aside:
    """A call on a thread of its own, while the main thread runs signal handlers. A handler that
    uses the instance waits for the call, and one that raises cancels it."""

    def __init__(self, handle: Handle, call: Callable[[], None]) -> None:
        self.handle, self.call = handle, call
        self.context = DRIVER.current_context(handle.library.has_cuda)
        self.wanted, self.running = True, False
        self.error: BaseException | None = None
        self.done = threading.Lock()
        self.done.acquire()

    def work(self) -> None:
        try:
            DRIVER.adopt_context(self.context)
            with self.handle.lock:
                self.running = True
                try:
                    if self.wanted:
                        self.call()
                finally:
                    self.running = False
        except BaseException as error:  # noqa: BLE001 - the main thread raises it
            self.error = error
        self.done.release()

    def run(self) -> None:
        if self.handle.lock._is_owned():  # a handler's call, inside another
            return self.call()
        try:
            try:
                _thread.start_new_thread(self.work, ())
            except RuntimeError:  # no thread can start while the interpreter exits
                self.work()
            # A signal that another thread receives does not end the wait, so it has a timeout.
            while not self.done.acquire(timeout=_GRACE_SECONDS):
                pass
        except BaseException:
            self.wanted, patience = False, _GRACE_SECONDS
            while self.running and not self.done.acquire(timeout=patience):
                patience = _CANCEL_EVERY_SECONDS
                if self.running:
                    self.handle.cancel()
            raise
        if self.error:
            raise self.error


os.register_at_fork(after_in_child=Watcher.dismiss)
