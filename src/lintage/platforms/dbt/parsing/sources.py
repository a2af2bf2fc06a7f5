"""Sources and their tables."""

from typing import Any

from lintage.platforms.dbt.parsing.columns import column_records, columns_of, meta_of, tags_of
from lintage.platforms.dbt.parsing.defaults import no_freshness
from lintage.platforms.dbt.parsing.document import Document, Path
from lintage.platforms.dbt.parsing.generic_tests import Tested, read_tests
from lintage.platforms.dbt.parsing.records import Entry, Ref, members, plain, stated

_THRESHOLDS = ("warn_after", "error_after")
_Freshness = dict[str, Any] | None


def read_source(document: Document, source: dict[str, Any], path: Path) -> None:
    aliases = document.configs.aliases
    source = {aliases.get(key, key): value for key, value in source.items()}
    if source.get("overrides"):
        document.parsed.overrides.append(plain(source))
        return
    override = document.facts.use(f"override {document.package}.{source['name']}") or {}
    tables_overridden = {table["name"]: table for table in override.get("tables") or ()}
    tables = source.get("tables") or ()
    if override:
        source = _without_null_thresholds(_overridden(source, override, "config"))
    description = document.description(source, path)
    for position, table in enumerate(tables):
        if table["name"] in tables_overridden:
            table = _overridden(table, tables_overridden[table["name"]], "quoting")
        if override:
            table = _without_null_thresholds(table)
        _read_table(document, source, description, table, (*path, "tables", position))


def _overridden(entry: dict[str, Any], override: dict[str, Any], reset: str) -> dict[str, Any]:
    """dbt takes the freshness and the key `reset` from the override, even where it has none."""
    replaced = {reset: {}, "freshness": override.get("freshness", {})}
    overridden = entry | replaced | stated(override, *override.keys() - {"overrides", "tables"})
    if "loaded_at_field" in override and "tables" not in entry:
        overridden.setdefault("loaded_at_field", None)
    return overridden


def _without_null_thresholds(entry: dict[str, Any]) -> dict[str, Any]:
    """dbt loses these throughout a source that is overridden."""
    freshness = entry.get("freshness")
    return entry | {"freshness": stated(freshness, *freshness)} if freshness else entry


def _read_table(
    document: Document,
    source: dict[str, Any],
    source_description: str,
    table: dict[str, Any],
    path: Path,
) -> None:
    name, source_name = table["name"], source["name"]
    fqn = document.file.fqn(source_name, name)
    config = document.configs.of("source", document.package, fqn, _own_config(source, table))
    document.parsed.problems += config.problems
    values = config.values
    enabled = values.get("enabled") is not False
    place = [
        source.get("database") or document.facts.use("target")["database"],
        source.get("schema") or source_name,
        table.get("identifier") or name,
    ]
    columns = columns_of(table, path)
    with document.problems_apart() as problems:
        described = {
            "description": document.description(table, path),
            "columns": column_records(document, columns),
        }
    if enabled:
        document.parsed.problems += problems
    quotings = source.get("quoting"), table.get("quoting")
    fields = {
        **document.identity("source", name, fqn),
        **dict(zip(("database", "schema", "identifier"), place, strict=True)),
        **described,
        "relation_name": document.naming.relation_name(place, *quotings),
        "source_name": source_name,
        "source_description": source_description,
        "source_meta": meta_of(source),
        "loader": source.get("loader") or "",
        "external": table.get("external"),
        "freshness": values.get("freshness", no_freshness()),
        **{key: values.get(key) for key in ("meta", "tags", "loaded_at_field", "loaded_at_query")},
        "config": values,
        "unrendered_config": config.written,
    }
    ref = Ref("source", name, source_name)
    unique_id = f"source.{document.package}.{source_name}.{name}"
    entry = Entry(unique_id, name, document.line(path), enabled, members(fields), answers_to=(ref,))
    document.parsed.entries.append(entry)

    quotes_columns = next(
        (quoting["column"] for quoting in reversed(quotings) if quoting and "column" in quoting),
        None,
    )
    # Only tags that stand outside `config` reach the tests.
    tags = tags_of(stated(source, "tags"), stated(table, "tags"))
    read_tests(document, Tested(ref, tags, bool(quotes_columns)), columns, table, path)


def _own_config(source: dict[str, Any], table: dict[str, Any]) -> dict[str, Any]:
    source_config, table_config = source.get("config") or {}, table.get("config") or {}
    config = source_config | table_config
    config.pop("freshness", None)
    holders = (source, source_config, table, table_config)
    freshness = _merged_freshness([holder.get("freshness", {}) for holder in holders])
    if freshness is None or _has_threshold(freshness):
        config["freshness"] = freshness

    # A table that names a field takes neither the field nor the query of its source. Outside
    # `config`, a null counts too.
    names_field = "loaded_at_field" in table or table_config.get("loaded_at_field")
    for key in ("loaded_at_field", "loaded_at_query"):
        inherited = None if names_field else source.get(key) or source_config.get(key)
        config[key] = table.get(key) or table_config.get(key) or inherited
    return config | {"meta": meta_of(source, table), "tags": tags_of(source, table)}


def _merged_freshness(layers: list[_Freshness]) -> _Freshness:
    """Each threshold is inherited unless it is stated. A null turns it off, or all of them."""
    merged: _Freshness = no_freshness()
    for layer in layers:
        if layer is None or (merged is None and not _has_threshold(layer)):
            merged = None
            continue
        merged = (merged or no_freshness()) | stated(layer, "filter")
        for key in _THRESHOLDS:
            if key in layer and (layer[key] is None or _is_set(layer[key])):
                merged[key] = layer[key]
    return merged


def _has_threshold(freshness: dict[str, Any]) -> bool:
    return any(_is_set(freshness.get(key)) for key in _THRESHOLDS)


def _is_set(duration: dict[str, Any] | None) -> bool:
    return duration is not None and len(stated(duration, "count", "period")) == 2
