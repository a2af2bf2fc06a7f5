"""JSON Schemas of the files that people write, for editors and validators."""

from typing import Any

import msgspec

from lintage.checks.file import ChecksFile
from lintage.errors import LintageError, describe_unknown
from lintage.platforms.inputs import datasets_file_type
from lintage.settings.definition import Settings

FILES: dict[str, type] = {
    "datasets": datasets_file_type(),
    "checks": ChecksFile,
    "settings": Settings,
}


def json_schema(file: str) -> dict[str, Any]:
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    if file not in FILES:
        raise LintageError(describe_unknown("kind of file", file, FILES))
    if FILES[file] is Settings:
        from lintage.lint.settings_schema import settings_schema

        return dialect | settings_schema()
    schema: dict[str, Any] = _allow_single_items(msgspec.json.schema(FILES[file]))
    return dialect | schema


def _allow_single_items(schema: Any) -> Any:
    """Let every list in the schema also be one bare item, as these files allow."""
    if isinstance(schema, list):
        return list(map(_allow_single_items, schema))
    if not isinstance(schema, dict):
        return schema
    changed = {key: _allow_single_items(value) for key, value in schema.items()}
    if changed.get("type") == "array":
        return {"anyOf": [changed, changed["items"]]}
    return changed
