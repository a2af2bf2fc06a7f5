"""What a comparison finds."""

from typing import Literal

from msgspec import Struct

from lintage.model import Project
from lintage.model.findings import Finding

Kind = Literal[
    "added",
    "removed",
    "renamed",
    "retyped",
    "reordered",
    "grain",
    "key",
    "materialization",
    "query",
]
# The kinds of change after which the old name is gone.
LOSSES = ("removed", "renamed")


class Change(Struct, kw_only=True):
    """A change to a dataset or, with `column`, to one of its columns."""

    dataset: str
    column: str | None = None
    kind: Kind
    before: str | None = None
    after: str | None = None
    breaking: bool = False
    # The ids of what would break.
    affects: list[str] = []
    # The ids of the datasets that could then not be built.
    blocks: list[str] = []
    # The names of the live checks that would fail.
    checks: list[str] = []
    # Whether it only follows from a change upstream, through a `*`.
    inherited: bool = False


class DiffReport(Struct, kw_only=True):
    """How a project differs from an earlier state of it, and what that would break."""

    base: Project
    project: Project
    changes: list[Change]
    # For each dataset whose effect cannot be told, the reason.
    unjudged: dict[str, str]
    # The datasets that may go unjudged.
    allowed: set[str] = set()
    critical_checks: set[str] = set()
    # The findings that the change adds, and those that it fixes.
    added: list[Finding] = []
    fixed: list[Finding] = []
    # Before and after.
    scores: tuple[str | None, str | None] = (None, None)
    notes: list[str] = []
    errors: list[str] = []

    @property
    def exit_code(self) -> int:
        """0 safe, 1 breaking, 2 could not be fully judged."""
        if self.errors or self.unjudged.keys() - self.allowed:
            return 2
        return int(any(change.breaking for change in self.changes))

    @property
    def passed(self) -> bool:
        return self.exit_code == 0
