"""Times the operations from NumPy arrays to NumPy arrays, and on arrays that stay on the GPU.

Every contender makes a new result in each call. Each has a process of its own, so that they all
compile at once; then they are timed in turn.
"""

from __future__ import annotations

import concurrent.futures
import contextlib
import importlib
import importlib.util
import multiprocessing
from collections.abc import Callable
from typing import Any

import numpy
from operations import RIVALS, Hycuda, Library, NumPy
from report import Line, Report, median_time
from workloads import random

Case = tuple[str, tuple[int, ...]]
CASES: list[Case] = [
    ("diffuse", (1024, 1024)),
    ("diffuse", (4096, 4096)),
    ("keep_large", (1 << 20,)),
    ("keep_large", (1 << 26,)),
    ("row_squares", (1024, 1024)),
    ("row_squares", (8192, 8192)),
]
PLACES = "from NumPy", "on the GPU"

# In a contender's process: for each case and place, the call and whether its result is right.
_entries: dict[tuple[Case, str], tuple[Callable[[], Any], bool]] = {}


def agrees(result: Any, expected: Any, in_order: bool) -> bool:
    if not in_order:
        result, expected = numpy.sort(result), numpy.sort(expected)
    return bool(result.shape == expected.shape and numpy.allclose(result, expected, rtol=1e-4))


def enter(library: Library, case: Case) -> None:
    name, shape = case
    operation, data = getattr(library, name), random(*shape)
    expected, there = getattr(NumPy(), name)(data), library.upload(data)
    calls = lambda: library.from_numpy(operation, data), lambda: library.wait(operation(there))
    results = library.from_numpy(operation, data), library.download(operation(there))
    in_order = library.keeps_order or name != "keep_large"
    for place, call, result in zip(PLACES, calls, results, strict=True):
        _entries[case, place] = call, agrees(result, expected, in_order)


def prepare(title: str, home: str, cases: list[Case]) -> None:
    """hycuda's GPU arrays are those of the rival `home`."""
    library = RIVALS[title][1]() if title in RIVALS else Hycuda(RIVALS[home][1]())
    for case in cases:
        enter(library, case)


def timed(title: str, case: Case, place: str, budget: float) -> Line:
    call, right = _entries[case, place]
    return Line(title, median_time(call, budget), right)


def run(report: Report, chosen: str, has_gpu: bool, budget: float) -> None:
    cases = [case for case in CASES if chosen in f"operations: {case[0]}"]
    if not cases:
        return
    rivals = [title for title in RIVALS if has_gpu and importlib.util.find_spec(RIVALS[title][0])]
    for title in RIVALS:
        if title not in rivals:
            report.skip(title, "it is not installed" if has_gpu else "it needs a GPU")
    if not rivals:
        return
    spawn = multiprocessing.get_context("spawn")
    with contextlib.ExitStack() as stack:
        processes = {
            title: stack.enter_context(concurrent.futures.ProcessPoolExecutor(1, spawn))
            for title in ("hycuda", *rivals)
        }
        ready = {
            title: p.submit(prepare, title, rivals[0], cases) for title, p in processes.items()
        }
        ready["hycuda"].result()
        for title in rivals:
            if error := ready[title].exception():
                report.skip(title, repr(error))
                del processes[title]
        for case, place in ((case, place) for case in cases for place in PLACES):
            lines = [
                process.submit(timed, title, case, place, budget).result()
                for title, process in processes.items()
            ]
            row = f"{case[0]} {'x'.join(map(str, case[1]))} {place}"
            report.add("python", row, lines, race=True)
