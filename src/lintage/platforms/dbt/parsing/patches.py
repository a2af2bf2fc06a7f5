"""YAML entries about what other files define: models and their versions, seeds, macros and more."""

from typing import Any

import msgspec

from lintage.platforms.dbt.parsing.columns import Column, column_records, columns_of, meta_of
from lintage.platforms.dbt.parsing.document import Document, Path
from lintage.platforms.dbt.parsing.generic_tests import Tested, read_tests
from lintage.platforms.dbt.parsing.records import (
    Patch,
    PatchSettings,
    Ref,
    listed,
    members,
    plain,
    stated,
)

# Properties that are config too, and may stand outside it.
_CONFIG_PROPERTIES = ("meta", "docs", "group", "contract", "access")
_TESTED_SECTIONS = ("models", "seeds", "snapshots")


def read_node_entry(document: Document, entry: dict[str, Any], path: Path) -> None:
    config = stated(entry, *_CONFIG_PROPERTIES) | (entry.get("config") or {})
    columns = columns_of(entry, path)
    if path[0] == "models" and entry.get("versions"):
        _read_versions(document, entry, path, config, columns)
        return
    name = entry["name"]
    settings = PatchSettings(document.package, name, plain(config))
    patch = _patch(document, (name,), settings, entry, path, columns)
    if path[0] == "snapshots" and entry.get("relation"):
        patch.code = f"select * from {{{{ {entry['relation']} }}}}"
    if path[0] in _TESTED_SECTIONS:
        read_tests(document, _tested(entry, None), columns, entry, path)


def read_macro_entry(document: Document, entry: dict[str, Any], path: Path) -> None:
    with document.problems_apart() as problems:
        arguments = [
            {
                "name": argument["name"],
                "type": argument.get("type"),
                "description": document.description(argument, (*path, "arguments", position)),
            }
            for position, argument in enumerate(entry.get("arguments") or ())
        ]
        fields = _described(document, entry, path) | {
            "meta": meta_of(entry),
            "arguments": arguments,
        }
    patch = Patch("macros", (entry["name"],), document.line(path), b"", members(fields))
    patch.problems = tuple(problems)
    document.parsed.patches.append(patch)


def _read_versions(
    document: Document,
    model: dict[str, Any],
    model_path: Path,
    config: dict[str, Any],
    shared_columns: list[Column],
) -> None:
    name = model["name"]
    latest = model.get("latest_version")
    if latest is None:
        latest = _highest([version["v"] for version in model["versions"]])
    for position, version in enumerate(model["versions"]):
        path = (*model_path, "versions", position)
        number = version["v"]
        is_latest = str(number) == str(latest)
        own_config = stated(version, "access") | (version.get("config") or {})
        merged = _deep_merged(plain(config), plain(own_config))
        settings = PatchSettings(document.package, name, merged, number, is_latest)
        file_name = version.get("defined_in") or f"{name}_v{number}"
        entry = {
            **version,
            "description": version.get("description") or model.get("description"),
            "constraints": version.get("constraints") or model.get("constraints"),
            "version": number,
            "latest_version": latest,
        }
        columns = _version_columns(shared_columns, columns_of(version, path))
        targets = (file_name, name) if is_latest else (file_name,)
        _patch(document, targets, settings, entry, path, columns)
        has_own_tests = stated(version, "tests", "data_tests")
        holder, holder_path = (version, path) if has_own_tests else (model, model_path)
        read_tests(document, _tested(model, number), columns, holder, holder_path)


def _patch(
    document: Document,
    targets: tuple[str, ...],
    settings: PatchSettings,
    entry: dict[str, Any],
    path: Path,
    columns: list[Column],
) -> Patch:
    copied = ("constraints", "deprecation_date", "time_spine", "arguments", "returns")
    if settings.version is not None:
        copied += ("version", "latest_version")  # type: ignore[assignment]
    with document.problems_apart() as problems:
        fields = _described(document, entry, path) | stated(entry, *copied)
        fields["columns"] = column_records(document, columns)
        refs = _foreign_keys(document, [*columns, (path, entry)])
    if "deprecation_date" in fields:
        fields["deprecation_date"] = str(fields["deprecation_date"])
    patch = Patch(
        path[0],
        targets,
        document.line(path),
        msgspec.json.encode(settings),
        members(fields),
        tuple(refs),
        tuple(problems),
    )
    document.parsed.patches.append(patch)
    return patch


def _described(document: Document, entry: dict[str, Any], path: Path) -> dict[str, Any]:
    return {
        "description": document.description(entry, path),
        "patch_path": f"{document.package}://{document.file.path}",
    }


def _foreign_keys(document: Document, holders: list[Column]) -> list[Ref]:
    """What a model's foreign keys point to. dbt builds those first."""
    return [
        ref
        for path, holder in holders
        for constraint in holder.get("constraints") or ()
        if path[0] == "models" and constraint["type"] == "foreign_key" and constraint.get("to")
        for ref in document.refs_in(constraint["to"], (*path, "constraints"))
    ]


def _tested(entry: dict[str, Any], version: object) -> Tested:
    ref = Ref("ref", entry["name"], None, str(version) if version else None)
    return Tested(ref, [], bool(entry.get("quote_columns")))


def _version_columns(shared: list[Column], own: list[Column]) -> list[Column]:
    choice = next((column for _, column in own if "name" not in column), {})
    included = choice.get("include", "*")
    excluded = listed(choice.get("exclude"))
    takes_all = included in ("all", "*")
    kept = [
        (path, column)
        for path, column in shared
        if (takes_all or column["name"] in listed(included)) and column["name"] not in excluded
    ]
    return kept + [(path, column) for path, column in own if "name" in column]


def _highest(versions: list[Any]) -> Any:
    try:
        return max(versions, key=float)
    except ValueError:
        return max(versions, key=str)


def _deep_merged(model: dict[str, Any], version: dict[str, Any]) -> dict[str, Any]:
    """A version's config over its model's. Lists are joined, with the version's items first."""
    merged = dict(model)
    for key, value in version.items():
        earlier = merged.get(key)
        if isinstance(value, dict) and isinstance(earlier, dict):
            value = _deep_merged(earlier, value)
        elif isinstance(value, list) and isinstance(earlier, list):
            value = value + earlier
        merged[key] = value
    return merged
