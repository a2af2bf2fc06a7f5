"""What has to be built again after a change."""

import re

from lintage.diff.records import DiffReport
from lintage.model import Dataset, Source, Subject
from lintage.model.graph import reachable

# Given no selector at all, dbt would build everything.
_NOTHING = "tag:lintage_found_no_change"
# These have a meaning in a selector, where `?` matches any one character.
_SPECIAL = re.compile(r"[^\w.-]")


def to_rebuild(report: DiffReport) -> list[Dataset]:
    """The datasets that changed, that carry or may be broken by a change, or that are in doubt."""
    subjects = report.project.subjects
    ids: set[str] = set()
    for change in report.changes:
        ids.update((change.dataset, *change.carriers, *change.affects, *change.blocks))
    in_doubt = [subjects[unique_id] for unique_id in report.unjudged if unique_id in subjects]
    ids.update(subject.unique_id for subject in reachable(in_doubt, _children))
    return [
        subject
        for subject in map(subjects.get, sorted(ids - report.project.stubs))
        if isinstance(subject, Dataset) and not isinstance(subject, Source)
    ]


def selector(report: DiffReport) -> str:
    names = [_SPECIAL.sub("?", dataset.display_name) for dataset in to_rebuild(report)]
    return " ".join(names) or _NOTHING


def _children(subject: Subject) -> list[Subject]:
    return list(subject.get("children", ()))
