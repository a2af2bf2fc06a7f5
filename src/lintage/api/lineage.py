"""Tracing a project's columns."""

from typing import Unpack

from lintage.lineage.cache import LineageCache, cache_file
from lintage.model import Project
from lintage.model.column_graph import coverage
from lintage.platforms.tracing import Progress, Tracing, trace_project
from lintage.workspace.workspace import InputOptions, StrPath, Workspace, collector_paused


def trace_columns(
    path: StrPath | None = None,
    *,
    progress: Progress | None = None,
    **options: Unpack[InputOptions],
) -> Project:
    """Read a project, and give each dataset its `lineage`."""
    with collector_paused():
        project = Workspace.open(path, **options).read()
        trace(project, progress)
    return project


def trace(project: Project, progress: Progress | None = None) -> None:
    if any(dataset.lineage is None for dataset in project.datasets):
        trace_project(project, tracing_for(project, progress))


def tracing_for(project: Project, progress: Progress | None) -> Tracing:
    return Tracing(cache=LineageCache(cache_file(project.folder or ".")), progress=progress)


def trace_for_rules(project: Project, progress: Progress | None = None) -> None:
    """Rules skip what is not known, so the report has to say how much that is."""
    trace(project, progress)
    project.notes.append(coverage(project.models))
