"""What CUDA's driver says of the program. None of these questions starts CUDA."""

from __future__ import annotations

import contextlib
import ctypes
import sys
from collections.abc import Iterator
from typing import Any

from .errors import DeviceError
from .library import c_function


class Driver:
    def __init__(self) -> None:
        self.sought = False
        self.library: Any = None
        self.synchronize: Any = None
        self.query = 0

    def load(self) -> None:
        with contextlib.suppress(OSError):
            self.library = ctypes.CDLL("libcuda.so.1")
            self.synchronize = c_function(self.library, "cuStreamSynchronize", "p")
            self.query = (
                ctypes.cast(self.library.cuPointerGetAttributes, ctypes.c_void_p).value or 0
            )
        self.sought = True

    def find_query(self) -> int:
        """What tells pinned memory from plain, once a library that can copy into it is imported."""
        if not self.sought and ("torch" in sys.modules or "cupy" in sys.modules):
            self.load()
        return self.query

    def wait_for(self, stream: int) -> None:
        if not self.sought:
            self.load()
        if self.library and (error := self.synchronize(stream)):
            raise DeviceError(f"waiting for an array's stream failed with CUDA error {error}")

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
        for gpu in self.gpus_in_use():
            if cupy:
                with cupy.cuda.Device(gpu):
                    cupy.cuda.get_current_stream().synchronize()
            if torch and torch.cuda.is_initialized():
                torch.cuda.current_stream(gpu).synchronize()

    def current_context(self, has_cuda: bool) -> ctypes.c_void_p:
        context = ctypes.c_void_p()
        if has_cuda and not self.sought:
            self.load()
        if self.library:
            self.library.cuCtxGetCurrent(ctypes.byref(context))
        return context

    def adopt_context(self, context: ctypes.c_void_p) -> None:
        if context:
            self.library.cuCtxSetCurrent(context)


DRIVER = Driver()
