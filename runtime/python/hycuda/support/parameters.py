"""Converts a parameter to and from its member of the C structure."""

from __future__ import annotations

import struct
import sys
from typing import Any

import numpy

from .arrays import is_plain_ndarray
from .errors import ArgumentError
from .layouts import bfloat16_bytes, has_layout
from .library import Type


def _plain_bytes(value: Any) -> tuple[bytes, Any]:
    """With their dtype. A ctypes structure does not say where its members lie, so has bytes."""
    view = memoryview(value)
    codes = "".join(view.format.split(":")[::2])  # the names of fields lie between colons
    if set(codes) & set("O>!" if sys.byteorder == "little" else "O<"):
        raise ValueError("it holds objects, or is not in this machine's byte order")
    code = codes.lstrip("<>@=")
    return view.tobytes(), numpy.dtype(getattr(value, "dtype", code if len(code) == 1 else "B"))


class Parameter:
    """A member of the C structure. Its form is "scalar", "array", "text" or "pointer"."""

    def __init__(self, name: str, c_type: Type, form: str) -> None:
        self.name, self.offset, self.text = name, c_type.offset, form == "text"
        self.raw = self.text or c_type.code == "s"
        self.is_pointer = form == "pointer"
        self.sample = c_type.sample * c_type.count
        self.single = self.raw or form == "scalar" or (form == "pointer" and c_type.count == 1)
        self.code = c_type.code
        letters = {"F": "ff", "D": "dd", "E": "2s"}.get(self.code, self.code)
        self.layout = struct.Struct(
            f"{c_type.count * c_type.size}s" if self.raw else c_type.count * letters
        )

    def to_c(self, numbers: Any) -> Any:
        """The struct module has no complex numbers and no bfloat16."""
        if self.code in "FD":
            return [part for z in numbers for part in (z.real, z.imag)]
        return map(bfloat16_bytes, numbers) if self.code == "E" else numbers

    def from_c(self, values: tuple[Any, ...]) -> tuple[Any, ...]:
        if self.code in "FD":
            return tuple(map(complex, values[::2], values[1::2]))
        if self.code == "E":
            return tuple(struct.unpack("f", b"\0\0" + half)[0] for half in values)
        return values

    def unpack(self, params: bytes) -> Any:
        values = self.from_c(self.layout.unpack_from(params, self.offset))
        if self.text:
            return values[0].rstrip(b"\0")
        return values[0] if self.single else values

    def check(self, value: Any) -> None:
        """Refuses what has a mask, a unit or a gradient, since C would get only its numbers."""
        for part in value if isinstance(value, (list, tuple)) else [value]:
            if isinstance(part, numpy.ndarray) and not is_plain_ndarray(type(part)):
                raise TypeError(f"a {type(part).__name__} is more than its data")
            if getattr(part, "requires_grad", False) and sys.modules["torch"].is_grad_enabled():
                raise TypeError("its gradient would be lost: use detach()")

    def as_bytes(self, value: Any) -> bytes:
        (data, dtype), room = _plain_bytes(value), self.layout.size
        if len(data) > room or (len(data) < room and not self.text):
            raise ValueError(f"it takes {room} bytes, not {len(data)}")
        if not self.text and not has_layout(dtype, self.sample):
            raise ValueError(f"its members are not {dtype}")
        return data

    def pack(self, params: bytearray, value: Any) -> None:
        try:
            if type(value) not in (int, float):
                self.check(value)
            if self.raw:
                value = self.as_bytes(value)
            self.layout.pack_into(
                params, self.offset, *self.to_c([value] if self.single else value)
            )
        except (struct.error, AttributeError, TypeError, ValueError, OverflowError) as error:
            raise ArgumentError(f"parameter '{self.name}' cannot be {value!r}: {error}") from None
