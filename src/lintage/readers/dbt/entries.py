"""Translating one manifest entry into one subject.

This is the hot loop of every run, so fields are passed by name rather than through shared dicts.
"""

from typing import Any, TypeVar

from lintage.model import (
    Column,
    Dataset,
    Duration,
    Exposure,
    Freshness,
    Macro,
    Model,
    Origin,
    Seed,
    Snapshot,
    Source,
    Subject,
    Test,
)
from lintage.readers.dbt import schema

S = TypeVar("S", bound=Subject)
D = TypeVar("D", bound=Dataset)

_NO_CONFIG = schema.SourceConfig()


def to_subject(kind: type[S], unique_id: str, entry: schema.Entry, origin: Origin) -> S:
    config = entry.config or _NO_CONFIG
    meta = entry.meta or {}
    return kind(
        unique_id=unique_id,
        name=entry.name,
        package_name=entry.package_name,
        fqn=entry.fqn or [],
        original_file_path=(entry.original_file_path or "").replace("\\", "/"),
        patch_path=entry.patch_path,
        description=entry.description or "",
        meta=meta | config.meta if config.meta else meta,
        tags=entry.tags or [],
        group=config.group,
        origin=origin,
    )


def to_model(unique_id: str, node: schema.Node, origin: Origin) -> Model:
    model = _to_built(Model, unique_id, node, origin)
    model.raw_code = node.raw_code or node.raw_sql or ""
    model.language = node.language or "sql"
    model.materialization = (node.config or _NO_CONFIG).materialized or "view"
    model.access = node.access or "protected"
    if node.version is not None:
        model.version = str(node.version)
        model.latest_version = None if node.latest_version is None else str(node.latest_version)
    return model


def to_seed(unique_id: str, node: schema.Node, origin: Origin) -> Seed:
    return _to_built(Seed, unique_id, node, origin)


def to_snapshot(unique_id: str, node: schema.Node, origin: Origin) -> Snapshot:
    snapshot = _to_built(Snapshot, unique_id, node, origin)
    config = node.config or _NO_CONFIG
    snapshot.raw_code = node.raw_code or node.raw_sql or ""
    snapshot.language = node.language or "sql"
    snapshot.strategy = config.strategy
    snapshot.unique_key = as_list(config.unique_key) or None
    return snapshot


def to_test(unique_id: str, node: schema.Node, origin: Origin) -> Test:
    test = to_subject(Test, unique_id, node, origin)
    test.severity = ((node.config or _NO_CONFIG).severity or "error").lower()
    if generic := node.test_metadata:
        namespace, _, test.type = generic.name.rpartition(".")
        test.namespace = generic.namespace or namespace or None
        test.kwargs = generic.kwargs or {}
        column = node.column_name or test.kwargs.get("column_name")
        test.column_name = str(column) if column else None
    return test


def to_source(unique_id: str, entry: schema.Source, origin: Origin) -> Source:
    source = _to_dataset(Source, unique_id, entry, origin)
    source.source_name = entry.source_name
    source.source_description = entry.source_description or ""
    if entry.source_meta:
        source.source_meta = entry.source_meta
        source.meta = entry.source_meta | source.meta
    source.alias = source.identifier = entry.identifier or entry.name
    source.loader = entry.loader or ""
    source.freshness = _to_freshness(entry.freshness or (entry.config or _NO_CONFIG).freshness)
    return source


def to_exposure(unique_id: str, entry: schema.Exposure, origin: Origin) -> Exposure:
    exposure = to_subject(Exposure, unique_id, entry, origin)
    exposure.type = entry.type or ""
    exposure.label = entry.label
    exposure.url = entry.url
    exposure.maturity = entry.maturity
    exposure.owner = entry.owner or {}
    return exposure


def to_macro(unique_id: str, entry: schema.Macro, origin: Origin) -> Macro:
    macro = to_subject(Macro, unique_id, entry, origin)
    macro.macro_sql = entry.macro_sql or ""
    macro.arguments = entry.arguments or []
    return macro


def as_list(value: str | list[Any] | None) -> list[Any]:
    if not value:
        return []
    return [value] if isinstance(value, str) else value


def _to_built(kind: type[D], unique_id: str, node: schema.Node, origin: Origin) -> D:
    dataset = _to_dataset(kind, unique_id, node, origin)
    dataset.alias = node.alias or node.name
    if node.constraints:
        dataset.constraints = node.constraints
    return dataset


def _to_dataset(kind: type[D], unique_id: str, entry: schema.Relation, origin: Origin) -> D:
    dataset = to_subject(kind, unique_id, entry, origin)
    dataset.database = entry.database
    dataset.schema = entry.schema
    dataset.relation_name = entry.relation_name
    if entry.columns:
        dataset.columns = [_to_column(column, dataset) for column in entry.columns.values()]
    return dataset


def _to_column(entry: schema.Column, dataset: Dataset) -> Column:
    meta, tags = entry.meta or {}, entry.tags or []
    if config := entry.config:
        if config.meta:
            meta = meta | config.meta
        if config.tags:
            tags = list(dict.fromkeys(tags + as_list(config.tags)))
    description, constraints = entry.description or "", entry.constraints or []
    return Column(entry.name, description, entry.data_type, meta, tags, constraints, dataset)


def _to_freshness(entry: schema.Freshness | None) -> Freshness:
    if entry is None:
        return Freshness(Duration(), Duration())
    return Freshness(_to_duration(entry.warn_after), _to_duration(entry.error_after), entry.filter)


def _to_duration(entry: schema.Duration | None) -> Duration:
    return Duration(entry.count, entry.period) if entry else Duration()
