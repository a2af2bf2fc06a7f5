"""Personal data: that it is marked, and where it flows. The marks are the `pii_markers` setting."""

import re
from functools import lru_cache

from msgspec import Struct

from lintage.lint import NOT_APPLICABLE, Outcome, Regex, RuleViolation, Severity, rule
from lintage.model import Dataset, Exposure, Model, Project, normalize_name
from lintage.model.column_graph import ColumnGraph, column_key
from lintage.model.lineage import ColumnRef
from lintage.model.pii import is_marked, normalize_marker

PERSONAL = (
    r"(^|_)(e_?mail(_address)?|phone(_number)?|(first|last|middle|full|maiden)_?name|surname"
    r"|date_of_birth|birth_?date|dob|ssn|social_security_number|passport_number|national_id"
    r"|ip_address|(street|home)_address|iban|(credit_)?card_number)$"
)
# Flags and counts, such as has_email, are about personal data and hold none.
_ABOUT = r"(^|_)(is|has|num|count|total|accepts|allows?|verified|send|via|by)_"
_WORD_BREAK = r"(?<=[a-z])(?=[A-Z])|[ .-]"


class _PersonalNames(dict[str, bool]):
    """Most names recur in many datasets, so each is matched once."""

    def __init__(self, pattern: str) -> None:
        self._search = re.compile(pattern).search

    def __missing__(self, name: str) -> bool:
        plain = name.islower() and name.isidentifier()
        words = name if plain else re.sub(_WORD_BREAK, "_", name).lower()
        return self.setdefault(name, bool(self._search(words)) and not re.search(_ABOUT, words))


_personal_names = lru_cache(maxsize=8)(_PersonalNames)


@rule(severity=Severity.LOW, hazard=True)
def personal_columns_are_marked(
    dataset: Dataset, project: Project, pattern: Regex = PERSONAL
) -> Outcome:
    """A column whose name looks personal says whether it is, or its dataset does.

    `pii: false` settles it too. A column with no description is left to the rule that asks for one,
    so that listing it never scores less than leaving it out. Under --sql, so is one that the
    query does not produce, or that is made from a marked one: other rules report those.
    """
    personal = _personal_names(pattern)
    names = [it for it in dataset.columns if personal[it.name] and it.description]
    if not names or is_marked(dataset, project.pii_markers) is not None:
        return NOT_APPLICABLE
    advice = dataset.platform.how_to_mark_personal
    return [
        RuleViolation(f"Column '{it.name}' looks personal. {advice}.", it.name)
        for it in names
        if is_marked(it, project.pii_markers) is None and not _is_settled(dataset, it.name, project)
    ]


def _is_settled(dataset: Dataset, name: str, project: Project) -> bool:
    """Whether tracing shows that the column carries personal data, or is not there."""
    if not (isinstance(dataset, Model) and dataset.lineage):
        return False
    name = normalize_name(name).partition(".")[0]
    if dataset.lineage.is_complete and name not in (
        normalize_name(it.name) for it in dataset.lineage.columns
    ):
        return True
    return name in map(
        normalize_name, project.derived(_Flows)[()].carriers.get(dataset.unique_id, ())
    )


@rule(hazard=True, needs="sql")
def marks_follow_the_data(model: Model, project: Project, markers: tuple[str, ...] = ()) -> Outcome:
    """A column that is made from personal data is marked too. `pii: false` says that it is safe.

    `markers` follows any other flag instead, such as `confidential`, as a tag or a `meta` key.
    """
    flow = project.derived(_Flows)[markers]
    if not (carried := flow.carriers.get(model.unique_id)):
        return NOT_APPLICABLE
    if is_marked(model, flow.markers):
        return None
    mark = f" {' or '.join(markers)}" if markers else ""
    return [
        RuleViolation(f"Column '{name}' carries {source}, and is not marked{mark}. Mark it.", name)
        for name, source in carried.items()
        if source
    ]


@rule(severity=Severity.HIGH, hazard=True, needs="sql")
def personal_data_stays_inside(
    resource: Model | Exposure, project: Project, markers: tuple[str, ...] = ()
) -> Outcome:
    """Personal data reaches no public model or exposure, unless that is marked as holding it.

    `markers` follows any other flag instead, such as `confidential`, as a tag or a `meta` key.
    """
    flow = project.derived(_Flows)[markers]
    if isinstance(resource, Model) and resource.access != "public":
        return NOT_APPLICABLE
    if is_marked(resource, flow.markers):
        return None
    where = "a public model" if isinstance(resource, Model) else "an exposure"
    what = f"Data marked {' or '.join(markers)}" if markers else "Personal data"
    return [
        RuleViolation(
            f"{what} in '{dataset.name}.{name}' reaches {where}. Drop or mask it.",
            name,
            dataset.unique_id,
        )
        for dataset in ([resource] if isinstance(resource, Model) else resource.parents)
        for name in flow.carriers.get(dataset.unique_id, ())
    ]


class _Flow(Struct):
    markers: frozenset[str]
    carriers: dict[str, dict[str, str | None]]


class _Flows(dict[tuple[str, ...], _Flow]):
    def __init__(self, project: Project) -> None:
        self._project = project

    def __missing__(self, stated: tuple[str, ...]) -> _Flow:
        markers = frozenset(map(normalize_marker, stated)) or self._project.pii_markers
        return self.setdefault(stated, _Flow(markers, _carriers(self._project, markers)))


def _carriers(project: Project, markers: frozenset[str]) -> dict[str, dict[str, str | None]]:
    """By dataset, each column with personal data; and its origin, if it is not marked itself."""
    marks: dict[ColumnRef, bool | None] = {}
    for dataset in (it for it in project.subjects.values() if isinstance(it, Dataset)):
        marks |= {
            (dataset.unique_id, normalize_name(it.name)): is_marked(it, markers)
            for it in dataset.columns
        }
    graph = project.derived(ColumnGraph)
    origins = {ref: ref for ref, mark in marks.items() if mark}
    carriers: dict[str, dict[str, str | None]] = {}
    queue = list(origins)
    for ref in queue:
        origin = origins[column_key(ref)]
        source = f"'{project.subjects[origin[0]].display_name}.{origin[1]}'"
        carriers.setdefault(ref[0], {})[ref[1]] = None if marks.get(column_key(ref)) else source
        for fed in graph.down(ref):
            lineage = project.subjects[fed[0]].get("lineage")
            if (
                column_key(fed) not in origins
                and marks.get(column_key(fed)) is None
                and lineage.certainty == "exact"
                and not any(it.counted and it.name == fed[1] for it in lineage.columns)
            ):
                origins[column_key(fed)] = origin
                queue.append(fed)
    return carriers
