"""Which live checks a change would fail."""

from collections.abc import Iterable

from lintage.checks.datasets import find_dataset
from lintage.checks.types.base import Alteration, Check, datasets_of
from lintage.diff.records import Change
from lintage.errors import LintageError
from lintage.model import Project
from lintage.model.lineage import Lineage


class Guards:
    def __init__(self, checks: Iterable[Check], base: Project, head: Project) -> None:
        self._adapter = head.adapter
        # The checks that read each dataset, with the columns of it that they name.
        self._on: dict[str, list[tuple[Check, set[str]]]] = {}
        for check in (check for check in checks if not check.paused):
            for reference in datasets_of(check):
                if unique_id := _resolve(reference, head, base):
                    named = {name.lower() for on, name in check.columns_named if on == reference}
                    self._on.setdefault(unique_id, []).append((check, named))

    def covers(self, dataset: str) -> bool:
        return dataset in self._on

    def failed_by(self, change: Change, now: Lineage | None) -> list[str]:
        """`now` is the dataset's lineage after the change, or None if it is no longer built."""
        guards = self._on.get(change.dataset, [])
        if now is None or not guards:
            return [check.name for check, _ in guards]
        alteration = Alteration(
            kind=change.kind,
            column=(change.column or "").lower(),
            before=change.before or "",
            after=change.after or "",
            columns=[column.name.lower() for column in now.columns],
            is_open=now.open,
            dialect=self._adapter,
        )
        lost = alteration.column if change.kind in ("removed", "renamed") else None
        return [
            check.name for check, named in guards if lost in named or check.is_failed_by(alteration)
        ]


def _resolve(reference: str, *projects: Project) -> str | None:
    for project in projects:
        try:
            return find_dataset(project, reference).unique_id
        except LintageError:
            continue
    return None
