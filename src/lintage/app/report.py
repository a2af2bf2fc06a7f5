"""The app as one read-only file, for a CI artifact or a wiki."""

import time
from collections import Counter
from collections.abc import Sequence

from msgspec import Struct

from lintage.app.page import page
from lintage.app.views.analysis import Analysis
from lintage.app.views.details import Details, details
from lintage.app.views.live import LiveView, live_view
from lintage.app.views.project import ProjectView, project_view
from lintage.model import Resource

# With no server to evaluate selectors, a report carries the answers to the commonest ones.
_SELECTORS_KEPT = 200


class Embedded(Struct):
    """`selectors` gives, for each, the positions of the nodes that it picks."""

    written: float
    project: ProjectView
    live: LiveView
    details: dict[str, Details]
    selectors: dict[str, list[int]]


def html_report(analysis: Analysis) -> str:
    project, live = project_view(analysis), live_view(analysis)
    live.unset_variables = []  # That is a fact about this machine.
    picks: dict[str, list[int]] = {}
    for at, node in enumerate(project.nodes):
        resource = analysis.lint.project.subjects[node.id]
        assert isinstance(resource, Resource)
        values: dict[str, Sequence[str | None]] = {
            "resource_type": [node.type],
            "layer": [node.layer],
            "group": [resource.group],
            "tag": resource.tags,
        }
        for term in {f"{method}:{it}" for method, own in values.items() for it in own if it}:
            picks.setdefault(term, []).append(at)
    commonest = Counter({term: len(picked) for term, picked in picks.items()}).most_common(
        _SELECTORS_KEPT
    )
    everything = {node.id: details(analysis, node.id) for node in project.nodes}
    selectors = {term: picks[term] for term, _ in sorted(commonest)}
    return page(Embedded(time.time(), project, live, everything, selectors))
