"""What has to be built again after a change."""

import re
from collections.abc import Iterator

from lintage.diff.records import DiffReport
from lintage.diff.state import states
from lintage.model import Dataset, Model, Seed, Snapshot, Subject, Test, UnitTest
from lintage.model.graph import reachable
from lintage.model.subjects import children_of

EVERYTHING = "fqn:*"
# Given no selector at all, dbt would build everything.
_NOTHING = "tag:lintage_found_no_change"
# These have a meaning in a selector or to its command line, and `?` matches any one character.
_SPECIAL = re.compile(r"[^\w.-]|^-")
# The settings that decide nothing about what is built.
_LABELS = ("meta", "tags", "docs", "group", "access")
# These kinds of change need a build only if the settings change with them.
_ONLY_DECLARED = ("grain", "key")
_PARTS_OF_A_UNIT_TEST = ("given", "expect", "overrides")


def selector(report: DiffReport) -> str:
    """For dbt's --select."""
    if needs_everything(report):
        return EVERYTHING
    names = (_SPECIAL.sub("?", subject.display_name) for subject in to_rebuild(report))
    return " ".join(dict.fromkeys(names)) or _NOTHING


def needs_everything(report: DiffReport) -> bool:
    """Whether so much is unknown that no dataset can be left out."""
    return bool(report.errors) or report.project.unique_id in report.unjudged


def to_rebuild(report: DiffReport) -> list[Subject]:
    """What changed, may carry or be broken by a change, or is in doubt; then tests to run too."""
    subjects = report.project.subjects
    modified = states(report.base, report.project)["modified"]
    ids = set(_reconfigured(report, modified))
    for change in report.changes:
        ids.update(change.carriers, change.affects, change.blocks)
        if change.kind not in _ONLY_DECLARED:
            ids.add(change.dataset)
    ids.update(_edited_unit_tests(report))
    in_doubt = [subjects[unique_id] for unique_id in report.unjudged if unique_id in subjects]
    ids.update(subject.unique_id for subject in reachable(in_doubt, children_of))
    datasets: list[Subject] = [
        subject
        for subject in map(subjects.get, sorted(ids - report.project.stubs))
        if isinstance(subject, Model | Seed | Snapshot)
    ]
    built = set(datasets)
    # dbt itself runs the tests of what it builds.
    tests = [
        subject
        for subject in map(subjects.get, sorted(ids | modified))
        if isinstance(subject, Test | UnitTest)
        and not (subject.parents and built.issuperset(subject.parents))
    ]
    return [*datasets, *tests]


def _reconfigured(report: DiffReport, modified: set[str]) -> Iterator[str]:
    """The datasets that are built in another way, as with a new grant or index."""
    for unique_id in modified & report.base.subjects.keys():
        old, new = report.base.subjects[unique_id], report.project.subjects[unique_id]
        if isinstance(new, Dataset) and _build_settings(old) != _build_settings(new):
            yield unique_id


def _edited_unit_tests(report: DiffReport) -> Iterator[str]:
    for unique_id, new in report.project.subjects.items():
        old = report.base.subjects.get(unique_id)
        if not (old and isinstance(new, UnitTest)):
            continue
        if any(old.raw.get(part) != new.raw.get(part) for part in _PARTS_OF_A_UNIT_TEST):
            yield unique_id


def _build_settings(subject: Subject) -> dict[str, object]:
    return subject.origin.stated_config(subject.unique_id) | dict.fromkeys(_LABELS)
