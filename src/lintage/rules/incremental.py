"""Incremental loads."""

from lintage.lint import NOT_APPLICABLE, Outcome, RuleViolation, Severity, rule
from lintage.model import Model
from lintage.model.jinja import calls


@rule(severity=Severity.LOW, hazard=True, health=True)
def only_incremental_models_filter(model: Model) -> Outcome:
    """Only an incremental model asks `is_incremental()`. Anywhere else it is always false."""
    if model.raw_code is None:
        return NOT_APPLICABLE
    if model.materialization != "incremental" and calls(model.raw_code, "is_incremental"):
        return RuleViolation(
            f"Calls is_incremental(), which is never true in a {model.materialization}. "
            "Make the model incremental, or remove the branch."
        )
