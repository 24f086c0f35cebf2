"""What CUDA's driver says of the program. None of these questions starts CUDA."""

from __future__ import annotations

import contextlib
import ctypes
import sys
from collections.abc import Iterator
from typing import Any


class Driver:
    def __init__(self) -> None:
        self.sought = False
        self.library: Any = None

    def load(self) -> None:
        if not self.sought:
            with contextlib.suppress(OSError):
                self.library = ctypes.CDLL("libcuda.so.1")
            self.sought = True

    def gpus_in_use(self) -> Iterator[int]:
        count, device, flags, active = (ctypes.c_int() for _ in range(4))
        self.library.cuDeviceGetCount(ctypes.byref(count))
        for gpu in range(count.value):
            failed = self.library.cuDeviceGet(
                ctypes.byref(device), gpu
            ) or self.library.cuDevicePrimaryCtxGetState(
                device, ctypes.byref(flags), ctypes.byref(active)
            )
            if active.value and not failed:
                yield gpu

    def wait_for_copies(self) -> None:
        """No protocol says who is copying pinned memory, so this waits for every current stream."""
        cupy, torch = sys.modules.get("cupy"), sys.modules.get("torch")
        self.load()
        for gpu in self.gpus_in_use():
            if cupy:
                with cupy.cuda.Device(gpu):
                    cupy.cuda.get_current_stream().synchronize()
            if torch and torch.cuda.is_initialized():
                torch.cuda.current_stream(gpu).synchronize()

    def current_context(self, has_cuda: bool) -> ctypes.c_void_p:
        context = ctypes.c_void_p()
        if has_cuda:
            self.load()
        if self.library:
            self.library.cuCtxGetCurrent(ctypes.byref(context))
        return context

    def adopt_context(self, context: ctypes.c_void_p) -> None:
        if context:
            self.library.cuCtxSetCurrent(context)


DRIVER = Driver()
