"""One column, followed across the graph."""

import threading

from msgspec import Struct

from lintage.checks.datasets import find_dataset
from lintage.checks.suite import Suite
from lintage.lineage.formats import Walk

_tracing = threading.Lock()


class TraceStep(Struct):
    """A dataset with no `columns` uses the column without passing it on."""

    id: str
    columns: list[str]
    doubt: str | None


def column_trace(suite: Suite, unique_id: str, column: str) -> list[TraceStep]:
    """The dataset itself comes first. The project is traced on the first call."""
    project = suite.project
    dataset = find_dataset(project, unique_id)
    with _tracing:
        suite.trace()
    steps = {dataset.unique_id: TraceStep(dataset.unique_id, [], None)}
    for key, name in sorted(Walk(project, [dataset], column, ("upstream", "downstream")).places()):
        step = steps.setdefault(key, TraceStep(key, [], None))
        step.columns += [name] * bool(name)
        lineage = project.subjects[key].get("lineage")
        step.doubt = lineage.reason if lineage else None
    return list(steps.values())
