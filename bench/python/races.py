"""Times the operations from NumPy arrays to NumPy arrays, and on arrays that stay on the GPU.

Every contender makes a new result in each call.
"""

from __future__ import annotations

import importlib
import importlib.util
from collections.abc import Callable
from typing import Any

import numpy
from operations import RIVALS, Library, NumPy
from report import Line, Report, median_time
from workloads import random

SHAPES = {"diffuse": (4096, 4096), "keep_large": (1 << 26,), "row_squares": (8192, 8192)}


def agrees(result: Any, expected: Any, in_order: bool = True) -> bool:
    if not in_order:
        result, expected = numpy.sort(result), numpy.sort(expected)
    return bool(result.shape == expected.shape and numpy.allclose(result, expected, rtol=1e-4))


def timed(name: str, call: Callable[[], Any], check: Callable[[Any], bool], budget: float) -> Line:
    return Line(name, median_time(call, budget), check(call()))


def hycuda_lines(name: str, data: Any, expected: Any, home: Library, budget: float) -> list[Line]:
    """Its GPU arrays are those of `home`."""
    with importlib.import_module(name).Algorithm(policy="gpu") as algorithm:

        def call(array: Any) -> Any:
            result = algorithm.process(array)
            return result[0] if isinstance(result, tuple) else result

        there = home.upload(data)
        return [
            timed("hycuda", lambda: call(data), lambda got: agrees(got, expected), budget),
            timed(
                "hycuda",
                lambda: call(there),
                lambda got: agrees(home.download(got), expected),
                budget,
            ),
        ]


def rival_lines(
    name: str, data: Any, expected: Any, rival: tuple[str, Library], budget: float
) -> list[Line]:
    title, library = rival
    operation, there = getattr(library, name), library.upload(data)
    in_order = library.keeps_order or name != "keep_large"

    def from_numpy() -> Any:
        return library.download(operation(library.upload(data)))

    right = agrees(from_numpy(), expected, in_order)
    return [
        Line(title, median_time(from_numpy, budget), right),
        Line(title, median_time(lambda: library.wait(operation(there)), budget), right),
    ]


def run(report: Report, chosen: str, has_gpu: bool, budget: float) -> None:
    names = [name for name in SHAPES if chosen in f"operations: {name}"]
    rivals: dict[str, Library] = {}
    for title, (module, make) in RIVALS.items():
        if names and has_gpu and importlib.util.find_spec(module):
            rivals[title] = make()
        elif names and has_gpu:
            report.skip(title, "it is not installed")
    for name in names:
        if not rivals:
            report.skip(name, "it needs a GPU, and a library of GPU arrays")
            continue
        data = random(*SHAPES[name])
        expected = getattr(NumPy(), name)(data)
        pairs = [hycuda_lines(name, data, expected, next(iter(rivals.values())), budget)]
        pairs += [rival_lines(name, data, expected, rival, budget) for rival in rivals.items()]
        for at, where in enumerate(("from NumPy", "on the GPU")):
            report.add("python", f"{name} {where}", [pair[at] for pair in pairs], race=True)
