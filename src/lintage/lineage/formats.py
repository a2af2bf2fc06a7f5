"""Lineage as a tree, as JSON and as a Mermaid chart."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any

from lintage.model import Dataset, Project, Subject
from lintage.model.column_graph import ColumnGraph, column_key, describe_coverage
from lintage.model.graph import reachable
from lintage.output.json import json_pieces
from lintage.output.style import Style, one_line

# A dataset's id and, where columns are being followed, one of its columns.
Place = tuple[str, str]

_DEEPEST_INDENT = 40


class Walk:
    """From some datasets, or from one column of each, in some directions."""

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
        self.starts: list[Place] = [(it.unique_id, (column or "").lower()) for it in starts]

    def step(self, direction: str) -> Callable[[Place], list[Place]]:
        def neighbours(place: Place) -> list[Place]:
            subject, upward = self.project.subjects[place[0]], direction == "upstream"
            if not self._graph:
                near = subject.parents if upward else subject.get("children", ())
                return [(it.unique_id, "") for it in near]
            if upward or not place[1]:
                return list(map(column_key, self._graph.up(place)))
            fed = list(map(column_key, self._graph.down(place)))
            # A query may only join, filter or group on it, and an exposure reads every column.
            exposures = (
                it.unique_id for it in subject.get("children", ()) if not isinstance(it, Dataset)
            )
            feeding = {unique_id for unique_id, _ in fed}
            return fed + [
                (it, "") for it in (*self._graph.readers(place), *exposures) if it not in feeding
            ]

        return neighbours

    def places(self) -> set[Place]:
        return set(self.starts).union(
            *(reachable(self.starts, self.step(it)) for it in self.directions)
        )

    def label(self, place: Place) -> str:
        subject = self.project.subjects[place[0]]
        column = self._graph.column(place) if self._graph else None
        name = subject.display_name + (
            f".{column.name if column else place[1]}" if place[1] else ""
        )
        lineage = subject.lineage if isinstance(subject, Dataset) else None
        facts = [
            column and column.type,
            "exposure" if lineage is None else self._graph and not place[1] and "uses it",
            lineage and lineage.certainty != "exact" and f"{lineage.certainty}: {lineage.reason}",
        ]
        said = "; ".join(fact for fact in facts if isinstance(fact, str))
        return one_line(f"{name} ({said})" if said else name)


def tree(walk: Walk, style: Style) -> str:
    lines, label = [], cache(walk.label)
    ways = {it: (cache(walk.step(it)), set[Place]()) for it in walk.directions}
    for start in walk.starts:
        lines.append(style.bold(label(start)))
        for direction, (step, seen) in ways.items():
            branches = [
                f"{'  ' * min(depth + 2, _DEEPEST_INDENT)}{label(it)}{' (see above)' * again}"
                for it, depth, again in _depth_first(start, step, seen)
            ]
            lines += [f"  {direction}:" + ("" if branches else " nothing"), *branches]
    return "\n".join(
        [*lines, "", describe_coverage(walk.project.models), *map(one_line, walk.project.notes)]
    )


def summary(project: Project) -> str:
    lines = [
        one_line(f"{model.display_name} ({model.lineage.certainty}): {model.lineage.reason}")
        for model in project.models
        if model.lineage and model.lineage.certainty != "exact"
    ]
    hint = "To follow one, add -s NAME, and --column NAME for a column."
    return "\n".join(
        [*lines, describe_coverage(project.models), hint, *map(one_line, project.notes)]
    )


def json(walk: Walk) -> Iterator[bytes]:
    wanted: dict[str, set[str]] = {}
    for unique_id, column in walk.places():
        wanted.setdefault(unique_id, set()).add(column)
    whole = not any(column for _, column in walk.starts)
    entries = [
        (unique_id, entry)
        for unique_id, subject in walk.project.subjects.items()
        if unique_id in wanted and (entry := _entry(subject, None if whole else wanted[unique_id]))
    ]
    return json_pieces("datasets", entries, {"coverage": describe_coverage(walk.project.models)})


def mermaid(walk: Walk) -> str:
    places = walk.places()
    number = {place: at for at, place in enumerate(sorted(places))}
    lines = [
        "flowchart LR",
        *(f'  n{at}["{_escaped(walk.label(place))}"]' for place, at in number.items()),
    ]
    onward = walk.step("downstream")
    return "\n".join(
        lines
        + [
            f"  n{at} --> n{number[it]}"
            for place, at in number.items()
            for it in onward(place)
            if it in number
        ]
    )


def _entry(subject: Subject, only: set[str] | None) -> dict[str, Any] | None:
    if not (isinstance(subject, Dataset) and (lineage := subject.lineage)):
        return None
    columns = {
        it.name: {"type": it.type, "parents": it.parents}
        for it in lineage.columns
        if only is None or it.name.lower() in only
    }
    return {
        "certainty": lineage.certainty,
        "reason": lineage.reason,
        "columns": columns,
        "reads": lineage.reads,
    }


def _escaped(text: str) -> str:
    return "".join(it if it.isalnum() or it in " ._,():" else f"#{ord(it)};" for it in text)


def _depth_first(
    start: Place, step: Callable[[Place], list[Place]], seen: set[Place]
) -> Iterator[tuple[Place, int, bool]]:
    """Each place is opened once, whatever the start, so the trees grow only as the graph does."""
    seen.add(start)
    stack = [(it, 0) for it in reversed(step(start))]
    while stack:
        place, depth = stack.pop()
        onward = step(place)
        yield place, depth, place in seen and bool(onward)
        if place not in seen:
            seen.add(place)
            stack += [(it, depth + 1) for it in reversed(onward)]
