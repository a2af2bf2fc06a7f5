"""A change, as the sentence that a reviewer reads."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence

from lintage.diff.contracts import needs_full_refresh
from lintage.diff.records import DATA_CHANGES, Change, DiffReport
from lintage.model import Dataset, Subject

# Wraps a name or other text of the user's, to suit the output's format.
Quote = Callable[[str], str]

_NAMES_SHOWN = 3
_NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
# The types of exposure that read well as nouns.
_EXPOSURE_NOUNS = ("dashboard", "notebook", "application")


def subject_of(report: DiffReport, unique_id: str) -> Subject | None:
    return report.project.subjects.get(unique_id) or report.base.subjects.get(unique_id)


def name_of(report: DiffReport, unique_id: str) -> str:
    subject = subject_of(report, unique_id)
    return subject.display_name if subject else unique_id


def sentence(report: DiffReport, change: Change, quote: Quote) -> str:
    """What a change does, and what that fails and breaks."""
    effects = []
    if change.checks:
        nouns = [_check_noun(report, name) for name in change.checks]
        effects.append(f"fails {_tally(nouns)}")
    if broken := _subjects(report, change.affects):
        effects.append(f"breaks {_tally_with_owners(broken, quote)}")
    elif change.kind in DATA_CHANGES and (carriers := _subjects(report, change.carriers)):
        effects.append(f"reaches {_tally_with_owners(carriers, quote)}")
    action = _action(report, change, quote)
    if effects:
        return f"This {action}; that {', and '.join(effects)}."
    return f"This {action}."


def details(report: DiffReport, change: Change, quote: Quote) -> Iterator[str]:
    """The lines under a change's sentence: one for each thing that it fails or breaks."""
    if change.kind in ("logic", "rows"):
        yield from _data_details(report, change, quote)
    for name in change.checks:
        yield f"{_check_noun(report, name)} {quote(name)}"
    for subject in _subjects(report, change.affects):
        line = f"{_noun(subject)} {quote(subject.display_name)}"
        owners = ", ".join(map(quote, subject.get("owners", ())))
        yield f"{line}, owned by {owners}" if owners else line
    old = report.base.subjects.get(change.dataset)
    new = report.project.subjects.get(change.dataset)
    if (
        isinstance(old, Dataset)
        and isinstance(new, Dataset)
        and needs_full_refresh(change, old, new)
    ):
        yield "its next incremental run fails, unless it is a full refresh"
    if change.blocks:
        yield f"{_counted(len(change.blocks), 'dataset')} further down could then not be built"


def _data_details(report: DiffReport, change: Change, quote: Quote) -> Iterator[str]:
    if change.reason:
        yield quote(change.reason)
    if change.before:
        yield f"before: {quote(change.before)}"
    if change.after:
        yield f"after:  {quote(change.after)}"
    columns: dict[str, list[str]] = {}
    for unique_id, column in change.carried_columns:
        columns.setdefault(unique_id, []).append(column)
    carriers = _subjects(report, change.carriers)
    # What people look at comes first.
    for carrier in sorted(carriers, key=lambda subject: subject.resource_type != "exposure"):
        line = f"{_noun(carrier)} {quote(carrier.display_name)}"
        names = columns.get(carrier.unique_id)
        yield f"{line}: {_few(names, quote)}" if names else line


def _few(names: Sequence[str], quote: Quote) -> str:
    shown = list(map(quote, names[:_NAMES_SHOWN]))
    rest = len(names) - len(shown)
    return _join_with_and([*shown, f"{rest:,} more"] if rest else shown)


def _action(report: DiffReport, change: Change, quote: Quote) -> str:
    dataset = quote(name_of(report, change.dataset))
    before = quote(change.before) if change.before else "none"
    after = quote(change.after) if change.after else "none"
    if change.column:
        column = quote(change.column)
        return {
            "added": f"adds {column} to {dataset}",
            "removed": f"drops {column} from {dataset}",
            "renamed": f"renames {column} to {after} in {dataset}",
            "retyped": f"changes {column} in {dataset} from {before} to {after}",
            "logic": f"changes how {column} is worked out in {dataset}",
        }[change.kind]
    return {
        "added": f"adds {dataset}",
        "removed": f"removes {dataset}",
        "renamed": f"renames {dataset} to {after}",
        "reordered": f"reorders the columns of {dataset}",
        "rows": f"may change which rows {dataset} has",
        "query": f"leaves {dataset} unable to run ({after})",
    }.get(change.kind, f"changes the {change.kind} of {dataset} from {before} to {after}")


def _subjects(report: DiffReport, ids: Iterable[str]) -> list[Subject]:
    subjects = (subject_of(report, unique_id) for unique_id in ids)
    return [subject for subject in subjects if subject]


def _check_noun(report: DiffReport, name: str) -> str:
    return "critical check" if name in report.critical_checks else "check"


def _noun(subject: Subject) -> str:
    if subject.resource_type == "exposure" and subject.get("type") in _EXPOSURE_NOUNS:
        return str(subject.get("type"))
    return subject.resource_type.replace("_", " ")


def _tally_with_owners(subjects: list[Subject], quote: Quote) -> str:
    tally = _tally(map(_noun, subjects))
    owners = dict.fromkeys(owner for subject in subjects for owner in subject.get("owners", ()))
    if owners:
        return f"{tally} owned by {_few(list(owners), quote)}"
    return tally


def _tally(nouns: Iterable[str]) -> str:
    """How many there are of each noun, as in "two models and a dashboard"."""
    return _join_with_and(_counted(count, noun) for noun, count in Counter(nouns).items())


def _counted(count: int, noun: str) -> str:
    if count == 1:
        # Not "u", for the sake of "a unit test".
        return f"an {noun}" if noun[0] in "aeio" else f"a {noun}"
    number = _NUMBERS[count] if count < len(_NUMBERS) else f"{count:,}"
    return f"{number} {noun}s"


def _join_with_and(parts: Iterable[str]) -> str:
    *others, last = parts
    return f"{', '.join(others)} and {last}" if others else last
