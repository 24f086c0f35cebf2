"""The workloads: their arrays, and hycuda's call for each way to write their routines."""

from __future__ import annotations

import dataclasses
import importlib
from collections.abc import Callable
from typing import Any

import numpy
import peers

Call = Callable[[Any, Any], Any]
CENTRES, DIMENSIONS = 16, 8


def random(*shape: int) -> Any:
    return numpy.random.default_rng(1).random(shape, numpy.float32)


def side(n: int) -> int:
    return int(n**0.5)


def load_poisson(algorithm: Any, n: int) -> None:
    """The five-point Laplacian of a square grid, in compressed rows."""
    line = 2 * numpy.eye(side(n)) - numpy.eye(side(n), k=1) - numpy.eye(side(n), k=-1)
    matrix = numpy.kron(line, numpy.eye(side(n))) + numpy.kron(numpy.eye(side(n)), line)
    rows, columns = matrix.nonzero()
    algorithm.write_starts(rows.searchsorted(range(n + 1)).astype("i4"))
    algorithm.write_columns(columns.astype("i4"))
    algorithm.write_values(matrix[rows, columns])


@dataclasses.dataclass(frozen=True)
class Workload:
    powers: tuple[int, ...]
    modules: dict[str, str]  # by form; the first also runs on the CPU
    arrays: Callable[[int], tuple[Any, Any]]  # the data, and what the result starts as
    process: Callable[[Any, Any, Any], Any]  # of an algorithm, the data and the result
    in_place: bool = False  # the result is also read
    tolerance: float = 1e-5
    params: dict[str, Any] = dataclasses.field(default_factory=dict)
    prepare: Callable[[Any, int], None] = lambda algorithm, n: None

    def hycuda(self, form: str, policy: str, n: int) -> Call:
        module = importlib.import_module(self.modules[form])
        algorithm = module.Algorithm(module.Params(**self.params), policy)
        self.prepare(algorithm, n)
        return lambda data, result: self.process(algorithm, data, result)


def smoothing(name: str) -> Workload:
    return Workload(
        (12,),
        {"%for": f"{name}_for", "stubs": f"{name}_stubs"},
        lambda n: (None, random(n)),
        lambda algorithm, _, u: algorithm.process(u),
        in_place=True,
    )


WORKLOADS = {
    "vectors": Workload(
        (10, 20, 26),
        {"%for": "vectors_for", "stubs": "vectors_stubs"},
        lambda n: (random(2, n), numpy.zeros(1, "f4")),
        lambda algorithm, data, total: algorithm.process(data[0], data[1], total=total),
    ),
    "stream": Workload(
        (10, 20, 26),
        {"%for": "stream_for", "stubs": "stream_stubs"},
        lambda n: (random(n), numpy.zeros(n, "f4")),
        lambda algorithm, x, y: algorithm.process(x, y=y),
    ),
    "loop": smoothing("loop"),
    "until": smoothing("until"),
    "heat": Workload(
        (16, 24),
        {"%for": "heat", "stubs": "heat_stubs"},
        lambda n: (None, random(side(n), side(n))),
        lambda algorithm, _, u: algorithm.process(u),
        in_place=True,
        params={"rate": peers.RATE, "tolerance": peers.TOLERANCE, "max_steps": peers.HEAT_STEPS},
    ),
    "kmeans": Workload(
        (14, 20),
        {"%for": "kmeans", "stubs": "kmeans_stubs"},
        lambda n: (random(n, DIMENSIONS), random(CENTRES, DIMENSIONS)),
        lambda algorithm, points, centres: algorithm.process(points, centres),
        in_place=True,
        tolerance=5e-3,  # rounding sends a few points to another centre
        params={"max_rounds": peers.KMEANS_ROUNDS},
    ),
    "edges": Workload(
        (14, 22),
        {"%for": "edges", "stubs": "edges_stubs"},
        lambda n: ((256 * random(side(n), side(n))).astype("B"), numpy.zeros((side(n),) * 2, "B")),
        lambda algorithm, image, outline: algorithm.process(image, outline=outline),
    ),
    "matmul": Workload(
        (14, 20),
        {"%for": "matmul", "stubs": "matmul_stubs"},
        lambda n: (random(2, side(n), side(n)), numpy.zeros((2, side(n), side(n)), "f4")),
        lambda algorithm, factors, products: algorithm.process(
            *factors, own_product=products[0], library_product=products[1]
        ),
    ),
    "coincident": Workload(
        (14, 22),
        {"stubs": "coincident"},
        lambda n: (None, random(3, n)),
        lambda algorithm, _, axes: algorithm.process(*axes),
        in_place=True,
    ),
    "cg": Workload(
        (10,),
        {"%for": "cg", "%replay": "cg_replay"},
        lambda n: (random(n).astype("f8"), numpy.zeros(n)),
        lambda algorithm, b, x: algorithm.process(b, x=x),
        prepare=load_poisson,
    ),
}
