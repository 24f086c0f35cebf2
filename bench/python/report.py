"""Timing; and the table and the TSV file, in the columns of the C benchmark."""

from __future__ import annotations

import dataclasses
import statistics
import time
from collections.abc import Callable
from typing import TextIO

WARM_UP = 3


def median_time(
    call: Callable[[], object], budget: float, prepare: Callable[[], None] = lambda: None
) -> float:
    """In microseconds. `prepare` comes before each call, and is not timed."""
    times, spent = list[float](), 0.0
    while len(times) < WARM_UP + 3 or spent < budget:
        prepare()
        before = time.perf_counter()
        call()
        times.append(time.perf_counter() - before)
        spent += times[-1] if len(times) > WARM_UP else 0
    return 1e6 * statistics.median(times[WARM_UP:])


@dataclasses.dataclass
class Line:
    contender: str
    microseconds: float
    right: bool = True
    limit: float = 0

    @property
    def is_hycuda(self) -> bool:
        return self.contender.startswith("hycuda")

    @property
    def verdict(self) -> str:
        if not self.right:
            return "WRONG"
        if not self.limit:
            return ""
        return "met" if self.microseconds <= self.limit else "MISSED"


class Report:
    def __init__(self, machine: str, tsv: TextIO) -> None:
        self.tsv, self.wrong = tsv, False
        print(f"{machine}\n\n{'row':36} {'contender':22} {'median':>13}  over the best peer")
        tsv.write(f"# {machine}\ngroup\trow\tcontender\tside\tvalue\tunit\tspeedup\tbest peer\t")
        tsv.write("target\tverdict\n")

    def skip(self, row: str, reason: str) -> None:
        print(f"{row:36} skipped: {reason}")

    def add(self, group: str, row: str, lines: list[Line], race: bool = False) -> None:
        peers = [line for line in lines if race and line.right and not line.is_hycuda]
        best = min(peers, key=lambda line: line.microseconds, default=None)
        for line in lines:
            self.wrong |= not line.right
            speedup, peer = 0.0, ""
            if best and line.is_hycuda:
                speedup, peer = best.microseconds / line.microseconds, best.contender
            target = f"at most {line.limit:g}" if line.limit else ""
            remark = f"{speedup:.2f}x {peer}" if peer else target
            name = row if line is lines[0] else ""
            shown = f"{name:36} {line.contender:22} {line.microseconds:10.1f} us"
            print(f"{shown}  {remark} {line.verdict}".rstrip(), flush=True)
            side = "hycuda" if line.is_hycuda else "peer"
            figures = f"{line.microseconds:g}\tus\t{speedup:.3f}\t{peer}\t{target}\t{line.verdict}"
            print(group, row, line.contender, side, figures, sep="\t", file=self.tsv, flush=True)
