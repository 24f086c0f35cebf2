"""Complex and 16-bit dtypes. tests/numbers/test_builds.c builds the module and runs this."""

import importlib
import importlib.util
import unittest
from typing import Any

import numpy

mixed: Any = importlib.import_module("mixed")
Z, SCALE = numpy.array([3 + 4j], "c8"), numpy.array([2], "f2")


class Numbers(unittest.TestCase):
    def test_arrays_and_parameters(self) -> None:
        self.assertEqual(mixed.Params(), mixed.Params(gain=2j, pair=(1, 1j), h=1.5, b=3))
        algorithm = mixed.Algorithm(mixed.Params(gain=3, pair=[0, 1 - 1j], h=0.5, b=257))
        y, size = algorithm.process(Z, SCALE)
        self.assertEqual((y.dtype, y[0], size.dtype, size[0]), ("c16", 10 + 11j, "f2", 266.5))
        self.assertEqual(algorithm.read_kept().dtype, "c8")

    def test_a_dtype_of_the_same_size_is_refused(self) -> None:
        algorithm = mixed.Algorithm()
        with self.assertRaisesRegex(TypeError, "needs complex64, not float64"):
            algorithm.process(Z.view("f8"), SCALE)
        with self.assertRaisesRegex(TypeError, "needs bfloat16, not float16"):
            algorithm.write_brain(SCALE)
        with self.assertRaisesRegex(ValueError, "parameter 'gain'"):
            mixed.Algorithm(mixed.Params(gain="1j"))

    @unittest.skipUnless(importlib.util.find_spec("ml_dtypes"), "it needs ml_dtypes")
    def test_bfloat16_for_numpy(self) -> None:
        algorithm = mixed.Algorithm()
        algorithm.process(Z, SCALE)
        brain = algorithm.read_brain()
        self.assertEqual((brain.dtype.name, brain[0]), ("bfloat16", 14.5))

    @unittest.skipUnless(importlib.util.find_spec("torch"), "it needs PyTorch")
    def test_tensors(self) -> None:
        torch, algorithm = importlib.import_module("torch"), mixed.Algorithm()
        z, scale = torch.tensor(Z), torch.tensor(SCALE)
        self.assertEqual(algorithm.process(z, scale)[0].item(), -8 + 7j)
        self.assertEqual(algorithm.read_brain(torch.empty(1, dtype=torch.bfloat16)).item(), 14.5)
        with self.assertRaisesRegex(ValueError, "conjugate view"):
            algorithm.process(z.conj(), scale)


if __name__ == "__main__":
    unittest.main()
