"""All that a generated module says of its spec."""

from __future__ import annotations

import ctypes
import operator
from collections.abc import Sequence
from typing import Any

from . import lifetime
from .buffers import Buffer
from .library import Library
from .parameters import Parameter

# The number, name, role and C type of a buffer; its place in hyc_python_types; and its sizes.
Listed = tuple[int, str, str, str, int, list[int]]


class Binding:
    def __init__(
        self,
        names: dict[str, Any],
        library: ctypes.CDLL,
        *,
        name: str,
        size_count: int,
        has_branches: bool,
        parameters: Sequence[tuple[str, int, str]],
        fields: Sequence[Listed],
        states: Sequence[Listed],
    ) -> None:
        """`names` are the module's globals. `fields` are those of the C structures Input and
        Output, in that order. `has_branches` says that data can decide how long a call takes."""
        self.names, self.signature = names, names["_SIGNATURE"]
        self.library, self.name, self.has_branches = Library(library), name, has_branches
        self.sizes_type = ctypes.c_int64 * size_count
        self.parameters = [
            Parameter(path, self.library.type_at(index), form) for path, index, form in parameters
        ]
        self.defaults = {p.name: p.unpack(self.library.default_params) for p in self.parameters}
        self.fields = [self._buffer(*listed) for listed in fields]
        self.states = {listed[0]: self._buffer(*listed) for listed in states}
        self.entries = tuple(field.entry for field in self.fields)
        for field in self.fields:
            field.fellows = [(k, f) for k, f in enumerate(self.fields) if f.c_name == field.c_name]
        outputs = [at for at, field in enumerate(self.fields) if field.role == "o"]
        self.returned: Any = operator.itemgetter(*outputs) if outputs else lambda _: None
        lifetime.close_replaced(self.library, name)

    def _buffer(
        self, number: int, name: str, role: str, c_name: str, index: int, sizes: list[int]
    ) -> Buffer:
        return Buffer(number, name, role, c_name, self.library.type_at(index), sizes)

    def default_params(self) -> Any:
        if self.names["_SIGNATURE"] != self.signature:
            raise ImportError(
                f"this class is from before {self.name} was reloaded: import it again"
            )
        return self.names["Params"]()

    def pack(self, params: Any) -> bytes:
        packed = bytearray(self.library.default_params)
        for parameter in self.parameters:
            parameter.pack(packed, operator.attrgetter(parameter.name)(params))
        return bytes(packed)
