"""Telling the changes that matter by themselves from those that only repeat one upstream."""

from collections.abc import Iterable

from lintage.diff.records import DATA_CHANGES, LOGIC_CHANGES, Change
from lintage.model import Project
from lintage.model.graph import reachable
from lintage.model.subjects import children_of


class Causes:
    """What some changes do, for each dataset downstream of them."""

    def __init__(self, project: Project, changes: Iterable[Change]) -> None:
        self._upstream: dict[str, list[Change]] = {}
        by_dataset: dict[str, list[Change]] = {}
        for change in changes:
            if not change.inherited and change.dataset in project.subjects:
                by_dataset.setdefault(change.dataset, []).append(change)
        for unique_id, own in by_dataset.items():
            for subject in reachable(children_of(project.subjects[unique_id]), children_of):
                self._upstream.setdefault(subject.unique_id, []).extend(own)

    def explain(self, change: Change) -> bool:
        """Whether it is inherited from one of them, and says nothing that they do not."""
        if not change.inherited:
            return False
        causes = self._upstream.get(change.dataset, [])
        if change.kind in LOGIC_CHANGES and not change.breaking:
            # It has expressions of its own to show, unless the query no longer runs at all.
            return any(change.dataset in cause.affects for cause in causes)
        if change.kind in DATA_CHANGES:
            causes = [cause for cause in causes if cause.kind in DATA_CHANGES]
        if not change.breaking:
            return bool(causes)
        explained = {victim for cause in causes for victim in cause.victims}
        return bool(change.victims) and explained.issuperset(change.victims)


def own_changes(project: Project, changes: list[Change]) -> list[Change]:
    """The changes that a reviewer has to read: all but those which others explain."""
    if not any(change.inherited for change in changes):
        return changes
    causes = Causes(project, changes)
    return [change for change in changes if not causes.explain(change)]
