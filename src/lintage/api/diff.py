"""Telling what a change would break, before it is merged."""

import os
from collections.abc import Iterable
from typing import Unpack

from lintage.api.lineage import tracing_for
from lintage.api.storage import checks_path
from lintage.checks.datasets import find_dataset
from lintage.checks.file import read_checks
from lintage.diff.compare import Comparison
from lintage.diff.findings import only_in
from lintage.diff.records import DiffReport
from lintage.errors import LintageError
from lintage.lint.gate import conclude
from lintage.lint.rule_set import loaded_rules
from lintage.lint.runner import evaluate
from lintage.lint.score import display_score
from lintage.model import Project
from lintage.model.column_graph import coverage
from lintage.platforms.dbt.comparable import trace_alike
from lintage.platforms.dbt.origin import ManifestOrigin
from lintage.platforms.tracing import Progress, trace_project
from lintage.settings.definition import texts
from lintage.workspace.workspace import InputOptions, StrPath, Workspace, collector_paused


def diff_projects(
    base: StrPath,
    path: StrPath | None = None,
    *,
    allow_unjudged: Iterable[str] = (),
    checks_file: StrPath | None = None,
    progress: Progress | None = None,
    **options: Unpack[InputOptions],
) -> DiffReport:
    """Do what `lintage diff` does.

    Both sides are judged by the present settings, rules and checks.
    """
    with collector_paused():
        workspace = Workspace.open(path, **options)
        with loaded_rules(workspace) as rules:
            head, settings = workspace.read(), workspace.settings
            if head.outdated:
                raise LintageError(head.outdated)
            old = workspace.read_earlier(base)
            if old.name != head.name:
                raise LintageError(f"{old.path} is of the project '{old.name}', not '{head.name}'.")
            _trace_both(old, head, progress)
            # A catalog, run results and files describe one side at most.
            active = [
                it for it in rules.active if not it.needs or (it.needs == "sql" and settings.sql)
            ]
            before, after = (
                conclude(it, active, settings, *evaluate(it, active, settings))
                for it in (old, head)
            )
        if checks_file and not os.path.exists(checks_file):
            raise LintageError(f"{os.fspath(checks_file)}: no such file.")
        checks = read_checks(os.fspath(checks_file or checks_path(head)))[0].checks
        comparison = Comparison(old, head, checks)
        was, now = (
            None if it.score is None else display_score(it.score, settings)
            for it in (before, after)
        )
        head.notes.append(coverage(head.models))
        return DiffReport(
            base=old,
            project=head,
            changes=sorted(comparison.changes, key=lambda it: (not it.breaking, it.inherited)),
            unjudged=comparison.unjudged,
            allowed={find_dataset(head, name).unique_id for name in texts(allow_unjudged)},
            critical_checks={check.name for check in checks if check.severity == "critical"},
            added=only_in(after, before),
            fixed=only_in(before, after),
            scores=(was, now),
            errors=after.errors or before.errors,
        )


def _trace_both(base: Project, head: Project, progress: Progress | None) -> None:
    tracing = tracing_for(head, progress)
    tracing.use_model_catalog = False
    if all(isinstance(it.origin, ManifestOrigin) for it in (base, head)):
        trace_alike(base, head, tracing)
    else:
        for project in (head, base):
            trace_project(project, tracing)
