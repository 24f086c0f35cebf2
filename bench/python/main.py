"""Times the Python module: its cost beyond the C call, and whole workloads beside other libraries.

Every contender's result is compared with that of hycuda or NumPy on the CPU.
"""

from __future__ import annotations

import argparse
import importlib
import importlib.util
import os
import platform
import sys
from typing import Any

import numpy
import overhead
import peers
import races
import stream_for
from report import Line, Report, median_time
from workloads import WORKLOADS, Call


def timed(call: Call, data: Any, start: Any, in_place: bool, budget: float) -> Any:
    """In microseconds; and the result."""
    result = start.copy()

    def restart() -> None:
        if in_place:
            result[...] = start

    return median_time(lambda: call(data, result), budget, restart), result


def race(name: str, n: int, rivals: dict[str, Any], budget: float) -> list[Line]:
    workload = WORKLOADS[name]
    data, start = workload.arrays(n)
    expected = start.copy()
    workload.hycuda(next(iter(workload.modules)), "cpu", n)(data, expected)
    tolerance = workload.tolerance * max(1, expected.max())
    calls = {f"hycuda {form}": workload.hycuda(form, "gpu", n) for form in workload.modules}
    calls |= {rival: getattr(peer, name) for rival, peer in rivals.items() if hasattr(peer, name)}
    lines = []
    for contender, call in calls.items():
        microseconds, result = timed(call, data, start, workload.in_place, budget)
        lines.append(Line(contender, microseconds, bool(abs(result - expected).max() < tolerance)))
    return lines


def finds_gpu() -> bool:
    try:
        stream_for.Algorithm(policy="gpu").close()
    except stream_for.NoGpuError:
        return False
    return os.environ.get("HYCUDA_BACKEND", "").lower() != "sim"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("filter", nargs="?", default="", help="only rows that contain this")
    parser.add_argument("--seconds", type=float, default=0.2, help="of timing for each figure")
    parser.add_argument("--tsv", default=os.devnull, help="also write the figures to this file")
    arguments = parser.parse_args()

    has_gpu = finds_gpu()
    # Its pool of compilers would otherwise hold cores while others are timed.
    os.environ["TORCHINDUCTOR_COMPILE_THREADS"] = "1"
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    cupy, torch = (
        importlib.import_module(name) if has_gpu and importlib.util.find_spec(name) else None
        for name in ("cupy", "torch")
    )
    machine = [f"Python {platform.python_version()}", f"{os.cpu_count()} CPUs"]
    machine += [
        f"{module.__name__} {module.__version__}" for module in (numpy, cupy, torch) if module
    ]
    rivals: dict[str, Any] = {}
    if cupy:
        rivals["CuPy"] = peers.CuPy(cupy)
    if torch:
        machine.insert(0, torch.cuda.get_device_name())
        rivals["PyTorch"] = peers.PyTorch(torch, compiled=False)
        rivals["torch.compile"] = peers.PyTorch(torch, compiled=True)

    with open(arguments.tsv, "w", encoding="utf-8") as tsv:
        report = Report(", ".join(machine), tsv)
        for name, module in ("CuPy", cupy), ("PyTorch", torch):
            if not module:
                report.skip(name, "it is not installed" if has_gpu else "it needs a GPU")
        if arguments.filter in "call":
            overhead.run(report, has_gpu, cupy, torch)
        races.run(report, arguments.filter, has_gpu, arguments.seconds)
        for workload, power in ((name, power) for name in WORKLOADS for power in WORKLOADS[name].powers):
            row = f"{workload} 2^{power} from Python"
            if arguments.filter in row and has_gpu:
                lines = race(workload, 2**power, rivals, arguments.seconds)
                report.add("python", row, lines, race=True)
            elif arguments.filter in row:
                report.skip(row, "it needs a GPU")
    return int(report.wrong)


if __name__ == "__main__":
    sys.exit(main())
