"""Builds a spec's module with the generator and hycuda.mk, as a user's Makefile would."""

from __future__ import annotations

import dataclasses
import itertools
import os
import pathlib
import re
import subprocess
import warnings
from collections.abc import Iterator

from .support.errors import Error
from .toolchain import GENERATOR, PREFIX


class BuildError(Error):
    """A spec could not be built. The message is the compiler's."""


class SpecError(BuildError):
    """The spec is wrong. The message is hycuda's."""


class SpecWarning(UserWarning):
    """What hycuda says of a spec that it accepts."""


class CpuOnlyWarning(UserWarning):
    """A module was built without CUDA, though CUDA=0 was not asked for."""


# make cannot handle every path, so it reaches the installation and the user's folder by links.
_MAKEFILE = """\
include prefix/share/hycuda/hycuda.mk
$(call hycuda_library,lib{stem}.a,{spec},source,--quiet)
$(call hycuda_python,lib{stem}.a)
"""
_CPU_ONLY = re.compile(r"hycuda: (.*for the CPU only.*)")
_IMPORT = re.compile(r'(%import\s*:\s*")(?!/)', re.IGNORECASE)
# An outer make's would reach this one.
_NOT_INHERITED = "MAKEFLAGS", "MFLAGS", "MAKEFILES", "MAKELEVEL", "HYCUDA_PREFIX"

_said_cpu_only = False


def _warn(message: str, category: type[Warning]) -> None:
    """In the name of whoever called load or compile."""
    warnings.warn(message, category, stacklevel=8)


@dataclasses.dataclass(frozen=True)
class Spec:
    """The file `name` in `folder`, or else `text`. Includes, imports and stubs are in `folder`."""

    folder: pathlib.Path
    name: str | None
    text: bytes
    variables: dict[str, str]

    def build(self, work: pathlib.Path, kept: pathlib.Path) -> set[str]:
        """A cache.Builder."""
        (work / "prefix").symlink_to(PREFIX)
        (work / "source").symlink_to(self.folder)
        spec = f"source/{self.name}" if self.name else self._write_text(work)
        stem = self._generate(work, spec)
        self._compile(work, spec, stem)
        for name in f"{stem}.py", f"lib{stem}_python.so":
            (work / name).rename(kept / name)
        return {*self._headers(work), *self._specs_and_stubs(work, spec, stem)}

    def _write_text(self, work: pathlib.Path) -> str:
        text = _IMPORT.sub(r"\1source/", self.text.decode(errors="surrogateescape"))
        (work / "text.hycuda").write_text(text, encoding="utf-8", errors="surrogateescape")
        return "text.hycuda"

    def _run(self, work: pathlib.Path, failure: type[BuildError], *command: object) -> str:
        """Returns what the command printed, with the paths that the user knows."""
        inherited = {
            name: value for name, value in os.environ.items() if name not in _NOT_INHERITED
        }
        try:
            done = subprocess.run(
                [str(word) for word in command],
                cwd=work,
                env=inherited | self.variables,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                check=False,
            )
        except OSError as error:
            raise BuildError(f"cannot run {command[0]}: {error.strerror}") from None
        printed = os.fsdecode(done.stdout).replace(f"{work.resolve()}/", "")
        printed = re.sub(r"(?<![\w/.-])source/", lambda _: f"{self.folder}/", printed).rstrip()
        if done.returncode:
            raise failure(printed)
        return printed

    def _generate(self, work: pathlib.Path, spec: str) -> str:
        """Returns the stem of the files. Stubs are written only beside a file."""
        options = "--python", "--stubs", "source", *([] if self.name else ["--no-stubs"])
        if printed := self._run(work, SpecError, GENERATOR, spec, *options):
            _warn(printed, SpecWarning)
        return next(work.glob("*.py")).stem

    def _compile(self, work: pathlib.Path, spec: str, stem: str) -> None:
        global _said_cpu_only
        (work / "Makefile").write_text(_MAKEFILE.format(stem=stem, spec=spec), encoding="utf-8")
        jobs = f"-j{len(os.sched_getaffinity(0))}"
        printed = self._run(work, BuildError, "make", "-s", jobs, f"lib{stem}_python.so")
        if (remark := _CPU_ONLY.search(printed)) and not _said_cpu_only:
            _said_cpu_only = True
            _warn(remark[1], CpuOnlyWarning)

    def _known_as(self, work: pathlib.Path, path: str) -> str | None:
        """The lasting path of a file that make names, unless the build made it."""
        link, _, rest = path.partition("/")
        if link in ("source", "prefix"):
            return os.path.join(self.folder if link == "source" else PREFIX, rest)
        found = os.path.join(work, path)
        return None if (work.resolve() in pathlib.Path(found).resolve().parents) else found

    def _headers(self, work: pathlib.Path) -> Iterator[str]:
        """And sources. The compilers leave out the system's headers."""
        for rules in work.glob(".hycuda/*/*.d"):
            rule = os.fsdecode(rules.read_bytes()).replace("\\\n", " ").partition("\n")[0]
            for word in re.findall(r"(?:\\ |\S)+", rule.partition(":")[2]):
                if path := self._known_as(work, re.sub(r"\\([ #])", r"\1", word)):
                    yield path

    def _specs_and_stubs(self, work: pathlib.Path, spec: str, stem: str) -> Iterator[str]:
        """A stub file counts even if it is missing, since it may appear."""
        if self.name:
            yield str(self.folder / self.name)
        stems, folders = {stem}, {str(self.folder)}
        for line in self._run(work, SpecError, GENERATOR, spec, "--list-imports").splitlines():
            imported, _, path = line.partition("=")
            yield path
            stems.add(imported)
            folders.add(os.path.dirname(path))
        for folder, name in itertools.product(folders, stems):
            yield from (f"{folder}/{name}{ending}" for ending in ("_cpu.c", "_gpu.cu"))
