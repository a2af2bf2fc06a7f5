"""Carrying breaks downstream: through `*` to further readers, and on to exposures."""

from collections.abc import Mapping, Sequence
from functools import cache

from lintage.diff.records import Change
from lintage.model import Dataset, Exposure, Subject
from lintage.model.column_graph import column_key
from lintage.model.graph import components, reachable
from lintage.model.lineage import ColumnRef
from lintage.model.subjects import children_of


def spread_breaks(
    changes: Sequence[Change], old: Mapping[str, Dataset], new: Mapping[str, Dataset]
) -> None:
    """Add to each change what it breaks or blocks further down, and mark it if it is breaking."""
    _add_inherited_breaks(changes, old)
    # Many changes break the same datasets, so the graph is walked once for them all.
    downstream_of = cache(_downstream_of)
    for change in changes:
        broken = frozenset(new[unique_id] for unique_id in change.affects if unique_id in new)
        exposures, change.blocks = downstream_of(broken)
        change.affects = list(dict.fromkeys(change.affects + exposures))
        change.breaking = change.breaking or bool(change.affects or change.checks)


def _downstream_of(broken: frozenset[Subject]) -> tuple[list[str], list[str]]:
    """The ids of the exposures, and of the datasets, that depend on these subjects."""
    below = reachable(broken, children_of) - broken
    exposures = sorted(subject.unique_id for subject in below if isinstance(subject, Exposure))
    datasets = sorted(subject.unique_id for subject in below if isinstance(subject, Dataset))
    return exposures, datasets


def _add_inherited_breaks(changes: Sequence[Change], old: Mapping[str, Dataset]) -> None:
    """Make each change to a column break all that the changes inherited from it break."""
    by_column = {
        column_key((change.dataset, change.column)): change
        for change in changes
        if change.column and change.kind not in ("added", "logic")
    }
    heirs = _heirs(by_column, old)
    # Heirs come first, so theirs are complete by then. The columns of a cycle come as one group.
    for group in components(by_column, lambda column: heirs.get(column, ())):
        affects: list[str] = []
        checks: list[str] = []
        for column in group:
            for related in (column, *heirs.get(column, ())):
                affects += by_column[related].affects
                checks += by_column[related].checks
        for column in group:
            by_column[column].affects = list(dict.fromkeys(affects))
            by_column[column].checks = list(dict.fromkeys(checks))


def _heirs(
    by_column: Mapping[ColumnRef, Change], old: Mapping[str, Dataset]
) -> dict[ColumnRef, list[ColumnRef]]:
    """For each column, the columns made from it whose changes are inherited."""
    heirs: dict[ColumnRef, list[ColumnRef]] = {}
    for dataset in sorted({change.dataset for change in by_column.values() if change.inherited}):
        lineage = old[dataset].lineage
        if not lineage:
            continue
        for column in lineage.columns:
            heir = column_key((dataset, column.name))
            if heir in by_column:
                for parent in column.parents:
                    heirs.setdefault(column_key(parent), []).append(heir)
    return heirs
