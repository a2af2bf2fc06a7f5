"""Adding the columns that a query, a seed's file or the catalog has."""

import re

from lintage.files.yaml_edit.document import Unsafe
from lintage.model import Dataset, Snapshot, Source, normalize_name
from lintage.model.lineage import TracedColumn
from lintage.platforms.dbt.fixes.entry import Entry, is_templated, listed_columns
from lintage.platforms.dbt.fixes.plan import Plan
from lintage.platforms.dbt.lineage import snapshot_columns

# What a catalog says in place of a type that it cannot spell.
_NOT_TYPES = ("array", "user-defined", "record", "struct", "unknown")
_JINJA = re.compile(r"(?s)\{\{.*?\}\}|\{%.*?%\}")


def add_columns(plan: Plan, entry: Entry) -> None:
    """Add each column that the dataset has and its entry does not list."""
    dataset = entry.dataset
    declared = entry.columns()
    try:
        if any(map(is_templated, declared)):
            raise Unsafe("one of its columns' names is Jinja")
        columns = _actual_columns(plan, dataset)
    except Unsafe as refusal:
        plan.leave(dataset.display_name, None, f"columns not listed: {refusal}")
        return
    # A dotted name is a field of a struct, and stands for it.
    known = {*declared, *(name.partition(".")[0] for name in declared)}
    if isinstance(dataset, Snapshot):  # No rule asks anyone to describe these.
        known.update(map(normalize_name, snapshot_columns(dataset)))
    missing = [column for column in columns if normalize_name(column.name) not in known]
    if not missing:
        return

    # A column that the model lists can only be missing because this version excludes it.
    excluded = listed_columns(entry.node)
    has_contract = entry.has_contract
    speller = _NameSpeller(plan, dataset)
    for column in missing:
        name = normalize_name(column.name)
        if name in known:
            continue
        known.add(name)
        item = speller.item(column.name)
        with plan.trying("column", entry.document, dataset.display_name, str(item["name"])):
            if is_templated(column.name) or not name:
                raise Unsafe("dbt would not read its name as it is")
            if name in excluded:
                raise Unsafe("the version leaves it out, though it has it")
            if has_contract:
                item["data_type"] = _contract_type(column)
            entry.document.append(entry.own_node, ["columns"], item)


def _contract_type(column: TracedColumn) -> str:
    if not column.type or column.type.lower() in _NOT_TYPES:
        raise Unsafe("the contract needs its data_type, which is not certain")
    return column.type.lower() if column.type.isupper() else column.type


def _actual_columns(plan: Plan, dataset: Dataset) -> tuple[TracedColumn, ...]:
    """The dataset's columns, from its lineage or else the catalog. Raises `Unsafe` if unsure."""
    if doubt := plan.doubts.get(dataset):
        raise Unsafe(doubt)
    lineage = plan.exact_lineage(dataset)
    if lineage and lineage.is_complete:
        return lineage.columns
    built = dataset.catalog_columns
    if not built:
        if dataset.lineage is None or isinstance(dataset, Source):
            raise Unsafe("it is in no catalog. Run `dbt docs generate`")
        reason = dataset.lineage.reason or "is not traced in full"
        raise Unsafe(f"it is in no catalog, and {reason}")
    if dataset in plan.changed_since_catalog:
        raise Unsafe("it may have changed since the catalog was made. Run `dbt docs generate`")
    # Types are left out: those of the last build are not certain to be those of the next.
    return tuple(TracedColumn(column.name) for column in built)


class _NameSpeller:
    """Writes a name so that dbt, and the warehouse after it, take it for the same column."""

    def __init__(self, plan: Plan, dataset: Dataset) -> None:
        self._adapter = plan.project.adapter
        self._prefers_upper_case = plan.habits.prefers_upper_case
        sql = _JINJA.sub("", getattr(dataset, "raw_code", None) or "")
        # The names whose letter case is known to be the warehouse's: quoted, or in the catalog.
        self._exact_names = set(re.findall(r'"([^"]+)"', sql))
        for related in (dataset, *dataset.parents):
            if isinstance(related, Dataset):
                self._exact_names.update(column.name for column in related.catalog_columns or ())

    def item(self, name: str) -> dict[str, object]:
        """The column's item for a `columns` list."""
        if self._needs_quotes(name):
            return {"name": name, "quote": True}
        if self._adapter == "snowflake" and name.isupper() and not self._prefers_upper_case:
            return {"name": name.lower()}
        return {"name": name}

    def _needs_quotes(self, name: str) -> bool:
        if not name.replace("$", "_").isidentifier():
            return True
        # These warehouses change the letter case of a name that has no quotes.
        if self._adapter == "snowflake":
            return name != name.upper() and name in self._exact_names
        if self._adapter == "postgres":
            return name != name.lower() and name in self._exact_names
        return False
