"""Making the edits to a dbt project's YAML that need no judgement."""

from lintage.errors import LintageError
from lintage.model import Project
from lintage.platforms.dbt.fixes.plan import Plan
from lintage.platforms.dbt.fixes.run import plan_fixes
from lintage.platforms.dbt.fixes.schema_files import SchemaFiles
from lintage.platforms.dbt.lineage import Tracing, trace_project
from lintage.platforms.dbt.lineage_cache import LineageCache
from lintage.platforms.dbt.templates import origin_of
from lintage.platforms.fix_report import FixReport, FixRequest
from lintage.platforms.reader import Progress


def fix_files(project: Project, request: FixRequest) -> FixReport:
    if project.folder is None:
        raise LintageError(
            f"{project.path}: the files of the dbt project '{project.name}' are not at or "
            "above this manifest. Give the project's folder, and --target-path if needed."
        )
    if not project.subjects:
        raise LintageError(f"{project.path}: nothing to fix: the project is empty.")
    if request.selected is not None and request.selected.isdisjoint(project.datasets):
        raise LintageError("nothing to fix: no dataset was selected.")

    files = SchemaFiles(project.folder, {mistake.file for mistake in project.mistakes})
    _trace(project, request.progress)
    report = plan_fixes(
        Plan(project, files, origin_of(project)),
        request.selected,
        sources=request.include_sources,
        remove_stale=request.remove_stale,
        is_placeholder=request.is_placeholder,
    )
    report.errors += project.failures
    if request.write:
        files.write(report.files)
        report.written = True
    return report


def _trace(project: Project, progress: Progress | None) -> None:
    # A cache is used if it is there, and never made: a preview leaves no new file behind.
    cache = LineageCache(project.folder, saves=False)
    trace_project(project, Tracing(cache=cache, progress=progress))
