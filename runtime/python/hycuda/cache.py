"""Keeps builds, so that a spec is compiled once.

What is known before a build names a folder. Each build in it has a manifest of the files that it
read, which only the compiler can list. A build appears whole, by renaming, and never changes.
"""

from __future__ import annotations

import contextlib
import fcntl
import hashlib
import json
import os
import pathlib
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator

_MANIFEST = "manifest.json"

# Builds in the first folder, and leaves in the second what is to be kept. Returns the files that
# it read or looked for.
Builder = Callable[[pathlib.Path, pathlib.Path], Iterable[str]]


def root() -> pathlib.Path:
    if chosen := os.environ.get("HYCUDA_CACHE"):
        return pathlib.Path(chosen).absolute()
    caches = os.environ.get("XDG_CACHE_HOME") or pathlib.Path.home() / ".cache"
    return pathlib.Path(caches, "hycuda").absolute()


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


def _contents(paths: Iterable[str]) -> dict[str, str | None]:
    """None for a file that is not there."""
    digests: dict[str, str | None] = dict.fromkeys(paths)
    for path in digests:
        with contextlib.suppress(OSError), open(path, "rb") as file:
            digests[path] = _digest(file.read())
    return digests


def _find(folder: pathlib.Path) -> pathlib.Path | None:
    for manifest in folder.glob(f"build-*/{_MANIFEST}"):
        with contextlib.suppress(OSError, ValueError):
            recorded = json.loads(manifest.read_bytes())
            if _contents(recorded) == recorded and _is_whole(manifest.parent):
                return manifest.parent
    return None


def _is_whole(build: pathlib.Path) -> bool:
    """A cleaner of old files may have taken some."""
    return any(build.glob("*.py")) and any(build.glob("*.so"))


@contextlib.contextmanager
def _locked(folder: pathlib.Path) -> Iterator[None]:
    """The system frees the lock when its process ends, however that is."""
    with open(folder / "lock", "ab") as lock:
        with contextlib.suppress(OSError):  # without locks, both build and one renames first
            fcntl.flock(lock, fcntl.LOCK_EX)
            for abandoned in folder.glob("work-*"):
                shutil.rmtree(abandoned, ignore_errors=True)
        try:
            yield
        finally:
            with contextlib.suppress(OSError):  # a child that was forked meanwhile shares it
                fcntl.flock(lock, fcntl.LOCK_UN)


def _changed_since(path: str, time: int) -> bool:
    return os.path.exists(path) and os.stat(path).st_ctime_ns > time


def _build(folder: pathlib.Path, builder: Builder) -> pathlib.Path:
    earlier = None
    while True:
        with tempfile.TemporaryDirectory(prefix="work-", dir=folder) as name:
            work, kept = pathlib.Path(name), pathlib.Path(name, "kept")
            kept.mkdir()
            started = kept.stat().st_ctime_ns
            contents = _contents(builder(work, kept))
            # The compiler may have read a file before an edit that the manifest has.
            if contents != earlier and any(_changed_since(path, started) for path in contents):
                earlier = contents
                continue
            manifest = json.dumps(contents, indent=0).encode()
            (kept / _MANIFEST).write_bytes(manifest)
            build = folder / f"build-{_digest(manifest)}"
            if not (_is_whole(build) and (build / _MANIFEST).exists()):
                shutil.rmtree(build, ignore_errors=True)
            try:
                kept.rename(build)
            except OSError:
                if not build.is_dir():
                    raise
            return build


def find_or_build(name: str, key: object, builder: Builder) -> pathlib.Path:
    """The folder of a build. `name` is only for people who look at the cache."""
    folder = root() / f"{name}-{_digest(ascii(key).encode())}"
    if found := _find(folder):
        return found
    folder.mkdir(parents=True, exist_ok=True)
    with _locked(folder):
        return _find(folder) or _build(folder, builder)
