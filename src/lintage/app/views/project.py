"""The whole project at a glance: its graph, scores and costliest rules."""

import inspect
from typing import Literal

from msgspec import Struct

from lintage.app.views.analysis import Analysis
from lintage.lint.formats.blocks import set_aside
from lintage.lint.gains import Gain, gains
from lintage.lint.health import Level
from lintage.lint.results import Evaluation
from lintage.lint.score import display_score
from lintage.model import Dataset, Exposure, Project, Resource


class Score(Struct, gc=False):
    """`rank` is 0 for the best badge and 3 for the lowest."""

    value: float
    text: str
    badge: str
    rank: int


class Node(Struct, gc=False):
    """`parents` are positions in the list of nodes. What is not judged has no level."""

    id: str
    name: str
    type: Literal["model", "source", "seed", "snapshot", "exposure"]
    layer: str | None
    owners: list[str]
    score: Score | None
    level: Level | None
    parents: list[int]
    columns: list[str]


class ProjectView(Struct):
    """`rules` holds each rule's explanation. `notes` are things that the reader should know.

    `left_out` says what was set aside: waived and accepted findings, and skipped rules.
    """

    name: str
    score: Score | None
    nodes: list[Node]
    layers: list[str]
    gains: list[Gain]
    rules: dict[str, str]
    notes: list[str]
    left_out: list[str]


def project_view(analysis: Analysis) -> ProjectView:
    report, project = analysis.lint, analysis.lint.project
    shown = graph_resources(project)
    position: dict[object, int] = {resource: at for at, resource in enumerate(shown)}
    scores = _Scores(analysis)
    nodes = []
    for it in shown:
        health, dataset = (
            analysis.health.datasets.get(it.unique_id),
            it if isinstance(it, Dataset) else None,
        )
        nodes.append(
            Node(
                it.unique_id,
                it.display_name,
                it.resource_type,  # type: ignore[arg-type]
                dataset.layer.name if dataset and dataset.layer else None,
                it.owners,
                scores.of(report.evaluations.get(it.unique_id)),
                health.level if health else None,
                [position[parent] for parent in it.parents if parent in position],
                [column.name for column in dataset.columns] if dataset else [],
            )
        )
    return ProjectView(
        name=project.name,
        score=scores.of(report.overall),
        nodes=nodes,
        layers=[layer.name for layer in project.layers],
        gains=gains(report)[:8],
        rules={name: inspect.cleandoc(rule.doc) for name, rule in analysis.rules.items()},
        notes=[*report.notes, *analysis.errors],
        left_out=list(set_aside(report)),
    )


def graph_resources(project: Project) -> list[Resource]:
    """The judged datasets and exposures, and whatever of other packages they read directly."""
    judged: list[Resource] = [*project.datasets, *project.exposures]
    read = (
        parent for it in judged for parent in it.parents if isinstance(parent, Dataset | Exposure)
    )
    return list(dict.fromkeys([*judged, *read]))


class _Scores:
    """Thousands of resources share a handful of scores."""

    def __init__(self, analysis: Analysis) -> None:
        self._report = analysis.lint
        self._made: dict[float, Score] = {}

    def of(self, evaluation: Evaluation | None) -> Score | None:
        if evaluation is None or (value := evaluation.score) is None:
            return None
        if value not in self._made:
            rank = sum(value < badge.threshold for badge in self._report.settings.badges)
            self._made[value] = Score(
                value, display_score(value, self._report), evaluation.badge or "", rank
            )
        return self._made[value]
