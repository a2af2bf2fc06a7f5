"""dbt-score's names, settings, output and preset, translated to Lintage's own."""

from lintage.settings.dbt_score import TOOL as TOOL

RULES_MODULE = "dbt_score_rules"
BUILT_IN = "dbt_score.rules"


def is_built_in(namespace: str) -> bool:
    return namespace in (f"{BUILT_IN}{end}" for end in ("", ".generic", ".macros", ".filters"))
