"""From a check's dataset to the project's, its place in the warehouse, and what lies below it."""

import os
import re

from msgspec import Struct

from lintage.checks.warehouses.tables import Relation, is_call
from lintage.errors import LintageError, describe_unknown
from lintage.files.urls import is_url
from lintage.model import Dataset, Model, Project, Resource
from lintage.model.graph import steps_from

_LISTED = 50
# By dbt-duckdb's `formatter`. They are not handed to str.format, which can reach attributes.
_PLACEHOLDERS = {
    "newstyle": r"\{(\w+)\}",
    "oldstyle": r"%\((\w+)\)s",
    "template": r"\$\{(\w+)\}|\$(\w+)",
}


class Reader(Struct):
    """A dataset or exposure downstream."""

    id: str
    name: str
    type: str
    owners: list[str]

    def __str__(self) -> str:
        facts = ["exposure"] * (self.type == "exposure") + self.owners
        return f"{self.name} ({', '.join(facts)})" if facts else self.name


class Downstream(Struct):
    """Exposures first, then the nearest datasets. `count` includes those that are not listed."""

    readers: list[Reader] = []
    count: int = 0

    def sentence(self, most: int = 10) -> str:
        names, rest = ", ".join(map(str, self.readers[:most])), self.count - most
        return f"Downstream: {names}{f' and {rest:,} more' if rest > 0 else ''}." if names else ""


def datasets_named(project: Project, reference: str) -> list[Dataset]:
    """By id or, as people type it, by name."""
    if isinstance(found := project.subjects.get(reference), Dataset):
        return [found]
    return project.derived(_by_name).get(reference.lower(), [])


def find_dataset(project: Project, reference: str, *, suggest: bool = True) -> Dataset:
    match datasets_named(project, reference):
        case [only]:
            return only
        case []:
            by_name = project.derived(_by_name) if suggest else {}
            ids = [it.unique_id for same in by_name.values() for it in same]
            raise LintageError(describe_unknown("dataset", reference, {*by_name, *ids}))
        case several:
            ids = sorted(it.unique_id for it in several)
            raise LintageError(f"'{reference}' could be {' or '.join(ids)}. Use its id.")


def short_name(project: Project, dataset: Dataset) -> str:
    unique = len(project.derived(_by_name)[dataset.display_name.lower()]) == 1
    return dataset.display_name if unique else dataset.unique_id


def is_in_warehouse(dataset: Dataset) -> bool:
    return not (isinstance(dataset, Model) and dataset.materialization == "ephemeral")


def relation_of(project: Project, dataset: Dataset, *, files: bool) -> Relation:
    """With `files`, a dataset may stand for a Parquet or CSV file, as in dbt-duckdb."""
    name = dataset.alias or dataset.name
    quoted = all(
        part.endswith(('"', "`", "]")) for part in (dataset.relation_name or "").split(".")[-2:]
    )
    location = _location(project, dataset, name) if files else None
    return Relation(dataset.database, dataset.schema, name, quoted, location)


def _location(project: Project, dataset: Dataset, identifier: str) -> str | None:
    if not isinstance(template := dataset.meta.get("external_location"), str):
        return None
    values = {
        "name": dataset.name,
        "identifier": identifier,
        "schema": dataset.schema or "",
        "database": dataset.database or "",
    } | dataset.meta
    placeholder = _PLACEHOLDERS.get(str(dataset.meta.get("formatter")), _PLACEHOLDERS["newstyle"])
    location = re.sub(placeholder, lambda it: str(values.get(it[1] or it[2], it[0])), template)
    location = location.strip().strip("'")
    if is_url(location) or is_call(location):
        return location
    return os.path.join(project.folder or "", os.path.expanduser(location))


def downstream(dataset: Resource) -> Downstream:
    below = [
        it for it in steps_from(dataset, lambda it: it.get("children", ())) if it is not dataset
    ]
    below.sort(key=lambda it: it.resource_type != "exposure")
    readers = [
        Reader(it.unique_id, it.display_name, it.resource_type, it.owners) for it in below[:_LISTED]
    ]
    return Downstream(readers, len(below))


def _by_name(project: Project) -> dict[str, list[Dataset]]:
    index: dict[str, list[Dataset]] = {}
    for subject in project.subjects.values():
        if isinstance(subject, Dataset):
            index.setdefault(subject.display_name.lower(), []).append(subject)
    return index
