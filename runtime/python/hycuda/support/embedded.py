"""Imports this package from the copy in a module's library. X.py runs this file's text."""

from __future__ import annotations

import importlib
import importlib.machinery
import importlib.util
import itertools
import linecache
import sys
import zlib
from collections.abc import Callable
from types import ModuleType
from typing import Any


class Importer:
    def __init__(self, files: dict[bytes, bytes]) -> None:
        # Modules share the package if they carry the same one.
        self.package = f"_hycuda_{zlib.crc32(b''.join(files.values())):08x}"
        self.sources = {
            f"{self.package}.{name.decode()[:-3]}".removesuffix(".__init__"): text.decode()
            for name, text in files.items()
        }

    def find_spec(self, name: str, *_: Any) -> importlib.machinery.ModuleSpec | None:
        if name not in self.sources:
            return None
        loader: Any = self
        return importlib.util.spec_from_loader(name, loader, is_package=name == self.package)

    def create_module(self, spec: object) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        text, path = self.sources[module.__name__], f"{module.__name__}.py"
        linecache.cache[path] = len(text), None, text.splitlines(keepends=True), path
        exec(compile(text, path, "exec"), vars(module))  # noqa: S102 - hycuda's own code


def import_support(source: Callable[[int], bytes | None]) -> ModuleType:
    names = itertools.takewhile(bool, map(source, itertools.count(0, 2)))
    importer: Any = Importer(
        {name or b"": source(2 * k + 1) or b"" for k, name in enumerate(names)}
    )
    if importer.package not in sys.modules:
        sys.meta_path.append(importer)
    return importlib.import_module(importer.package)
