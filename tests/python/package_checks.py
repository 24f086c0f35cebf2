"""hycuda.load and hycuda.compile, in folders that make could not name."""

from __future__ import annotations

import contextlib
import os
import pathlib
import pickle
import signal
import subprocess
import sys
import time
import unittest
import warnings
from typing import Any

import hycuda
import numpy

SPEC = """%class-name: {name}
%include: "base.h"
%parameters: Params {{ int step = 1; }}
%%
y (o)     : int, 1
count (s) : int, 1
%%
set : y (w), count (rw) {routine}
%%
%order: set
"""
BODY = "%for () { count += params.step; y = BASE + count; }"

LISTS = """%class-name: lists
%%
x (i)     : int, n
large (o) : int, count <= n
count (o) : int, 1
all (s)   : int, total <= room
total (s) : int, 1
%%
pick : x (r), large (append), all (append, keep) %for (i < n) {
    if (x > 5) { hyc_append(large, x); hyc_append(all, x); }
}
%%
%order: pick
"""


class Checks(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = pathlib.Path(f"my work's {self._testMethodName[:30]}").resolve()
        self.folder.mkdir()
        os.environ["HYCUDA_CACHE"] = str(self.folder / "the cache")
        self.write("base.h", "#define BASE 10\n")
        self.spec = self.write("one.hycuda", SPEC.format(name="one", routine=BODY))

    def write(self, name: str, text: str) -> pathlib.Path:
        (self.folder / name).write_text(text)
        return self.folder / name

    def result(self, **variables: object) -> Any:
        return hycuda.load(self.spec, **variables).Algorithm().process()[0]

    def compiler(self, first: str) -> str:
        """One that runs a command before it compiles the spec's tables."""
        script = pathlib.Path(self._testMethodName).resolve()
        script.write_text(f'#!/bin/sh\ncase "$*" in *"-c one.c"*) {first};; esac\nexec cc "$@"\n')
        script.chmod(0o755)
        return str(script)

    def start(self, compiler: str) -> subprocess.Popen[bytes]:
        script = "import hycuda, sys; print(hycuda.load(sys.argv[1]).Algorithm().process())"
        return subprocess.Popen(
            [sys.executable, "-Bc", script, self.spec],
            env={**os.environ, "CC": compiler},
            stdout=subprocess.PIPE,
            start_new_session=True,
        )

    def test_any_edit_gives_new_code_and_leaves_the_old(self) -> None:
        first = hycuda.load(self.spec)
        self.assertIs(first.ArgumentError, hycuda.ArgumentError)
        old = first.Algorithm()
        self.write("base.h", "#define BASE 20\n")
        self.assertEqual(self.result(), 21)
        self.write("one.hycuda", SPEC.format(name="one", routine="%cpu"))
        with self.assertWarnsRegex(hycuda.SpecWarning, "wrote .*one_cpu.c") as caught:
            self.assertRaises(hycuda.UnimplementedError, self.result)
        self.assertEqual(caught.filename, __file__)
        stub = (self.folder / "one_cpu.c").read_text()
        self.write("one_cpu.c", stub.replace("return hyc_unimp", "*a->y = BASE; return 0; //"))
        self.assertEqual((self.result(), old.process()[0]), (20, 11))

        (self.folder / "one_cpu.c").unlink()
        self.write("base.h", "#define BASE 10\n")
        self.write("one.hycuda", SPEC.format(name="one", routine=BODY))
        self.assertIs(hycuda.load(self.spec), first)

    def test_an_instance_of_a_text_goes_to_another_process(self) -> None:
        text = '%class-name: two\n%import: "one.hycuda"\n%%\nz (o) : int, 1\n%%\n%%\n%order: one (y = z)'
        module = hycuda.compile(text, self.folder, CPPFLAGS="-DUNUSED")
        algorithm = module.Algorithm(module.Params(one=type(module.Params().one)(step=5)))
        algorithm.process()
        script = "import pickle, sys; a, p = pickle.load(sys.stdin.buffer); print(a.process(), p.one.step)"
        pickled = pickle.dumps((algorithm, algorithm.params))
        printed = subprocess.check_output([sys.executable, "-Bc", script], input=pickled)
        self.assertEqual(printed, b"[20] 5\n")
        self.assertEqual(len(list(self.folder.glob("the cache/*/build-*"))), 1)
        self.write("one.hycuda", SPEC.format(name="one", routine=BODY.replace("+=", "-=")))
        self.assertRaisesRegex(hycuda.StateError, "has changed", pickle.loads, pickled)

    def test_lists_come_back_at_their_true_length(self) -> None:
        algorithm = hycuda.compile(LISTS).Algorithm()
        algorithm.write_all(numpy.zeros(3, "i4"))
        large, count = algorithm.process(numpy.array([7, 1, 9], "i4"))
        self.assertEqual((large.tolist(), count.tolist()), ([7, 9], [2]))
        algorithm = pickle.loads(pickle.dumps(algorithm))
        self.assertEqual(algorithm.submit(numpy.array([8, 0], "i4")).result()[0].tolist(), [8])
        self.assertEqual(algorithm.read_all().tolist(), [7, 9, 8])
        self.assertRaises(hycuda.CapacityError, algorithm.process, numpy.array([6], "i4"))

    def test_state_is_read_in_the_shape_that_a_call_gave_it(self) -> None:
        algorithm = hycuda.compile(
            "%class-name: twice %% x (i) : int, n  both (s) : int, 2 * n %% "
            "copy : x (r), both (w) %for (i < 2 * n) { both = x[i / 2]; } %% %order: copy"
        ).Algorithm()
        algorithm.process(numpy.array([7, 1], "i4"))
        self.assertEqual(algorithm.read_both().tolist(), [7, 7, 1, 1])

    def test_an_error_has_its_caret(self) -> None:
        self.write("one.hycuda", SPEC.format(name="one", routine=", z (r)"))
        with self.assertRaisesRegex(hycuda.SpecError, r"work's .*/one.hycuda:8:.*'z'.*\n.*\n.*\^"):
            self.result()
        with self.assertRaisesRegex(hycuda.BuildError, r"(?s)\ntext.hycuda:8:.*lacking.*\^"):
            hycuda.compile(SPEC.format(name="one", routine="%for () { y = lacking; }"), self.folder)
        self.assertRaisesRegex(TypeError, "CFLAG is no variable", self.result, CFLAG="-O0")
        self.assertEqual(list(self.folder.glob("the cache/*/*-*")), [])

    def test_two_processes_share_a_build_after_one_was_killed(self) -> None:
        log = pathlib.Path("compiled").resolve()
        compiler = self.compiler(f"test -e {log} || {{ : >{log}; sleep 60; }}; echo >>{log}")
        with self.start(compiler) as killed:
            while not log.exists() and killed.poll() is None:
                time.sleep(0.01)
            killed.kill()  # which leaves make and the compiler running
            try:
                for process in [self.start(compiler) for _ in range(2)]:
                    self.assertEqual(process.communicate(timeout=50)[0], b"[11]\n")
            finally:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(killed.pid, signal.SIGKILL)
        self.assertEqual(log.read_text(), "\n")
        self.assertEqual(len(list(self.folder.glob("the cache/*/*-*"))), 1)

    def test_an_edit_during_a_build_is_not_missed(self) -> None:
        edit = 'cc "$@" && { grep -q 30 source/base.h || echo "#define BASE 30" >source/base.h; }'
        self.assertEqual(self.result(CC=self.compiler(f"{edit}; exit")), 31)

    def test_a_build_without_cuda_says_so_once(self) -> None:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            for _ in range(2):
                self.assertEqual(self.result(CUDA="", NVCC=""), 11)
        self.assertEqual([warning.category for warning in caught], [hycuda.CpuOnlyWarning])


if __name__ == "__main__":
    unittest.main()
