"""An instance as plain values, for pickle and copy.

Format 1 is a dict. "fingerprint" is the spec's. "params" has each parameter's value by its path,
"policy" the text, and "options" the keywords. "state" has the shape and the bytes of each state
that has been written, by its name. "attributes" has any that the user gave the instance.
"""

from __future__ import annotations

import ctypes
import dataclasses
import math
import operator
from typing import Any

from .binding import Binding
from .errors import ArgumentError, StateError
from .lifetime import Handle

FORMAT = 1


def save(
    binding: Binding, handle: Handle, params: Any, policy: str | None, options: dict[str, Any]
) -> dict[str, Any]:
    packed = binding.pack(params)
    values = {parameter.name: parameter.unpack(packed) for parameter in binding.parameters}
    addresses = [
        f"the parameter '{parameter.name}'"
        for parameter in binding.parameters
        if parameter.is_pointer and values[parameter.name] != binding.defaults[parameter.name]
    ]
    if addresses or options["user"]:
        raise ArgumentError(f"{[*addresses, 'user'][0]} is an address, which cannot be pickled")
    handle.check(0 if handle.pointer else 1)
    return {
        "format": FORMAT,
        "fingerprint": binding.library.fingerprint,
        # A pointer's default may be an address in this process.
        "params": {p.name: values[p.name] for p in binding.parameters if not p.is_pointer},
        "policy": policy,
        "options": options,
        "state": _read_states(binding, handle),
    }


def written_shape(binding: Binding, handle: Handle, number: int) -> tuple[int, ...] | None:
    """The shape of a state buffer, unless nothing has written it."""
    shape = (ctypes.c_int64 * binding.states[number].rank)(-1)
    handle.call(binding.library.state_shape, number, shape)
    return tuple(shape) if shape[0] >= 0 else None


def _read_states(binding: Binding, handle: Handle) -> dict[str, tuple[tuple[int, ...], bytes]]:
    saved = {}
    for state in binding.states.values():
        if shape := written_shape(binding, handle, state.number):
            data = ctypes.create_string_buffer(state.size * math.prod(shape))
            extents = (ctypes.c_size_t * len(shape))(*shape)
            handle.call(binding.library.read_state, state.number, data, extents)
            saved[state.name] = shape, data.raw
    return saved


def _with_value(params: Any, path: str, value: Any) -> Any:
    name, _, rest = path.partition(".")
    return dataclasses.replace(
        params,
        **{name: _with_value(operator.attrgetter(name)(params), rest, value) if rest else value},
    )


def saved_params(binding: Binding, saved: dict[str, Any]) -> Any:
    """Checks that this module can restore what was saved."""
    if saved.get("format") != FORMAT:
        raise StateError(f"the pickle has format {saved.get('format')}, but hycuda reads {FORMAT}")
    if saved["fingerprint"] != binding.library.fingerprint:
        raise StateError(f"the spec of {binding.name} has changed since the instance was pickled")
    params = binding.default_params()
    for path, value in saved["params"].items():
        params = _with_value(params, path, value)
    return params


def write_states(binding: Binding, handle: Handle, saved: dict[str, Any]) -> None:
    for state in binding.states.values():
        if state.name not in saved["state"]:
            continue
        shape, data = saved["state"][state.name]
        if len(shape) != state.rank or len(data) != state.size * math.prod(shape):
            raise StateError(f"the type of '{state.name}' has changed since it was pickled")
        extents = (ctypes.c_int64 * state.rank)(*shape)
        handle.call(binding.library.write_state, state.number, data, extents)
