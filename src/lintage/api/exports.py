"""What `import lintage` offers."""

from importlib import import_module
from typing import TYPE_CHECKING

from lintage.api.formats import render
from lintage.api.lint import lint_project
from lintage.errors import LintageError
from lintage.lint import (
    NOT_APPLICABLE,
    Outcome,
    Regex,
    Rule,
    RuleFilter,
    RuleViolation,
    Severity,
    Violations,
    rule,
    rule_filter,
)
from lintage.lint.results import Evaluation, Report, Result
from lintage.lint.rule_set import list_rules
from lintage.model import (
    Column,
    Constraint,
    Dataset,
    Exposure,
    Layer,
    Macro,
    Metric,
    Model,
    Project,
    Resource,
    SavedQuery,
    Seed,
    SemanticModel,
    Snapshot,
    Source,
    Subject,
    Test,
    UnitTest,
)
from lintage.settings.definition import Badge, LayerSettings, Settings, TeamSettings, WaiverSettings
from lintage.workspace.workspace import load_project

if TYPE_CHECKING:
    from lintage.api.baseline import create_baseline, prune_baseline
    from lintage.api.diff import diff_projects
    from lintage.api.fix import fix_project
    from lintage.api.health import check_health
    from lintage.api.init import init_project
    from lintage.api.lineage import trace_columns
    from lintage.api.teams import leaderboard
    from lintage.diff.records import Change, DiffReport
    from lintage.lint.findings import Finding, findings_of
    from lintage.lint.health import DatasetHealth, HealthFinding, HealthReport

# Every file of custom rules imports this module, so these wait until they are asked for.
_LATER = {
    "create_baseline": "lintage.api.baseline",
    "prune_baseline": "lintage.api.baseline",
    "diff_projects": "lintage.api.diff",
    "fix_project": "lintage.api.fix",
    "check_health": "lintage.api.health",
    "init_project": "lintage.api.init",
    "trace_columns": "lintage.api.lineage",
    "leaderboard": "lintage.api.teams",
    "Change": "lintage.diff.records",
    "DiffReport": "lintage.diff.records",
    "Finding": "lintage.lint.findings",
    "findings_of": "lintage.lint.findings",
    "DatasetHealth": "lintage.lint.health",
    "HealthFinding": "lintage.lint.health",
    "HealthReport": "lintage.lint.health",
}

__all__ = [
    "NOT_APPLICABLE",
    "Badge",
    "Change",
    "Column",
    "Constraint",
    "Dataset",
    "DatasetHealth",
    "DiffReport",
    "Evaluation",
    "Exposure",
    "Finding",
    "HealthFinding",
    "HealthReport",
    "Layer",
    "LayerSettings",
    "LintageError",
    "Macro",
    "Metric",
    "Model",
    "Outcome",
    "Project",
    "Regex",
    "Report",
    "Resource",
    "Result",
    "Rule",
    "RuleFilter",
    "RuleViolation",
    "SavedQuery",
    "Seed",
    "SemanticModel",
    "Settings",
    "Severity",
    "Snapshot",
    "Source",
    "Subject",
    "TeamSettings",
    "Test",
    "UnitTest",
    "Violations",
    "WaiverSettings",
    "check_health",
    "create_baseline",
    "diff_projects",
    "findings_of",
    "fix_project",
    "init_project",
    "leaderboard",
    "lint_project",
    "list_rules",
    "load_project",
    "prune_baseline",
    "render",
    "rule",
    "rule_filter",
    "trace_columns",
]


def __getattr__(name: str) -> object:
    if name not in _LATER:
        raise AttributeError(name)
    return getattr(import_module(_LATER[name]), name)
