"""Making and shrinking the baseline."""

import os
from collections import Counter

from msgspec import Struct

from lintage.errors import LintageError
from lintage.files import stored_path
from lintage.files.atomic import replace_file
from lintage.lint.baseline import Baseline, new_entries, read_baseline
from lintage.lint.results import BASELINE_FILE, Report
from lintage.settings.loading import StrPath


class BaselineChange(Struct, kw_only=True):
    """`unjudged` entries were kept because the run did not look for them. `new` were left out."""

    path: str
    held: int
    added: int
    removed: int
    unjudged: int
    new: int
    notes: list[str]


def rewrite_baseline(report: Report, file: StrPath | None, *, grow: bool) -> BaselineChange:
    """Drop the entries that are fixed and, to `grow`, accept the rest. `report` has no baseline."""
    project = report.project
    where = os.fspath(file) if file else stored_path(project.folder, BASELINE_FILE)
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
    new = Counter(new_entries(report.everything))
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
        notes=report.notes,
    )
