"""The names that every generated module has, and the hycuda package too."""

from .arrays import Array
from .errors import (
    ArgumentError,
    CancelledError,
    CapacityError,
    DeviceError,
    Error,
    FileError,
    NoGpuError,
    OutOfMemoryError,
    PolicyError,
    RoutineError,
    StateError,
    UnimplementedError,
    VerifyError,
)
from .futures import Future
from .instance import Stats

__all__ = [
    "ArgumentError",
    "Array",
    "CancelledError",
    "CapacityError",
    "DeviceError",
    "Error",
    "FileError",
    "Future",
    "NoGpuError",
    "OutOfMemoryError",
    "PolicyError",
    "RoutineError",
    "StateError",
    "Stats",
    "UnimplementedError",
    "VerifyError",
]
