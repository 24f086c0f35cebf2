"""Arrays of no particular library, and those of JAX and Numba: protocol_checks.py CLASS."""

from __future__ import annotations

import array
import ctypes
import importlib
import os
import sys
import unittest
from typing import Any

import numpy
import sampler
import ticker
from numpy.testing import assert_array_equal

SIMULATED = os.environ.get("HYCUDA_BACKEND") == "sim"
CUDA, PINNED, MANAGED = 2, 3, 13  # DLPack's devices


class Producer:
    """Has only DLPack. It notes the streams that it is asked to order its work before."""

    def __init__(self, values: Any, device: int = 1) -> None:
        self.values, self.device, self.streams = values, device, list[Any]()

    def __dlpack_device__(self) -> tuple[int, int]:
        return self.device, 0

    def __dlpack__(self, *, stream: Any = None, **options: Any) -> Any:
        self.streams.append(stream)
        return self.values.__dlpack__(**options)


class OldProducer(Producer):
    def __dlpack__(self, *, stream: Any = None) -> Any:  # type: ignore[override]
        return super().__dlpack__(stream=stream)


class Interfaced:
    """Has only one of the array interfaces."""

    def __init__(self, values: Any, name: str = "__array_interface__", **changes: Any) -> None:
        self.values = values
        setattr(self, name, values.__array_interface__ | changes)


class Checks(unittest.TestCase):
    def setUp(self) -> None:
        self.ticker = ticker.Algorithm(policy="gpu")
        self.x = numpy.arange(3, dtype="f4")

    def moved(self, points: Any) -> Any:
        return sampler.Algorithm().process(self.x, numpy.zeros((1, 1), "u1"), points)[1]


class Protocols(Checks):
    def test_the_buffer_protocol(self) -> None:
        floats = ctypes.c_float * 3
        pairs: list[Any] = [
            (array.array("f", self.x), array.array("f", [0] * 3)),
            (floats(*self.x), floats()),
            (memoryview(self.x.tobytes()).cast("f"), memoryview(bytearray(12)).cast("f")),
        ]
        for x, y in pairs:
            self.assertIs(self.ticker.process(x, y=y), y)
            self.assertEqual(list(y), [1, 2, 3])
            assert_array_equal(self.ticker.process(x), [1, 2, 3])
        pairs[0][0].append(0)  # which an export that was left over would forbid
        self.assertRaisesRegex(ValueError, "read-only", self.ticker.process, self.x, y=pairs[2][0])
        for wrong in array.array("i", [1]), array.array("d", [1]), b"four":
            self.assertRaisesRegex(TypeError, "needs float32, not", self.ticker.process, wrong)

    def test_a_ctypes_structure_is_checked_like_a_dtype(self) -> None:
        def points(last: Any) -> Any:
            fields = [("x", ctypes.c_float), ("y", ctypes.c_float), ("z", last)]
            point: Any = type("Point", (ctypes.Structure,), {"_fields_": fields})
            return (point * 1)((1, 1, 1))

        assert_array_equal(self.moved(points(ctypes.c_float)).view("f4"), [[2, 3, 4]])
        self.assertRaisesRegex(TypeError, "members are not", self.moved, points(ctypes.c_int))

    def test_dlpack(self) -> None:
        references = sys.getrefcount(self.x)
        for form in Producer, OldProducer:
            assert_array_equal(self.ticker.process(form(self.x[1:])), [2, 3])
            assert_array_equal(self.ticker.process(form(self.x[::-2])), [3, 1])
            self.assertEqual(len(self.ticker.process(form(self.x[:0]))), 0)
            assert_array_equal(self.moved(form(self.x[None])).view("f4"), [[1, 3, 5]])
            with self.assertRaisesRegex(TypeError, "needs float32, not int32"):
                self.ticker.process(form(self.x.view("i4")))
            with self.assertRaisesRegex(ValueError, "has shape"):
                self.ticker.process(form(self.x.reshape(3, *[1] * 20)))
            with self.assertRaisesRegex(ValueError, "cannot get at .* DLPack"):
                self.ticker.process(form(self.x.astype(">f4")))
        self.assertEqual(sys.getrefcount(self.x), references)

    def test_dlpack_writes_only_what_says_that_it_may_be_written(self) -> None:
        y = numpy.zeros(3, "f4")
        with self.assertRaisesRegex(ValueError, "read-only"):
            self.ticker.process(self.x, y=OldProducer(y))
        if numpy.lib.NumpyVersion(numpy.__version__) >= "2.1.0":  # the first with DLPack 1
            self.ticker.process(self.x, y=Producer(y))
            assert_array_equal(y, [1, 2, 3])
            y.flags.writeable = False
            self.assertRaisesRegex(ValueError, "read-only", self.ticker.process, y, y=Producer(y))

    def test_dlpack_gets_the_default_stream_only_for_gpu_memory(self) -> None:
        for device, stream in (1, None), (PINNED, None), (CUDA, 1), (MANAGED, 1):
            for form in Producer, OldProducer:
                x = form(self.x, device)
                self.ticker.process(x)
                self.assertEqual(set(x.streams), {stream})

    def test_an_array_interface(self) -> None:
        y = numpy.zeros(3, "f4")
        self.ticker.process(Interfaced(self.x), y=Interfaced(y))
        assert_array_equal(y, [1, 2, 3])
        assert_array_equal(self.ticker.process(Interfaced(self.x[::-2])), [3, 1])
        points = Interfaced(numpy.ones(1, "f4,f4,f4"))
        assert_array_equal(self.moved(points).view("f4"), [[2, 3, 4]])
        with self.assertRaisesRegex(TypeError, "mask"):
            self.ticker.process(Interfaced(self.x, mask=y))
        with self.assertRaisesRegex(ValueError, "read-only"):
            self.ticker.process(self.x, y=Interfaced(y, data=(y.ctypes.data, True)))
        if SIMULATED:
            with self.assertRaisesRegex(ticker.NoGpuError, "GPU arrays"):
                self.ticker.process(Interfaced(self.x, "__cuda_array_interface__"))


class Jax(Checks):
    def setUp(self) -> None:
        super().setUp()
        os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
        self.jax: Any = importlib.import_module("jax")

    def test_outputs_are_new_arrays_on_the_same_device(self) -> None:
        x = self.jax.numpy.asarray(self.x)
        once = self.ticker.process(x)
        twice = self.ticker.process(once)
        self.assertEqual((type(once), once.device), (type(x), x.device))
        assert_array_equal(
            [x, once, twice, self.jax.numpy.zeros(3)], [self.x + k for k in (0, 1, 2, -self.x)]
        )

    def test_a_call_waits_for_an_array_that_is_being_computed(self) -> None:
        ones = self.jax.numpy.ones((1000, 1000))
        slow = self.jax.jit(lambda a, k: (a @ a @ a)[0] / 1e6 * k)
        for k, policy in enumerate(("cpu", "gpu", "cpu", "gpu")):
            self.ticker.set_policy(policy)
            assert_array_equal(self.ticker.process(slow(ones, k)).round(), k + 1)

    def test_none_is_written_or_traced(self) -> None:
        x = self.jax.numpy.asarray(self.x)
        self.assertRaisesRegex(ValueError, "immutable", self.ticker.process, self.x, y=x)
        self.assertRaisesRegex(ValueError, "'x'", self.jax.jit(self.ticker.process), x)


class Numba(Checks):
    def test_a_call_follows_the_arrays_stream(self) -> None:
        cuda: Any = importlib.import_module("numba.cuda")
        ones = cuda.pinned_array(1 << 24, "f4")
        ones[:] = 1
        for stream in 0, cuda.stream(), cuda.per_thread_default_stream():
            for policy in "cpu", "gpu":
                self.ticker.set_policy(policy)
                x = cuda.to_device(numpy.zeros_like(ones), stream)
                x.copy_to_device(ones, stream)
                assert_array_equal(self.ticker.process(x).copy_to_host(), 2)


if __name__ == "__main__":
    unittest.main()
