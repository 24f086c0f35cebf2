"""A stencil, a filter and a row reduction, as users of each library write them.

Each takes one of the library's GPU arrays and gives a new one, without waiting for it.
"""

from __future__ import annotations

import functools
import importlib
from collections.abc import Callable
from typing import Any

import numpy

ROUNDS, RATE, THRESHOLD = 8, 0.125, 0.75


def diffused(u: Any, padded: Any) -> Any:
    around = padded[:-2, 1:-1] + padded[2:, 1:-1] + padded[1:-1, :-2] + padded[1:-1, 2:]
    return u + RATE * (around - 4 * u)


def rounds(step: Callable[[Any], Any], u: Any) -> Any:
    for _ in range(ROUNDS):
        u = step(u)
    return u


class Library:
    diffuse: Callable[[Any], Any]
    keep_large: Callable[[Any], Any]
    row_squares: Callable[[Any], Any]
    upload: Callable[[Any], Any]
    download: Callable[[Any], Any]
    wait: Callable[[Any], Any]
    keeps_order = True

    def from_numpy(self, operation: Callable[[Any], Any], data: Any) -> Any:
        return self.download(operation(self.upload(data)))


class Hycuda(Library):
    """It takes NumPy's arrays as they are, and another library's on the GPU."""

    def __init__(self, home: Library) -> None:
        self.diffuse, pick, self.row_squares = (
            importlib.import_module(name).Algorithm(policy="gpu").process
            for name in ("diffuse", "keep_large", "row_squares")
        )
        self.keep_large = lambda x: pick(x)[0]
        self.upload, self.download = home.upload, home.download
        self.wait = lambda _: None

    def from_numpy(self, operation: Callable[[Any], Any], data: Any) -> Any:
        return operation(data)


class NumPy(Library):
    """It gives the expected results."""

    def __init__(self) -> None:
        self.diffuse = functools.partial(rounds, lambda u: diffused(u, numpy.pad(u, 1, "edge")))
        self.keep_large = lambda x: x[x > THRESHOLD]
        self.row_squares = lambda a: (a * a).sum(1)


class CuPy(Library):
    def __init__(self) -> None:
        cupy: Any = importlib.import_module("cupy")
        step = cupy.ElementwiseKernel(
            "raw float32 u, int32 rows, int32 cols",
            "float32 next",
            f"""int at = i, y = at / cols, x = at % cols;
            float around = u[y ? at - cols : at] + u[y < rows - 1 ? at + cols : at] +
                           u[x ? at - 1 : at] + u[x < cols - 1 ? at + 1 : at];
            next = u[at] + {RATE}f * (around - 4 * u[at]);""",
            "diffuse",
        )
        squares = cupy.ReductionKernel("T x", "T y", "x * x", "a + b", "y = a", "0", "squares")
        self.diffuse = functools.partial(rounds, lambda u: step(u, *u.shape, cupy.empty_like(u)))
        self.keep_large = lambda x: x[x > THRESHOLD]
        self.row_squares = lambda a: squares(a, axis=1)
        self.upload, self.download = cupy.asarray, cupy.asnumpy
        self.wait = lambda _: cupy.cuda.Stream.null.synchronize()


class PyTorch(Library):
    def __init__(self) -> None:
        torch: Any = importlib.import_module("torch")
        compiled = functools.partial(torch.compile, dynamic=False)
        pad = functools.partial(torch.nn.functional.pad, pad=[1] * 4, mode="replicate")
        self.diffuse = functools.partial(rounds, compiled(lambda u: diffused(u, pad(u[None])[0])))
        self.keep_large = compiled(lambda x: x[x > THRESHOLD])
        self.row_squares = compiled(lambda a: (a * a).sum(1))
        self.upload = lambda array: torch.from_numpy(array).cuda()
        self.download = lambda tensor: tensor.cpu().numpy()
        self.wait = lambda _: torch.cuda.synchronize()


class Jax(Library):
    def __init__(self) -> None:
        jax: Any = importlib.import_module("jax")

        def step(_: Any, u: Any) -> Any:
            return diffused(u, jax.numpy.pad(u, 1, mode="edge"))

        def pack(x: Any) -> Any:
            """A compiled function's shapes cannot depend on data, so this gives a count too."""
            ends = (x > THRESHOLD).cumsum()
            places = jax.numpy.where(x > THRESHOLD, ends - 1, len(x))
            return jax.numpy.zeros_like(x).at[places].set(x, mode="drop"), ends[-1]

        def cut(items: Any, count: Any) -> Any:
            return items[: int(count)]

        packed = jax.jit(pack)
        self.diffuse = jax.jit(lambda u: jax.lax.fori_loop(0, ROUNDS, step, u, unroll=2))
        self.keep_large = lambda x: cut(*packed(x))
        self.row_squares = jax.jit(lambda a: (a * a).sum(1))
        self.upload, self.download = jax.device_put, numpy.asarray
        self.wait = jax.block_until_ready


class Numba(Library):
    keeps_order = False  # it has no scan, so its filter takes places from an atomic counter

    def __init__(self) -> None:
        kernels: Any = importlib.import_module("numba_kernels")
        self.diffuse = functools.partial(rounds, kernels.diffuse)
        self.keep_large, self.row_squares = kernels.keep_large, kernels.row_squares
        self.upload, self.download = kernels.cuda.to_device, lambda array: array.copy_to_host()
        self.wait = lambda _: kernels.cuda.synchronize()


# By name: the module that must be installed, and the class.
RIVALS: dict[str, tuple[str, Callable[[], Library]]] = {
    "CuPy": ("cupy", CuPy),
    "torch.compile": ("torch", PyTorch),
    "jax.jit": ("jax", Jax),
    "Numba": ("numba", Numba),
}
