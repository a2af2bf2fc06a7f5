"""Traced lineage, kept between runs. It is plain JSON, and safe to delete."""

import hashlib
import os
from contextlib import suppress
from functools import cached_property
from importlib.util import find_spec

import msgspec

from lintage.errors import LintageError
from lintage.files import read_bytes
from lintage.files.atomic import replace_file, state_folder
from lintage.model.lineage import Lineage, TracedColumn

# Entries that a run did not use are kept for other branches: this many, or as many as it did use.
_SPARE_ENTRIES = 1000


class LineageCache:
    """Lineage by a hash of all that it was traced from. With no path, it lasts for one run."""

    def __init__(self, path: str | None = None) -> None:
        self._path = path
        self._used: dict[str, Lineage] = {}

    @cached_property
    def _stored(self) -> dict[str, Lineage]:
        if self._path and os.path.exists(self._path):
            with suppress(LintageError, msgspec.DecodeError):
                return msgspec.json.decode(read_bytes(self._path), type=dict[str, Lineage])
        return {}

    @cached_property
    def _code_hash(self) -> bytes:
        return hashlib.sha256(_code_version()).digest()

    def key(self, *inputs: object) -> str:
        return hashlib.sha256(self._code_hash + msgspec.json.encode(inputs)).hexdigest()[:32]

    def get(self, key: str) -> Lineage | None:
        lineage = self._used.get(key) or self._stored.get(key)
        if lineage:
            self._used[key] = lineage
        return lineage

    def put(self, key: str, lineage: Lineage) -> None:
        self._used[key] = lineage

    def save(self) -> None:
        if not self._path or self._used.keys() <= self._stored.keys():
            return
        spare = [(key, lineage) for key, lineage in self._stored.items() if key not in self._used]
        self._stored = self._used | dict(spare[: max(len(self._used), _SPARE_ENTRIES)])
        # A project that cannot be written to is traced all the same.
        with suppress(LintageError, OSError):
            folder = os.path.dirname(self._path)
            state_folder(os.path.dirname(os.path.dirname(folder)))
            os.makedirs(folder, exist_ok=True)
            replace_file(self._path, msgspec.json.encode(self._stored))


def cache_file(project_folder: str) -> str:
    return os.path.join(project_folder, ".lintage", "cache", "lineage.json")


def _code_version() -> bytes:
    """A value that changes whenever the code that traces does, be it ours or a library's."""
    package = os.path.dirname(os.path.dirname(__file__))
    paths = []
    for folder, _, names in os.walk(package):
        paths += [os.path.join(folder, name) for name in names if name.endswith(".py")]
    for library in ("sqlglot", "jinja2", "regex"):
        spec = find_spec(library)  # Finds it without importing it.
        if spec and spec.origin:
            paths.append(spec.origin)
    # Some installers give every file one date, and a field that an entry lacks decodes as unset.
    version: list[object] = [(Lineage.__struct_fields__, TracedColumn.__struct_fields__)]
    for path in sorted(paths):
        stat = os.stat(path)
        version.append((path, stat.st_mtime_ns, stat.st_size))
    return repr(version).encode()
