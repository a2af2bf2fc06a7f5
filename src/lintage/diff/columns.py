"""The differences between two traced versions of one dataset."""

from collections.abc import Iterator

from lintage.diff.records import Change
from lintage.lineage.types import compare_types
from lintage.model.column_graph import column_key
from lintage.model.lineage import Lineage, TracedColumn


def column_changes(
    dataset: str, old: Lineage, new: Lineage, adapter: str | None
) -> Iterator[Change]:
    """Only what is certain: a column is not gone from a version that may have further ones."""
    was, now = ({it.name.lower(): it for it in side.columns} for side in (old, new))
    added = [] if old.open else [it for name, it in now.items() if name not in was]
    by_origin = {_origin(it): it for it in reversed(added) if it.parents}
    renamed = set()
    for name, column in was.items():
        if name in now:
            before, after = column.type, now[name].type
            if before and after and compare_types(before, after, adapter):
                yield Change(
                    dataset=dataset, column=column.name, kind="retyped", before=before, after=after
                )
        elif new.open:
            continue
        elif successor := by_origin.pop(_origin(column), None):
            renamed.add(successor.name)
            yield Change(
                dataset=dataset,
                column=column.name,
                kind="renamed",
                before=column.name,
                after=successor.name,
            )
        else:
            yield Change(dataset=dataset, column=column.name, kind="removed", before=column.type)
    for column in added:
        if column.name not in renamed:
            yield Change(dataset=dataset, column=column.name, kind="added", after=column.type)
    if not (old.open or new.open) and [it for it in was if it in now] != [
        it for it in now if it in was
    ]:
        yield Change(dataset=dataset, kind="reordered")


def moved(old: Lineage, new: Lineage) -> bool:
    """Whether any position is gone, or holds another of the columns that remain."""
    was, now = ([it.name.lower() for it in side.columns] for side in (old, new))
    kept = set(was) & set(now)
    return [it if it in kept else None for it in was] != [it if it in kept else None for it in now]


def _origin(column: TracedColumn) -> object:
    return frozenset(map(column_key, column.parents)), column.copied
