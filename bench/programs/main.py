"""Runs the suite with one more contender: each spec's Python module, on NumPy or CuPy arrays.

It takes the same arguments as the C program, and needs libsuite.so and the modules beside it.
"""

import ctypes
import importlib
import inspect
import json
import sys
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy

Call = ctypes.CFUNCTYPE(None)
Binder = ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_char_p)
current: list[Any] = []  # keeps the latest call alive, and with it its instance


def view(on_gpu: bool, address: int, dtype: str, *shape: int) -> Any:
    interface = {"version": 3, "data": (address, False), "typestr": f"<{dtype}", "shape": shape}
    if not on_gpu:
        return numpy.asarray(SimpleNamespace(__array_interface__=interface))
    cupy = importlib.import_module("cupy")
    return cupy.asarray(SimpleNamespace(__cuda_array_interface__=interface))


def bind(description: bytes) -> int | None:
    race = json.loads(description)
    module = importlib.import_module(race["spec"])
    raw = ctypes.string_at(*race["params"])
    params = module.Params(**{p.name: p.unpack(raw) for p in module.hyc_binding.parameters})
    process = module.Algorithm(params, race["policy"]).process
    given = [view(race["on_gpu"], *array) for is_output, *array in race["arrays"] if not is_output]
    outputs = [view(race["on_gpu"], *array) for is_output, *array in race["arrays"] if is_output]
    names = list(inspect.signature(process).parameters)[len(given) :]
    named = dict(zip(names, outputs, strict=True))

    def call() -> None:
        process(*given, **named)

    current[:] = [Call(call)]
    return ctypes.cast(current[0], ctypes.c_void_p).value


def give_up(failure: Any) -> None:
    """An exception cannot pass through the suite's C++."""
    sys.excepthook(failure.exc_type, failure.exc_value, failure.exc_traceback)
    ctypes.CDLL(None).exit(1)


if __name__ == "__main__":
    sys.unraisablehook = give_up
    suite = ctypes.CDLL(str(Path(__file__).resolve().with_name("libsuite.so")))
    words = (ctypes.c_char_p * len(sys.argv))(*map(str.encode, sys.argv))
    sys.exit(suite.run_programs(len(words), words, Binder(bind)))
