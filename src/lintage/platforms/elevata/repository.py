"""Translating a repository's rows into a project."""

from collections import defaultdict
from contextlib import AbstractContextManager
from datetime import date
from operator import attrgetter

import msgspec

from lintage.errors import LintageError
from lintage.model import (
    Column,
    Dataset,
    Increment,
    Input,
    Join,
    Layer,
    Model,
    Origin,
    Project,
    Source,
)
from lintage.model.keys import names_in
from lintage.platforms.elevata import tables
from lintage.platforms.elevata.containers import Repository, open_dump, open_postgres, open_sqlite
from lintage.platforms.elevata.loading import PLATFORM, to_load
from lintage.platforms.elevata.query_trees import read_query_trees
from lintage.settings.layers import CORE_LAYOUT
from lintage.settings.roles import normal_role

PACKAGE = "elevata"
# Sorts a layer that has no order after all those that do.
_LAST_IN_ORDER = 99
_BY_POSITION = attrgetter("ordinal_position")


def read_sqlite(path: str) -> Project:
    return _read(open_sqlite(path))


def read_postgres(url: str) -> Project:
    return _read(open_postgres(url))


def read_dump(path: str) -> Project:
    return _read(open_dump(path))


def _read(opened: AbstractContextManager[Repository]) -> Project:
    with opened as repository:
        try:
            return _Reader(repository).read()
        except KeyError as error:
            raise LintageError(
                f"{repository.label}: a row refers to id {error}, which is not there. "
                "If this is a dump, make it of the whole `metadata` app."
            ) from error


class _Reader:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._rows = repository.rows
        self._origin = Origin(platform=PLATFORM)
        self._sources: dict[int, Source] = {}
        self._models: dict[int, Model] = {}

    def read(self) -> Project:
        schemas = {row.id: row for row in self._rows(tables.Schema)}
        layers = {row.id: _to_layer(row) for row in schemas.values()}
        targets = self._rows(tables.TargetDataset)
        self._read_sources()
        for row in targets:
            schema_id = row.target_schema_id
            self._models[row.id] = self._to_model(row, schemas[schema_id], layers[schema_id])
        self._read_columns()
        inputs = self._read_inputs()
        self._read_joins(inputs)
        self._read_owners()
        read_query_trees(self._repository, targets, self._models)
        self._read_loads(targets)

        datasets = [*self._models.values(), *self._sources.values()]
        return Project(
            name=PACKAGE,
            subjects={dataset.unique_id: dataset for dataset in datasets},
            packages=frozenset([PACKAGE]),
            layers=sorted(layers.values(), key=_layer_order),
            path=self._repository.label,
        )

    def _read_loads(self, targets: list[tables.TargetDataset]) -> None:
        # Before elevata 1.3, history datasets had no strategy of their own.
        uses_historize = any(row.incremental_strategy == "historize" for row in targets)
        legacy = not uses_historize and not self._is_recent()
        for row in targets:
            model = self._models[row.id]
            source_id = row.incremental_source_id
            source = None if source_id is None else self._sources[source_id]
            model.load = to_load(row, model, source, legacy)

    def _is_recent(self) -> bool:
        """Whether it is of elevata 1.4 or later. A dump has no version, so a new column tells."""
        try:
            self._rows(tables.JsonPath)
        except LintageError:
            return False
        return True

    def _read_sources(self) -> None:
        systems = {row.id: row.short_name for row in self._rows(tables.System)}
        policies: dict[int, list[str]] = {}
        for policy in self._rows(tables.Policy):
            if policy.active and (policy.increment_interval_length or 0) > 0:
                policies.setdefault(policy.source_dataset_id, []).append(policy.environment)
        for row in self._rows(tables.SourceDataset):
            system = systems[row.source_system_id]
            name = row.source_dataset_name
            fqn = [PACKAGE, system, *filter(None, [row.schema_name]), name]
            condition = (row.increment_filter or "").strip() or None
            source = self._sources[row.id] = Source(
                unique_id=".".join(["source", *fqn]),
                name=name,
                package_name=PACKAGE,
                fqn=fqn,
                description=row.description or "",
                origin=self._origin,
                schema=row.schema_name,
                alias=name,
                identifier=name,
                source_name=row.schema_name or system,
                loader=system,
                active=row.active,
                all_columns_declared=True,
                increment=Increment(
                    enabled=row.incremental,
                    filter=condition,
                    policies=tuple(policies.get(row.id, ())),
                    needs_policy="DELTA_CUTOFF" in (condition or ""),
                ),
            )
            self._origin.store_record(source.unique_id, msgspec.structs.asdict(row))

    def _to_model(self, row: tables.TargetDataset, schema: tables.Schema, layer: Layer) -> Model:
        name = row.target_dataset_name
        model = Model(
            unique_id=f"model.{PACKAGE}.{layer.name}.{name}",
            name=name,
            package_name=PACKAGE,
            fqn=[PACKAGE, layer.name, name],
            description=row.description or "",
            origin=self._origin,
            database=schema.database_name or None,
            schema=schema.schema_name,
            alias=name,
            layer=layer,
            active=row.active,
            all_columns_declared=True,
            materialization=row.materialization_type or layer.default,
            stated_role=normal_role(row.biz_entity_role or "") or None,
            grain=(row.biz_grain_note or "").strip() or None,
            inputs=[],
            joins=[] if layer.is_modelled else None,  # Elsewhere, elevata ignores joins.
            mentions=names_in(row.static_filter),
            hand_written=row.manual_model,
        )
        config = {
            "materialized": model.materialization,
            "incremental_strategy": row.incremental_strategy,
        }
        self._origin.store_record(model.unique_id, msgspec.structs.asdict(row) | {"config": config})
        return model

    def _read_columns(self) -> None:
        source_columns = self._read_source_columns()
        target_columns = self._read_target_columns()
        for link in sorted(self._rows(tables.ColumnInput), key=_BY_POSITION):
            if not link.active:
                continue
            if link.upstream_target_column_id is not None:
                column = target_columns[link.target_column_id]
                column.parents += (target_columns[link.upstream_target_column_id],)
            elif link.source_column_id is not None:
                column = target_columns[link.target_column_id]
                column.parents += (source_columns[link.source_column_id],)

    def _read_source_columns(self) -> dict[int, Column]:
        columns = {}
        for row in sorted(self._rows(tables.SourceColumn), key=_BY_POSITION):
            source = self._sources[row.source_dataset_id]
            columns[row.id] = _add_column(source, row.source_column_name, row)
            if row.primary_key_column:
                source.business_key += (row.source_column_name,)
        return columns

    def _read_target_columns(self) -> dict[int, Column]:
        columns = {}
        for row in sorted(self._rows(tables.TargetColumn), key=_BY_POSITION):
            model = self._models[row.target_dataset_id]
            column = columns[row.id] = _add_column(model, row.target_column_name, row)
            column.active = row.active
            if row.manual_expression and row.active:
                model.mentions |= names_in(row.manual_expression)
            if row.system_role == "business_key":
                model.business_key += (column.name,)
        return columns

    def _read_inputs(self) -> dict[int, Input]:
        """Connect the models to their parents, and return the inputs by id."""
        inputs: dict[int, Input] = {}
        linked: dict[tuple[Model, Dataset], None] = {}  # An ordered set.
        for row in self._rows(tables.DatasetInput):
            model = self._models[row.target_dataset_id]
            if row.upstream_target_dataset_id is not None:
                parent: Dataset = self._models[row.upstream_target_dataset_id]
            elif row.source_dataset_id is not None:
                parent = self._sources[row.source_dataset_id]
            else:
                continue
            inputs[row.id] = Input(parent, row.role or None, row.active)
            assert model.inputs is not None
            model.inputs.append(inputs[row.id])
            if row.active:
                linked[model, parent] = None
        for model, parent in linked:
            model.parents.append(parent)
            parent.children.append(model)
        return inputs

    def _read_joins(self, inputs: dict[int, Input]) -> None:
        # The names in each join's predicates. A join with no predicate is left out.
        mentioned: dict[int, frozenset[str]] = defaultdict(frozenset)
        for row in self._rows(tables.JoinPredicate):
            mentioned[row.join_id] |= names_in(row.left_expr, row.right_expr, row.right_expr_2)
        for join in sorted(self._rows(tables.Join), key=attrgetter("join_order")):
            model = self._models[join.target_dataset_id]
            model.mentions |= mentioned.get(join.id, frozenset())
            left = inputs[join.left_input_id]
            right = inputs[join.right_input_id]
            if model.joins is not None:
                has_condition = join.id in mentioned
                model.joins.append(Join(left, right, join.join_type.lower(), has_condition))

    def _read_owners(self) -> None:
        people = {row.id: row.name or row.email or "" for row in self._rows(tables.Person)}
        today = date.today().isoformat()
        owned: list[tuple[Dataset, tables.Ownership]] = []
        for target in self._rows(tables.TargetOwnership):
            owned.append((self._models[target.target_dataset_id], target))
        for source in self._rows(tables.SourceOwnership):
            owned.append((self._sources[source.source_dataset_id], source))
        primary_first = sorted(owned, key=lambda pair: not pair[1].is_primary_owner)
        for dataset, row in primary_first:
            # The first ten characters are the date, without any time.
            since = str(row.since or today)[:10]
            until = str(row.until or today)[:10]
            if since <= today <= until:
                name = people[row.person_id]
                if name and name not in dataset.owners:
                    dataset.owners.append(name)


def _layer_order(layer: Layer) -> int:
    return _LAST_IN_ORDER if layer.order is None else layer.order


def _to_layer(row: tables.Schema) -> Layer:
    """A schema as a layer. The repository stores no order, so only the standard layers have one."""
    known = (layer for layer in CORE_LAYOUT if layer.name == row.short_name)
    layer = next(known, Layer(name=row.short_name))
    return msgspec.structs.replace(layer, default=row.default_materialization_type or layer.default)


def _add_column(
    dataset: Dataset, name: str, row: tables.SourceColumn | tables.TargetColumn
) -> Column:
    column = Column(name, row.description or "", row.datatype, dataset=dataset)
    if row.pii_level not in (None, "", "none"):
        column.meta["pii"] = row.pii_level
    dataset.columns.append(column)
    return column
