"""Adding the columns that a query, a seed's file or the catalog has."""

import os
import posixpath
import re

from lintage.files.yaml_edit.document import Unsafe
from lintage.model import Dataset, Snapshot, Source, normalize_name
from lintage.model.lineage import TracedColumn
from lintage.platforms.dbt.fixes.entry import Entry, is_templated, listed_columns
from lintage.platforms.dbt.fixes.plan import OUTDATED, Plan
from lintage.platforms.dbt.lineage import snapshot_columns

# What a catalog says in place of a type that it cannot spell.
_NOT_TYPES = ("array", "user-defined", "record", "struct", "unknown")
_JINJA = re.compile(r"(?s)\{\{.*?\}\}|\{%.*?%\}")


def add_columns(plan: Plan, entry: Entry) -> None:
    dataset, declared = entry.dataset, entry.columns()
    try:
        if any(map(is_templated, declared)):
            raise Unsafe("one of its columns' names is Jinja")
        columns = _columns_of(plan, dataset)
    except Unsafe as refusal:
        plan.leave(dataset.display_name, None, f"columns not listed: {refusal}")
        return
    # A dotted name is a field of a struct, and stands for it.
    known = {*declared, *(it.partition(".")[0] for it in declared)}
    if isinstance(dataset, Snapshot):  # No rule asks anyone to describe these.
        known.update(map(normalize_name, snapshot_columns(dataset)))
    if not (missing := [it for it in columns if normalize_name(it.name) not in known]):
        return
    excluded, has_contract = listed_columns(entry.node), entry.has_contract
    names = _Names(plan, dataset)
    for column in missing:
        if normalize_name(column.name) in known:
            continue
        known.add(normalize_name(column.name))
        item = names.item(column.name)
        with plan.trying("column", entry.document, dataset.display_name, str(item["name"])):
            if is_templated(column.name) or not normalize_name(column.name):
                raise Unsafe("dbt would not read its name as it is")
            if normalize_name(column.name) in excluded:
                raise Unsafe("the version leaves it out, though it has it")
            if has_contract:
                if not column.type or column.type.lower() in _NOT_TYPES:
                    raise Unsafe("the contract needs its data_type, which is not certain")
                item["data_type"] = column.type.lower() if column.type.isupper() else column.type
            entry.document.append(entry.own, ["columns"], item)


def _columns_of(plan: Plan, dataset: Dataset) -> tuple[TracedColumn, ...]:
    if dataset in plan.outdated:
        raise Unsafe(OUTDATED)
    if (lineage := plan.lineage(dataset)) and lineage.is_complete:
        return lineage.columns
    if not (built := dataset.catalog_columns):
        if dataset.lineage is None or isinstance(dataset, Source):
            raise Unsafe("it is in no catalog. Run `dbt docs generate`")
        raise Unsafe(
            f"it is in no catalog, and {dataset.lineage.reason or 'is not traced in full'}"
        )
    if not isinstance(dataset, Source):
        made = os.stat(os.path.join(os.path.dirname(plan.project.path), "catalog.json")).st_mtime
        path = posixpath.normpath(dataset.original_file_path)
        # A snapshot may be defined in the YAML that a fix has just changed.
        if not path.endswith((".yml", ".yaml")) and plan.files.modified[path] > made:
            raise Unsafe("it has changed since the catalog was made. Run `dbt docs generate`")
    # The type is that of the last build, which is not certain to be that of the next.
    return tuple(TracedColumn(it.name) for it in built)


class _Names:
    """Writes a name so that dbt, and the warehouse after it, take it for the same column."""

    def __init__(self, plan: Plan, dataset: Dataset) -> None:
        self._adapter, self._upper_case = plan.project.adapter, plan.habits.upper_case
        sql = _JINJA.sub("", getattr(dataset, "raw_code", None) or "")
        # The names whose letter case is known to be the warehouse's own.
        self._exact = set(re.findall(r'"([^"]+)"', sql)) | {
            column.name
            for it in (dataset, *dataset.parents)
            if isinstance(it, Dataset)
            for column in it.catalog_columns or ()
        }

    def item(self, name: str) -> dict[str, object]:
        natural = {"snowflake": name.upper(), "postgres": name.lower()}.get(self._adapter or "")
        if not name.replace("$", "_").isidentifier() or (
            natural not in (None, name) and name in self._exact
        ):
            return {"name": name, "quote": True}
        if self._adapter == "snowflake" and name.isupper() and not self._upper_case:
            return {"name": name.lower()}
        return {"name": name}
