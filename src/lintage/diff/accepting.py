"""Which changes an accepted entry covers, and making the entries for more."""

import secrets
from collections.abc import Iterator, Sequence
from hashlib import sha256

import msgspec

from lintage.diff.accepted_file import Entry
from lintage.diff.causes import Causes, own_changes
from lintage.diff.records import DATA_CHANGES, LOGIC_CHANGES, Change, DiffReport
from lintage.diff.wording import name_of
from lintage.errors import LintageError
from lintage.model import Dataset, Project
from lintage.output.style import and_more

_DIGEST_LENGTH = 12


def mark_accepted(report: DiffReport, entries: Sequence[Entry]) -> list[Entry]:
    """Give each change that an entry covers its reason, and return the entries that were used."""
    used = []
    for entry in entries:
        covered = [change for change in report.changes if _covers(report, entry, change)]
        for change in covered:
            change.accepted = entry.reason
        if covered:
            used.append(entry)
    # What only follows from accepted changes is accepted with them.
    for reason in dict.fromkeys(entry.reason for entry in used):
        accepted = [change for change in report.changes if change.accepted == reason]
        causes = Causes(report.project, accepted)
        _accept_explained(report, causes, reason)
    if used:
        causes = Causes(report.project, (change for change in report.changes if change.accepted))
        _accept_explained(report, causes, "It follows from several accepted changes.")
    return used


def _accept_explained(report: DiffReport, causes: Causes, reason: str) -> None:
    for change in report.changes:
        if report.is_failed_by(change) and causes.explain(change):
            change.accepted = reason


def describe_unused(report: DiffReport, entry: Entry) -> str:
    """Why a new entry covers nothing, and what to do about that."""
    start = f"The entry '{entry.name}' accepts nothing"
    for change in report.changes:
        if _is_about(report, entry, change) and (more := _not_listed(entry, change)):
            first = and_more(name_of(report, more[0]), len(more) - 1)
            return f"{start}: the change now also reaches {first}. Accept it again."
    return f"{start}: the change is no longer the same. Accept it again, or delete the entry."


def new_entries(report: DiffReport, names: Sequence[str], reason: str) -> list[Entry]:
    """An entry for each change that fails the run, to the datasets or columns with these names."""
    changes = own_changes(report.project, report.changes)
    failing = [change for change in changes if report.is_failed_by(change)]
    for name in names:
        if not any(_is_named(report, change, name) for change in failing):
            raise LintageError(f"--accept {name}: {_why_not(report, changes, name)}")
    return [
        Entry(
            name=f"{name_of(report, change.dataset)}-{secrets.token_hex(4)}",
            reason=reason.strip(),
            dataset=change.dataset,
            column=change.column,
            kind=change.kind,
            before=change.before,
            after=change.after,
            breaks=sorted(change.victims),
            reaches=_reached(change),
            code=_code_digest(report, change),
        )
        for change in failing
        if any(_is_named(report, change, name) for name in names)
    ]


def _why_not(report: DiffReport, changes: list[Change], name: str) -> str:
    named = [change for change in changes if _is_named(report, change, name)]
    if any(change.accepted for change in named):
        return "that is already accepted. To give another reason, edit its entry."
    if any(change.kind in DATA_CHANGES for change in named):
        return "it breaks nothing. To accept its change of data, add --fail-on change."
    failing = {name_of(report, change.dataset) for change in changes if report.is_failed_by(change)}
    if not failing:
        return "no change fails this run, so there is nothing to accept."
    return f"no change to it fails this run. Name one of: {', '.join(sorted(failing))}."


def _is_named(report: DiffReport, change: Change, name: str) -> bool:
    return name.lower() in map(str.lower, _names_of(report, change))


def _names_of(report: DiffReport, change: Change) -> Iterator[str]:
    for dataset in (change.dataset, name_of(report, change.dataset)):
        yield dataset
        if change.column:
            yield f"{dataset}.{change.column}"


def _covers(report: DiffReport, entry: Entry, change: Change) -> bool:
    return _is_about(report, entry, change) and not _not_listed(entry, change)


def _is_about(report: DiffReport, entry: Entry, change: Change) -> bool:
    return (
        (entry.dataset, entry.column, entry.kind) == (change.dataset, change.column, change.kind)
        and (entry.before, entry.after) == (change.before, change.after)
        and entry.code == _code_digest(report, change)
    )


def _not_listed(entry: Entry, change: Change) -> list[str]:
    """What the change breaks or reaches, that nobody accepted."""
    broken = set(change.victims) - set(entry.breaks)
    reached = set(_reached(change)) - {*entry.reaches, *entry.breaks}
    return sorted(broken | reached)


def _reached(change: Change) -> list[str]:
    carriers = change.carriers if change.kind in DATA_CHANGES else []
    return sorted({*change.blocks, *carriers} - set(change.victims))


def _code_digest(report: DiffReport, change: Change) -> str:
    """Ties an entry to the earlier code and, since expressions are cut short, to new logic."""
    code: list[object] = [_words(report.base, change.dataset)]
    if change.kind in LOGIC_CHANGES and (new := report.project.subjects.get(change.dataset)):
        code.append(new.origin.logic(change.dataset))
    encoded = msgspec.json.encode(code, order="deterministic")
    # Line ends differ from one checkout to another.
    return sha256(encoded.replace(rb"\r", b"")).hexdigest()[:_DIGEST_LENGTH]


def _words(project: Project, unique_id: str) -> list[str]:
    """A dataset's code without its layout, or else its columns."""
    dataset = project.subjects.get(unique_id)
    if not isinstance(dataset, Dataset):
        return []
    return str(dataset.get("raw_code") or "").split() or [column.name for column in dataset.columns]
