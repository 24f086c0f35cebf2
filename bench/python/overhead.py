"""What a Python call costs beyond the C call, on arrays so small that little else takes time."""

from __future__ import annotations

import contextlib
import ctypes
import pathlib
import statistics
import time
from typing import Any

import numpy
import stream_for
from report import Line, Report

LENGTH, CALLS, ROUNDS = 1024, 1000, 9

c_call = ctypes.CDLL(str(pathlib.Path(__file__).with_name("libc_call.so"))).seconds_per_call
c_call.argtypes = [ctypes.c_char_p, *[ctypes.c_void_p] * 3, ctypes.c_size_t, ctypes.c_int]
c_call.restype = ctypes.c_double


def address(array: Any) -> Any:
    if isinstance(array, numpy.ndarray):
        return array.ctypes.data
    return array.data_ptr() if hasattr(array, "data_ptr") else array.data.ptr


def python_call(algorithm: stream_for.Algorithm, x: Any, y: Any) -> float:
    start = time.perf_counter()
    for _ in range(CALLS):
        algorithm.process(x, y=y)
    return (time.perf_counter() - start) / CALLS


def allocation(library: Any, x: Any) -> float:
    """What a program would spend on making the output itself."""
    empty = x.new_empty if library.__name__ == "torch" else library.empty
    start = time.perf_counter()
    for _ in range(CALLS):
        empty(LENGTH, dtype=x.dtype)
    return (time.perf_counter() - start) / CALLS


def measure(report: Report, row: str, policy: str, library: Any, x: Any, stream: int = 0) -> None:
    y, rounds = 0 * x, []
    with stream_for.Algorithm(policy=policy) as algorithm:
        right = all(bool((algorithm.process(x, y=out) == 9).all()) for out in (y, None))
        for _ in range(ROUNDS):
            in_c = c_call(policy.encode(), stream, address(x), address(y), LENGTH, CALLS)
            given, made = python_call(algorithm, x, y), python_call(algorithm, x, None)
            rounds.append((in_c, given, made, allocation(library, x)))
    in_c, given, made, alone = (1e6 * statistics.median(times) for times in zip(*rounds))
    limit = 3 if isinstance(x, numpy.ndarray) else 6
    lines = [
        Line("hycuda from C", in_c, in_c > 0),
        Line("hycuda extra", given - in_c, right, limit),
        Line("hycuda extra, y made", made - in_c, right, limit),
        Line("making y alone", alone),
    ]
    report.add("python", f"call, {row}", lines)


def run(report: Report, has_gpu: bool, cupy: Any, torch: Any) -> None:
    ones = numpy.ones(LENGTH, "f4")
    measure(report, "NumPy, on the CPU", "cpu", numpy, ones)
    if has_gpu:
        measure(report, "NumPy, on the GPU", "gpu", numpy, ones)
    with contextlib.ExitStack() as streams:
        if cupy:
            measure(report, "CuPy", "gpu", cupy, cupy.asarray(ones))
            stream = streams.enter_context(cupy.cuda.Stream(non_blocking=True))
            measure(report, "CuPy, own stream", "gpu", cupy, cupy.asarray(ones), stream.ptr)
        if torch:
            measure(report, "PyTorch", "gpu", torch, torch.tensor(ones).cuda())
            stream = torch.cuda.Stream()
            streams.enter_context(torch.cuda.stream(stream))
            measure(
                report,
                "PyTorch, own stream",
                "gpu",
                torch,
                torch.tensor(ones).cuda(),
                stream.cuda_stream,
            )
