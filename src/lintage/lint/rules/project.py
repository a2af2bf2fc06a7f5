"""The project as a whole."""

from collections.abc import Callable
from typing import Literal

from lintage.lint import NOT_APPLICABLE, Outcome, RuleViolation, Severity, rule
from lintage.model import Dataset, Macro, Model, Project, UnitTest


@rule(hazard=True, opt_in=True)
def has_coverage(
    project: Project,
    of: Literal["descriptions", "tests", "unit_tests"] = "descriptions",
    percent: float = 100,
) -> Outcome:
    """Enough of the project's models have descriptions, tests or unit tests."""
    has: dict[str, Callable[[Model], object]] = {
        "descriptions": lambda it: it.description.strip(),
        "tests": lambda it: it.all_tests,
        "unit_tests": lambda it: any(isinstance(one, UnitTest) for one in project.readers[it]),
    }
    models = [it for it in project.models if of == "descriptions" or it.platform.has_tests]
    if not models:
        return NOT_APPLICABLE
    covered = sum(bool(has[of](it)) for it in models)
    if 100 * covered < percent * len(models):
        return RuleViolation(
            f"{covered:,} of {len(models):,} models have {of.replace('_', ' ')}, "
            f"under {percent:g}%."
        )


@rule(severity=Severity.LOW, hazard=True, opt_in=True)
def doc_blocks_are_used(project: Project) -> Outcome:
    """Some description uses each doc block."""
    if not (blocks := project.origin.doc_blocks(project.packages)):
        return NOT_APPLICABLE
    texts = set(project.origin.disabled_descriptions())
    for it in project.subjects.values():
        texts |= {it.description, getattr(it, "source_description", "")}
        if isinstance(it, Dataset):
            texts.update(column.description for column in it.columns)
        elif isinstance(it, Macro):
            texts.update(str(argument.get("description")) for argument in it.arguments)
    # A manifest holds descriptions as rendered, so a block is known by its text.
    whole = "\0".join(texts)
    return [
        RuleViolation(
            f"The doc block '{it.name}' is not used. Remove it.", key=it.name, file=it.file
        )
        for it in blocks
        if it.text not in texts and it.text not in whole and not it.name.startswith("__")
    ]
