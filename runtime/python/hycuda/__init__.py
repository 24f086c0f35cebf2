"""Runs a spec on the CPU or the GPU, from arrays of any library.

heat = hycuda.load("heat.hycuda")
heat.Algorithm(policy="auto").process(grid)
"""

from .building import BuildError, CpuOnlyWarning, SpecError, SpecWarning
from .loading import compile, load
from .support import public as _public
from .support.public import *

__all__ = ["BuildError", "CpuOnlyWarning", "SpecError", "SpecWarning", "compile", "load"]
__all__ += _public.__all__
