"""Making the edits to a workspace's files that need no judgement."""

import os

from lintage.model.descriptions import PLACEHOLDERS, description_fault
from lintage.platforms.fix_report import FixReport, FixRequest
from lintage.settings.tables import rule_tables
from lintage.workspace.selection import Selection
from lintage.workspace.workspace import Workspace

_NEW_FINDINGS = (
    "An added column with no description can be a new finding, which the baseline does not hold. "
    "Describe it, or accept it with `lintage baseline create`."
)


def fix(
    workspace: Workspace, selection: Selection, *, write: bool, remove_stale: bool
) -> FixReport:
    workspace.reader.prepare_to_edit()
    # A description is replaced if the rule on columns would not accept it.
    table = rule_tables(workspace.settings.rules).get("docs.columns_are_described", {})
    stated = table.get("placeholders")
    placeholders = (*PLACEHOLDERS, *map(str, stated)) if isinstance(stated, list) else PLACEHOLDERS
    request = FixRequest(
        selected=workspace.select(selection, []),
        include_sources=bool(selection.select or selection.selector),
        remove_stale=remove_stale,
        write=write,
        is_placeholder=lambda text: description_fault(text, placeholders) is not None,
        progress=workspace.progress,
    )
    report = workspace.reader.fix(workspace.project, request)
    if report.adds_bare_columns and os.path.exists(workspace.baseline_path()):
        report.notes.append(_NEW_FINDINGS)
    return report
