"""dbt-score's names, settings, output and preset, translated to Lintage's own."""

from collections.abc import Iterable

from lintage.settings.definition import Settings

RULES_MODULE = "dbt_score_rules"
BUILT_IN = "dbt_score.rules"


def is_built_in(namespace: str) -> bool:
    return namespace in (f"{BUILT_IN}{end}" for end in ("", ".generic", ".macros", ".filters"))


def without_its_rules(settings: Settings) -> Settings:
    """Settings that were written for dbt-score's preset, made fit for another."""
    return settings.replace(
        rules={name: table for name, table in settings.rules.items() if not _is_its_rule(name)},
        disabled_rules=tuple(name for name in settings.disabled_rules if not _is_its_rule(name)),
    )


def without_unlisted_rules(settings: Settings, names: Iterable[str]) -> Settings:
    """dbt-score's list of namespaces is complete: its own rules run only if the list names them."""
    if settings.default_namespaces:
        return settings
    listed = tuple(f"{namespace}." for namespace in settings.rule_namespaces)
    unlisted = [name for name in names if _is_its_rule(name) and not name.startswith(listed)]
    return settings.replace(disabled_rules=(*settings.disabled_rules, *unlisted))


def _is_its_rule(name: str) -> bool:
    return name.startswith(BUILT_IN)
