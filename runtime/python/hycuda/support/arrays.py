"""Chooses the protocol for each type of array, and makes new arrays like it."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy

from . import protocols

if TYPE_CHECKING:
    from .buffers import Buffer

# Whatever has the buffer protocol, DLPack or an array interface. No type says that.
Array: TypeAlias = Any


def is_plain_ndarray(array_type: type[Any]) -> bool:
    """False for a subclass that gives its data another meaning, as masks and units do."""
    # Naming numpy.ma would import it, which is slow and not safe in a signal handler.
    masked = getattr(sys.modules.get("numpy.ma"), "MaskedArray", ())
    return not issubclass(array_type, masked) and all(
        getattr(array_type, hook) is getattr(numpy.ndarray, hook)
        for hook in ("__array_ufunc__", "__array_function__")
    )


class Kind:
    """The arrays of one type. C reads what `export` gives, or failing that what `describe` does."""

    exchange = 0  # the address of the type's DLPack functions in C
    stream: Any = None  # gives the stream that C must wait for, if `export` leaves that to it

    def export(self, buffer: Buffer, array: Any, written: bool) -> Any:
        return array

    def describe(self, buffer: Buffer, array: Any) -> bytes:
        if view := protocols.interface(buffer, array):
            return view
        raise buffer.refusal("cannot get at the memory of the array")

    def dtype(self, buffer: Buffer) -> Any:
        """The library's name for the buffer's type."""
        return buffer.dtype

    def empty(self, shape: tuple[int, ...], dtype: Any, beside: Any) -> Any:
        """A new array on the device of another."""
        return numpy.empty(shape, dtype)


NUMPY = Kind()


class Buffered(Kind):
    """A memoryview keeps an object such as a bytearray from being resized."""

    def export(self, buffer: Buffer, array: Any, written: bool) -> Any:
        return memoryview(array)


class Interfaced(Kind):
    def export(self, buffer: Buffer, array: Any, written: bool) -> Any:
        return self.describe(buffer, array)


class Packed(Kind):
    """Through DLPack. An array interface serves better for structured types, which DLPack lacks,
    and for producers from before its version 1, whose capsules may not be written through."""

    def export(self, buffer: Buffer, array: Any, written: bool) -> Any:
        try:
            return protocols.dlpack(array)
        except protocols.REFUSALS:
            if view := protocols.interface(buffer, array):
                return view
        try:
            return protocols.dlpack(array, versioned=False)
        except protocols.REFUSALS as error:
            raise buffer.refusal(f"cannot get at the memory of the array: {error}") from None


def _has_buffer(array: Any) -> bool:
    try:
        memoryview(array).release()
    except protocols.REFUSALS:
        return False
    return True


def kind_by_protocol(array: Any) -> Kind | None:
    if isinstance(array, numpy.ndarray):
        return NUMPY
    if hasattr(type(array), "__dlpack__"):
        return Packed()
    if _has_buffer(array):
        return Buffered()
    if hasattr(array, "__cuda_array_interface__") or hasattr(array, "__array_interface__"):
        return Interfaced()
    return None
