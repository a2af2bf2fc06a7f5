"""The names and types of columns. Where there is a catalog, undeclared columns count too."""

import re
from functools import lru_cache

from lintage.lint import NOT_APPLICABLE, Outcome, Regex, RuleViolation, Severity, rule
from lintage.model import Dataset, Model, Project, normalize_name
from lintage.model.fields import all_columns


@rule(severity=Severity.LOW, opt_in=True, kinds=[Model])
def have_types(dataset: Dataset, percent: float = 100) -> Outcome:
    """Each declared column states its type, or at least `percent` of them do."""
    field = dataset.platform.type_field
    if not dataset.columns:
        return RuleViolation(f"No columns are declared. List them, each with a {field}.")
    untyped = [it.name for it in dataset.columns if not it.data_type]
    if 100 * (len(dataset.columns) - len(untyped)) < percent * len(dataset.columns):
        return [RuleViolation(f"Column '{it}' has no {field}. State it.", it) for it in untyped]


@rule(hazard=True, opt_in=True, requires=["pattern", "types"], kinds=[Model])
def name_implies_type(
    dataset: Dataset, pattern: Regex = "", types: tuple[str, ...] = (), declared_only: bool = False
) -> Outcome:
    """A column whose name matches `pattern` has one of these `types`, as `^is_` has boolean.

    A type with no length or precision stands for any, and `*` is a wildcard.
    `declared_only` ignores the catalog.
    """
    return [
        RuleViolation(
            f"Column '{it.name}' is {it.data_type}, but its name says {' or '.join(types)}.",
            it.name,
        )
        for it in all_columns(dataset, declared_only)
        if it.data_type and re.search(pattern, it.name) and not _is_among(it.data_type, types)
    ]


@rule(hazard=True, opt_in=True, requires=["pattern", "types"], kinds=[Model])
def type_implies_name(
    dataset: Dataset, types: tuple[str, ...] = (), pattern: Regex = "", declared_only: bool = False
) -> Outcome:
    """A column of one of these `types` has a name that matches `pattern`, such as `_date$`.

    `declared_only` ignores the catalog.
    """
    return [
        RuleViolation(
            f"Column '{it.name}' is {it.data_type}, so its name should match {pattern}.", it.name
        )
        for it in all_columns(dataset, declared_only)
        if it.data_type and _is_among(it.data_type, types) and not re.search(pattern, it.name)
    ]


@rule(hazard=True, opt_in=True, requires=["name", "instead_of"], kinds=[Model])
def use_preferred_name(
    dataset: Dataset, name: str = "", instead_of: Regex = "", exceptions: tuple[str, ...] = ()
) -> Outcome:
    """One thing has one `name` everywhere, and not the synonyms that `instead_of` matches."""
    fine = set(map(normalize_name, (name, *exceptions)))
    return [
        RuleViolation(f"Column '{it.name}' should be called '{name}'.", it.name)
        for it in all_columns(dataset)
        if re.search(instead_of, it.name) and normalize_name(it.name) not in fine
    ]


@rule(opt_in=True, requires=["names"], kinds=[Model])
def are_present(
    dataset: Dataset, names: tuple[str, ...] = (), types: tuple[str, ...] = ()
) -> Outcome:
    """A dataset has the columns that the team requires, such as a load time, of one of `types`."""
    found = {normalize_name(it.name): it.data_type for it in all_columns(dataset)}
    findings = []
    for name in names:
        if normalize_name(name) not in found:
            findings.append(RuleViolation(f"It has no column '{name}'. Add it.", name))
        elif types and not _is_among(
            actual := found[normalize_name(name)] or "of no known type", types
        ):
            wanted = " or ".join(types)
            findings.append(RuleViolation(f"Column '{name}' is {actual}, not {wanted}.", name))
    return findings


@rule(severity=Severity.LOW, opt_in=True, needs="catalog", kinds=[Model])
def are_declared(dataset: Dataset, exact_case: bool = False) -> Outcome:
    """Each column in the warehouse is listed in the YAML.

    `docs.columns_are_described` asks this too, unless it is set to `declared_only`.
    The columns that dbt adds to a snapshot are left out.
    """
    if not (built := dataset.catalog_columns):
        return NOT_APPLICABLE
    return [
        RuleViolation(f"Column '{name}' is in the catalog but not declared. Add it.", name)
        for name in dataset.undeclared(
            [it.name for it in built], str if exact_case else normalize_name
        )
    ]


@rule(severity=Severity.LOW, hazard=True, opt_in=True, kinds=[Model])
def descriptions_agree(dataset: Dataset, project: Project, ignore: Regex = "") -> Outcome:
    """A column's name has one description in every model: the commonest one."""
    usual, advice = project.derived(_usual_descriptions), dataset.platform.how_to_share_description
    return [
        RuleViolation(
            f"Column '{it.name}' is described otherwise in '{first[1]}'. {advice}.", it.name
        )
        for it in dataset.columns
        if (text := it.description.strip())
        and (first := usual.get(normalize_name(it.name)))
        and text != first[0]
        and not (ignore and re.search(ignore, it.name))
    ]


def _usual_descriptions(project: Project) -> dict[str, tuple[str, str]]:
    """By column name: its commonest description, and a model that has it."""
    users: dict[str, dict[str, list[str]]] = {}
    for model in sorted(project.models, key=lambda it: it.unique_id):
        for it in model.columns:
            if text := it.description.strip():
                users.setdefault(normalize_name(it.name), {}).setdefault(text, []).append(
                    model.display_name
                )
    return {
        name: (text := max(texts, key=lambda it: len(texts[it])), texts[text][0])
        for name, texts in users.items()
    }


@lru_cache(maxsize=1024)
def _is_among(data_type: str, types: tuple[str, ...]) -> bool:
    from fnmatch import fnmatchcase

    from lintage.lineage.types import compare_types

    whole = data_type.lower().replace(", ", ",")
    spellings = whole, re.sub(r"\s*(\(.*?\)|<.*>)", "", whole)
    wanted = (it.lower().replace(", ", ",").replace("[", "[[]") for it in types)
    if any(fnmatchcase(spelling, it) for it in wanted for spelling in spellings):
        return True
    # An engine's other names for a type, such as int and integer.
    return any(it.isalnum() and not compare_types(it, spellings[1], None) for it in types)
