"""The operations in Numba."""

from __future__ import annotations

import importlib
from typing import Any

import numpy
from operations import RATE, THRESHOLD

# numba-cuda 0.30 cannot compile without this name, which NumPy 2.5 has dropped.
vars(numpy).setdefault("row_stack", numpy.vstack)

cuda: Any = importlib.import_module("numba.cuda")
BLOCK = 256
f4 = numpy.float32


def diffuse_cell(u: Any, following: Any) -> None:
    x, y = cuda.grid(2)
    rows, cols = u.shape
    if y < rows and x < cols:
        around = u[max(y - 1, 0), x] + u[min(y + 1, rows - 1), x]
        around += u[y, max(x - 1, 0)] + u[y, min(x + 1, cols - 1)]
        following[y, x] = u[y, x] + f4(RATE) * (around - f4(4) * u[y, x])


def keep_element(x: Any, large: Any, count: Any) -> None:
    i = cuda.grid(1)
    if i < len(x) and x[i] > f4(THRESHOLD):
        large[cuda.atomic.add(count, 0, 1)] = x[i]


def add_row(a: Any, sums: Any) -> None:
    """A block takes a row."""
    parts, thread, total = cuda.shared.array(BLOCK, f4), cuda.threadIdx.x, f4(0)
    for x in range(thread, a.shape[1], BLOCK):
        total += a[cuda.blockIdx.x, x] * a[cuda.blockIdx.x, x]
    parts[thread], half = total, BLOCK // 2
    while half:
        cuda.syncthreads()
        if thread < half:
            parts[thread] += parts[thread + half]
        half //= 2
    if thread == 0:
        sums[cuda.blockIdx.x] = parts[0]


diffuse_cells, keep_elements, add_rows = map(cuda.jit, (diffuse_cell, keep_element, add_row))


def diffuse(u: Any) -> Any:
    following = cuda.device_array_like(u)
    diffuse_cells[(-(-u.shape[1] // 32), -(-u.shape[0] // 8)), (32, 8)](u, following)
    return following


def keep_large(x: Any) -> Any:
    large, count = cuda.device_array_like(x), cuda.to_device(numpy.zeros(1, "i4"))
    keep_elements[-(-len(x) // BLOCK), BLOCK](x, large, count)
    return large[: count.copy_to_host()[0]]


def row_squares(a: Any) -> Any:
    sums = cuda.device_array(len(a), f4)
    add_rows[len(a), BLOCK](a, sums)
    return sums
