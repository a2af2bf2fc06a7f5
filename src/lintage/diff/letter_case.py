"""Names whose letter case changes on DuckDB, which ignores case in SQL and yet stores it.

dbt compares the stored names to the letter, with a contract and with a table that is built.
"""

import re
from collections.abc import Iterator

from lintage.diff.contracts import schema_policy
from lintage.diff.records import Change
from lintage.diff.versions import Versions, lineage_of
from lintage.model import Dataset
from lintage.model.column_graph import column_key
from lintage.model.lineage import ColumnRef, TracedColumn

_ALIAS = r'(?i)\bas\s+"?(\w+)'


class LetterCase:
    """Follows one dataset after another. Parents must come before their children."""

    def __init__(self, versions: Versions) -> None:
        self._versions = versions
        # Each column's stored name, before and after.
        self._respelled: dict[ColumnRef, tuple[str, str]] = {}

    def changes(self, old: Dataset, new: Dataset) -> Iterator[Change]:
        versions = self._versions
        is_rewritten = new.unique_id in versions.rewritten
        if versions.head.adapter != "duckdb" or not (is_rewritten or self._respelled):
            return
        if lineage_of(old).doubtful or lineage_of(new).doubtful:
            return
        old_columns = {column.name.lower(): column for column in lineage_of(old).columns}
        old_aliases, new_aliases = _aliases(old), _aliases(new)
        for column in lineage_of(new).columns:
            if not (old_column := old_columns.get(column.name.lower())):
                continue
            before = self._stored_name(old_column, old_aliases, versions.old, side=0)
            after = self._stored_name(column, new_aliases, versions.new, side=1)
            if before == after:
                continue
            self._respelled[column_key((new.unique_id, column.name))] = before, after
            yield Change(
                dataset=new.unique_id,
                column=before,
                kind="renamed",
                before=before,
                after=after,
                breaks_by_use=True,
                inherited=not is_rewritten,
                affects=[new.unique_id] if self._fails(old, new, after) else [],
            )

    def _stored_name(
        self, column: TracedColumn, aliases: set[str], datasets: dict[str, Dataset], side: int
    ) -> str:
        """A column with no alias is stored as its parent's is, however the query spells it."""
        if column.name in aliases or not (column.copied and column.parents):
            return column.name
        parent_id, name = column_key(column.parents[0])
        if name != column.name.lower() or parent_id not in datasets:
            return column.name
        if spellings := self._respelled.get((parent_id, name)):
            return spellings[side]
        listed = (other.name for other in lineage_of(datasets[parent_id]).columns)
        return next((spelling for spelling in listed if spelling.lower() == name), name)

    def _fails(self, old: Dataset, new: Dataset, name: str) -> bool:
        if new.has_contract and not new.get_column(name):
            return True
        has_table = not self._versions.has_moved(old, new)
        return has_table and schema_policy(old, new) not in (None, "ignore")


def _aliases(dataset: Dataset) -> set[str]:
    return set(re.findall(_ALIAS, dataset.get("raw_code") or ""))
