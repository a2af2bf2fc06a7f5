"""One column, followed across the graph."""

import threading

from msgspec import Struct

from lintage.checks.datasets import find_dataset
from lintage.checks.suite import Suite
from lintage.lineage.formats import Walk

_tracing_lock = threading.Lock()


class TraceStep(Struct):
    """A dataset that the column comes from or goes to."""

    id: str
    # Empty if the dataset uses the column without passing it on.
    columns: list[str]
    # Why its lineage may be incomplete.
    doubt: str | None


def column_trace(suite: Suite, unique_id: str, column: str) -> list[TraceStep]:
    """Every dataset that the column passes through, starting with its own.

    The project is traced on the first call.
    """
    project = suite.project
    dataset = find_dataset(project, unique_id)
    with _tracing_lock:
        suite.trace()
    steps = {dataset.unique_id: TraceStep(dataset.unique_id, [], None)}
    walk = Walk(project, [dataset], column, ("upstream", "downstream"))
    for step_id, step_column in sorted(walk.places()):
        step = steps.setdefault(step_id, TraceStep(step_id, [], None))
        if step_column:
            step.columns.append(step_column)
        lineage = project.subjects[step_id].get("lineage")
        step.doubt = lineage.reason if lineage else None
    return list(steps.values())
