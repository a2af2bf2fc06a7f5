"""The project as last read, read again when its files change."""

import gc
import threading

from msgspec import Struct

from lintage.app.views.analysis import Analysis, analyse
from lintage.app.views.project import ProjectView, project_view
from lintage.checks.suite import Access
from lintage.errors import LintageError
from lintage.history.location import history_location
from lintage.workspace.watch import stamp_of
from lintage.workspace.workspace import Workspace, collector_paused


class Pulse(Struct):
    """Each token changes when its view has. `problem` says why the project shown is out of date."""

    project: str
    live: str
    problem: str | None


class Session:
    analysis: Analysis
    project: ProjectView

    def __init__(self, workspace: Workspace, access: Access) -> None:
        self._access = access
        self._lock = threading.Lock()
        self._problem: str | None = None
        self._read(workspace)

    def pulse(self, *, thorough: bool = False) -> Pulse:
        """If the files no longer read, the last good reading stays up."""
        with self._lock:
            try:
                workspace = self._workspace.refreshed(thorough=thorough)
                if workspace is not self._workspace:
                    self._read(workspace)
                    # A project is full of cycles, so only the collector frees the last one.
                    gc.unfreeze()
                    gc.collect()
                    gc.freeze()
            except LintageError as error:
                self._problem = str(error)
            suite = self.analysis.suite
            history, _ = history_location(suite.path, suite.access.history)
            return Pulse(self._shown, self._shown + stamp_of([suite.path, history]), self._problem)

    def _read(self, workspace: Workspace) -> None:
        self._workspace, stamp = workspace, workspace.watch.stamp
        with collector_paused():
            analysis = analyse(workspace, self._access)
            self.analysis, self.project = analysis, project_view(analysis)
        self._shown, self._problem = stamp, None
