"""Translating a datasets file into a project."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from lintage.errors import LintageError, describe_unknown
from lintage.files import normalize_accents, read_text, typed_yaml
from lintage.model import (
    Column,
    Dataset,
    Increment,
    Input,
    Join,
    Load,
    Model,
    Origin,
    Platform,
    Project,
    Source,
    normalize_name,
)
from lintage.model.keys import names_in
from lintage.platforms.declared import schema
from lintage.settings.definition import LayerSettings
from lintage.settings.layers import define_layers, layer_named, layout_holding, select_layers
from lintage.settings.roles import normal_role


def read_datasets_file(path: str) -> Project:
    lines: dict[int, int] = {}
    file = typed_yaml.decode(path, read_text(path), schema.DatasetsFile, schema.VERSION, lines)
    return _Reader(file, path, lines).read()


class _Placed(LintageError):
    """It already names its file and line."""


class _Reader:
    def __init__(self, file: schema.DatasetsFile, path: str, lines: dict[int, int]) -> None:
        self._lines = lines
        self._file = file
        self._path = path
        self._platform = file.platform or schema.Platform()
        self._origin = Origin(
            platform=Platform(
                has_tests=False,
                has_exposures=False,
                has_history_tables=True,
                merge_needs_source=self._platform.merge_needs_source,
                deletes_need_filter=self._platform.deletes_need_filter,
            )
        )
        self._datasets: dict[str, Dataset] = {}
        self._columns: dict[str, Column] = {}

    def read(self) -> Project:
        file = self._file
        stated = [LayerSettings(name=it) if isinstance(it, str) else it for it in file.layers]
        used = {entry.layer.lower() for entry in file.models if entry.layer}
        with self._at(file.layers):
            layers = define_layers(stated) or (layout_holding(used) if used else [])
        for source in file.sources:
            with self._at(source):
                self._add_source(source)
        models = []
        for entry in file.models:
            with self._at(entry):
                models.append(self._add(Model, entry))
        for model, entry in zip(models, file.models, strict=True):
            with self._at(entry, f"model '{entry.name}': "):
                model.layer = layer_named(entry.layer, layers) if entry.layer else None
                self._describe(model, entry)
                self._link(model, entry)
        project = Project(
            name=file.name,
            subjects={dataset.unique_id: dataset for dataset in self._datasets.values()},
            packages=frozenset([file.name]),
            layers=layers,
            path=self._path,
            folder=os.path.dirname(self._path) or ".",
        )
        if stated:
            with self._at(file.layers):
                select_layers(project, stated)
        return project

    @contextmanager
    def _at(self, part: object, about: str = "") -> Iterator[None]:
        """An error takes the line of the innermost part that has one. A bare name has none."""
        try:
            yield
        except LintageError as error:
            if isinstance(error, _Placed) or id(part) not in self._lines:
                raise
            raise _Placed(f"{self._path}: line {self._lines[id(part)]}: {about}{error}") from error

    def _add(self, kind: Any, entry: schema.Dataset) -> Any:
        if not entry.name.strip():
            raise LintageError(f"a {kind.resource_type} has a blank name.")
        if _key(entry.name) in self._datasets:
            raise LintageError(f"two datasets are named '{entry.name}'.")
        package = self._file.name
        dataset: Dataset = kind(
            unique_id=f"{kind.resource_type}.{package}.{entry.name}",
            name=entry.name,
            package_name=package,
            fqn=[package, entry.name],
            original_file_path=os.path.basename(self._path),
            description=entry.description,
            meta=entry.meta,
            tags=list(entry.tags),
            origin=self._origin,
            owners=[owner.strip() for owner in entry.owner if owner.strip()],
            database=entry.database,
            schema=entry.schema,
            alias=entry.name,
            active=entry.active,
            business_key=tuple(entry.business_key),
            all_columns_declared=bool(entry.columns),
        )
        self._datasets[_key(entry.name)] = dataset
        for it in _column_entries(entry):
            column = Column(it.name, it.description, it.type, it.meta, list(it.tags), [], dataset)
            column.active = it.active
            earlier = self._columns.setdefault(
                f"{_key(entry.name)}.{_key(normalize_name(it.name))}", column
            )
            if earlier is not column and earlier.name == it.name:
                with self._at(entry.columns):
                    raise LintageError(f"'{entry.name}' lists the column '{it.name}' twice.")
            dataset.columns.append(column)
        return dataset

    def _add_source(self, entry: schema.Source) -> None:
        source: Source = self._add(Source, entry)
        # A source named Sales.Customer is the table Customer in the schema Sales.
        source.source_name, _, source.name = entry.name.rpartition(".")
        source.alias = source.identifier = source.name
        source.schema = entry.schema or source.source_name or None
        condition = (entry.increment_filter or "").strip() or None
        if entry.incremental is not None or condition:
            enabled = entry.incremental is not False
            source.increment = Increment(
                enabled=enabled, filter=condition, policies=tuple(entry.policies)
            )

    def _describe(self, model: Model, entry: schema.Model) -> None:
        model.materialization = entry.materialization
        model.stated_role = normal_role(entry.role or "") or None
        model.grain = (entry.grain or "").strip() or None
        config = {"materialized": entry.materialization, "incremental_strategy": entry.strategy}
        self._origin.keep(model.unique_id, {"config": config})

        source = self._source(entry.incremental_source) if entry.incremental_source else None
        offered = self._platform.strategies
        unsupported = offered is not None and entry.strategy not in ("full", *offered)
        filters = entry.filtered
        if (
            filters is None
            and entry.strategy == "append"
            and not (source and (not source.increment or source.increment.enabled))
        ):
            filters = False
        model.load = Load(
            strategy=entry.strategy,
            refused=f"the platform offers only {', '.join(offered or ['full'])}"
            if unsupported
            else None,
            merge_key=tuple(entry.merge_key),
            handles_deletes=entry.handle_deletes,
            delete_key=tuple(entry.delete_key),
            incremental_source=source,
            filters=filters,
            keeps_history=entry.historize,
        )

    def _link(self, model: Model, entry: schema.Model) -> None:
        inputs: dict[str, Input] = {}
        listed = [schema.Input(it) if isinstance(it, str) else it for it in entry.inputs]
        for each in listed:
            if _key(each.name) in inputs:
                raise LintageError(f"the input '{each.name}' is listed twice.")
            if parent := self._datasets.get(_key(each.name)):
                inputs[_key(each.name)] = Input(parent, each.role, each.active)
                if each.active:
                    model.parents.append(parent)
                    parent.children.append(model)
            elif each.active:
                model.missing_inputs += (each.name,)
        model.inputs = list(inputs.values())

        if entry.joins is not None and not model.missing_inputs:
            model.joins = []
            model.mentions = names_in(*(join.condition for join in entry.joins))
            for join in entry.joins:
                for side in (join.left, join.right):
                    if _key(side) not in inputs:
                        with self._at(join):
                            raise LintageError(
                                f"a join names an {describe_unknown('input', side, inputs)}"
                            )
                sides = inputs[_key(join.left)], inputs[_key(join.right)]
                model.joins.append(Join(*sides, join.type, bool((join.condition or "").strip())))
        for column, stated in zip(model.columns, _column_entries(entry), strict=True):
            with self._at(stated.parents):
                column.parents = tuple(map(self._column, stated.parents))

    def _source(self, name: str) -> Source:
        source = self._datasets.get(_key(name))
        if not isinstance(source, Source):
            raise LintageError(
                describe_unknown("source", name, [it.name for it in self._file.sources])
            )
        return source

    def _column(self, reference: str) -> Column:
        table, _, name = reference.rpartition(".")
        if column := self._columns.get(f"{_key(table)}.{_key(normalize_name(name))}"):
            return column
        dataset = self._datasets.get(_key(table))
        if dataset is None or dataset.columns:
            raise LintageError(describe_unknown("column", reference, self._columns))
        return Column(name, dataset=dataset)


def _key(name: str) -> str:
    """Names are matched whatever their letter case, as most warehouses match them."""
    return normalize_accents(name).lower()


def _column_entries(entry: schema.Dataset) -> list[schema.Column]:
    return [schema.Column(name=it) if isinstance(it, str) else it for it in entry.columns]
