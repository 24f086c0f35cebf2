"""Has hatchling build hycuda with make, and put the installation inside the package."""

from __future__ import annotations

import os
import pathlib
import shutil
import subprocess
import sysconfig
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

BUILD = "build/wheel"


class Hook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if missing := [tool for tool in ("make", "flex", "bison") if not shutil.which(tool)]:
            raise RuntimeError(f"building hycuda needs {' and '.join(missing)}")
        prefix, package = (pathlib.Path(self.root, BUILD, name) for name in ("prefix", "package"))
        for stale in prefix, package:
            shutil.rmtree(stale, ignore_errors=True)
        jobs = f"-j{len(os.sched_getaffinity(0))}"
        subprocess.run(
            ["make", "-s", jobs, "install", f"BUILD={BUILD}", "DESTDIR=", f"PREFIX={BUILD}/prefix"],
            cwd=self.root,
            env={"CFLAGS": "-O2", **os.environ},
            check=True,
        )
        (prefix / "share/hycuda/python/hycuda").rename(package)
        build_data["force_include"] |= {str(package): "hycuda", str(prefix): "hycuda/prefix"}
        # It has machine code, but none that depends on the version of Python.
        build_data["pure_python"] = False
        build_data["tag"] = f"py3-none-{sysconfig.get_platform().replace('-', '_')}"
