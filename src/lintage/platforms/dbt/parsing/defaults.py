"""What dbt fills in where a project says nothing. Entries leave it out until a rule asks."""

from typing import Any

# Hooks may be spelled either way, and a config holds them with a dash.
HOOK_ALIASES = {"pre_hook": "pre-hook", "post_hook": "post-hook"}


def default_config(kind: str) -> dict[str, Any]:
    shared: dict[str, Any] = {"enabled": True, "tags": [], "meta": {}}
    if kind == "source":
        unset = ("event_time", "loaded_at_field", "loaded_at_query")
        return shared | dict.fromkeys(unset) | {"freshness": no_freshness()}
    if kind not in ("model", "seed", "snapshot", "analysis", "operation", "test", "function"):
        return shared
    shared |= dict.fromkeys(("alias", "schema", "database", "group"))
    if kind == "test":
        return shared | {
            **dict.fromkeys(("store_failures", "store_failures_as", "where", "limit")),
            "schema": "dbt_test__audit",
            "materialized": "test",
            "severity": "ERROR",
            "fail_calc": "count(*)",
            "warn_if": "!= 0",
            "error_if": "!= 0",
        }
    return {
        **shared,
        **dict.fromkeys(("incremental_strategy", "batch_size", "begin", "full_refresh")),
        **dict.fromkeys(("unique_key", "event_time", "concurrent_batches")),
        **{key: {} for key in ("persist_docs", "quoting", "column_types", "grants")},
        **{key: [] for key in ("pre-hook", "post-hook", "packages")},
        "materialized": kind if kind in ("seed", "snapshot", "function") else "view",
        "lookback": 1,
        "on_schema_change": "ignore",
        "on_configuration_change": "apply",
        "docs": {"show": True, "node_color": None},
        "contract": {"enforced": False, "alias_types": True},
        **_own_config(kind),
    }


def complete_config(kind: str, config: dict[str, Any]) -> dict[str, Any]:
    defaults = default_config(kind)
    complete = defaults | config
    for key in ("docs", "contract"):
        if key in defaults and isinstance(config.get(key), dict):
            complete[key] = defaults[key] | config[key]
    if kind == "test":
        complete |= _stored_failures(complete["store_failures"], complete["store_failures_as"])
    return complete


def complete_record(unique_id: str, record: dict[str, Any]) -> dict[str, Any]:
    kind = unique_id.partition(".")[0]
    config = complete_config(kind, record.get("config") or {})
    defaults: dict[str, Any] = {
        "unique_id": unique_id,
        "resource_type": kind,
        "description": "",
        "meta": {},
        "tags": [],
        "patch_path": None,
        "depends_on": {"macros": [], "nodes": []},
    }
    if kind in ("model", "seed", "snapshot", "test"):
        defaults |= {"columns": {}, "refs": [], "sources": [], "metrics": [], "constraints": []}
        defaults |= {key: config.get(key) for key in ("group", "docs", "contract")}
    if kind == "model":
        defaults |= dict.fromkeys(("version", "latest_version", "deprecation_date", "time_spine"))
    complete = defaults | record | {"config": config}
    if columns := record.get("columns"):
        complete["columns"] = {name: _complete_column(column) for name, column in columns.items()}
    return complete


def no_freshness() -> dict[str, Any]:
    return {
        "warn_after": {"count": None, "period": None},
        "error_after": {"count": None, "period": None},
        "filter": None,
    }


def _stored_failures(is_stored: bool | None, form: str | None) -> dict[str, Any]:
    """Either of a test's two settings implies the other. The form decides."""
    if form is not None:
        return {"store_failures": form != "ephemeral"}
    if is_stored is not None:
        return {"store_failures_as": "table" if is_stored else "ephemeral"}
    return {}


def _complete_column(column: dict[str, Any]) -> dict[str, Any]:
    meta, tags = column.get("meta", {}), column.get("tags", [])
    unset = dict.fromkeys(("data_type", "quote", "granularity"))
    defaults = {"description": "", "constraints": [], "meta": meta, "tags": tags, **unset}
    return defaults | column | {"config": {"meta": meta, "tags": tags}}


def _own_config(kind: str) -> dict[str, Any]:
    match kind:
        case "model":
            return {"access": "protected", "freshness": None}
        case "seed":
            return {"delimiter": ",", "quote_columns": None}
        case "snapshot":
            return dict.fromkeys(
                ("strategy", "target_schema", "target_database", "updated_at", "check_cols")
            ) | {"dbt_valid_to_current": None}
    return {}
