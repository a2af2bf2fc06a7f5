"""Making the edits to a dbt project's YAML that need no judgement."""

import os
from collections.abc import Callable, Iterable
from importlib.util import find_spec
from typing import Unpack

from lintage.api.lint import BASELINE_FILE
from lintage.errors import LintageError
from lintage.lineage.cache import LineageCache, cache_file
from lintage.model import Project
from lintage.model.descriptions import PLACEHOLDERS, lack_in
from lintage.platforms.dbt.fixes.plan import Plan
from lintage.platforms.dbt.fixes.run import work_out
from lintage.platforms.dbt.fixes.schema_files import SchemaFiles
from lintage.platforms.dbt.input import DbtInput
from lintage.platforms.dbt.lineage import trace_levels
from lintage.platforms.dbt.templates import origin_of
from lintage.platforms.fix_report import FixReport
from lintage.platforms.inputs import stored_path
from lintage.platforms.tracing import Progress, Tracing, trace_project
from lintage.settings.definition import Settings, texts
from lintage.workspace.selection import selection
from lintage.workspace.workspace import InputOptions, StrPath, Workspace, collector_paused

_NO_TRACING = (
    "Queries were not traced, so their columns came only from the catalog, and nothing was copied "
    "down or found stale in them. Install lintage[sql]."
)
_NEW_FINDINGS = (
    "An added column with no description can be a new finding, which the baseline does not hold. "
    "Describe it, or accept it with `lintage baseline create`."
)


def fix_project(
    path: StrPath | None = None,
    *,
    select: Iterable[str] = (),
    exclude: Iterable[str] = (),
    selector: str | None = None,
    write: bool = False,
    remove_stale: bool = False,
    progress: Progress | None = None,
    **options: Unpack[InputOptions],
) -> FixReport:
    """Do what `lintage fix` does. Files are changed only with `write`.

    Raises `LintageError` for bad input. A YAML file that cannot be read is in `FixReport.errors`.
    """
    with collector_paused():
        workspace = Workspace.open(path, **options)
        if not isinstance(workspace.input, DbtInput):
            raise LintageError(
                "only a dbt project can be fixed. A datasets file and an elevata repository "
                "declare their own columns, and have no queries or catalog to complete them from."
            )
        project, select = workspace.read(), texts(select)
        if project.folder is None:
            raise LintageError(
                f"{project.path}: the files of the dbt project '{project.name}' are not at or "
                "above this manifest. Give the project's folder, with --target-path if need be."
            )
        if not project.subjects:
            raise LintageError(f"{project.path}: nothing to fix: the project is empty.")
        selected = selection(project, select, texts(exclude), selector)
        if selected is not None and selected.isdisjoint(project.datasets):
            raise LintageError("nothing to fix: no dataset was selected.")
        files = SchemaFiles(project.folder)
        traced = _trace(project, files, progress)
        report = work_out(
            Plan(project, files, origin_of(project)),
            selected,
            sources=bool(select or selector),
            remove_stale=remove_stale,
            is_placeholder=_placeholder_test(workspace.settings),
        )
    if not traced:
        report.notes.append(_NO_TRACING)
    if _adds_bare_columns(report) and os.path.exists(stored_path(project, BASELINE_FILE)):
        report.notes.append(_NEW_FINDINGS)
    if write:
        files.write(report.files)
        report.written = True
    return report


def _trace(project: Project, files: SchemaFiles, progress: Progress | None) -> bool:
    if not (find_spec("sqlglot") and find_spec("jinja2")):
        trace_levels(project, [project.seeds], Tracing())
        return False
    # A cache is used if it is there, and never made: a preview leaves no new file behind.
    path = os.path.abspath(cache_file(project.folder or "."))
    cache = LineageCache(path if os.path.isfile(path) and files.is_inside(path) else None)
    trace_project(project, Tracing(cache=cache, progress=progress))
    return True


def _placeholder_test(settings: Settings) -> Callable[[str], bool]:
    """What the rule on columns' descriptions would not accept, under these settings or its own."""
    rules = settings.rules
    table = rules.get("docs.columns_are_described") or rules.get("docs", {}).get(
        "columns_are_described"
    )
    stated = table.get("placeholders") if isinstance(table, dict) else None
    words = (*PLACEHOLDERS, *map(str, stated)) if isinstance(stated, list) else PLACEHOLDERS
    return lambda text: lack_in(text, words) is not None


def _adds_bare_columns(report: FixReport) -> bool:
    added, described = (
        {(it.dataset, it.column) for it in report.edits if it.kind == kind}
        for kind in ("column", "description")
    )
    return bool(added - described)
