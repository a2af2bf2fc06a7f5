"""A [tool.dbt-score] table, as Lintage's settings."""

from collections.abc import Mapping
from typing import Any

from lintage.lint.dbt_score import BUILT_IN, TOOL
from lintage.lint.dbt_score.preset import standards
from lintage.settings.definition import Settings
from lintage.settings.tables import convert, refuse_unknown, settings_from_table

_SHARED = ("disabled_rules", "fail_project_under", "fail_any_item_under", "show", "debug", "badges")
_TRANSLATED = ("rule_namespaces", "rules", "inject_cwd_in_python_path")


def translate(table: Mapping[str, Any]) -> Settings:
    refuse_unknown("setting", table, (*_SHARED, *_TRANSLATED))
    convert("inject_cwd_in_python_path", table.get("inject_cwd_in_python_path", True), bool)
    settings = settings_from_table({name: table[name] for name in _SHARED if name in table})
    rules = convert("rules", table.get("rules", {}), dict[str, dict[str, Any]])
    settings = settings.replace(preset=TOOL, rules={name: _rule(it) for name, it in rules.items()})
    if "rule_namespaces" not in table:
        return settings

    namespaces = convert("rule_namespaces", table["rule_namespaces"], tuple[str, ...])
    return settings.replace(rule_namespaces=namespaces, default_namespaces=False)


def fit_to_preset(settings: Settings, preset: str, *, from_table: bool) -> Settings:
    """Adjust settings that were written for the dbt-score preset to the one that will run."""
    if preset != TOOL:
        return settings.replace(
            rules={
                name: it for name, it in settings.rules.items() if not name.startswith(BUILT_IN)
            },
            disabled_rules=tuple(n for n in settings.disabled_rules if not n.startswith(BUILT_IN)),
        )
    if settings.default_namespaces or not from_table:
        return settings
    # dbt-score's list of namespaces is complete: its own rules run only if the list names them.
    prefixes = tuple(f"{namespace}." for namespace in settings.rule_namespaces)
    unlisted = [rule.name for rule in standards() if not rule.name.startswith(prefixes)]
    return settings.replace(disabled_rules=(*settings.disabled_rules, *unlisted))


def _rule(table: dict[str, Any]) -> dict[str, Any]:
    renamed = {name: value for name, value in table.items() if name != "rule_filter_names"}
    if names := table.get("rule_filter_names"):
        renamed["filters"] = names
    return renamed
