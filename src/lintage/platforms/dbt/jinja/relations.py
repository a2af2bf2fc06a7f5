"""dbt's relations and columns, as templates see them."""

import re
from collections.abc import Callable, Iterator, Mapping
from copy import copy
from typing import Any

from lintage.lineage.inputs import EPHEMERAL_PREFIX, Parent
from lintage.platforms.dbt.jinja.limits import Sized, doubt

_PARTS = ("database", "schema", "identifier")
_BACKTICK_ADAPTERS = {"bigquery", "spark", "databricks", "clickhouse", "mysql"}
_UNQUOTED_ADAPTERS = {"snowflake", "spark"}
_DEFAULT_STRING_SIZE = 256
_T_SQL = {
    "STRING": "VARCHAR(8000)",
    "TIMESTAMP": "DATETIME2(6)",
    "INTEGER": "INT",
    "BOOLEAN": "BIT",
}
# What each adapter calls dbt's generic types, where it has another name for them.
_TYPE_LABELS = {
    "bigquery": {"TEXT": "STRING", "FLOAT": "FLOAT64", "INTEGER": "INT64"},
    "trino": {"STRING": "VARCHAR", "FLOAT": "DOUBLE"},
    "athena": {"STRING": "VARCHAR", "TEXT": "VARCHAR"},
    "spark": {},
    "databricks": {"LONG": "BIGINT"},
    **dict.fromkeys(("sqlserver", "fabric", "synapse"), _T_SQL),
}


def quote(adapter: str, name: object) -> str:
    return f"`{name}`" if adapter in _BACKTICK_ADAPTERS else f'"{name}"'


class Relation(Sized, Mapping[str, Any]):
    """The name of a table or view, as `ref`, `source` and `this` give it.

    It is a mapping with a `metadata` key, since that is how macros recognize a relation.
    """

    def __init__(self, adapter: str, path: list[str | None], type: str | None = None) -> None:
        self._adapter = adapter
        self.database, self.schema, self.identifier = path
        self.type = type
        self._shown = dict.fromkeys(_PARTS, True)
        self._quoted = dict.fromkeys(_PARTS, adapter not in _UNQUOTED_ADAPTERS)
        self._text: str | None = None  # As dbt wrote it. Any change to the relation clears it.

    def _parts(self) -> object:
        return self._path()

    def _path(self) -> list[str | None]:
        return [self.database, self.schema, self.identifier]

    def __getitem__(self, key: str) -> Any:
        if key == "metadata":
            return {"type": "BaseRelation"}
        if key == "path":
            return dict(zip(_PARTS, self._path(), strict=True))
        aliases = {"name": self.identifier, "table": self.identifier}
        kinds = {f"is_{kind}": self.type == kind for kind in ("table", "view", "cte")}
        bigquery_aliases = {"project": self.database, "dataset": self.schema}
        return {**aliases, **kinds, **bigquery_aliases, **self["path"]}[key]

    def __iter__(self) -> Iterator[str]:
        return iter(("metadata", "path"))

    def __len__(self) -> int:
        return 2

    def __hash__(self) -> int:
        return hash(self.render())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Relation) and self.render() == other.render()

    def __repr__(self) -> str:
        return self.render()

    def render(self) -> str:
        if self._text:
            return self._text
        return ".".join(
            self.quoted(name) if self._quoted[part] else str(name)
            for part, name in zip(_PARTS, self._path(), strict=True)
            if name and self._shown[part]
        )

    def quoted(self, identifier: str) -> str:
        return quote(self._adapter, identifier)

    def include(self, **parts: bool) -> "Relation":
        return self._with(_shown=self._shown | parts)

    def quote(self, **parts: bool) -> "Relation":
        return self._with(_quoted=self._quoted | parts)

    def replace_path(self, **parts: str | None) -> "Relation":
        return self._with(**{part: parts[part] for part in _PARTS if part in parts})

    def incorporate(self, path: Any = None, type: str | None = None) -> "Relation":
        return self.replace_path(**(path or {}))._with(type=type or self.type)

    def without_identifier(self) -> "Relation":
        return self._with(identifier=None)

    def information_schema(self, view_name: str | None = None) -> str:
        within = self.without_identifier().include(schema=self._adapter == "bigquery")
        return ".".join(filter(None, (within.render(), "INFORMATION_SCHEMA", view_name)))

    def _with(self, **changes: Any) -> "Relation":
        changed = copy(self)
        vars(changed).update(changes, _text=None)
        return changed


def relation_of(adapter: str, parent: Parent, *, ephemeral: bool = False) -> Relation:
    if ephemeral:
        relation = Relation(adapter, [None, None, EPHEMERAL_PREFIX + parent.identifier], "cte")
        relation._text = relation.identifier
        return relation
    relation = Relation(adapter, [parent.database, parent.schema, parent.identifier])
    if text := parent.relation_name:
        relation._text = text
        for part, name in zip(_PARTS, relation._path(), strict=True):
            relation._quoted[part] = quote(adapter, name) in text
    return relation


class Relations:
    """`api.Relation`."""

    def __init__(self, adapter: str) -> None:
        self._adapter = adapter

    def create(
        self,
        database: str | None = None,
        schema: str | None = None,
        identifier: str | None = None,
        type: str | None = None,
        quote_policy: dict[str, bool] | None = None,
    ) -> Relation:
        path = [None if part is None else str(part) for part in (database, schema, identifier)]
        return Relation(self._adapter, path, type).quote(**(quote_policy or {}))

    def add_ephemeral_prefix(self, name: str) -> str:
        return EPHEMERAL_PREFIX + name


class Column(Sized):
    def __init__(
        self,
        adapter: str,
        name: str,
        dtype: str | None,
        guess_type: Callable[[object, str], str] | None = None,
    ) -> None:
        """`guess_type` makes up a type that is not known, from the column and a reason."""
        self._adapter = adapter
        self._guess_type = guess_type
        self._type = dtype
        self.name = self.column = name
        self.quoted = quote(adapter, name)

    def _parts(self) -> object:
        return self.quoted

    def __repr__(self) -> str:
        return f"<Column {self.name}>"

    @property
    def data_type(self) -> str:
        if self._type is None:
            reason = f"it asks the type of the column {self.name}, which is not known"
            if self._guess_type:
                return self._guess_type(self, reason)
            doubt(reason)
        return self._type or Columns(self._adapter).translate_type("string")

    @property
    def dtype(self) -> str:
        return self.data_type.partition("(")[0]

    def is_string(self) -> bool:
        return self._type_matches(r"text|string|n?(var)?char|character( varying)?")

    def is_integer(self) -> bool:
        return self._type_matches(r"u?(tiny|small|big|huge)?(int(eger|\d+)?|serial)")

    def is_float(self) -> bool:
        return self._type_matches(r"real|float\d*|double( precision)?")

    def is_numeric(self) -> bool:
        return self._type_matches(r"(big)?numeric|decimal|number")

    def is_number(self) -> bool:
        return self.is_integer() or self.is_float() or self.is_numeric()

    def string_size(self) -> int:
        size = re.search(r"\((\d+)\)", self.data_type)
        return int(size[1]) if size else _DEFAULT_STRING_SIZE

    def literal(self, value: object) -> str:
        return f"{value}::{self.data_type}"

    def _type_matches(self, pattern: str) -> bool:
        return re.fullmatch(pattern, self.dtype.lower()) is not None


class Columns:
    """`api.Column`."""

    def __init__(self, adapter: str) -> None:
        self._adapter = adapter

    def __call__(self, column: str, dtype: str, *sizes: Any, **named_sizes: Any) -> Column:
        given = ",".join(str(size) for size in (*sizes, *named_sizes.values()) if size is not None)
        return Column(self._adapter, str(column), f"{dtype}({given})" if given else str(dtype))

    def create(self, name: str, label_or_dtype: str) -> Column:
        return self(name, self.translate_type(label_or_dtype))

    def from_description(self, name: str, raw_data_type: str) -> Column:
        return self(name, raw_data_type)

    def translate_type(self, dtype: str) -> str:
        return _TYPE_LABELS.get(self._adapter, {"STRING": "TEXT"}).get(dtype.upper(), dtype)

    def string_type(self, size: int) -> str:
        return "string" if self._adapter == "bigquery" else f"character varying({size})"

    def numeric_type(self, dtype: str, precision: Any, scale: Any) -> str:
        if precision is None or scale is None or self._adapter == "bigquery":
            return dtype
        name = "decimal" if self._adapter in ("spark", "databricks") else dtype
        return f"{name}({precision},{scale})"
