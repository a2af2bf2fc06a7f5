"""Finding a check's dataset in the project and in the warehouse, and what is downstream of it."""

import os
import re

from msgspec import Struct

from lintage.checks.warehouses.tables import Relation, is_call
from lintage.errors import LintageError, describe_unknown
from lintage.files.urls import is_url
from lintage.model import Dataset, Model, Project, Resource
from lintage.model.graph import steps_from

_READERS_LISTED = 50
# The placeholders in an `external_location`, by dbt-duckdb's `formatter`. They are not handed to
# str.format, which can reach attributes.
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
        facts = ["exposure", *self.owners] if self.type == "exposure" else self.owners
        return f"{self.name} ({', '.join(facts)})" if facts else self.name


class Downstream(Struct):
    """What reads a dataset, directly or not."""

    # Exposures first, then the nearest datasets.
    readers: list[Reader] = []
    # Includes the readers that are not listed.
    count: int = 0

    def sentence(self, most: int = 10) -> str:
        names = ", ".join(map(str, self.readers[:most]))
        if not names:
            return ""
        if self.count > most:
            return f"Downstream: {names} and {self.count - most:,} more."
        return f"Downstream: {names}."


def datasets_named(project: Project, reference: str) -> list[Dataset]:
    """The dataset with this id, or else all those with this name in any letter case."""
    if isinstance(found := project.subjects.get(reference), Dataset):
        return [found]
    return project.derived(_by_name).get(reference.lower(), [])


def find_dataset(project: Project, reference: str, *, suggest: bool = True) -> Dataset:
    match datasets_named(project, reference):
        case [only]:
            return only
        case []:
            by_name = project.derived(_by_name) if suggest else {}
            ids = [dataset.unique_id for namesakes in by_name.values() for dataset in namesakes]
            raise LintageError(describe_unknown("dataset", reference, {*by_name, *ids}))
        case several:
            ids = sorted(dataset.unique_id for dataset in several)
            raise LintageError(f"'{reference}' could be {' or '.join(ids)}. Use its id.")


def short_name(project: Project, dataset: Dataset) -> str:
    """The dataset's name, or its id if another has the same name."""
    unique = len(project.derived(_by_name)[dataset.display_name.lower()]) == 1
    return dataset.display_name if unique else dataset.unique_id


def is_in_warehouse(dataset: Dataset) -> bool:
    return not (isinstance(dataset, Model) and dataset.materialization == "ephemeral")


def relation_of(project: Project, dataset: Dataset, *, files: bool) -> Relation:
    """Where the dataset is. With `files`, that may be a Parquet or CSV file, as in dbt-duckdb."""
    name = dataset.alias or dataset.name
    schema_and_table = (dataset.relation_name or "").split(".")[-2:]
    quoted = all(part.endswith(('"', "`", "]")) for part in schema_and_table)
    location = _external_location(project, dataset, name) if files else None
    return Relation(dataset.database, dataset.schema, name, quoted, location)


def _external_location(project: Project, dataset: Dataset, identifier: str) -> str | None:
    template = dataset.meta.get("external_location")
    if not isinstance(template, str):
        return None
    values = {
        "name": dataset.name,
        "identifier": identifier,
        "schema": dataset.schema or "",
        "database": dataset.database or "",
    } | dataset.meta
    placeholder = _PLACEHOLDERS.get(str(dataset.meta.get("formatter")), _PLACEHOLDERS["newstyle"])

    def fill(match: re.Match[str]) -> str:
        name = match[1] or match[2]
        return str(values.get(name, match[0]))

    location = re.sub(placeholder, fill, template).strip().strip("'")
    if is_url(location) or is_call(location):
        return location
    return os.path.join(project.folder or "", os.path.expanduser(location))


def downstream(dataset: Resource) -> Downstream:
    reached = steps_from(dataset, lambda resource: resource.get("children", ()))
    below = [resource for resource in reached if resource is not dataset]
    below.sort(key=lambda resource: resource.resource_type != "exposure")
    readers = [
        Reader(resource.unique_id, resource.display_name, resource.resource_type, resource.owners)
        for resource in below[:_READERS_LISTED]
    ]
    return Downstream(readers, len(below))


def _by_name(project: Project) -> dict[str, list[Dataset]]:
    index: dict[str, list[Dataset]] = {}
    for subject in project.subjects.values():
        if isinstance(subject, Dataset):
            index.setdefault(subject.display_name.lower(), []).append(subject)
    return index
