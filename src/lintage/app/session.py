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
    """What the page polls, to learn when to fetch a view again."""

    # Each of these two tokens changes when its view has.
    project: str
    live: str
    # Why the project shown is out of date.
    problem: str | None


class Session:
    """What the server holds between requests."""

    analysis: Analysis
    project: ProjectView

    def __init__(self, workspace: Workspace, access: Access) -> None:
        self._access = access
        self._lock = threading.Lock()
        self._problem: str | None = None
        self._read(workspace)

    def pulse(self, *, thorough: bool = False) -> Pulse:
        """Read the project again if it has changed. If that fails, the last good one stays up."""
        with self._lock:
            try:
                workspace = self._workspace.refreshed(thorough=thorough)
                if workspace is not self._workspace:
                    self._read(workspace)
                    # A project is full of cycles, so only the collector frees the old one.
                    gc.unfreeze()
                    gc.collect()
                    gc.freeze()
            except LintageError as error:
                self._problem = str(error)
            suite = self.analysis.suite
            history, _ = history_location(suite.path, suite.access.history)
            live_stamp = self._project_stamp + stamp_of([suite.path, history])
            return Pulse(self._project_stamp, live_stamp, self._problem)

    def _read(self, workspace: Workspace) -> None:
        self._workspace = workspace
        stamp = workspace.watch.stamp
        with collector_paused():
            analysis = analyse(workspace, self._access)
            project = project_view(analysis)
            # Neither is replaced until both are ready, since requests read them meanwhile.
            self.analysis = analysis
            self.project = project
        self._project_stamp = stamp
        self._problem = None
