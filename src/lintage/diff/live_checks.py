"""Which live checks a change would fail."""

from collections.abc import Iterable

from msgspec import Struct

from lintage.checks.datasets import find_dataset
from lintage.checks.types.base import Alteration, Check, datasets_of
from lintage.diff.records import LOSSES, Change
from lintage.errors import LintageError
from lintage.model import Project
from lintage.model.lineage import Lineage


class _Reader(Struct):
    """A check that reads a dataset, and the columns of that dataset which it names."""

    check: Check
    columns: set[str]


class LiveChecks:
    """The checks that are not paused, by the datasets that they read."""

    def __init__(self, checks: Iterable[Check], base: Project, head: Project) -> None:
        self._adapter = head.adapter
        self._readers: dict[str, list[_Reader]] = {}
        for check in checks:
            if check.paused:
                continue
            for reference in datasets_of(check):
                if unique_id := _find_id(reference, head, base):
                    columns = {
                        name.lower() for owner, name in check.columns_named if owner == reference
                    }
                    self._readers.setdefault(unique_id, []).append(_Reader(check, columns))

    def cover(self, dataset: str) -> bool:
        return dataset in self._readers

    def failed_by(self, change: Change, lineage: Lineage | None) -> list[str]:
        """The names of the checks that a change would fail.

        `lineage` is the dataset's after the change, or None if it is no longer built.
        """
        readers = self._readers.get(change.dataset, [])
        if lineage is None or not readers:
            return [reader.check.name for reader in readers]
        alteration = Alteration(
            kind=change.kind,
            column=(change.column or "").lower(),
            before=change.before or "",
            after=change.after or "",
            columns=[column.name.lower() for column in lineage.columns],
            is_open=lineage.open,
            dialect=self._adapter,
        )
        lost_column = alteration.column if change.kind in LOSSES else None
        return [
            reader.check.name
            for reader in readers
            if lost_column in reader.columns or reader.check.is_failed_by(alteration)
        ]


def _find_id(reference: str, *projects: Project) -> str | None:
    """The id of the dataset that a check names, in the first project that has it."""
    for project in projects:
        try:
            return find_dataset(project, reference).unique_id
        except LintageError:
            continue
    return None
