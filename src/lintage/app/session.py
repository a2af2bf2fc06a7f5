"""The project as last read, read again when its files change."""

import gc
import threading
from typing import Any

from msgspec import Struct

from lintage.api.storage import history_location
from lintage.app.views.analysis import Analysis, analyse
from lintage.app.views.project import ProjectView, project_view
from lintage.app.watch import Watch, stamp_of
from lintage.errors import LintageError
from lintage.workspace.workspace import InputOptions, Workspace, collector_paused


class Pulse(Struct):
    """Each token changes when its view has. `problem` says why the project shown is out of date."""

    project: str
    live: str
    problem: str | None


class Session:
    analysis: Analysis
    project: ProjectView

    def __init__(
        self, path: str | None, access: dict[str, Any], options: InputOptions, *, sql: bool = False
    ) -> None:
        self._path = path
        self._access = access
        self._options = options
        self._sql = sql
        self._lock = threading.Lock()
        self._problem: str | None = None
        self._read()

    def pulse(self, *, thorough: bool = False) -> Pulse:
        """If the files no longer read, the last good reading stays up."""
        with self._lock:
            try:
                if self._watch.has_changed(thorough=thorough):
                    self._read()
                    # A project is full of cycles, so only the collector frees the last one.
                    gc.unfreeze()
                    gc.collect()
                    gc.freeze()
            except LintageError as error:
                self._problem = str(error)
            suite = self.analysis.suite
            history, _ = history_location(suite.path, suite.access.history)
            return Pulse(self._shown, self._shown + stamp_of([suite.path, history]), self._problem)

    def _read(self) -> None:
        workspace = Workspace.open(self._path, **self._options)
        # Begun before the reading, so that a change during it is not missed.
        self._watch = Watch(workspace.watched_files)
        with collector_paused():
            analysis = analyse(workspace, self._access, sql=self._sql)
            self.analysis, self.project = analysis, project_view(analysis)
        self._shown, self._problem = self._watch.stamp, None
