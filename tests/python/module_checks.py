"""The generated module, used with one library's arrays: module_checks.py numpy|cupy|torch|torch-cpu.

The device is a real or a simulated one.
"""

from __future__ import annotations

import concurrent.futures
import contextlib
import ctypes
import dataclasses
import functools
import importlib
import io
import itertools
import pathlib
import struct
import subprocess
import sys
import unittest
from collections.abc import Iterator
from typing import Any

import numpy
import sampler
from numpy.testing import assert_array_equal

LIBRARY = sys.argv[1]
ON_GPU = LIBRARY in ("cupy", "torch")
library: Any = importlib.import_module(LIBRARY.split("-")[0])
POINT = numpy.dtype([("x", "f4"), ("y", "f4"), ("z", "f4")])


def native(array: Any) -> Any:
    if LIBRARY.startswith("torch"):
        return library.tensor(array, device="cuda" if ON_GPU else "cpu")
    return library.array(array)


def fetched(array: Any) -> Any:
    if LIBRARY.startswith("torch"):
        return array.cpu().numpy()
    return array.get() if ON_GPU else array


def arguments(n: int = 10, **changes: Any) -> dict[str, Any]:
    return {
        "in_": native(numpy.arange(n, dtype="f4")),
        "grid": native(numpy.zeros((2, 3), "u1")),
        "points": native(numpy.ones((2, 3), "f4")),
        **changes,
    }


class Checks(unittest.TestCase):
    def setUp(self) -> None:
        self.algorithm = sampler.Algorithm(policy="gpu")
        self.addCleanup(self.algorithm.close)

    @contextlib.contextmanager
    def refused(self, error: type[Exception], part: str) -> Iterator[None]:
        with self.assertRaises(error) as caught:
            yield
        self.assertIn(part, str(caught.exception))


class Calls(Checks):
    def test_every_policy_makes_the_same_outputs_of_the_inputs_kind(self) -> None:
        for policy in ("cpu", "gpu", "auto", "gpu,add=cpu", None):
            self.algorithm.set_policy(policy)
            given = arguments()
            outputs = thinned, moved, seconds = self.algorithm.process(**given)
            for output in outputs:
                self.assertIs(type(output), type(given["in_"]))
                self.assertEqual(getattr(output, "device", 0), getattr(given["in_"], "device", 0))
            self.assertEqual(fetched(thinned).dtype, numpy.float64)
            assert_array_equal(fetched(thinned), [0, 1, 2, 3, 4])
            assert_array_equal(fetched(moved), [[2, 3, 4], [2, 3, 4]])
            assert_array_equal(fetched(seconds), [123, 4, -1, 0])
            assert_array_equal(fetched(given["grid"]), [[0, 2, 4], [1, 3, 5]])

    def test_a_given_output_is_filled_in_place(self) -> None:
        whole = native(numpy.zeros(7))
        part = whole[1:6]
        self.assertIs(self.algorithm.process(**arguments(lambda_=part))[0], part)
        assert_array_equal(fetched(whole), [0, 0, 1, 2, 3, 4, 0])

    def test_any_view_is_used_where_it_lies(self) -> None:
        calls: list[Any] = [
            self.algorithm.process,
            self.algorithm.verify,
            lambda **given: self.algorithm.submit(**given).result(),
        ]
        for policy, call in itertools.product(("cpu", "gpu"), calls):
            self.algorithm.set_policy(policy)
            grid, wide = native(numpy.zeros((3, 3), "u1")), native(numpy.zeros((5, 2)))
            _, moved, _ = call(
                in_=native(numpy.arange(30, dtype="f4"))[::3],
                grid=grid[:, 1:].T,
                points=library.broadcast_to(native(numpy.ones(3, "f4")), (2, 3)),
                lambda_=wide[:, 1],
            )
            assert_array_equal(fetched(wide).T, [[0] * 5, [0, 3, 6, 9, 12]])
            assert_array_equal(fetched(grid), [[0, 0, 1], [0, 2, 3], [0, 4, 5]])
            assert_array_equal(fetched(moved), [[2, 3, 4], [2, 3, 4]])
            assert_array_equal(fetched(call(**arguments())[0]), [0, 1, 2, 3, 4])

    def test_state_moves_through_views(self) -> None:
        both = native(numpy.arange(6, dtype="f4"))
        self.algorithm.write_totals(both[::2])
        self.algorithm.read_totals(both[1::2])
        assert_array_equal(fetched(both), [0, 0, 2, 2, 4, 4])

    def test_sizes_may_be_zero_and_may_change(self) -> None:
        for n in (0, 1, 100_001, 6):
            self.algorithm.reset()
            thinned = self.algorithm.process(**arguments(n))[0]
            assert_array_equal(fetched(thinned), numpy.arange(n // 2))

    def test_only_arrays_on_the_host_cross(self) -> None:
        self.algorithm.process(**arguments(1000))
        self.assertEqual(self.algorithm.stats().bytes_to_gpu, 4 * 8 if ON_GPU else 4000 + 6 + 24)
        self.assertIn("admit", self.algorithm.report())

    def test_state(self) -> None:
        with self.refused(sampler.ArgumentError, "'totals' has a shape that nothing else gives"):
            self.algorithm.read_totals()
        self.algorithm.write_totals(native(numpy.ones(3, "f4")))
        self.algorithm.process(**arguments(3))
        assert_array_equal(self.algorithm.read_totals(), [1, 3, 5])
        totals = self.algorithm.read_totals(native(numpy.zeros(3, "f4")))
        assert_array_equal(fetched(totals), [1, 3, 5])
        with self.refused(sampler.StateError, "totals"):
            self.algorithm.process(**arguments(4))

    def test_threads_take_turns(self) -> None:
        with concurrent.futures.ThreadPoolExecutor(4) as pool:
            for _ in range(40):
                pool.submit(self.algorithm.process, **arguments(5000))
        assert_array_equal(self.algorithm.read_totals(), 80 * numpy.arange(5000))

    def test_verify_and_tune_count_as_one_call_each(self) -> None:
        compared, table, file = [], io.StringIO(), pathlib.Path("tuned")

        def compare(buffer: str, cpu: bytes, gpu: bytes) -> bool:
            compared.append((buffer, struct.unpack("3f", cpu)))
            return cpu == gpu

        self.algorithm.verify(**arguments(), tolerance=1e-6, compare=compare)
        self.assertIn(("moved", (2, 3, 4)), compared)
        thinned, _, _ = self.algorithm.tune(**arguments(), seconds_=0.05, file=file, table=table)
        assert_array_equal(fetched(thinned), [0, 1, 2, 3, 4])
        assert_array_equal(self.algorithm.read_totals(), 4 * numpy.arange(10))
        self.assertIn("bump", table.getvalue())
        file.unlink()

    def test_verify_follows_the_comparison(self) -> None:
        with self.refused(sampler.VerifyError, "moved"):
            self.algorithm.verify(**arguments(), compare=lambda *_: False)
        self.algorithm.reset()
        with self.refused(ZeroDivisionError, ""):
            self.algorithm.verify(**arguments(), compare=lambda *_: 1 / 0 > 0)

    def test_the_comparison_cannot_use_the_instance(self) -> None:
        def ignoring(use: Any, *_: object) -> bool:
            return bool(use())

        uses: list[Any] = [self.algorithm.close, self.algorithm.reset, self.algorithm.read_totals]
        for use in uses:
            with self.refused(sampler.ArgumentError, "already in a call"):
                self.algorithm.verify(**arguments(), compare=functools.partial(ignoring, use))
            self.algorithm.reset()


class Parameters(Checks):
    def test_defaults_are_the_specs(self) -> None:
        expected = 2, 0.5, 2, False, (1, 2, 3), b"none", struct.pack("3f", 1, 2, 3), 0
        self.assertEqual(dataclasses.astuple(self.algorithm.params), expected)

    def test_each_kind_reaches_c(self) -> None:
        extra = ctypes.c_int(7)
        params = sampler.Params(
            lambda__=3,
            step=5,
            taps=[4, 5, 6],
            label=b"ab",
            shift=numpy.array([0, 1, 0], "f4"),
            extra=ctypes.addressof(extra),
        )
        with sampler.Algorithm(params, "cpu", user=42, threads=1) as fresh:
            self.algorithm.set_params(params)
            for algorithm, user in (fresh, 42), (self.algorithm, 0):
                thinned, moved, seconds = algorithm.process(**arguments())
                assert_array_equal(fetched(thinned), [0, 15])
                assert_array_equal(fetched(moved)[0], [1, 2, 1])
                assert_array_equal(fetched(seconds), [456, 2, 7, user])

    def test_a_value_that_does_not_fit_is_refused(self) -> None:
        bad: dict[str, Any] = {
            "step": 2**31,
            "gain": "loud",
            "taps": [1, 2],
            "label": b"far too long",
            "shift": b"short",
        }
        for name, value in bad.items():
            with self.refused(sampler.ArgumentError, f"parameter '{name}'"):
                self.algorithm.set_params(sampler.Params(**{name: value}))
        self.assertEqual(self.algorithm.params, sampler.Params())


class Refusals(Checks):
    def test_only_calls_on_the_gpu_are_enqueued(self) -> None:
        with self.refused(sampler.PolicyError, "routine 'admit' is on the CPU"):
            self.algorithm.enqueue(**arguments())

    def test_unfit_arrays(self) -> None:
        shared = native(numpy.zeros((2, 3), "f4"))
        for error, part, changes in (
            (TypeError, "float32, not", {"in_": native(numpy.zeros(4))}),
            (TypeError, "not list", {"in_": [1.0]}),
            (TypeError, "not NoneType", {"grid": None}),
            (ValueError, "'grid' has 2 extent(s)", {"grid": native(numpy.zeros(4, "u1"))}),
            (ValueError, "contiguous", {"points": native(numpy.zeros((3, 2), "f4")).T}),
            (ValueError, "'lambda_' has 4", {"lambda_": native(numpy.zeros(4))}),
            (ValueError, "takes 12 bytes", {"points": native(numpy.zeros((2, 4), "f4"))}),
            (ValueError, "overlap", {"points": shared, "moved": shared}),
        ):
            with self.subTest(part), self.refused(error, part):
                self.algorithm.process(**arguments(10, **changes))

    def test_failures_of_the_runtime(self) -> None:
        with self.refused(sampler.PolicyError, "thin"):
            self.algorithm.set_policy("thim=gpu")
        self.algorithm.set_params(sampler.Params(step=0))
        with self.refused(sampler.ArgumentError, "zero"):
            self.algorithm.process(**arguments())
        self.algorithm.set_params(sampler.Params(refuse=True))
        with self.refused(sampler.RoutineError, "refused by none"):
            self.algorithm.process(**arguments())

    def test_a_last_axis_has_the_type_of_the_members(self) -> None:
        with self.refused(TypeError, "whose members are not"):
            self.algorithm.process(**arguments(points=native(numpy.ones((2, 3), "i4"))))

    def test_a_closed_instance(self) -> None:
        self.algorithm.close()
        with self.refused(sampler.ArgumentError, "closed"):
            self.algorithm.process(**arguments())


class OnlyNumPy(Checks):
    def test_a_user_type_as_a_structured_array(self) -> None:
        moved = self.algorithm.process(**arguments(points=numpy.zeros(2, POINT)))[1]
        assert_array_equal(moved["z"], [3, 3])

    def test_a_user_type_refuses_another_layout_of_its_size(self) -> None:
        for dtype in "f8,f4", "f4,f4,i4", "3u4", "6f2":
            with self.subTest(dtype), self.refused(TypeError, "whose members are not"):
                self.algorithm.process(**arguments(points=numpy.zeros(2, dtype)))
            with self.subTest(dtype), self.refused(ValueError, "its members are not"):
                self.algorithm.set_params(sampler.Params(shift=numpy.zeros(1, dtype)))
        for dtype in "c8,f4", "V12", "12u1":
            self.algorithm.process(**arguments(points=numpy.zeros(2, dtype)))

    def test_strides_may_be_negative_but_an_output_cannot_overlap_itself(self) -> None:
        given = arguments()
        thinned = self.algorithm.process(**given | {"in_": given["in_"][::-1]})[0]
        assert_array_equal(thinned, [4.5, 3.5, 2.5, 1.5, 0.5])
        repeated = numpy.lib.stride_tricks.as_strided(thinned, strides=(0,))
        with self.refused(ValueError, "'lambda_'"):
            self.algorithm.process(**given, lambda_=repeated)

    def test_only_inputs_may_be_read_only(self) -> None:
        given = arguments()
        given["in_"].flags.writeable = False
        assert_array_equal(self.algorithm.process(**given)[0], [0, 1, 2, 3, 4])
        given["grid"].flags.writeable = False
        with self.refused(ValueError, "'grid' is written"):
            self.algorithm.process(**given)

    def test_bytes_that_c_would_misread(self) -> None:
        with self.refused(TypeError, ">f4"):
            self.algorithm.process(**arguments(in_=numpy.zeros(4, ">f4")))
        with self.refused(ValueError, "aligned"):
            self.algorithm.process(**arguments(in_=numpy.zeros(17, "u1")[1:].view("f4")))
        with self.refused(TypeError, "plain data"):
            self.algorithm.process(**arguments(points=numpy.zeros(2, [("xyz", ">f4", 3)])))
        for shift in numpy.zeros(3, ">f4"), numpy.zeros((), POINT.newbyteorder()):
            with self.refused(ValueError, "byte order"):
                self.algorithm.set_params(sampler.Params(shift=shift))

    def test_an_array_that_is_more_than_its_data(self) -> None:
        class Metres(numpy.ndarray[Any, Any]):
            def __array_ufunc__(self, *operands: Any, **options: Any) -> Any:
                return NotImplemented

        for array_type in numpy.ma.MaskedArray, Metres:
            name = array_type.__name__
            for buffer, array in arguments(lambda_=numpy.zeros(5)).items():
                with self.refused(TypeError, name):
                    self.algorithm.process(**arguments(10, **{buffer: array.view(array_type)}))
            three: Any = numpy.zeros(3, "f4").view(array_type)
            moves: list[Any] = [self.algorithm.write_totals, self.algorithm.read_totals]
            for move in moves:
                with self.refused(TypeError, name):
                    move(three)
            with self.refused(ValueError, name):
                self.algorithm.set_params(sampler.Params(shift=three))
        masked: Any = numpy.ma.masked
        with self.refused(ValueError, "Masked"):
            self.algorithm.set_params(sampler.Params(gain=masked))

    def test_a_subclass_that_is_only_its_data(self) -> None:
        mapped = numpy.memmap("mapped", "f4", "w+", shape=4)
        mapped[:] = 6
        points = numpy.zeros(2, POINT).view(numpy.recarray)
        assert_array_equal(self.algorithm.process(**arguments(in_=mapped, points=points))[0], 3)


class OnlyPyTorch(Checks):
    def test_a_gradient_is_not_lost_unnoticed(self) -> None:
        given = arguments()
        given["in_"].requires_grad_()
        with self.refused(ValueError, "detach()"):
            self.algorithm.process(**given)
        with library.no_grad():
            self.algorithm.process(**given)
        with self.refused(ValueError, "detach()"):
            self.algorithm.set_params(sampler.Params(gain=given["in_"][0]))
        forward = library.autograd.forward_ad
        with forward.dual_level():
            plain = arguments()["in_"]
            self.algorithm.process(**arguments(in_=plain))
            with self.refused(ValueError, "detach()"):
                self.algorithm.process(**arguments(in_=forward.make_dual(plain, plain + 1)))

    def test_autograd_learns_of_every_write_and_of_no_read(self) -> None:
        given = arguments(lambda_=native(numpy.zeros(5)))
        totals = native(numpy.ones(10, "f4"))
        tensors = {**given, "totals": totals}
        weight = native(numpy.ones(1)).requires_grad_()
        losses = {name: (weight * tensor).sum() for name, tensor in tensors.items()}
        self.algorithm.write_totals(given["in_"])
        self.algorithm.process(**given)
        self.algorithm.read_totals(totals[:])
        for name in "lambda_", "grid", "totals":
            with self.subTest(name), self.refused(RuntimeError, "modified by an inplace operation"):
                losses[name].backward()
        (losses["in_"] + losses["points"]).backward()
        self.assertEqual(weight.grad.item(), 45 + 6)

    def test_inference_tensors_are_written_only_in_inference_mode(self) -> None:
        with library.inference_mode():
            given = arguments()
            self.algorithm.process(**given)
        self.algorithm.process(**arguments(in_=given["in_"]))
        with self.refused(ValueError, "'grid' is an inference tensor"):
            self.algorithm.process(**given)

    def test_a_tensor_whose_memory_is_not_its_values(self) -> None:
        one = native(numpy.ones(1, "f4"))
        freed = native(numpy.ones(8, "f4"))
        part = freed[4:]
        freed.untyped_storage().resize_(0)
        tensors = {
            "negated": library.complex(one, one).conj().imag,
            "sparse": one.to_sparse(),
            "meta": one.to("meta"),
            "nested": library.nested.nested_tensor([one]),
            "masked": library.masked.masked_tensor(one, one > 1),
            "zero": library._efficientzerotensor(4, device=one.device),
            "functional": library._to_functional_tensor(one),
            "fake": library._subclasses.FakeTensorMode().from_tensor(one),
            "freed": part,
        }
        for name, tensor in tensors.items():
            with self.subTest(name), self.assertRaisesRegex((TypeError, ValueError), "'in'"):
                self.algorithm.process(**arguments(in_=tensor))
        with self.refused(ValueError, "dense"):
            library.vmap(lambda x: self.algorithm.process(**arguments(in_=x))[0])(one[None])
        with self.refused(ValueError, "traced"):
            library.jit.trace(lambda x: self.algorithm.read_totals(x), one)

    def test_a_parameter_is_a_plain_tensor(self) -> None:
        in_ = library.nn.Parameter(native(numpy.full(4, 6, "f4")), requires_grad=False)
        assert_array_equal(fetched(self.algorithm.process(**arguments(in_=in_))[0]), [3, 3])


class OnlyOnGpu(Checks):
    def streams(self) -> list[Any]:
        cuda = library.cuda
        if LIBRARY == "torch":
            return [cuda.stream(cuda.default_stream()), cuda.stream(cuda.Stream())]
        return [cuda.Stream.null, cuda.Stream.ptds, cuda.Stream(non_blocking=True)]

    def late_zeros(self, slow: Any) -> list[Any]:
        """Ten pinned ones, in each form that they have, which a queued copy will make zeros."""
        zeros = native(numpy.zeros(10, "f4"))
        if LIBRARY == "torch":
            pinned = library.ones(10).pin_memory()
        else:
            pinned = numpy.frombuffer(library.cuda.alloc_pinned_memory(40), "f4", 10)
            pinned[:] = 1
        for _ in range(200):
            slow += 1
        if LIBRARY == "torch":
            return [pinned.copy_(zeros, non_blocking=True), pinned.numpy()]
        zeros.get(out=pinned, blocking=False)
        return [pinned, pinned[:]]

    def test_a_call_waits_for_copies_into_pinned_memory(self) -> None:
        slow = native(numpy.zeros(1 << 26, "f4"))
        others = {"grid": numpy.zeros((2, 3), "u1"), "points": numpy.ones((2, 3), "f4")}
        for policy, stream, form in itertools.product(("cpu", "gpu"), self.streams(), (0, 1)):
            self.algorithm.set_policy(policy)
            with self.subTest(policy=policy, stream=stream, form=form), stream:
                thinned = self.algorithm.process(self.late_zeros(slow)[form], **others)[0]
                self.assertEqual(thinned.tolist(), [0] * 5)
                self.algorithm.write_totals(self.late_zeros(slow)[form])
                assert_array_equal(self.algorithm.read_totals(), 0)

    def test_host_arrays_do_not_start_cuda(self) -> None:
        script = f"""if True:
            import ctypes, numpy, ticker, {LIBRARY}
            def answer():
                return ctypes.CDLL("libcuda.so.1").cuDeviceGetCount(ctypes.byref(ctypes.c_int()))
            before = answer()
            ticker.Algorithm(policy="cpu").process(numpy.ones(4, "f4"))
            assert answer() == before, (before, answer())
        """
        subprocess.run([sys.executable, "-Bc", script], check=True)

    def test_a_call_follows_the_current_stream(self) -> None:
        slow = native(numpy.zeros(1 << 26, "f4"))
        for stream in self.streams() * 2:
            for policy in ("gpu", "cpu"):
                self.algorithm.set_policy(policy)
                with stream:
                    given = arguments()
                    for _ in range(100):
                        slow += 1
                    given["in_"] += 2
                    thinned = self.algorithm.process(**given)[0]
                    assert_array_equal(fetched(thinned), [1, 2, 3, 4, 5])

    def test_kinds_may_be_mixed(self) -> None:
        grid = numpy.zeros((1, 2), "u1")
        thinned = self.algorithm.process(**arguments(grid=grid))[0]
        assert_array_equal(fetched(thinned), [0, 1, 2, 3, 4])
        assert_array_equal(grid, [[0, 2]])


if __name__ == "__main__":
    groups = ["Calls", "Parameters", "Refusals"]
    groups += ["OnlyNumPy"] * (LIBRARY == "numpy") + ["OnlyOnGpu"] * ON_GPU
    groups += ["OnlyPyTorch"] * LIBRARY.startswith("torch")
    unittest.main(argv=[sys.argv[0], *groups])
