"""One column, followed across the graph."""

import threading

from msgspec import Struct

from lintage.api.lineage import trace
from lintage.checks.datasets import find_dataset
from lintage.lineage.formats import Walk
from lintage.model import Project

_tracing = threading.Lock()


class TraceStep(Struct):
    """A dataset with no `columns` uses the column without passing it on."""

    id: str
    columns: list[str]
    doubt: str | None


def column_trace(project: Project, unique_id: str, column: str) -> list[TraceStep]:
    """The dataset itself comes first. The project is traced on the first call."""
    dataset = find_dataset(project, unique_id)
    with _tracing:
        trace(project)
    steps = {dataset.unique_id: TraceStep(dataset.unique_id, [], None)}
    for key, name in sorted(Walk(project, [dataset], column, ("upstream", "downstream")).places()):
        step = steps.setdefault(key, TraceStep(key, [], None))
        step.columns += [name] * bool(name)
        lineage = project.subjects[key].get("lineage")
        step.doubt = lineage.reason if lineage else None
    return list(steps.values())
