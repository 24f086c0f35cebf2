#!/usr/bin/env python3
"""Turns the suite's TSV file into a Markdown table and an SVG chart."""

import argparse
import csv
import math
import re
import statistics
from dataclasses import dataclass, field
from html import escape
from pathlib import Path

HERE = Path(__file__).resolve().parent
SIZES = {"small": "#8fbcdb", "large": "#1b6ca8"}
PLACES = {
    "gpu": "on the GPU, over CUDA",
    "malloc": "from malloc, over CUDA",
    "cpu": "on the CPU, over OpenMP",
}
LEFT, PANEL, OCTAVE, ROW, TOP = 200, 215, 27, 24, 78
NOT_CODE = re.compile(r"(?s:/\*.*?\*/)|^(#include|namespace|} // namespace).*|//.*", re.MULTILINE)


@dataclass
class Program:
    name: str
    speeds: dict[tuple[str, str], float] = field(default_factory=dict)  # by place and size
    from_python: dict[tuple[str, str], float] = field(default_factory=dict)
    peer: str = ""  # the best on the GPU, and its time, at the large size
    seconds: float = 0

    @property
    def lines(self) -> tuple[int, int]:
        """Of its spec and of its CUDA."""
        own, example = HERE / self.name, HERE.parents[1] / "examples" / self.name
        specs = list(own.glob("*.hycuda")) or list(example.glob("*.hycuda"))
        return count_lines(specs), count_lines([own / "cuda.cuh", *own.glob("formulas.hpp")])


def count_lines(paths: list[Path]) -> int:
    text = NOT_CODE.sub("", "".join(path.read_text() for path in paths))
    return sum(bool(line.strip()) for line in text.splitlines())


def read(path: Path) -> tuple[str, list[Program]]:
    """Returns the machine's description, and the programs."""
    machine, *lines = path.read_text().splitlines()
    programs: dict[str, Program] = {}
    for row in csv.DictReader(lines, delimiter="\t"):
        if row["verdict"]:
            raise ValueError(f"{row['program']} gave a wrong answer")
        program = programs.setdefault(row["program"], Program(row["program"]))
        key, peer = (row["place"], row["size"]), float(row["peer"])
        program.speeds[key] = peer / float(row["hycuda"])
        if seconds := float(row["python"]):
            program.from_python[key] = peer / seconds
        if key == ("gpu", "large"):
            program.peer, program.seconds = row["best peer"], peer
    return machine.removeprefix("# "), list(programs.values())


def mean(programs: list[Program], place: str, python: bool = False) -> str:
    tables = [p.from_python if python else p.speeds for p in programs]
    speeds = [speed for each in tables for key, speed in each.items() if key[0] == place]
    return f"{statistics.geometric_mean(speeds):.2f}x" if speeds else ""


def table(programs: list[Program]) -> str:
    rows = [["program", "lines: spec, CUDA", "best CUDA, large", *PLACES.values()]]
    rows.append(["---", "--:", "---"] + ["--:"] * len(PLACES))
    for p in programs:
        speeds = [
            ", ".join(
                f"{p.speeds[place, size]:.2f}x" for size in SIZES if (place, size) in p.speeds
            )
            for place in PLACES
        ]
        peer = f"{p.peer}, {1e3 * p.seconds:.3g} ms" if p.peer else ""
        rows.append([f"`{p.name}`", "{}, {}".format(*p.lines), peer, *speeds])
    rows.append(["geometric mean", "", "", *(mean(programs, place) for place in PLACES)])
    if any(p.from_python for p in programs):
        rows.append(["from Python", "", "", *(mean(programs, place, True) for place in PLACES)])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def label(x: float, y: float, text: object, anchor: str = "middle", size: int = 12) -> str:
    place = f'x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" font-size="{size}"'
    return f"<text {place}>{escape(str(text))}</text>"


def bar(axis: float, y: float, speed: float, colour: str) -> str:
    """It goes right from the axis if hycuda is faster, on a logarithmic scale."""
    length = OCTAVE * min(max(math.log2(speed), -2.5), 4)
    place = f'x="{axis + min(length, 0):.1f}" y="{y}" width="{abs(length):.1f}" height="9"'
    figure = label(axis + max(length, 0) + 3, y + 8, f"{speed:.2f}", "start", 9)
    return f'<rect {place} fill="{colour}"/>{figure}'


def panel(programs: list[Program], place: str, left: int) -> list[str]:
    axis, bottom = left + 3 * OCTAVE, TOP + ROW * len(programs)
    shapes = [label(axis + OCTAVE, TOP - 10, PLACES[place])]
    for row, program in enumerate(programs):
        for k, (size, colour) in enumerate(SIZES.items()):
            if speed := program.speeds.get((place, size)):
                shapes.append(bar(axis, TOP + ROW * row + 10 * k, speed, colour))
    shapes.append(f'<path d="M{axis} {TOP - 3}V{bottom}" stroke="black"/>')
    return [*shapes, label(axis, bottom + 18, mean(programs, place), size=15)]


def chart(machine: str, programs: list[Program]) -> str:
    bottom = TOP + ROW * len(programs)
    shapes = [
        label(10, 20, "The speed of plain specs over hand-written code", "start", 15),
        label(
            10,
            38,
            f"{machine}. Light bars are small sizes, and dark ones large; the scale is logarithmic.",
            "start",
        ),
        label(150, TOP - 24, "lines of"),
        label(140, TOP - 10, "spec", "end"),
        label(185, TOP - 10, "CUDA", "end"),
        label(10, bottom + 18, "geometric mean", "start"),
    ]
    for row, program in enumerate(programs):
        y, (spec, cuda) = TOP + ROW * row + 14, program.lines
        shapes += [label(10, y, program.name, "start"), label(140, y, spec, "end")]
        shapes.append(label(185, y, cuda, "end"))
    for k, place in enumerate(PLACES):
        shapes += panel(programs, place, LEFT + PANEL * k)
    size = f'width="{LEFT + PANEL * len(PLACES) + 10}" height="{bottom + 30}"'
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif">',
            '<rect width="100%" height="100%" fill="white"/>',
            *shapes,
            "</svg>\n",
        ]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tsv", type=Path)
    parser.add_argument("--svg", type=Path, help="where to write the chart")
    options = parser.parse_args()
    try:
        machine, programs = read(options.tsv)
        if options.svg:
            options.svg.write_text(chart(machine, programs))
    except (OSError, KeyError, ValueError) as error:
        parser.exit(1, f"cannot chart {options.tsv}: {error}\n")
    print(f"{machine}\n\n{table(programs)}")


if __name__ == "__main__":
    main()
