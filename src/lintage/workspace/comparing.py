"""Comparing a workspace with an earlier state of its project."""

import os
from collections.abc import Iterable

from msgspec.structs import replace

from lintage.checks.datasets import find_dataset
from lintage.checks.file import read_checks
from lintage.diff.compare import Comparison
from lintage.diff.findings import findings_only_in
from lintage.diff.records import DiffReport
from lintage.errors import LintageError
from lintage.history.location import checks_path
from lintage.lint.needs import NEEDS
from lintage.lint.results import Report
from lintage.lint.rule import RuleDefinition
from lintage.lint.score import display_score
from lintage.settings.loading import StrPath
from lintage.workspace.workspace import Workspace


def compare(
    workspace: Workspace, base: StrPath, allow_unjudged: Iterable[str], checks_file: StrPath | None
) -> DiffReport:
    """Both sides are judged by the present settings, rules and checks."""
    head = workspace.project
    if head.outdated:
        raise LintageError(head.outdated)
    earlier = workspace.earlier(base)
    old = earlier.project
    if old.name != head.name:
        raise LintageError(f"{old.path} is of the project '{old.name}', not '{head.name}'.")
    if checks_file and not os.path.exists(checks_file):
        raise LintageError(f"{os.fspath(checks_file)}: no such file.")

    workspace.reader.trace_pair(head, earlier.reader, old, workspace.progress)
    before, after = _judge_alike(earlier, workspace)
    checks = read_checks(checks_path(head.folder, checks_file)).checks
    comparison = Comparison(old, head, checks)
    return DiffReport(
        base=old,
        project=head,
        changes=sorted(
            comparison.changes, key=lambda change: (not change.breaking, change.inherited)
        ),
        unjudged=comparison.unjudged,
        allowed={find_dataset(head, name).unique_id for name in allow_unjudged},
        critical_checks={check.name for check in checks if check.severity == "critical"},
        added=findings_only_in(after, before),
        fixed=findings_only_in(before, after),
        scores=(_score(before), _score(after)),
        notes=after.notes,
        errors=after.errors or before.errors,
    )


def _judge_alike(earlier: Workspace, present: Workspace) -> tuple[Report, Report]:
    """A rule runs on both sides or on neither, or else its findings would pass for changes."""

    def can_compare(rule: RuleDefinition) -> bool:
        if rule.needs == "sql":
            return present.settings.sql or rule.named
        if rule.needs == "files":
            return rule.named and bool(earlier.project.folder and present.project.folder)
        # A catalog and run results are of some earlier build, and describe neither side.
        return rule.needs is None

    with present.rules() as rule_set:
        left_out = [rule for rule in rule_set.active if rule.named and not can_compare(rule)]
        # Nothing that a user could add would let them run here, so that is a note and no error.
        rules = [
            rule.replace(named=False) if rule in left_out else rule for rule in rule_set.active
        ]
        before, after = (
            side.judge(replace(rule_set, active=rules), trace=True, is_runnable=can_compare)
            for side in (earlier, present)
        )
    after.notes += [
        f"The rule '{rule.name}' was skipped: it needs {NEEDS[rule.needs or ''].name} "
        "of both sides. `lintage lint` runs it."
        for rule in left_out
    ]
    return before, after


def _score(report: Report) -> str | None:
    return None if report.score is None else display_score(report.score, report)
