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
    """What creating or pruning did to the baseline."""

    path: str
    # How many entries it now has.
    held: int
    added: int
    removed: int
    # Entries that were kept because the run did not check them.
    unjudged: int
    # Findings that pruning left out of the baseline.
    new: int
    notes: list[str]


def rewrite_baseline(report: Report, file: StrPath | None, *, grow: bool) -> BaselineChange:
    """Drop the entries that are fixed and, if `grow` is set, accept every new finding.

    The report must have been made without a baseline.
    """
    project = report.project
    path = os.fspath(file) if file else stored_path(project.folder, BASELINE_FILE)
    if report.errors:
        raise LintageError(f"{report.errors[0].removesuffix('.')}. The baseline was left as it is.")
    if os.path.exists(path):
        baseline = read_baseline(path, resolve_conflicts=True)
    elif grow:
        baseline = Baseline(path, Counter())
    else:
        raise LintageError(f"{path}: there is no baseline. Run `lintage baseline create`.")

    unmatched = baseline.match(report.everything)
    fixed = baseline.fixed(unmatched, project, report.rules, report.everything, report.whole)
    new = Counter(new_entries(report.everything))
    baseline.entries -= fixed
    if grow:
        baseline.entries += new
        baseline.catalog |= any(
            dataset.lineage or dataset.catalog_columns for dataset in project.datasets
        )
    replace_file(path, baseline.encoded())
    return BaselineChange(
        path=path,
        held=baseline.entries.total(),
        added=new.total() if grow else 0,
        removed=fixed.total(),
        unjudged=unmatched.total() - fixed.total(),
        new=0 if grow else new.total(),
        notes=report.notes,
    )
