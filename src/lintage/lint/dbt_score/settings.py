"""Settings that were written for dbt-score's rules, under another preset."""

from lintage.lint.dbt_score import BUILT_IN
from lintage.lint.dbt_score.preset import standards
from lintage.settings.dbt_score import TOOL
from lintage.settings.definition import Settings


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
