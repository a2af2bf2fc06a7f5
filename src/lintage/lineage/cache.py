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

# Entries that were not used this time are kept for other branches: this many, or as many as were.
_SPARE = 1000


class LineageCache:
    """With no path, it lasts for one run."""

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
    def _code(self) -> bytes:
        return hashlib.sha256(_code_version()).digest()

    def key(self, *inputs: object) -> str:
        return hashlib.sha256(self._code + msgspec.json.encode(inputs)).hexdigest()[:32]

    def get(self, key: str) -> Lineage | None:
        if found := self._used.get(key) or self._stored.get(key):
            self._used[key] = found
        return found

    def put(self, key: str, lineage: Lineage) -> None:
        self._used[key] = lineage

    def save(self) -> None:
        if not self._path or self._used.keys() <= self._stored.keys():
            return
        spare = [item for item in self._stored.items() if item[0] not in self._used]
        self._stored = self._used | dict(spare[: max(len(self._used), _SPARE)])
        # A project that cannot be written to is traced all the same.
        with suppress(LintageError, OSError):
            folder = os.path.dirname(self._path)
            state_folder(os.path.dirname(os.path.dirname(folder)))
            os.makedirs(folder, exist_ok=True)
            replace_file(self._path, msgspec.json.encode(self._stored))


def cache_file(project_folder: str) -> str:
    return os.path.join(project_folder, ".lintage", "cache", "lineage.json")


def _code_version() -> bytes:
    """Stands for the code that traces: ours and the libraries', without importing them."""
    ours = [
        os.path.join(at, name)
        for at, _, names in os.walk(os.path.dirname(os.path.dirname(__file__)))
        for name in names
        if name.endswith(".py")
    ]
    theirs = [
        spec.origin
        for name in ("sqlglot", "jinja2", "regex")
        if (spec := find_spec(name)) and spec.origin
    ]
    stats = [(path, os.stat(path)) for path in sorted(ours + theirs)]
    # Some installers give every file one date, and a field that an entry lacks decodes as unset.
    shape = Lineage.__struct_fields__, TracedColumn.__struct_fields__
    return repr([shape, *((path, it.st_mtime_ns, it.st_size) for path, it in stats)]).encode()
