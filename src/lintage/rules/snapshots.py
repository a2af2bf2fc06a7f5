"""Snapshots: the history of a changing table."""

from lintage.lint import Outcome, RuleViolation, Severity, rule
from lintage.model import Snapshot


@rule(severity=Severity.HIGH, hazard=True)
def has_unique_key(snapshot: Snapshot) -> Outcome:
    """A snapshot has a key, which is how it recognises a row from one run to the next."""
    if not snapshot.unique_key:
        return RuleViolation("No unique_key. Set it to the columns that identify a row.")


@rule(severity=Severity.HIGH, hazard=True)
def has_strategy(snapshot: Snapshot) -> Outcome:
    """A snapshot has a strategy, which is how it tells that a row has changed."""
    if not snapshot.strategy:
        return RuleViolation("No strategy. Set it to timestamp or check.")
