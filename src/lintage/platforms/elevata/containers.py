"""Fetching rows from a SQLite file, a PostgreSQL database or a dump."""

import os
import re
from collections.abc import Container, Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import pairwise
from typing import Any

import msgspec

from lintage.errors import LintageError
from lintage.files import MAX_ARTIFACT_BYTES, describe_json_error, read_text
from lintage.platforms.elevata.tables import OLD_COLUMNS, Fetch, R, Row, Schema


class Repository:
    """One consistent view of the tables. `label` is safe to print."""

    def __init__(self, label: str, fetch: Fetch) -> None:
        self.label = label
        self._fetch = fetch

    def rows(self, kind: type[R]) -> list[R]:
        """All the rows of a table, in order of id."""
        try:
            fetched = self._fetch(kind)
        except (msgspec.ValidationError, RecursionError) as error:
            raise self._table_error(kind, str(error)) from error
        try:
            rows: list[R] = msgspec.convert(fetched, list[kind], strict=False)  # type: ignore[valid-type]
        except msgspec.ValidationError as error:
            # msgspec's message ends in " - at `$[ROW][COLUMN]`".
            problem, _, place = str(error).rpartition(" - at ")
            row_index, column_index = map(int, re.findall(r"\d+", place))
            column = kind.__struct_fields__[column_index]
            row_id = fetched[row_index][0]
            message = f"{column} in the row with id {row_id}: {problem}"
            raise self._table_error(kind, message) from error
        for row, next_row in pairwise(rows):
            if row.id == next_row.id:
                raise self._table_error(kind, f"two rows have the id {row.id}")
        return rows

    def _table_error(self, kind: type[Row], problem: str) -> LintageError:
        return LintageError(f"{self.label}: table {kind.table}: {problem}.")


@contextmanager
def open_sqlite(path: str) -> Iterator[Repository]:
    import sqlite3
    from urllib.parse import quote

    address = f"file:{quote(os.path.abspath(path).replace(os.sep, '/'))}?mode=ro"
    try:
        with closing(sqlite3.connect(address, uri=True)) as connection:
            connection.execute("begin")
            yield _database(path, connection, "select name from sqlite_master")
    except sqlite3.Error as error:
        raise LintageError(f"{path}: cannot be read as an elevata database: {error}.") from error


@contextmanager
def open_postgres(url: str) -> Iterator[Repository]:
    from lintage.files.urls import postgres_connection, scrub, secrets_in, without_secrets

    label = without_secrets(url)
    try:
        with postgres_connection(url) as connection:
            connection.execute("set transaction isolation level repeatable read, read only")
            list_tables_sql = "select relname from pg_class where pg_table_is_visible(oid)"
            yield _database(label, connection, list_tables_sql)
    except LintageError:
        raise
    except Exception as error:
        cause = scrub(" ".join(str(error).split()), secrets_in(url))
        raise LintageError(f"{label}: {cause}") from None


@contextmanager
def open_dump(path: str) -> Iterator[Repository]:
    text = read_text(path, MAX_ARTIFACT_BYTES)
    try:
        dumped_rows = msgspec.json.decode(text, type=list[_DumpedRow])
    except (msgspec.DecodeError, RecursionError) as error:
        cause = describe_json_error(error, text)
        raise LintageError(f"{path}: not a whole elevata dump: {cause}.") from error
    by_model: dict[str, list[_DumpedRow]] = {}
    for row in dumped_rows:
        by_model.setdefault(row.model, []).append(row)

    def fetch(kind: type[Row]) -> list[list[Any]]:
        rows = by_model.get(f"metadata.{_model_name(kind)}")
        if not rows:
            return []
        rows.sort(key=lambda row: row.pk if isinstance(row.pk, int) else 0)
        # A dump has no `_id` on foreign keys. Decoding into a struct skips the other fields unread.
        wanted = [name.removesuffix("_id") for name in kind.__struct_fields__[1:]]
        stated = msgspec.json.decode(rows[0].fields, type=dict[str, msgspec.Raw])
        shape = msgspec.defstruct("Fields", _stored_names(path, kind, wanted, stated))
        decode = msgspec.json.Decoder(shape).decode
        return [[row.pk, *msgspec.structs.astuple(decode(row.fields))] for row in rows]

    repository = Repository(path, fetch)
    if not repository.rows(Schema):
        raise LintageError(f"{path}: not an elevata dump: it has no metadata.targetschema rows.")
    yield repository


class _DumpedRow(msgspec.Struct, gc=False):
    model: str
    fields: msgspec.Raw
    pk: Any = None


def _model_name(kind: type[Row]) -> str:
    """Django's name for a table: with one exception, the table's own without underscores."""
    return kind.table.replace("_node_group_key", "_group_key").replace("_", "")


def _database(label: str, connection: Any, list_tables_sql: str) -> Repository:
    tables = {name for (name,) in connection.execute(list_tables_sql)}
    if Schema.table not in tables:
        raise LintageError(f"{label}: not an elevata repository: it has no target_schema table.")

    def fetch(kind: type[Row]) -> Sequence[Sequence[Any]]:
        old_table = f"metadata_{_model_name(kind)}"  # Some were named so before elevata 1.4.2.
        table = old_table if old_table in tables else kind.table
        if table not in tables:
            raise _too_old(label, f"it has no table {table}")
        cursor = connection.execute(f'select * from "{table}" limit 0')
        existing = {column[0] for column in cursor.description}
        names = _stored_names(label, kind, kind.__struct_fields__, existing)
        columns = ", ".join(f'"{name}"' for name in names)
        return list(connection.execute(f'select {columns} from "{table}" order by id').fetchall())

    return Repository(label, fetch)


def _stored_names(
    label: str, kind: type[Row], wanted: Sequence[str], existing: Container[str]
) -> list[str]:
    """The name under which this release of elevata keeps each wanted column."""
    names = [name if name in existing else OLD_COLUMNS.get(name, name) for name in wanted]
    for name in names:
        if name not in existing:
            raise _too_old(label, f"{kind.table} has no {name}")
    return names


def _too_old(label: str, cause: str) -> LintageError:
    return LintageError(f"{label}: not a repository of elevata 1.0 or later: {cause}.")
