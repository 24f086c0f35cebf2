"""The methods of an Algorithm that do not depend on the spec."""

from __future__ import annotations

import ctypes
import dataclasses
import os
import time
import weakref
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar, Generic, NamedTuple, TextIO, TypeVar

import numpy

from . import display, saving, signals
from .binding import Binding, cut
from .buffers import KINDS
from .errors import ArgumentError
from .futures import Flight, Future
from .library import Comparison, c_file
from .lifetime import HANDLES, Handle

if TYPE_CHECKING:
    from typing import Self

Params = TypeVar("Params")


@dataclasses.dataclass(frozen=True)
class Stats:
    """Figures of the latest call, and the bytes that the instance holds."""

    seconds: float
    bytes_to_gpu: int
    bytes_to_cpu: int
    allocations: int
    host_memory: int
    pinned_memory: int
    gpu_memory: int


class _Tool(NamedTuple):
    """What makes a call in place of hyc_process."""

    run: Callable[[bytes], Any]
    aside: bool  # whether it must stay off the main thread


def _policy_text(policy: str | None) -> bytes | None:
    if policy is not None and not isinstance(policy, str):
        raise TypeError(f"a policy is text such as 'gpu,ROUTINE=cpu', not {policy!r}")
    return None if policy is None else policy.encode()


class Instance(Generic[Params]):
    _binding: ClassVar[Binding]

    def __init__(
        self,
        params: Params | None = None,
        policy: str | None = None,
        *,
        gpu: int | None = None,
        threads: int = 0,
        gpu_memory: int = 0,
        user: int = 0,
        timing: bool = False,
        depth: int = 0,
    ) -> None:
        """`policy` is text such as "gpu" or "gpu,ROUTINE=cpu". The rest are hyc_options."""
        added = set(vars(self))
        binding, defaults = self._binding, self._binding.default_params()
        if not isinstance(params, (type(defaults), type(None))):
            raise TypeError(f"params must be {binding.name}.Params, not {params!r}")
        if not (
            all(0 <= n < 2**31 for n in (gpu or 0, threads, depth)) and 0 <= gpu_memory < 2**64
        ):
            raise ArgumentError("gpu, threads, gpu_memory and depth cannot be negative or overflow")
        self._params: Params = params or defaults
        self._policy = policy
        self._options: dict[str, Any] = {
            "gpu": gpu,
            "threads": threads,
            "gpu_memory": gpu_memory,
            "user": user,
            "timing": timing,
            "depth": depth,
        }
        self._library = library = binding.library
        self._handle = handle = Handle(library)
        self._comparing = False
        self._quick: bytes | None = None  # the extents of the last call, if it was quick
        self._brief: bytes | None = None  # its sizes, if it was brief
        bound = (  # see runtime/python/taking.h
            library.module,
            ctypes.addressof(handle.pointer),
            handle,
            handle.locking,
            library.has_cuda and os.environ.get("HYCUDA_BACKEND", "").lower() != "sim",
            binding.entries,
            binding.returned,
            KINDS,
            numpy.empty,
        )
        self._process, self._run, self._queue, self._take, self._take_state = (
            library.bind(name, bound)
            for name in (b"process", b"run", b"enqueue", b"take", b"take_state")
        )

        packed, text = binding.pack(self._params), _policy_text(policy)
        options = {**self._options, "gpu": -1 if gpu is None else gpu}.values()
        library.check(
            library.create(library.module, ctypes.byref(handle.pointer), packed, text, *options)
        )
        HANDLES.add(handle)
        finalizer: Any = weakref.finalize(self, handle.close)
        finalizer.atexit = False
        self._own = {"_own", *vars(self)} - added  # the rest are a subclass's, or the user's

    def close(self) -> None:
        """Frees all that the instance holds, without waiting for the garbage collector."""
        with self._handle.lock:
            if self._comparing:
                raise ArgumentError("the instance is already in a call")
            self._handle.close()

    def cancel(self) -> None:
        """Has a call that is under way stop at its next round or slice, with CancelledError.

        Any thread or signal handler may call it. It does nothing if no call is under way.
        """
        self._handle.cancel()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __getstate__(self) -> dict[str, Any]:
        with self._handle.lock:
            saved = saving.save(
                self._binding, self._handle, self._params, self._policy, self._options
            )
        added = {name: value for name, value in vars(self).items() if name not in self._own}
        return {**saved, "attributes": added}

    def __setstate__(self, saved: dict[str, Any]) -> None:
        params = saving.saved_params(self._binding, saved)
        Instance.__init__(self, params, saved["policy"], **saved["options"])
        saving.write_states(self._binding, self._handle, saved)
        vars(self).update(saved["attributes"])

    def _repr_svg_(self) -> str | None:
        if not self._handle.pointer:
            return None
        buffers = [*self._binding.fields, *self._binding.states.values()]
        return display.graph(self._printed(self._library.print_order), buffers)

    @property
    def params(self) -> Params:
        """The parameters in force."""
        return self._params

    def set_params(self, params: Params) -> None:
        """Takes effect from the next call. State survives it."""
        self._handle.call(self._library.set_params, self._binding.pack(params))
        self._params, self._quick = params, None

    def set_policy(self, policy: str | None) -> None:
        """Takes effect from the next call. State survives it. None is the default policy."""
        self._handle.call(self._library.set_policy, _policy_text(policy))
        self._policy, self._quick, self._brief = policy, None, None

    def reset(self) -> None:
        """Drops all state, which then reads as zeros."""
        self._handle.call(self._library.reset)
        self._quick = None

    def stats(self) -> Stats:
        """The bytes, allocations and time of the latest call."""
        counts = (ctypes.c_uint64 * 6)()
        with self._handle.lock:
            return Stats(self._library.stats(self._handle.pointer, counts), *counts)

    def report(self) -> str:
        """A table of the time taken by each routine and each transfer."""
        return display.Report(self._printed(self._library.report))

    def _printed(self, function: Any) -> str:
        printed: list[str] = []
        with c_file(printed.append) as file:
            self._handle.call(function, file)
        return printed[0]

    def _run_or_move(
        self, arrays: list[Any], words: bytes, extents: bytes, tool: _Tool | None
    ) -> signals.Aside | None:
        """Makes a call that signals can stop, or gives one to be run once the lock is free.

        `_process` leaves to this every call that may not be quick.
        """
        inferred, sizes = self._binding.sizes_type(), None
        if not tool and not self._library.infer_sizes(self._handle.pointer, words, inferred):
            sizes = bytes(inferred)

        # `alive` keeps the arrays, should a second Ctrl-C leave the call running on its thread.
        def call(alive: object = arrays) -> None:
            self._handle.flights.collect()  # or the runtime would report their failures here
            start = time.perf_counter()
            self._quick = self._brief = None
            self._handle.check((tool.run if tool else self._run)(words))
            seconds = time.perf_counter() - start
            if sizes is not None and seconds < signals.BRIEF_SECONDS:
                self._brief = sizes
                if seconds < signals.QUICK_SECONDS and not self._binding.has_branches:
                    self._quick = extents

        brief = sizes is not None and sizes == self._brief
        aside = tool and tool.aside
        if (aside or (not brief and signals.has_own_handlers())) and signals.on_main_thread():
            return signals.Aside(self._handle, call)
        signals.watch(self._handle, call)
        return None

    def _enqueue(self, arrays: list[Any]) -> Any:
        with self._handle.lock:
            self._quick = None  # the next call waits for this one
            self._handle.check(self._queue(arrays))
        return self._binding.returned(arrays)

    def _submit(self, arrays: list[Any]) -> Future:
        handle, ticket, future = self._handle, ctypes.c_uint64(), Future()

        def call() -> None:
            handle.check(self._library.submit(handle.pointer, words, ctypes.byref(ticket)))

        with handle.lock:
            words, _ = self._take(arrays)
            self._quick = None  # so that the next call first collects this one
            try:
                signals.watch(handle, call)
            finally:
                if ticket.value:
                    handle.flights.add(
                        Flight(ticket.value, future, lambda: self._binding.returned(arrays))
                    )
        return future

    def _use_tool(
        self, arrays: list[Any], function: Any, *options: Any, aside: bool = False
    ) -> Any:
        pointer = self._handle.pointer
        tool = _Tool(lambda words: function(pointer, words, *options), aside)
        return self._process(self, arrays, tool)

    def _verify(
        self, arrays: list[Any], tolerance: float, agree: Callable[[str, bytes, bytes], bool] | None
    ) -> Any:
        library = self._library
        if agree is None:
            return self._use_tool(arrays, library.verify, tolerance, None)
        judge = agree
        raised: list[BaseException] = []

        def compare(name: bytes, cpu: int, gpu: int, user: int) -> bool:
            self._comparing = True
            try:
                size = library.element_bytes(library.module, name)
                return bool(
                    judge(name.decode(), *(ctypes.string_at(at, size) for at in (cpu, gpu)))
                )
            except BaseException as error:  # noqa: BLE001 - it cannot pass through C
                raised.append(error)
                return False
            finally:
                self._comparing = False

        try:
            # On the main thread, signal handlers would run inside `compare`, in mid-call.
            return self._use_tool(
                arrays, library.verify, tolerance, Comparison(compare), aside=True
            )
        finally:
            if raised:
                raise raised[0]

    def _tune(
        self,
        arrays: list[Any],
        seconds: float,
        file: str | os.PathLike[str] | None,
        table: TextIO | None,
    ) -> Any:
        path = None if file is None else os.fsencode(file)
        if table is None:
            return self._use_tool(arrays, self._library.tune, seconds, path, None)
        with c_file(table.write) as findings:
            return self._use_tool(arrays, self._library.tune, seconds, path, findings)

    def _move_state(self, function: Any, number: int, array: Any, written: bool) -> None:
        held, entries = [array], (self._binding.states[number].entry,)
        if found := self._take_state(entries, held, written):
            address, *shape = found
            self._handle.call(function, number, address, (ctypes.c_size_t * len(shape))(*shape))
            return
        # The runtime moves state only to and from dense arrays.
        view = array if hasattr(array, "dtype") else numpy.asarray(array)
        dense = KINDS[type(array)][0].empty(tuple(view.shape), view.dtype, view)
        dense[...] = view  # in either direction, since a list's dead part stays as it is
        self._move_state(function, number, dense, written)
        if written:
            view[...] = dense

    def _write_state(self, number: int, array: Any) -> None:
        self._move_state(self._library.write_state, number, array, written=False)
        self._quick = None

    def _read_state(self, number: int, array: Any) -> Any:
        if array is None:
            state = self._binding.states[number]
            shape = saving.written_shape(self._binding, self._handle, number)
            if shape is None:  # other state may give its sizes
                sizes = self._binding.sizes_type()
                self._handle.call(self._library.infer_sizes, None, sizes)
                shape = tuple(sizes[size] for size in state.sizes)
            array = state.make(shape, [])
        with self._handle.lock:
            self._move_state(self._library.read_state, number, array, written=True)
            if number in self._binding.counts:
                return cut(array, self._read_state(self._binding.counts[number], None))
        return array
