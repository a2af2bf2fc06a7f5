"""Lineage as a tree, as JSON and as a Mermaid chart."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from typing import Any

from lintage.model import Dataset, Project
from lintage.model.column_graph import ColumnGraph, column_key, describe_coverage
from lintage.model.graph import reachable
from lintage.model.lineage import Lineage
from lintage.output.json import json_pieces
from lintage.output.style import Style, one_line

# A dataset's id and, where columns are being followed, one of its columns.
Place = tuple[str, str]

_MAX_INDENT = 40


class Walk:
    """A walk upstream, downstream or both, from some datasets or from one column of each."""

    def __init__(
        self,
        project: Project,
        starts: Sequence[Dataset],
        column: str | None,
        directions: Sequence[str],
    ) -> None:
        self.project = project
        self.directions = directions
        self._graph = project.derived(ColumnGraph) if column else None
        column_name = (column or "").lower()
        self.starts: list[Place] = [(dataset.unique_id, column_name) for dataset in starts]

    def neighbours(self, direction: str, place: Place) -> list[Place]:
        """The places that are one step from this one."""
        unique_id, column = place
        subject = self.project.subjects[unique_id]
        is_upstream = direction == "upstream"
        if not self._graph:
            relatives = subject.parents if is_upstream else subject.get("children", ())
            return [(relative.unique_id, "") for relative in relatives]
        if is_upstream or not column:
            return list(map(column_key, self._graph.up(place)))
        fed_columns = list(map(column_key, self._graph.down(place)))
        fed_datasets = {dataset for dataset, _ in fed_columns}
        # A query may only join, filter or group on it, and an exposure reads every column.
        children = subject.get("children", ())
        exposures = [child.unique_id for child in children if not isinstance(child, Dataset)]
        readers = self._graph.readers(place) + exposures
        return fed_columns + [(reader, "") for reader in readers if reader not in fed_datasets]

    def places(self) -> set[Place]:
        """Every place that the walk reaches, its starts included."""
        places = set(self.starts)
        for direction in self.directions:
            places |= reachable(self.starts, partial(self.neighbours, direction))
        return places

    def label(self, place: Place) -> str:
        """A place's name, with its type and any doubt about its lineage in brackets."""
        unique_id, column_name = place
        subject = self.project.subjects[unique_id]
        column = self._graph.column(place) if self._graph else None
        label = subject.display_name
        if column_name:
            label += f".{column.name if column else column_name}"

        facts = []
        if column and column.type is not None:
            facts.append(column.type)
        lineage = subject.lineage if isinstance(subject, Dataset) else None
        if lineage is None:
            facts.append("exposure")
        elif self._graph and not column_name:
            facts.append("uses it")
        if lineage and lineage.certainty != "exact":
            facts.append(f"{lineage.certainty}: {lineage.reason}")
        if any(facts):
            label += f" ({'; '.join(facts)})"
        return one_line(label)


def tree(walk: Walk, style: Style) -> str:
    label = cache(walk.label)
    neighbours = cache(walk.neighbours)
    seen: dict[str, set[Place]] = {direction: set() for direction in walk.directions}
    lines = []
    for start in walk.starts:
        lines.append(style.bold(label(start)))
        for direction in walk.directions:
            branches = _branches(start, partial(neighbours, direction), label, seen[direction])
            lines.append(f"  {direction}:" if branches else f"  {direction}: nothing")
            lines += branches
    lines += ["", describe_coverage(walk.project.models), *map(one_line, walk.project.notes)]
    return "\n".join(lines)


def summary(project: Project) -> str:
    """The models whose lineage is not exact, each with the reason, and then the totals."""
    lines = [
        one_line(f"{model.display_name} ({model.lineage.certainty}): {model.lineage.reason}")
        for model in project.models
        if model.lineage and model.lineage.certainty != "exact"
    ]
    lines.append(describe_coverage(project.models))
    lines.append("To follow one, add -s NAME, and --column NAME for a column.")
    lines += map(one_line, project.notes)
    return "\n".join(lines)


def json(walk: Walk) -> Iterator[bytes]:
    reached: dict[str, set[str]] = {}
    for unique_id, column in walk.places():
        reached.setdefault(unique_id, set()).add(column)
    follows_column = any(column for _, column in walk.starts)
    entries = []
    for unique_id, subject in walk.project.subjects.items():
        if unique_id in reached and isinstance(subject, Dataset) and subject.lineage:
            only_columns = reached[unique_id] if follows_column else None
            entries.append((unique_id, _json_entry(subject.lineage, only_columns)))
    return json_pieces("datasets", entries, {"coverage": describe_coverage(walk.project.models)})


def mermaid(walk: Walk) -> str:
    node_ids = {place: f"n{number}" for number, place in enumerate(sorted(walk.places()))}
    lines = ["flowchart LR"]
    for place, node_id in node_ids.items():
        lines.append(f'  {node_id}["{_escape_for_mermaid(walk.label(place))}"]')
    for place, node_id in node_ids.items():
        for child in walk.neighbours("downstream", place):
            if child in node_ids:
                lines.append(f"  {node_id} --> {node_ids[child]}")
    return "\n".join(lines)


def _json_entry(lineage: Lineage, only_columns: set[str] | None) -> dict[str, Any]:
    columns = {
        column.name: {"type": column.type, "parents": column.parents}
        for column in lineage.columns
        if only_columns is None or column.name.lower() in only_columns
    }
    return {
        "certainty": lineage.certainty,
        "reason": lineage.reason,
        "columns": columns,
        "reads": lineage.reads,
    }


def _escape_for_mermaid(text: str) -> str:
    return "".join(
        char if char.isalnum() or char in " ._,():" else f"#{ord(char)};" for char in text
    )


def _branches(
    start: Place,
    neighbours: Callable[[Place], list[Place]],
    label: Callable[[Place], str],
    seen: set[Place],
) -> list[str]:
    """The indented lines for all that lies beyond `start`, depth first.

    Each place is opened once, whatever the start, so the trees grow only as the graph does.
    """
    lines = []
    seen.add(start)
    stack = [(place, 2) for place in reversed(neighbours(start))]
    while stack:
        place, indent = stack.pop()
        line = "  " * min(indent, _MAX_INDENT) + label(place)
        onward = neighbours(place)
        if place not in seen:
            seen.add(place)
            stack += [(neighbour, indent + 1) for neighbour in reversed(onward)]
        elif onward:
            line += " (see above)"
        lines.append(line)
    return lines
