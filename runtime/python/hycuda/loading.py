"""hycuda.load and hycuda.compile."""

from __future__ import annotations

import copyreg
import importlib.util
import os
import pathlib
import sys
import threading
from collections.abc import Callable
from types import ModuleType
from typing import Any

from . import cache, support, toolchain
from .building import Spec

# How another process gets a module: a function, its arguments, and the variables that it was given.
Origin = tuple[Callable[..., Any], tuple[str, ...], dict[str, object]]

_importing = threading.RLock()


def load(path: str | os.PathLike[str], **variables: object) -> Any:
    """The module of a spec, which is built unless the cache has it. Stubs lie beside the spec.

    `variables` are those of make, such as CUDA=0 or LDLIBS="-lcublas".
    """
    file = pathlib.Path(path).absolute()
    file = file.parent.resolve() / file.name
    spec = Spec(file.parent, file.name, file.read_bytes(), toolchain.chosen_variables(variables))
    return _module_of(spec, (load, (str(file),), variables))


def compile(text: str, folder: str | os.PathLike[str] = ".", **variables: object) -> Any:
    """`load` for a spec's text. What it includes or imports, and its stubs, are in `folder`."""
    place = pathlib.Path(folder).resolve()
    spec = Spec(place, None, text.encode(), toolchain.chosen_variables(variables))
    return _module_of(spec, (compile, (text, str(place)), variables))


def _module_of(spec: Spec, origin: Origin) -> ModuleType:
    key = str(spec.folder), spec.name, spec.text, toolchain.identity(spec.variables)
    build = cache.find_or_build(spec.name or "text", key, spec.build)
    source = next(build.glob("*.py"))
    name = f"{__package__}.{source.stem}_{build.parent.name[-8:]}{build.name[-8:]}"
    with _importing:
        return sys.modules.get(name) or _import(name, source, origin)


def _import(name: str, source: pathlib.Path, origin: Origin) -> ModuleType:
    found = importlib.util.spec_from_file_location(name, source)
    assert found and found.loader
    module = sys.modules[name] = importlib.util.module_from_spec(found)
    vars(module)["_INSTALLED_SUPPORT"] = support
    try:
        found.loader.exec_module(module)
    except BaseException:
        del sys.modules[name]
        raise

    # pickle finds a class by importing its module, which would fail in another process.
    def reduce(self: Any) -> Any:
        return _blank, (origin, type(self).__name__), self.__getstate__()

    for value in vars(module).values():
        if isinstance(value, type) and value.__module__ == name:
            copyreg.pickle(value, reduce)
    return module


def _blank(origin: Origin, class_name: str) -> object:
    """Pickles name this function."""
    function, arguments, variables = origin
    return object.__new__(getattr(function(*arguments, **variables), class_name))
