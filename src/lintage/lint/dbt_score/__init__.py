"""dbt-score's names, settings, output and preset, translated to Lintage's own."""

from collections.abc import Iterable

from lintage.settings.definition import Settings

RULES_MODULE = "dbt_score_rules"
BUILT_IN = "dbt_score.rules"

_BUILT_IN_MODULES = (BUILT_IN, f"{BUILT_IN}.generic", f"{BUILT_IN}.macros", f"{BUILT_IN}.filters")


def is_built_in(namespace: str) -> bool:
    return namespace in _BUILT_IN_MODULES


def without_dbt_score_rules(settings: Settings) -> Settings:
    """Settings that were written for dbt-score's preset, made fit for another."""
    rules = {name: table for name, table in settings.rules.items() if not _is_dbt_score_rule(name)}
    disabled = tuple(name for name in settings.disabled_rules if not _is_dbt_score_rule(name))
    return settings.replace(rules=rules, disabled_rules=disabled)


def without_unlisted_rules(settings: Settings, names: Iterable[str]) -> Settings:
    """Disable dbt-score's own rules where `rule_namespaces` leaves them out, as dbt-score does."""
    if settings.default_namespaces:
        return settings
    listed = tuple(f"{namespace}." for namespace in settings.rule_namespaces)
    unlisted = [name for name in names if _is_dbt_score_rule(name) and not name.startswith(listed)]
    return settings.replace(disabled_rules=(*settings.disabled_rules, *unlisted))


def _is_dbt_score_rule(name: str) -> bool:
    return name.startswith(BUILT_IN)
