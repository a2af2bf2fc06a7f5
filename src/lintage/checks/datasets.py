"""From a check's dataset to the project's, its place in the warehouse, and what lies below it."""

import os

from msgspec import Struct

from lintage.errors import LintageError, unknown
from lintage.model import Dataset, Model, Project, Resource
from lintage.model.graph import steps_from
from lintage.warehouses.tables import Relation

_LISTED = 50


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


def find_dataset(project: Project, reference: str) -> Dataset:
    """By id or, as people type it, by name."""
    if isinstance(found := project.subjects.get(reference), Dataset):
        return found
    by_name = project.derived(_by_name)
    match by_name.get(reference.lower(), []):
        case [only]:
            return only
        case []:
            ids = [it.unique_id for same in by_name.values() for it in same]
            raise LintageError(unknown("dataset", reference, {*by_name, *ids}))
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
    location = dataset.meta.get("external_location") if files else None
    if isinstance(location, str):
        for key, value in {
            "name": dataset.name,
            "identifier": name,
            "schema": dataset.schema,
        }.items():
            location = location.replace(f"{{{key}}}", value or "")
        location = location if "://" in location else os.path.join(project.folder or "", location)
    quoted = all(
        part.endswith(('"', "`", "]")) for part in (dataset.relation_name or "").split(".")[-2:]
    )
    return Relation(
        dataset.database,
        dataset.schema,
        name,
        quoted,
        location if isinstance(location, str) else None,
    )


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
