"""What a notebook shows: a report as a table, and an instance as its dataflow graph."""

from __future__ import annotations

import dataclasses
import html
import re
from collections.abc import Iterator, Sequence

from .buffers import Buffer

_ROW = re.compile(r"  (.{7}) +(\d+|times) +(?:(\d+|bytes) +)?([\d.]+|-|us)  (.*)")


class Report(str):
    """The text of hyc_report."""

    __slots__ = ()

    def _repr_html_(self) -> str:
        return f"<table>{''.join(map(_row, self.splitlines()))}</table>"


def _row(line: str) -> str:
    if not (match := _ROW.fullmatch(line)):
        return f'<tr><th colspan="5" style="text-align: left">{html.escape(line)}</th></tr>'
    cell = "th" if match[2] == "times" else "td"
    cells = (f"<{cell}>{html.escape(text.strip())}</{cell}>" for text in match.groups(""))
    return f"<tr>{''.join(cells)}</tr>"


# In pixels. The steps stand in one column, and edges that skip a step bend to its right.
_CHARACTER, _HEIGHT, _GAP, _INDENT = 7.3, 24, 26, 8
_COLOURS = {"CPU": "#c6dbef", "GPU": "#c7e9b4", "auto": "#fee391"}


@dataclasses.dataclass
class _Node:
    kind: str  # a side; "step"; or "open" or "close", of a construct
    text: str
    reads: list[str]
    writes: list[str]
    top: float = 0

    @property
    def label(self) -> str:
        return f"{self.text} ({self.kind})" if self.kind in _COLOURS else self.text


def _nodes(order: str, buffers: Sequence[Buffer]) -> list[_Node]:
    nodes = [_Node("step", "call", [], [one.name for one in buffers if one.role != "o"])]
    for line in order.splitlines():
        kind, text, *listed = line.split("\t")
        accesses = [access.split(" ") for access in listed]
        reads, writes = ([name for mode, name in accesses if use in mode] for use in "rw")
        nodes.append(_Node(kind, text, reads, writes))
    nodes.append(_Node("step", "return", [one.name for one in buffers if one.role != "i"], []))
    top = _INDENT
    for node in nodes:
        node.top = top
        top += _INDENT if node.kind == "close" else _HEIGHT + _GAP
    return nodes


def _edges(nodes: list[_Node]) -> dict[tuple[int, int], list[str]]:
    """The buffers that each step gets from the latest step before it that wrote them."""
    writers: dict[str, int] = {}
    edges: dict[tuple[int, int], list[str]] = {}
    for at, node in enumerate(nodes):
        for name in dict.fromkeys(node.reads):
            if name in writers:
                edges.setdefault((writers[name], at), []).append(name)
        writers |= dict.fromkeys(node.writes, at)
    return edges


def _text(x: float, y: float, text: str, anchor: str = "start") -> str:
    return f'<text x="{x:g}" y="{y + 4:g}" text-anchor="{anchor}">{html.escape(text)}</text>'


def _box(x: float, y: float, width: float, height: float, paint: str) -> str:
    return f'<rect x="{x:g}" y="{y:g}" width="{width:g}" height="{height:g}" rx="5" {paint}/>'


def _draw_nodes(nodes: list[_Node], left: float, width: float) -> Iterator[str]:
    opened: list[_Node] = []
    for node in nodes:
        if node.kind == "close":
            top, x = opened.pop().top - 4, _INDENT * (len(opened) + 1)
            dashes = 'fill="none" stroke="#888" stroke-dasharray="4"'
            yield _box(x, top, 2 * (left - x) + width, node.top - top - _GAP / 2, dashes)
            continue
        if node.kind == "open":
            opened.append(node)
        paint = f'fill="{_COLOURS.get(node.kind, "white")}" stroke="#444"'
        yield _box(left, node.top, width, _HEIGHT, paint)
        yield _text(left + width / 2, node.top + _HEIGHT / 2, node.label, "middle")


def _draw_edge(first: _Node, last: _Node, label: str, x: float, bend: float) -> str:
    """Straight down from `x`, or else round to the right by `bend`."""
    arrow = 'fill="none" stroke="#444" marker-end="url(#hyc-arrow)"'
    if not bend:
        middle = first.top + _HEIGHT + _GAP / 2
        path = f"M{x:g} {first.top + _HEIGHT:g}V{last.top:g}"
        return f'<path d="{path}" {arrow}/>{_text(x + 6, middle, label)}'
    start, end = first.top + _HEIGHT - 6, last.top + 6
    path = f"M{x:g} {start:g}h{bend:g}V{end:g}H{x:g}"
    return f'<path d="{path}" {arrow}/>{_text(x + bend + 4, start + _GAP / 2 + 6, label)}'


def graph(order: str, buffers: Sequence[Buffer]) -> str:
    """SVG, from what hyc_python_print_order printed and the buffers that a caller sees."""
    nodes = _nodes(order, buffers)
    edges = {ends: ", ".join(names) for ends, names in _edges(nodes).items()}
    left = _INDENT * (2 + sum(node.kind == "open" for node in nodes))
    width = _CHARACTER * (2 + max(len(node.label) for node in nodes))
    parts, right = list(_draw_nodes(nodes, left, width)), 2 * left + width
    drawn: list[tuple[int, int, float]] = []  # the ends of each edge, and how far its label reaches
    for (first, last), label in sorted(edges.items(), key=lambda edge: edge[0][1] - edge[0][0]):
        straight = all(node.kind == "close" for node in nodes[first + 1 : last])
        beside = [reach for start, end, reach in drawn if start < last and first < end]
        x = left + width / 2 if straight else max([2 * left + width, *beside])
        origin = x if straight else left + width
        parts.append(_draw_edge(nodes[first], nodes[last], label, origin, x - origin))
        drawn.append((first, last, x + _CHARACTER * (len(label) + 2)))
        right = max(right, drawn[-1][2])
    height = nodes[-1].top + _HEIGHT + _INDENT
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{right:g}" height="{height:g}" '
        'font-family="monospace" font-size="12"><marker id="hyc-arrow" refX="7" refY="3" '
        'markerWidth="7" markerHeight="6" orient="auto"><path d="M0 0L7 3L0 6z"/></marker>'
        f'<rect width="100%" height="100%" fill="white"/>{"".join(parts)}</svg>'
    )
