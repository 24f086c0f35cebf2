"""The C side of a module: its functions, and what the compiler made of its types."""

from __future__ import annotations

import contextlib
import ctypes
import os
from collections.abc import Callable, Iterator
from typing import Any

from .errors import BY_STATUS, Error

_C_TYPES: dict[str, Any] = {
    "p": ctypes.c_void_p,
    "s": ctypes.c_char_p,
    "i": ctypes.c_int,
    "z": ctypes.c_size_t,
    "d": ctypes.c_double,
    "?": ctypes.c_bool,
}

Comparison = ctypes.CFUNCTYPE(
    ctypes.c_bool, ctypes.c_char_p, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_void_p
)


def c_function(library: ctypes.CDLL, name: str, letters: str, result: str | None = "i") -> Any:
    """With a letter for the type of each argument, and one for the result's."""
    function = library[name]
    function.argtypes = [_C_TYPES[letter] for letter in letters]
    function.restype = _C_TYPES[result] if result else None
    return function


class Type:
    """A hyc_python_type."""

    def __init__(self, words: list[int]) -> None:
        code, self.size, self.alignment, self.offset, self.count, sample = words
        self.code = chr(code)
        self.sample = ctypes.string_at(sample, self.size) if sample else b""


class Library:
    def __init__(self, c: ctypes.CDLL) -> None:
        self.c, self.path = c, os.path.normpath(c._name)
        self.module = ctypes.addressof(ctypes.c_char.in_dll(c, "hyc_python_this_module"))
        self.has_cuda = ctypes.c_bool.in_dll(c, "hyc_python_has_cuda").value
        self.fingerprint: int = c_function(c, "hyc_python_fingerprint", "p", "z")(self.module)
        defaults = c_function(c, "hyc_python_default_params", "p", "p")(self.module)
        self.default_params = ctypes.string_at(defaults, self.type_at(0).size)

        self.last_error = c_function(c, "hyc_last_error", "", "s")
        self.element_bytes = c_function(c, "hyc_python_element_bytes", "ps", "z")
        self.create = c_function(c, "hyc_python_create", "ppssiizp?i")
        self.destroy = c_function(c, "hyc_destroy", "p", None)
        self.set_params = c_function(c, "hyc_set_params", "ps")
        self.set_policy = c_function(c, "hyc_python_set_policy", "ps")
        self.infer_sizes = c_function(c, "hyc_python_infer_sizes", "psp")
        self.submit = c_function(c, "hyc_python_submit", "psp")
        self.wait = c_function(c, "hyc_wait_for_call", "pz")
        self.verify = c_function(c, "hyc_python_verify", "psdp")
        self.tune = c_function(c, "hyc_python_tune", "psdsp")
        self.state_shape = c_function(c, "hyc_python_state_shape", "pip")
        self.write_state = c_function(c, "hyc_write_state", "pipp")
        self.read_state = c_function(c, "hyc_read_state", "pipp")
        self.reset = c_function(c, "hyc_reset", "p")
        self.stats = c_function(c, "hyc_python_stats", "pp", "d")
        self.report = c_function(c, "hyc_report", "pp")
        self.print_order = c_function(c, "hyc_python_print_order", "pp")

        # These keep the interpreter lock. So no other thread can free an instance in mid-cancel.
        self.cancel = ctypes.PYFUNCTYPE(None, ctypes.c_void_p)(("hyc_cancel", c))
        self.bind = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_char_p, ctypes.py_object)(
            ("hyc_python_bind", c)
        )

    def type_at(self, index: int) -> Type:
        table = (ctypes.c_size_t * 6 * (index + 1)).in_dll(self.c, "hyc_python_types")
        return Type(table[index][:])

    def error(self, status: int) -> Error | None:
        if not status:
            return None
        return BY_STATUS[status - 1](self.last_error().decode(errors="replace"))

    def check(self, status: int) -> None:
        if error := self.error(status):
            raise error


_LIBC = ctypes.CDLL(None)
_open_memstream = c_function(_LIBC, "open_memstream", "pp", "p")
_fclose = c_function(_LIBC, "fclose", "p")
_free = c_function(_LIBC, "free", "p", None)


@contextlib.contextmanager
def c_file(write: Callable[[str], object]) -> Iterator[int]:
    """A FILE *. In the end `write` gets what was printed to it."""
    text, length = ctypes.c_char_p(), ctypes.c_size_t()
    file = _open_memstream(ctypes.byref(text), ctypes.byref(length))
    if not file:
        raise MemoryError
    try:
        yield file
    finally:
        _fclose(file)
        printed = text.value or b""
        _free(text)
        write(printed.decode(errors="replace"))
