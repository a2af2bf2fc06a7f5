"""The format of a datasets file. Its JSON Schema is made from these structs."""

from typing import Any, Literal

from msgspec import Struct

from lintage.settings.definition import LayerSettings

VERSION = 1

Names = tuple[str, ...]
Strategy = Literal["full", "append", "merge", "snapshot", "historize"]


class Entry(Struct, kw_only=True, forbid_unknown_fields=True):
    name: str
    description: str = ""
    tags: Names = ()
    meta: dict[str, Any] = {}
    active: bool = True


class Column(Entry, kw_only=True):
    """`parents` are the columns that feed it, each as DATASET.COLUMN."""

    type: str | None = None
    parents: Names = ()


class Dataset(Entry, kw_only=True):
    owner: Names = ()
    database: str | None = None
    schema: str | None = None
    business_key: Names = ()
    columns: tuple[Column | str, ...] = ()


class Source(Dataset, kw_only=True):
    """`policies` are the environments in which the increment filter has a look-back window."""

    incremental: bool | None = None
    increment_filter: str | None = None
    policies: Names = ()


class Input(Struct, forbid_unknown_fields=True):
    name: str
    role: Literal["primary", "enrichment", "reference_lookup", "audit_only"] | None = None
    active: bool = True


class Join(Struct, forbid_unknown_fields=True):
    left: str
    right: str
    type: Literal["inner", "left", "right", "full", "cross"] = "inner"
    condition: str | None = None


class Model(Dataset, kw_only=True):
    layer: str | None = None
    materialization: (
        Literal[
            "table", "view", "incremental", "ephemeral", "materialized_view", "external_passthrough"
        ]
        | None
    ) = None
    inputs: tuple[Input | str, ...] = ()
    joins: tuple[Join, ...] | None = None
    role: str | None = None
    grain: str | None = None
    strategy: Strategy = "full"
    merge_key: Names = ()
    incremental_source: str | None = None
    filtered: bool | None = None
    handle_deletes: bool | None = None
    delete_key: Names = ()
    historize: bool | None = None


class Platform(Struct, forbid_unknown_fields=True):
    """What the tool that loads these datasets can do, and needs."""

    strategies: tuple[Strategy, ...] | None = None
    merge_needs_source: bool = True
    deletes_need_filter: bool = False


class DatasetsFile(Struct, forbid_unknown_fields=True):
    """Layers, sources and models, for Lintage to judge."""

    version: int = VERSION
    name: str = "datasets"
    platform: Platform | None = None
    layers: tuple[LayerSettings | str, ...] = ()
    sources: tuple[Source, ...] = ()
    models: tuple[Model, ...] = ()
