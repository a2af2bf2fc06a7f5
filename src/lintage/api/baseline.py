"""Making and shrinking the baseline."""

import os
from collections import Counter
from typing import Any

from msgspec import Struct

from lintage.api.lint import BASELINE_FILE, lint_project
from lintage.errors import LintageError
from lintage.files.atomic import replace_file
from lintage.lint.baseline import Baseline, Entry, new_entries, read_baseline
from lintage.platforms.inputs import stored_path
from lintage.workspace.workspace import StrPath


class BaselineChange(Struct, kw_only=True):
    """`unjudged` entries were kept because the run did not look for them. `new` were left out."""

    path: str
    held: int
    added: int
    removed: int
    unjudged: int
    new: int
    notes: list[str]


def create_baseline(
    path: StrPath | None = None, *, baseline: StrPath | None = None, **options: Any
) -> BaselineChange:
    """Accept the findings that `lint_project` gives with these options."""
    return _rewrite(path, baseline, options, grow=True)


def prune_baseline(
    path: StrPath | None = None, *, baseline: StrPath | None = None, **options: Any
) -> BaselineChange:
    """Drop the entries that have been fixed. Nothing is added."""
    return _rewrite(path, baseline, options, grow=False)


def _rewrite(
    path: StrPath | None, file: StrPath | None, options: dict[str, Any], *, grow: bool
) -> BaselineChange:
    report = lint_project(path, baseline=False, **options)
    project = report.project
    where = os.fspath(file) if file else stored_path(project, BASELINE_FILE)
    if report.errors:
        raise LintageError(f"{report.errors[0]}. The baseline was left as it is.")
    if os.path.exists(where):
        baseline = read_baseline(where, resolve_conflicts=True)
    elif grow:
        baseline = Baseline(where, Counter())
    else:
        raise LintageError(f"{where}: there is no baseline. Run `lintage baseline create`.")
    if project.outdated and project.certainly_outdated:
        raise LintageError(project.outdated)

    unmatched = baseline.match(report.everything)
    fixed = baseline.fixed(unmatched, project, report.rules, report.everything, report.whole)
    new = Counter[Entry](new_entries(report.everything))
    baseline.entries -= fixed
    if grow:
        baseline.entries += new
        baseline.catalog |= any(it.lineage or it.catalog_columns for it in project.datasets)
    replace_file(where, baseline.encoded())
    return BaselineChange(
        path=where,
        held=baseline.entries.total(),
        added=new.total() if grow else 0,
        removed=fixed.total(),
        unjudged=unmatched.total() - fixed.total(),
        new=0 if grow else new.total(),
        notes=project.notes,
    )
