"""An instance in a pickle and in a notebook."""

from __future__ import annotations

import copy
import pickle
import unittest
from typing import Any
from xml.etree import ElementTree

import numpy
import sampler
import ticker
from numpy.testing import assert_array_equal

ARRAYS = numpy.arange(4, dtype="f4"), numpy.zeros((1, 1), "u1"), numpy.ones((1, 3), "f4")


def texts(markup: Any, tag: str) -> list[str]:
    return [e.text or "" for e in ElementTree.fromstring(markup).iter() if e.tag.endswith(tag)]


class Pickles(unittest.TestCase):
    def test_a_copy_goes_on_from_where_the_original_is(self) -> None:
        params = sampler.Params(gain=3, taps=[3, 2, 1], label=b"ab", shift=numpy.ones(3, "f4"))
        original: Any = sampler.Algorithm(params, "cpu", threads=1)
        original.set_policy("gpu,thin=cpu")
        original.process(*ARRAYS)
        original.note = "mine"
        for other in pickle.loads(pickle.dumps(original)), copy.deepcopy(original), original:
            _, moved, seconds = other.process(*ARRAYS)
            assert_array_equal(other.read_totals(), 6 * ARRAYS[0])
            assert_array_equal(moved, 2)
            assert_array_equal(seconds, [321, 2, -1, 0])
            self.assertIn("add (GPU)", other._repr_svg_())
            self.assertEqual(other.note, "mine")

    def test_state_that_was_never_written_stays_so(self) -> None:
        fresh = pickle.loads(pickle.dumps(sampler.Algorithm()))
        fresh.process(*ARRAYS)
        assert_array_equal(fresh.read_totals(), 2 * ARRAYS[0])

    def test_what_cannot_be_saved(self) -> None:
        closed = ticker.Algorithm()
        closed.close()
        for algorithm, why in (
            (closed, "closed"),
            (ticker.Algorithm(user=8), "user is an address"),
            (ticker.Algorithm(ticker.Params(begun=8)), "'begun' is an address"),
        ):
            self.assertRaisesRegex(ticker.ArgumentError, why, pickle.dumps, algorithm)

    def test_what_cannot_be_restored(self) -> None:
        saved: Any = ticker.Algorithm().__getstate__()
        blank = object.__new__(ticker.Algorithm)
        for change, why in (
            ({"format": 2}, "format 2"),
            ({"fingerprint": 1}, "spec of ticker has changed"),
            ({"state": {"ticks": ((1,), b"four")}}, "type of 'ticks' has changed"),
        ):
            self.assertRaisesRegex(ticker.StateError, why, blank.__setstate__, saved | change)


class Notebooks(unittest.TestCase):
    def test_the_graph_has_the_steps_and_what_flows_between_them(self) -> None:
        drawn = texts(ticker.Algorithm(policy="auto,copy=gpu")._repr_svg_(), "text")
        steps = "call", "%repeat (rounds)", "tick (CPU)", "copy (GPU)", "%repeat (spins)"
        self.assertEqual(drawn[:7], [*steps, "spin (auto)", "return"])
        self.assertEqual(sorted(drawn[7:]), ["ticks", "ticks", "x", "y", "y"])

    def test_the_table_has_the_words_of_the_report(self) -> None:
        algorithm = sampler.Algorithm(policy="gpu")
        algorithm.process(*ARRAYS)
        report: Any = algorithm.report()
        cells = texts(report._repr_html_(), "th") + texts(report._repr_html_(), "td")
        self.assertEqual(" ".join(cells).split(), report.split())
        self.assertEqual(len(cells), 1 + 5 * (report.count("\n") - 1))


if __name__ == "__main__":
    unittest.main()
