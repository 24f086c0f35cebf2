"""All that a generated module says of its spec."""

from __future__ import annotations

import ctypes
import operator
from collections.abc import Callable, Sequence
from typing import Any

from . import lifetime
from .buffers import Buffer
from .library import Library
from .parameters import Parameter

# The number, name, role and C type of a buffer; its place in hyc_python_types; and its sizes.
Listed = tuple[int, str, str, str, int, list[int]]


def cut(items: Any, count: Any) -> Any:
    """A list's live part. An array that has only a protocol cannot be indexed, and stays whole."""
    if hasattr(items, "__getitem__") and hasattr(count, "__getitem__"):
        return items[: int(count[0])]
    return items


def _returner(fields: list[Buffer], counts: dict[int, int]) -> Callable[[list[Any]], Any]:
    """What picks a call's result from its arrays."""
    outputs = [at for at, field in enumerate(fields) if field.role == "o"]
    if not outputs:
        return lambda _: None
    pick: Callable[[Any], Any] = operator.itemgetter(*outputs)
    places = {field.number: at for at, field in enumerate(fields)}
    lists = [
        (at, places[count])
        for at in outputs
        if (count := counts.get(fields[at].number, -1)) in places
    ]

    def pick_cut(arrays: list[Any]) -> Any:
        return pick(dict(enumerate(arrays)) | {at: cut(arrays[at], arrays[n]) for at, n in lists})

    return pick_cut if lists else pick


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
        counts: dict[int, int],
    ) -> None:
        """`names` are the module's globals. `fields` are those of the C structures Input and
        Output, in that order. `has_branches` says that data can decide how long a call takes.
        `counts` has the number of each list's count, by the list's."""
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
        self.counts, self.returned = counts, _returner(self.fields, counts)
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
