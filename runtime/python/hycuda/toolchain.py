"""The installation and the compilers: all that a build depends on, beside the user's files."""

from __future__ import annotations

import glob
import os
import pathlib
import shutil
from collections.abc import Mapping

_PACKAGE = pathlib.Path(__file__).resolve().parent
# A wheel has the installation inside the package. `make` puts the package in share/hycuda/python.
PREFIX = _PACKAGE / "prefix" if (_PACKAGE / "prefix").is_dir() else _PACKAGE.parents[3]
GENERATOR = PREFIX / "bin" / "hycuda"

# What hycuda.mk, the compilers and the linker read from the environment.
_VARIABLES = """
    AR CC CFLAGS CPPFLAGS LDFLAGS LDLIBS SANITIZE CPU_ARCH CUDA CUDA_HOME GPU_ARCH NVCC NVCCFLAGS
    HYCUDA_CFLAGS HYCUDA_GCC_LOOP_FLAGS HYCUDA_LDFLAGS HYCUDA_LOOP_FLAGS HYCUDA_NVCCFLAGS
    CPATH C_INCLUDE_PATH CPLUS_INCLUDE_PATH LIBRARY_PATH LD_RUN_PATH
    NVCC_APPEND_FLAGS NVCC_CCBIN NVCC_PREPEND_FLAGS
""".split()  # noqa: SIM905 - a list would take a line for each


def chosen_variables(given: Mapping[str, object]) -> dict[str, str]:
    """Those that are given, and else those of the environment."""
    if unknown := set(given) - set(_VARIABLES):
        raise TypeError(f"{min(unknown)} is no variable of a build, as CFLAGS, LDLIBS and CUDA are")
    chosen = {name: os.environ[name] for name in _VARIABLES if name in os.environ}
    return chosen | {n: str(int(v) if isinstance(v, bool) else v) for n, v in given.items()}


def _file_identity(path: str | os.PathLike[str]) -> object:
    try:
        facts = os.stat(path)
    except OSError:
        return None
    return os.path.realpath(path), facts.st_size, facts.st_mtime_ns


def _programs(variables: Mapping[str, str]) -> list[str]:
    """Every compiler that the build might choose. A value such as "ccache gcc" has several."""
    words = " ".join(variables.get(name, "") for name in ("CC", "NVCC", "NVCC_CCBIN")).split()
    toolkits = variables.get("CUDA", ""), variables.get("CUDA_HOME", ""), "/usr/local/cuda"
    return ["cc", "gcc", "nvcc", *words, *(f"{folder}/bin/nvcc" for folder in toolkits)]


def _cards() -> object:
    """Kernels are compiled for the cards that are there. Asking CUDA would be slow."""
    files = glob.glob("/sys/bus/pci/drivers/nvidia/*/device")
    models = sorted({pathlib.Path(file).read_text() for file in files})
    if not any(os.path.exists(device) for device in ("/dev/nvidiactl", "/dev/dxg")):
        return None
    if len(models) == 1:
        return models
    return os.uname().nodename, os.environ.get("CUDA_VISIBLE_DEVICES")


def _processor() -> str:
    with open("/proc/cpuinfo", encoding="utf-8") as lines:
        return next((line for line in lines if line.startswith(("flags", "Features"))), "")


def identity(variables: Mapping[str, str]) -> object:
    """Differs if a build of the same files could."""
    installed = GENERATOR, *PREFIX.glob("lib/libhycuda*.a"), *PREFIX.glob("share/hycuda/*.mk")
    return (
        sorted(variables.items()),
        [_file_identity(path) for path in sorted(installed)],
        [_file_identity(shutil.which(program) or "") for program in _programs(variables)],
        _cards(),
        any("native" in value for value in variables.values()) and _processor(),
    )
