"""A [tool.dbt-score] table, as Lintage's settings."""

from collections.abc import Mapping
from typing import Any

from lintage.settings.definition import Settings, settings_from_table
from lintage.settings.tables import convert, refuse_unknown

TOOL = "dbt-score"

# The settings that mean the same in both tools.
_SHARED = ("disabled_rules", "fail_project_under", "fail_any_item_under", "show", "debug", "badges")
_TRANSLATED = ("rule_namespaces", "rules", "inject_cwd_in_python_path")


def translate(table: Mapping[str, Any]) -> Settings:
    refuse_unknown("setting", table, (*_SHARED, *_TRANSLATED))
    # This one is checked, but has no effect.
    convert("inject_cwd_in_python_path", table.get("inject_cwd_in_python_path", True), bool)
    settings = settings_from_table({name: table[name] for name in _SHARED if name in table})
    rules = convert("rules", table.get("rules", {}), dict[str, dict[str, Any]])
    settings = settings.replace(
        preset=TOOL, rules={name: _translate_rule(rule_table) for name, rule_table in rules.items()}
    )
    if "rule_namespaces" not in table:
        return settings

    namespaces = convert("rule_namespaces", table["rule_namespaces"], tuple[str, ...])
    return settings.replace(rule_namespaces=namespaces, default_namespaces=False)


def _translate_rule(table: dict[str, Any]) -> dict[str, Any]:
    renamed = {name: value for name, value in table.items() if name != "rule_filter_names"}
    if names := table.get("rule_filter_names"):
        renamed["filters"] = names
    return renamed
