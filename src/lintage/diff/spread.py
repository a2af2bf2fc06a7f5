"""Carrying breaks downstream: through `*` to further readers, and on to exposures."""

from collections.abc import Mapping, Sequence
from functools import cache

from lintage.diff.records import Change
from lintage.model import Dataset, Exposure, Subject
from lintage.model.column_graph import column_key
from lintage.model.graph import components, reachable
from lintage.model.lineage import ColumnRef


def spread(
    changes: Sequence[Change], was: Mapping[str, Dataset], now: Mapping[str, Dataset]
) -> None:
    _gather_from_heirs(changes, was)

    # Many changes break the same datasets, so the graph is walked once for them all.
    @cache
    def below(broken: frozenset[Subject]) -> tuple[list[str], list[str]]:
        found = reachable(broken, lambda it: it.get("children", ())) - broken
        exposures, datasets = (
            sorted(it.unique_id for it in found if isinstance(it, kind))
            for kind in (Exposure, Dataset)
        )
        return exposures, datasets

    for change in changes:
        exposures, change.blocks = below(frozenset(now[it] for it in change.affects if it in now))
        change.affects = list(dict.fromkeys(change.affects + exposures))
        change.breaking = bool(change.affects or change.checks)


def _gather_from_heirs(changes: Sequence[Change], was: Mapping[str, Dataset]) -> None:
    """A change breaks all that the changes inherited from it break."""
    lost = {
        column_key((it.dataset, it.column)): it
        for it in changes
        if it.column and it.kind != "added"
    }
    heirs: dict[ColumnRef, list[ColumnRef]] = {}
    for dataset in sorted({it.dataset for it in lost.values() if it.inherited}):
        lineage = was[dataset].lineage
        for column in lineage.columns if lineage else ():
            if (ref := column_key((dataset, column.name))) in lost:
                for parent in column.parents:
                    heirs.setdefault(column_key(parent), []).append(ref)
    for group in components(lost, lambda it: heirs.get(it, ())):
        line = [lost[it] for ref in group for it in (ref, *heirs.get(ref, ()))]
        for ref in group:
            lost[ref].affects = list(dict.fromkeys(it for each in line for it in each.affects))
            lost[ref].checks = list(dict.fromkeys(it for each in line for it in each.checks))
