"""dbt-score's names, settings, output and preset, translated to Lintage's own."""

TOOL = "dbt-score"
RULES_MODULE = "dbt_score_rules"
BUILT_IN = "dbt_score.rules"
FAMILIES = ("generic", "macros", "filters")
