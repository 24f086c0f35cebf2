"""The buffers of a spec. runtime/python/taking.c calls them about any array that is unusual."""

from __future__ import annotations

import importlib
from typing import Any

import numpy

from . import frameworks
from .arrays import NUMPY, Kind
from .errors import ArgumentError
from .layouts import has_layout
from .library import Type

# By an array's type: its kind, and the kind's `export`, `exchange` and `stream` for C.
KINDS: dict[type, tuple[Kind, Any, int, Any]] = {}

_DLPACK_NAMES = {0: "int", 1: "uint", 2: "float", 4: "bfloat", 5: "complex", 6: "bool"}


def _numpy_dtype(code: str) -> Any:
    """NumPy has a bfloat16 only through ml_dtypes. Without that, the name stands for it."""
    if code != "E":
        return numpy.dtype("B" if code == "s" else code)
    try:
        return numpy.dtype(importlib.import_module("ml_dtypes").bfloat16)
    except ImportError:
        return "bfloat16"


class Buffer:
    """`sizes` has the number of the size along each axis."""

    def __init__(
        self, number: int, name: str, role: str, c_name: str, c_type: Type, sizes: list[int]
    ) -> None:
        self.number, self.name, self.role, self.c_name = number, name, role, c_name
        self.sizes, self.rank, self.size = sizes, len(sizes), c_type.size
        self.opaque, self.sample = c_type.code == "s", c_type.sample
        self.may_be_complex = c_type.code in "FDs"
        self.dtype = _numpy_dtype(c_type.code)
        self.dtype_name = str(self.dtype)
        self.entry = self, number, ord(c_type.code), None if self.opaque else self.dtype, self.make
        self.fellows: list[tuple[int, Buffer]] = []  # the call's buffers of its type, with places

    def refusal(self, problem: str) -> ArgumentError:
        return ArgumentError(f"buffer '{self.name}' {problem}")

    def refuse_array(self, problem: str) -> None:
        raise self.refusal(problem)

    def learn(self, array: Any) -> None:
        """Sees the first array of its type."""
        name = type(array).__name__
        if not frameworks.is_plain(array):
            raise TypeError(
                f"buffer '{self.name}' cannot take a {name}, which is more than its data: "
                "pass a plain array of the values that you mean"
            )
        if not (kind := frameworks.kind_of(array)):
            raise TypeError(
                f"buffer '{self.name}' needs an array with the buffer protocol, DLPack or the "
                f"CUDA Array Interface, not {name}"
            )
        export = None if kind is NUMPY else kind.export  # which saves C a call
        KINDS.setdefault(type(array), (kind, export, kind.exchange, kind.stream))

    def check_view(self, array: Any, number: int, item_bytes: int, shape: tuple[int, ...]) -> None:
        """`number` is DLPack's kind of number, or negative."""
        dtype: Any = getattr(array, "dtype", None)
        if not isinstance(dtype, numpy.dtype):
            if number in _DLPACK_NAMES:
                name = f"{_DLPACK_NAMES[number]}{8 * item_bytes}".replace("bool8", "bool")
                dtype = numpy.dtype(name) if name in numpy.sctypeDict else name
            elif hasattr(array, "__dlpack__"):
                dtype = str(dtype or "this type")
            else:
                dtype = numpy.asarray(memoryview(array)).dtype
        self.check(dtype, item_bytes, shape)

    def check(self, dtype: Any, item_bytes: int, shape: tuple[int, ...]) -> None:
        """Of type and rank. An element of a user type may be a last axis."""
        if not self.opaque:
            if dtype is not self.dtype and str(dtype) != self.dtype_name:
                raise TypeError(f"buffer '{self.name}' needs {self.dtype}, not {dtype}")
            if len(shape) != self.rank:
                raise self.refusal(f"has {self.rank} extent(s), but the array has shape {shape}")
        elif isinstance(dtype, numpy.dtype) and (
            dtype.hasobject or dtype != dtype.newbyteorder("=")
        ):
            raise TypeError(f"buffer '{self.name}' needs plain data, not {dtype}")
        elif (len(shape), item_bytes) != (self.rank, self.size) and not (
            len(shape) == self.rank + 1 and shape[-1] * item_bytes == self.size
        ):
            raise self.refusal(
                f"has {self.rank} extent(s) of {self.c_name}, which takes {self.size} bytes, "
                f"but the array has shape {shape} and items of {item_bytes} bytes"
            )
        elif not has_layout(dtype, self.sample):
            raise TypeError(
                f"buffer '{self.name}' holds {self.c_name}, whose members are not {dtype}: "
                "use a structured dtype that has them, or a last axis of uint8"
            )

    def make(self, shape: tuple[int, ...], arrays: list[Any]) -> Any:
        """An array like the first of a call's. A user type gets the form that it has in another
        of them, or else a last axis of bytes."""
        if -1 in shape:
            raise self.refusal("has a shape that nothing else gives: pass an array for it")
        for beside in arrays:
            if beside is not None:
                kind = KINDS[type(beside)][0]
                break
        else:
            kind, beside = NUMPY, None
        if not self.opaque:
            return kind.empty(shape, kind.dtype(self), beside)
        dtype, element = kind.dtype(self), (self.size,)
        for at, fellow in self.fellows:
            if type(arrays[at]) is type(beside) and hasattr(beside, "dtype"):
                dtype, element = arrays[at].dtype, arrays[at].shape[fellow.rank :]
        return kind.empty((*shape, *element), dtype, beside)
