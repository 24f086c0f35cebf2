"""Whether a dtype has the members of a user's type."""

from __future__ import annotations

import functools
import struct
from collections.abc import Iterator
from typing import Any

import numpy

# What each scalar of a type's sample was assigned: see hycuda/python/samples.h.
_SAMPLE = 0x7162534435261708


def _scalars(dtype: Any, offset: int = 0) -> Iterator[tuple[int, bytes]]:
    """Where each scalar of a dtype lies, and its bytes in a sample."""
    if dtype.fields:
        for name in dtype.names:
            yield from _scalars(dtype.fields[name][0], offset + dtype.fields[name][1])
    elif dtype.subdtype:
        for start in range(0, dtype.itemsize, dtype.base.itemsize):
            yield from _scalars(dtype.base, offset + start)
    elif dtype.kind == "c":
        yield from _scalars(numpy.dtype((f"f{dtype.itemsize // 2}", 2)), offset)
    elif dtype.name == "bfloat16":
        yield offset, bfloat16_bytes(_SAMPLE)
    elif dtype.kind in "SV":
        yield from _scalars(numpy.dtype(("B", dtype.itemsize)), offset)
    elif dtype.kind == "U":
        yield from _scalars(numpy.dtype(("I", dtype.itemsize // 4)), offset)
    else:
        with numpy.errstate(over="ignore"):
            scalar = numpy.array(_SAMPLE).astype(dtype).tobytes()
        yield offset, scalar[:10] if dtype.char == "g" else scalar  # the rest may be padding


def bfloat16_bytes(value: float) -> bytes:
    (bits,) = struct.unpack("I", struct.pack("f", value))
    return struct.pack("H", (bits + 0x7FFF + (bits >> 16 & 1)) >> 16)


@functools.cache
def has_layout(dtype: Any, sample: bytes) -> bool:
    """Whether items of this dtype, end to end, hold the members of the type with this sample.
    They may also cover its padding. Plain bytes pass for anything."""
    if not isinstance(dtype, numpy.dtype):  # the name of one that NumPy lacks
        return dtype == "bfloat16" and not sample.replace(bfloat16_bytes(_SAMPLE), b"").strip(b"\0")
    if dtype.type in (numpy.uint8, numpy.bytes_, numpy.void) and not dtype.fields:
        return True
    unmatched = bytearray(sample)
    whole = numpy.dtype((dtype, (len(sample) // dtype.itemsize,)))
    for offset, scalar in _scalars(whole):
        if sample.startswith(scalar, offset):
            unmatched[offset : offset + len(scalar)] = bytes(len(scalar))
    return not any(unmatched)
