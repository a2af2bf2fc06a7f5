"""DuckDB: a database file, or Parquet and CSV files."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from threading import Timer
from typing import Any

import duckdb

from lintage.checks.warehouses import csv_faults
from lintage.checks.warehouses.base import ColumnRow, Warehouse, WarehouseError
from lintage.checks.warehouses.datafiles import SUFFIXES, is_csv, padded_reader, reader, summary
from lintage.checks.warehouses.folders import Folder, matching
from lintage.checks.warehouses.measures import Measure
from lintage.checks.warehouses.quoting import identifier, literal
from lintage.checks.warehouses.tables import Gone, Relation, Table, TableColumn, Unreadable, is_call
from lintage.files import short_path
from lintage.files.urls import is_url, without_secrets

_CALL = "its external_location is SQL, which is not run. Check a model that selects from it"


class Engine(Warehouse):
    dialect = "duckdb"
    _folder: Folder | None = None

    def _connect(self) -> None:
        target = ":memory:"
        if self.connection.database not in (None, "", target):
            if re.match(r"\w\w+:", self.connection.database or ""):
                raise ValueError("only local files are supported, and not MotherDuck or a URL.")
            path = Path(self.connection.database or "").expanduser().absolute()
            if not path.exists():
                raise FileNotFoundError(f"{self.connection.database} does not exist.")
            if path.is_dir() or path.name.lower().endswith(SUFFIXES):
                self._folder = Folder(path)
            else:
                target = str(path)
        self._session = duckdb.connect(
            target, read_only=target != ":memory:", config={"autoinstall_known_extensions": False}
        )
        self._execute("SET TimeZone = 'UTC'; SET enable_progress_bar = false")
        if folder := self.connection.options.get("file_search_path"):
            self._execute(f"SET file_search_path = {literal(folder)}")
        for other in self.connection.options.get("attach") or ():
            alias = f" AS {identifier(other['alias'])}" if other.get("alias") else ""
            kind = f", TYPE {identifier(other['type'])}" if other.get("type") else ""
            self._execute(f"ATTACH IF NOT EXISTS {literal(other['path'])}{alias} (READ_ONLY{kind})")
        [(self._current, attached)] = self._execute(
            "SELECT current_database(), list(database_name) FILTER (NOT internal)"
            " FROM duckdb_databases()"
        )
        self._attached: dict[str, str] = {name.lower(): name for name in attached}
        self.connection.schema = self.connection.schema or "main"

    def close(self) -> None:
        self._session.close()

    def _execute(self, sql: str) -> Sequence[Sequence[Any]]:
        timer = Timer(self.timeout, self._session.interrupt)
        timer.daemon = True
        timer.start()
        try:
            return self._session.execute(sql).fetchall()
        except duckdb.InterruptException:
            raise self._timed_out() from None
        except duckdb.Error as error:
            raise RuntimeError(summary(str(error))) from None
        finally:
            timer.cancel()

    def _database(self, name: str | None) -> str | None:
        # A database is named after its file, which may be a renamed copy.
        return self._attached.get((name or "").lower(), self._current)

    def _columns(self, database: str | None, relations: Sequence[Relation]) -> Iterator[ColumnRow]:
        database = database or self._current
        here = f"database_name = {literal(database)}"
        wanted = set(map(self._folded, relations))
        # The catalog has a view's columns as they were when it was made, so views are bound anew.
        listed = self.query(f"SELECT schema_name, view_name FROM duckdb_views() WHERE {here}")
        views = {
            identifier(database, schema, name): (schema, name)
            for schema, name in listed
            if (schema.lower(), name.lower()) in wanted
        }
        for source, columns in self._halving(list(views), self._describe).items():
            if isinstance(columns, Unreadable):
                self._faults[views[source]] = columns.reason
            else:
                yield from ((*views[source], *column) for column in columns)
        if len(views) < len(wanted):
            described = set(views.values())
            for schema, table, column, kind in self.query(
                "SELECT schema_name, table_name, column_name, data_type FROM duckdb_columns()"
                f" WHERE {here} ORDER BY column_index"
            ):
                if (schema, table) not in described:
                    yield schema, table, column, kind

    def tables(self, relations: Iterable[Relation]) -> dict[Relation, Table | Gone | Unreadable]:
        found: dict[Relation, Table | Gone | Unreadable] = {}
        stored, files = [], {}
        for relation in relations:
            location = relation.location or (self._folder and self._folder.locate(relation))
            try:
                if not location:
                    stored.append(relation)
                elif is_call(location):
                    found[relation] = Unreadable(_CALL)
                elif is_url(location):
                    files[relation] = location
                elif not (paths := matching(location)):
                    found[relation] = Gone()
                elif is_csv(location) and csv_faults.has_sep_line(paths[0]):
                    found[relation] = Unreadable(f"{short_path(paths[0])}: {csv_faults.SEP_LINE}")
                else:
                    files[relation] = location
            except OSError as error:
                found[relation] = Unreadable(f"{location}: {error.strerror}")
        described = self._halving(list(set(files.values())), self._describe_files)
        for relation, location in files.items():
            if isinstance(columns := described[location], Unreadable):
                found[relation] = Unreadable(f"{_shown(location)}: {columns.reason}")
            else:
                exact = Relation(None, relation.schema, relation.name, True, location)
                found[relation] = Table(exact, columns, typed=all(it.type for it in columns))
        return found | super().tables(stored)

    def last_altered(self, tables: Sequence[Table]) -> dict[Table, datetime]:
        return {
            table: datetime.fromtimestamp(max(map(os.path.getmtime, files)), UTC)
            for table in tables
            if table.relation.location and (files := matching(table.relation.location))
        }

    def _verify(self, table: Table, measure: Measure) -> None:
        for reading in measure.readings(table):
            location = reading.table.relation.location or ""
            if is_csv(location) and (fault := csv_faults.misread(self.query, location, reading)):
                raise WarehouseError(f"{_shown(location)}: {fault}")

    def _describe_files(
        self, locations: Sequence[str]
    ) -> Iterator[tuple[TableColumn, ...] | Unreadable]:
        """The columns of each file, or why those that DuckDB gives are not to be trusted."""
        texts = list(filter(is_csv, locations))
        described = self._describe([*map(reader, locations), *map(padded_reader, texts)])
        padded = dict(zip(texts, described[len(locations) :], strict=True))
        for location, columns in zip(locations, described, strict=False):
            rows: int | str = 1
            if location in padded:
                # To make ragged rows fit, DuckDB skips lines or takes each line as one field.
                ragged = list(dict(columns)) != list(dict(padded[location]))
                rows = csv_faults.RAGGED if ragged else csv_faults.layout(self.query, location)
            if isinstance(rows, str):
                yield Unreadable(rows)
            else:
                yield tuple(TableColumn(name, kind if rows else None) for name, kind in columns)

    def _describe(self, sources: Sequence[str]) -> list[list[tuple[str, str]]]:
        """The columns of each view or file, in one query."""
        queries = [
            f"SELECT {index}, list((column_name, column_type)) FROM (DESCRIBE FROM {source})"
            for index, source in enumerate(sources)
        ]
        return [columns for _, columns in self.query(f"{_union(queries)} ORDER BY 1")]


def _shown(location: str) -> str:
    return without_secrets(location) if is_url(location) else short_path(location)


def _union(queries: Sequence[str]) -> str:
    """Nested evenly, since a long chain passes DuckDB's limit on depth."""
    if not (half := len(queries) // 2):
        return queries[0]
    return f"({_union(queries[:half])}) UNION ALL ({_union(queries[half:])})"
