"""Where datasets' present state is read from: a warehouse, or dbt's catalog of one."""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Protocol

from lintage.checks.datasets import is_in_warehouse, relation_of
from lintage.checks.quantities import parse_time, show
from lintage.checks.warehouses.base import Warehouse
from lintage.checks.warehouses.tables import Gone, Table, TableColumn, Unreadable
from lintage.errors import LintageError
from lintage.model import Dataset, Project
from lintage.platforms.reader import Catalog

Found = Table | Gone | Unreadable

_EPHEMERAL = Unreadable("it is ephemeral, so it is not in the warehouse")


class Source(Protocol):
    @property
    def dialect(self) -> str | None: ...

    @property
    def warehouse(self) -> Warehouse:
        """The open warehouse. Raises `LintageError` if there is none, or it cannot be reached."""

    def tables(self, datasets: Iterable[Dataset]) -> dict[Dataset, Found]: ...

    def notes(self, now: float) -> list[str]: ...

    def close(self) -> None: ...


class LiveSource:
    """Reads a warehouse. It connects on first use, so that checks on builds alone need none."""

    def __init__(self, project: Project, connect: Callable[[], Warehouse]) -> None:
        self._project = project
        self._connect = connect

    @cached_property
    def _attempt(self) -> Warehouse | LintageError:
        """The outcome of connecting. A failure is kept too, so that it is not tried again."""
        try:
            return self._connect()
        except LintageError as error:
            return error

    @property
    def warehouse(self) -> Warehouse:
        if isinstance(self._attempt, LintageError):
            raise LintageError(str(self._attempt))
        return self._attempt

    @property
    def dialect(self) -> str:
        return self.warehouse.dialect

    def tables(self, datasets: Iterable[Dataset]) -> dict[Dataset, Found]:
        wanted = list(datasets)
        if not wanted:
            return {}
        files = self.warehouse.dialect == "duckdb"
        relations = {
            dataset: relation_of(self._project, dataset, files=files)
            for dataset in wanted
            if is_in_warehouse(dataset)
        }
        found = self.warehouse.tables(relations.values())
        return {
            dataset: found[relations[dataset]] if dataset in relations else _EPHEMERAL
            for dataset in wanted
        }

    def notes(self, now: float) -> list[str]:
        return []

    def close(self) -> None:
        # Reading `self._attempt` would connect, if nothing has yet.
        attempt = vars(self).pop("_attempt", None)
        if isinstance(attempt, Warehouse):
            attempt.close()


class CatalogSource:
    """Reads schemas from a catalog file, with no warehouse."""

    def __init__(self, project: Project, catalog: Catalog) -> None:
        self._project = project
        self._catalog = catalog
        self.dialect = project.adapter
        self._is_complete = catalog.is_complete_for(project)

    @property
    def warehouse(self) -> Warehouse:
        raise LintageError("a catalog holds only schemas. This check needs --warehouse.")

    def tables(self, datasets: Iterable[Dataset]) -> dict[Dataset, Found]:
        return {dataset: self._table(dataset) for dataset in datasets}

    def _table(self, dataset: Dataset) -> Found:
        columns = self._catalog.columns(dataset.unique_id)
        if columns is not None:
            relation = relation_of(self._project, dataset, files=False)
            return Table(
                relation, tuple(TableColumn(column.name, column.type) for column in columns)
            )
        if not is_in_warehouse(dataset):
            return _EPHEMERAL
        if not self._is_complete:
            return Unreadable("the catalog is empty, incomplete or of another project")
        return Gone()

    def notes(self, now: float) -> list[str]:
        written = self._catalog.written
        if not written:
            return ["Schemas come from a catalog that does not say when it was written."]
        age = show(now - parse_time(written), "duration")
        return [f"Schemas come from a catalog that is {age} old (written {written[:19]} UTC)."]

    def close(self) -> None:
        """It holds no connection."""
