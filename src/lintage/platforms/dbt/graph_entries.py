"""The entries of a manifest that a template can read through `graph`."""

from collections.abc import Collection, Mapping
from functools import cached_property
from typing import Any

from msgspec import Struct

from lintage.platforms.dbt.jinja.inputs import GRAPH_SECTIONS
from lintage.platforms.dbt.origin import ManifestOrigin


class _WithoutSubjects(Struct):
    """The sections of which the origin keeps no records."""

    groups: dict[str, dict[str, Any]] | None = None
    functions: dict[str, dict[str, Any]] | None = None


class GraphEntries:
    def __init__(self, origin: ManifestOrigin) -> None:
        self._origin = origin
        self._sections: dict[str, Collection[str]] = {
            name: getattr(origin.manifest, name) or {} for name in GRAPH_SECTIONS
        }

    def ids(self, section: str) -> Collection[str]:
        return self._sections[section]

    def record(self, unique_id: str) -> Mapping[str, Any]:
        for section, ids in self._sections.items():
            if unique_id not in ids:
                continue
            if section in _WithoutSubjects.__struct_fields__:
                record: dict[str, Any] = getattr(self._without_subjects, section)[unique_id]
                return {"unique_id": unique_id, "resource_type": section[:-1]} | record
            return self._origin.record(unique_id)
        return {}

    @cached_property
    def _without_subjects(self) -> _WithoutSubjects:
        return self._origin.artifact.decode(_WithoutSubjects)
