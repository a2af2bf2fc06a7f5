"""JSON Schemas of the files that people write, for editors and validators."""

from typing import Any

import msgspec

from lintage.checks.file import ChecksFile
from lintage.readers.declared.schema import DatasetsFile

FILES: dict[str, type] = {"datasets": DatasetsFile, "checks": ChecksFile}


def json_schema(file: str) -> dict[str, Any]:
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    schema: dict[str, Any] = _with_lone_items(msgspec.json.schema(FILES[file]))
    return dialect | schema


def _with_lone_items(schema: Any) -> Any:
    """In these files, one item may stand for a list of one."""
    if isinstance(schema, list):
        return list(map(_with_lone_items, schema))
    if not isinstance(schema, dict):
        return schema
    inner = {key: _with_lone_items(value) for key, value in schema.items()}
    return {"anyOf": [inner, inner["items"]]} if inner.get("type") == "array" else inner
