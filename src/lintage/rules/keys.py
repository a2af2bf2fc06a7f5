"""Keys: what makes a row unique, and the proof of it."""

from lintage.lint import NOT_APPLICABLE, Outcome, RuleViolation, Severity, rule
from lintage.model import Model, fold
from lintage.model.keys import primary_key, tested_keys


@rule
def key_is_tested(model: Model, declared_only: bool = False) -> Outcome:
    """A uniqueness test proves a model's key.

    Duplicate rows inflate every total downstream, and few warehouses enforce a primary key. Where
    one is declared, the test must be on its columns. `declared_only` skips models with none.
    """
    if not model.platform.has_tests:
        return NOT_APPLICABLE
    if key := primary_key(model):
        columns = set(map(fold, key))
        if not any(tested <= columns for tested in tested_keys(model)):
            return RuleViolation(f"No test proves the key ({', '.join(key)}) unique. Add one.")
    elif declared_only:
        return NOT_APPLICABLE
    elif not tested_keys(model):
        return RuleViolation("No uniqueness test. Add one on the columns that identify a row.")


@rule(severity=Severity.LOW, hazard=True, opt_in=True)
def single_key_is_on_its_column(model: Model) -> Outcome:
    """A primary key of one column is declared on that column, where readers look for it."""
    for constraint in model.constraints:
        if constraint.type == "primary_key" and len(columns := constraint.columns or []) == 1:
            [name] = columns
            return RuleViolation(f"Declare the primary key on the column '{name}' itself.", name)


@rule(severity=Severity.LOW, hazard=True, opt_in=True)
def single_uniqueness_test_is_on_its_column(model: Model) -> Outcome:
    """One column is tested with `unique`, not with a combination of one."""
    for test in model.tests:
        columns = test.kwargs.get("combination_of_columns")
        if test.type == "unique_combination_of_columns" and len(columns or ()) == 1:
            [name] = map(str, columns or ())
            return RuleViolation(f"Test '{name}' with `unique`, on the column itself.", name)
