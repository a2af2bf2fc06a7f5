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


class Change(Struct, kw_only=True):
    """A change to a dataset or, with `column`, to one of its columns.

    `affects` are the ids of what would break; `blocks` those of the datasets that could then not be
    built; `checks` the names of live checks that would fail. `inherited` marks a change that only
    follows from one upstream, through a `*`.
    """

    dataset: str
    column: str | None = None
    kind: Kind
    before: str | None = None
    after: str | None = None
    breaking: bool = False
    affects: list[str] = []
    blocks: list[str] = []
    checks: list[str] = []
    inherited: bool = False


class DiffReport(Struct, kw_only=True):
    """`unjudged` gives the reason for each dataset whose effect cannot be told."""

    base: Project
    project: Project
    changes: list[Change]
    unjudged: dict[str, str]
    allowed: set[str] = set()
    critical_checks: set[str] = set()
    added: list[Finding] = []
    fixed: list[Finding] = []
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
