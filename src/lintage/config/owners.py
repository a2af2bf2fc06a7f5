"""The convention for naming owners in `meta`."""

from collections.abc import Sequence
from typing import Any

from lintage.model import Project, Resource


def assign_owners(project: Project, keys: Sequence[str]) -> None:
    """An owner named in `meta` is more specific than a group's, so it takes that one's place."""
    for subject in project.subjects.values():
        if subject.meta and isinstance(subject, Resource):
            named = [name for key in keys for name in owner_names(subject.meta.get(key))]
            subject.owners = named or subject.owners


def owner_names(value: Any) -> list[str]:
    """Read an owner given as text, as a mapping with a name or email, or as a list of those."""
    if isinstance(value, list):
        return [name for each in value for name in owner_names(each)]
    if isinstance(value, dict):
        return owner_names([value.get("name"), value.get("email"), *value.values()])[:1]
    name = str(value).strip() if value else ""
    return [name] if name else []
