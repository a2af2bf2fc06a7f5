"""Everything about one dataset or exposure."""

import json
import re
from typing import Any

from msgspec import Struct

from lintage.app.views.analysis import Analysis
from lintage.errors import LintageError
from lintage.files.urls import is_url, without_secrets
from lintage.model import Column, Dataset, Model, Resource
from lintage.model.severity import Severity

_SECRET_KEY = re.compile(
    r"(?i)passw|pwd|secret|token|credential|pepper|webhook|(api|access|private).?key"
)


class FindingRow(Struct, gc=False):
    """How the page lists a finding, or all of one rule's on a subject, at the first one's place."""

    rule: str
    family: str
    severity: Severity
    message: str
    place: str | None = None
    accepted: bool = False


class ColumnView(Struct, gc=False):
    name: str
    type: str | None
    description: str
    tests: list[str]


class Details(Struct):
    """`health` decides the level. `standards` are the other findings, which only cost points."""

    id: str
    description: str
    facts: dict[str, str]
    columns: list[ColumnView]
    health: list[FindingRow]
    standards: list[FindingRow]


def details(analysis: Analysis, unique_id: str, *, lines: bool = False) -> Details:
    """Without `lines`, only a standard's file is named, and none of the project's files is read."""
    resource = analysis.lint.project.subjects.get(unique_id)
    if not isinstance(resource, Resource):
        raise LintageError(f"the project has nothing with the id '{unique_id}'.")
    health, evaluation = (
        analysis.health.datasets.get(unique_id),
        analysis.lint.evaluations.get(unique_id),
    )
    found = [
        FindingRow(it.rule, it.family, it.severity, it.message, _place(it.file, it.line))
        for it in (health.findings if health else ())
    ]

    place = analysis.locator.places_in(resource, lines=lines)
    others = [
        FindingRow(
            rule,
            rule.partition(".")[0],
            result.severity,
            result.message or "",
            _place(*place(rule, result.findings[0])) if result.findings else None,
            bool(evaluation and result.findings and all(evaluation.accepted(rule))),
        )
        for rule, result in (evaluation.results.items() if evaluation else ())
        if result.status != "OK" and not (health and analysis.rules[rule].health)
    ]
    columns = _columns(resource) if isinstance(resource, Dataset) else []
    return Details(unique_id, resource.description, _facts(resource), columns, found, others)


def _place(file: str | None, line: int | None) -> str | None:
    return f"{file}:{line}" if file and line else file


def _columns(dataset: Dataset) -> list[ColumnView]:
    """The declared columns, then any others that the catalog lists."""
    built = {it.name.lower(): it for it in dataset.catalog_columns or ()}

    def view(column: Column) -> ColumnView:
        known = built.pop(column.name.lower(), None)
        kind = column.data_type or (known.type if known else None)
        return ColumnView(
            column.name, kind, column.description, [test.type for test in column.tests]
        )

    declared = list(map(view, dataset.columns))
    return declared + [ColumnView(it.name, it.type, "", []) for it in built.values()]


def _facts(resource: Resource) -> dict[str, str]:
    facts: dict[str, Any] = {"Owners": ", ".join(resource.owners), "Tags": ", ".join(resource.tags)}
    if isinstance(resource, Dataset):
        load = resource.load
        facts |= {
            "Relation": ".".join(
                filter(None, [resource.database, resource.schema, resource.alias])
            ),
            "Layer": resource.layer and resource.layer.name,
            "Strategy": load.strategy != "full" and load.strategy,
            "Merge key": load.is_incremental and ", ".join(load.merge_key),
            "Business key": ", ".join(resource.business_key),
            "Active": not resource.active and "no",
        }
    if isinstance(resource, Model):
        facts |= {
            "Materialization": resource.materialization,
            "Role": resource.role,
            "Grain": resource.grain,
        }
    facts |= {"Package": resource.package_name, "File": resource.original_file_path}
    for key, value in _masked(resource.meta).items():
        facts[f"meta.{key}"] = (
            value if isinstance(value, str) else json.dumps(value, default=str, ensure_ascii=False)
        )
    return {name: text for name, text in facts.items() if text}


def _masked(value: Any) -> Any:
    """A report gets passed around, and teams do leave credentials in `meta`."""
    if isinstance(value, dict):
        return {
            key: "***" if _SECRET_KEY.search(str(key)) else _masked(it) for key, it in value.items()
        }
    if isinstance(value, list):
        return list(map(_masked, value))
    return without_secrets(value) if isinstance(value, str) and is_url(value) else value
