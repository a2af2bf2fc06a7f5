"""Sources: data that arrives from outside."""

from lintage.lint import NOT_APPLICABLE, Outcome, RuleViolation, rule
from lintage.model import Source


@rule
def has_freshness(source: Source) -> Outcome:
    """A source says how old its data may get, so that a stalled load is noticed."""
    if source.freshness is None:
        return NOT_APPLICABLE
    if not source.freshness:
        return RuleViolation("No freshness limit. Set warn_after or error_after.")
