"""Data tests."""

from lintage.lint import NOT_APPLICABLE, Outcome, RuleViolation, rule
from lintage.model import Model


@rule
def has_tests(model: Model, at_least: int = 1) -> Outcome:
    """A model has data tests. Disabled ones do not count."""
    if not model.platform.has_tests:
        return NOT_APPLICABLE
    count = len(model.all_tests)
    if count < at_least:
        found = f"Only {count} of {at_least} tests" if count else "No tests"
        return RuleViolation(f"{found}. Test what readers rely on, such as not_null on a key.")
