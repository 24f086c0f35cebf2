"""Asks an array for its memory in the forms that runtime/python/views.c reads.

The runtime begins a call after the work on the legacy default stream. DLPack has the producer put
its own work before that stream. The CUDA Array Interface names a stream for the consumer to wait
for, as does DLPack's table of C functions.
"""

from __future__ import annotations

import ctypes
import math
import struct
from typing import TYPE_CHECKING, Any

import numpy

if TYPE_CHECKING:
    from .buffers import Buffer

# What a library raises for an array that it cannot export.
REFUSALS = (AttributeError, BufferError, RuntimeError, TypeError, ValueError)

_CPU, _CUDA, _MANAGED = 1, 2, 13  # DLPack's devices
NO_STREAM, _LEGACY_STREAM = -1, 1
_ACCEPTED = -2  # HYC_DL_ACCEPTED

_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def exchange_table(array_type: type) -> int:
    """The address of a type's DLPack functions in C, or 0."""
    capsule = getattr(array_type, "__dlpack_c_exchange_api__", None)
    if type(capsule).__name__ != "PyCapsule":
        return 0
    return int(_capsule_pointer(capsule, b"dlpack_exchange_api"))


def dlpack(array: Any, versioned: bool = True) -> Any:
    """A capsule."""
    stream = _LEGACY_STREAM if array.__dlpack_device__()[0] in (_CUDA, _MANAGED) else None
    if versioned:
        return array.__dlpack__(stream=stream, max_version=(1, 0), copy=False)
    return array.__dlpack__(stream=stream)


def pack(
    address: int, stream: int, on_gpu: bool, writable: bool, item_bytes: int, axes: list[int]
) -> bytes:
    """A hyc_array_view, whose type the buffer has accepted. `axes` has extents and strides."""
    facts = _CUDA if on_gpu else _CPU, writable, _ACCEPTED, item_bytes, len(axes) // 2
    return struct.pack(f"2N{len(facts) + len(axes)}q", address, stream, *facts, *axes)


def interface(buffer: Buffer, array: Any) -> bytes | None:
    """A packed view, if the array has CUDA's or NumPy's array interface."""
    try:
        facts = getattr(array, "__cuda_array_interface__", None)
        on_gpu = facts is not None
        facts = facts or getattr(array, "__array_interface__", None)
    except REFUSALS:
        return None
    if facts is None or not isinstance(facts.get("data"), tuple):
        return None
    if facts.get("mask") is not None:
        raise TypeError(f"buffer '{buffer.name}' cannot take an array with a mask")
    dtype: Any = getattr(array, "dtype", None)
    if not isinstance(dtype, numpy.dtype):
        structured = "V" in facts["typestr"] and "descr" in facts
        dtype = numpy.dtype(facts["descr" if structured else "typestr"])
    shape, size = tuple(facts["shape"]), dtype.itemsize
    buffer.check(dtype, size, shape)
    strides = facts.get("strides") or [size * math.prod(shape[k + 1 :]) for k in range(len(shape))]
    axes = [number for axis in zip(shape, strides, strict=True) for number in axis]
    stream = facts.get("stream") or 0
    address, read_only = facts["data"]
    return pack(
        address, 0 if stream == _LEGACY_STREAM else stream, on_gpu, not read_only, size, axes
    )
