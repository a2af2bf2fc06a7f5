"""Columns, as YAML describes them."""

from typing import Any

from lintage.platforms.dbt.parsing.document import Document, Path
from lintage.platforms.dbt.parsing.records import listed

# A column and the path to it.
Column = tuple[Path, dict[str, Any]]

_NOT_COPIED = frozenset({"tests", "data_tests", "config", "meta", "tags"})


def columns_of(entry: dict[str, Any], path: Path) -> list[Column]:
    columns = enumerate(entry.get("columns") or ())
    return [((*path, "columns", position), column) for position, column in columns]


def column_records(document: Document, columns: list[Column]) -> dict[str, Any]:
    records = {}
    for path, column in columns:
        record = {
            key: value
            for key, value in column.items()
            if key not in _NOT_COPIED and value is not None
        }
        if "description" in record:
            record["description"] = document.description(column, path)
        if "config" in column or "meta" in column or "tags" in column:
            record |= {"meta": meta_of(column), "tags": tags_of(column)}
        records[column["name"]] = record
    return records


def meta_of(*entries: dict[str, Any]) -> dict[Any, Any]:
    """The entries' `meta`, at the top or under `config`. A later one wins."""
    meta: dict[Any, Any] = {}
    for entry in entries:
        meta |= entry.get("meta") or {}
        meta |= (entry.get("config") or {}).get("meta") or {}
    return meta


def tags_of(*entries: dict[str, Any]) -> list[str]:
    """The entries' tags, at the top or under `config`."""
    holders = [holder for entry in entries for holder in (entry, entry.get("config") or {})]
    return sorted({tag for holder in holders for tag in listed(holder.get("tags"))})
