"""Telling which parent a table's name means."""

import re
from collections.abc import Iterator, Sequence

from lintage.lineage.inputs import EPHEMERAL, Parent
from lintage.lineage.tracer.relations import Field, Origin, Relation, unknown_relation
from lintage.model.lineage import ColumnRef

_QUOTES = re.compile(r'["`\[\]]')
_FILE = re.compile(r"/|^[@#]|\.(csv|tsv|parquet|json|jsonl|ndjson|xlsx|gz|zst)$", re.IGNORECASE)
_SYSTEM_SCHEMAS = {"information_schema", "pg_catalog", "sys", "system", "account_usage"}
_SYSTEM_PREFIXES = ("pg_", "duckdb_", "sqlite_", "svv_", "stl_", "stv_", "__tables__", EPHEMERAL)

_Path = tuple[str, ...]


class Tables:
    def __init__(self, parents: Sequence[Parent], own: Parent) -> None:
        self.hard_coded: dict[str, None] = {}
        self._parents, self._own = parents, own
        self._relations: dict[str, Relation] = {}
        self._spellings: dict[ColumnRef, str] = {}
        self._by_name: dict[str, list[tuple[_Path, Parent]]] = {}
        for parent in (*parents, own):
            for path in _paths(parent):
                self._by_name.setdefault(path[-1], []).append((path, parent))

    def with_plain_names(self, sql: str) -> str:
        """dbt writes an external source as a path, a function call or a subquery."""
        for number, parent in enumerate(self._parents):
            written = parent.relation_name
            if written and (written.startswith("'") or written.endswith(")")):
                name = f"__external_{number}"
                self._by_name[name] = [((name,), parent)]
                sql = sql.replace(written, f" {name} ")
        return sql

    def relation(self, name: str) -> Relation:
        path = _path(name)
        parent = self._match(path)
        if parent is None:
            if not (_FILE.search(name) or _is_built_in(path)):
                self.hard_coded[name] = None
            return unknown_relation(name)
        if parent is self._own:
            return unknown_relation("itself")
        if parent.unique_id not in self._relations:
            self._relations[parent.unique_id] = _relation(parent)
        return self._relations[parent.unique_id]

    def is_known(self, name: str) -> bool:
        return self._match(_path(name)) is not None

    def has(self, parent: str, key: str) -> bool:
        return key in self._relations[parent].by_name

    def spelling(self, parent: str, name: str) -> ColumnRef:
        """For a column that the parent does not list, the query's first spelling stands."""
        key = name.lower()
        known = self._relations[parent].by_name.get(key)
        return parent, known.name if known else self._spellings.setdefault((parent, key), name)

    def _match(self, path: _Path) -> Parent | None:
        """Either name may leave out the database or the schema."""
        partial = None
        for known, parent in self._by_name.get(path[-1], ()):
            if known == path:
                return parent
            if not partial and known[-len(path) :] == path[-len(known) :]:
                partial = parent
        return partial


def _path(name: str) -> _Path:
    return tuple(_QUOTES.sub("", name).lower().split("."))


def _paths(parent: Parent) -> Iterator[_Path]:
    if parent.relation_name:
        yield _path(parent.relation_name)
    yield _path(".".join(filter(None, (parent.database, parent.schema, parent.identifier))))
    if not parent.relation_name:
        # Older dbt names the CTE for the model, and newer for its alias.
        for name in (parent.identifier, "_".join(parent.unique_id.split(".")[2:])):
            yield (EPHEMERAL + name.lower(),)


def _is_built_in(path: _Path) -> bool:
    return (
        not _SYSTEM_SCHEMAS.isdisjoint(path[:-1])
        or path == ("dual",)
        or path[-1].startswith(_SYSTEM_PREFIXES if len(path) == 1 else "__tables__")
    )


def _relation(parent: Parent) -> Relation:
    names = {name for name, _ in parent.columns}
    fields = []
    for name, data_type in parent.columns:
        # BigQuery's catalog lists a struct's fields beside the struct.
        if "." not in name or name.partition(".")[0] not in names:
            refs = ((parent.unique_id, name),)
            fields.append(Field(name, data_type, refs, True, refs))
    return Relation(fields, [Origin(parent.identifier, parent.unique_id, not parent.complete)])
