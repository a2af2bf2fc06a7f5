"""The project as last read, read again when its files change."""

import hashlib
import os
import threading
import time
from typing import Any

from msgspec import Struct

from lintage.api.storage import history_location
from lintage.api.views.analysis import Analysis, analyse
from lintage.api.workspace import InputOptions, Workspace
from lintage.errors import LintageError
from lintage.files.urls import is_url

# A database on a server has no file to watch, so it is read again this often.
_REMOTE_SECONDS = 60


class Pulse(Struct):
    """Each token changes when its view has. `problem` says why the project shown is out of date."""

    project: str
    live: str
    problem: str | None


class Session:
    def __init__(self, path: str | None, access: dict[str, Any], options: InputOptions) -> None:
        self._path = path
        self._access = access
        self._options = options
        self._lock = threading.Lock()
        self._problem: str | None = None
        self._watched = Workspace.open(path, **options).watched_files
        self._seen = self._shown = _stamp(self._watched())
        self.analysis: Analysis = analyse(path, access=access, **options)

    def pulse(self) -> Pulse:
        """If the files no longer read, the last good reading stays up."""
        with self._lock:
            try:
                if (stamp := _stamp(self._watched())) != self._seen:
                    self._seen = stamp
                    self.analysis = analyse(self._path, access=self._access, **self._options)
                    self._shown, self._problem = stamp, None
            except LintageError as error:
                self._problem = str(error)
            suite = self.analysis.suite
            history, _ = history_location(suite.path, suite.access.history)
            return Pulse(self._shown, self._shown + _stamp([suite.path, history]), self._problem)


def _stamp(paths: list[str]) -> str:
    return hashlib.sha256(repr(list(map(_state, paths))).encode()).hexdigest()[:16]


def _state(path: str) -> object:
    if is_url(path):
        return time.time() // _REMOTE_SECONDS
    try:
        facts = os.stat(path)
    except OSError:
        return None
    return path, facts.st_mtime_ns, facts.st_size
