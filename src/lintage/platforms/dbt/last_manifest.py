"""What the manifest that dbt last wrote says of the warehouse: its engine and its tables."""

from msgspec import Struct

from lintage.platforms.dbt.artifact import Artifact
from lintage.platforms.dbt.schema import Header


class TableName(Struct, frozen=True):
    database: str | None = None
    schema: str | None = None
    alias: str | None = None
    relation_name: str | None = None


class LastManifest(Struct, frozen=True):
    engine: str | None = None
    # By the dataset's id.
    tables: dict[str, TableName] = {}


class _SourceName(TableName, frozen=True):
    identifier: str | None = None


class _Names(Header):
    nodes: dict[str, TableName] | None = None
    sources: dict[str, _SourceName] | None = None


def read_last_manifest(path: str) -> LastManifest:
    names = Artifact(path, "manifest").open(_Names)
    sources = {
        unique_id: TableName(
            source.database, source.schema, source.identifier, source.relation_name
        )
        for unique_id, source in (names.sources or {}).items()
    }
    return LastManifest(names.metadata.adapter_type, (names.nodes or {}) | sources)
