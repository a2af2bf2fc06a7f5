"""A change, as the sentence that a reviewer reads."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator

from lintage.diff.promises import needs_full_refresh
from lintage.diff.records import Change, DiffReport
from lintage.model import Dataset, Subject

# Wraps a name or other text of the user's, to suit the output's format.
Quote = Callable[[str], str]

_NUMBERS = ("no", "a", "two", "three", "four", "five", "six", "seven", "eight", "nine")


def subject_of(report: DiffReport, unique_id: str) -> Subject | None:
    return report.project.subjects.get(unique_id) or report.base.subjects.get(unique_id)


def name_of(report: DiffReport, unique_id: str) -> str:
    subject = subject_of(report, unique_id)
    return subject.display_name if subject else unique_id


def sentence(report: DiffReport, change: Change, quote: Quote) -> str:
    effects = [*_failed(report, change), *_broken(report, change, quote)]
    return (
        f"This {_action(report, change, quote)}{'; that ' * bool(effects)}{', and '.join(effects)}."
    )


def details(report: DiffReport, change: Change, quote: Quote) -> Iterator[str]:
    for name in change.checks:
        yield f"{'critical ' * (name in report.critical_checks)}check {quote(name)}"
    for subject in filter(None, (subject_of(report, it) for it in change.affects)):
        owners = ", ".join(map(quote, subject.get("owners", ())))
        yield (
            f"{_noun(subject)} "
            f"{quote(subject.display_name)}{f', owned by {owners}' if owners else ''}"
        )
    old, new = (side.subjects.get(change.dataset) for side in (report.base, report.project))
    if (
        isinstance(old, Dataset)
        and isinstance(new, Dataset)
        and needs_full_refresh(change, old, new)
    ):
        yield "its next incremental run fails, unless it is a full refresh"
    if change.blocks:
        yield f"{_counted(len(change.blocks), 'dataset')} further down could then not be built"


def _action(report: DiffReport, change: Change, quote: Quote) -> str:
    dataset, column = quote(name_of(report, change.dataset)), quote(change.column or "")
    before, after = (quote(it) if it else "none" for it in (change.before, change.after))
    if change.column:
        return {
            "added": f"adds {column} to {dataset}",
            "removed": f"drops {column} from {dataset}",
            "renamed": f"renames {column} to {after} in {dataset}",
            "retyped": f"changes {column} in {dataset} from {before} to {after}",
        }[change.kind]
    return {
        "added": f"adds {dataset}",
        "removed": f"removes {dataset}",
        "renamed": f"renames {dataset} to {after}",
        "reordered": f"reorders the columns of {dataset}",
        "query": f"leaves {dataset} unable to run ({after})",
    }.get(change.kind, f"changes the {change.kind} of {dataset} from {before} to {after}")


def _failed(report: DiffReport, change: Change) -> Iterator[str]:
    kinds = Counter(
        "critical check" if it in report.critical_checks else "check" for it in change.checks
    )
    if kinds:
        yield f"fails {_listed(_counted(count, noun) for noun, count in kinds.items())}"


def _broken(report: DiffReport, change: Change, quote: Quote) -> Iterator[str]:
    subjects = [it for unique_id in change.affects if (it := subject_of(report, unique_id))]
    if subjects:
        things = _listed(
            _counted(count, noun) for noun, count in Counter(map(_noun, subjects)).items()
        )
        owners = dict.fromkeys(owner for it in subjects for owner in it.get("owners", ()))
        yield f"breaks {things}{f' owned by {_listed(map(quote, owners))}' if owners else ''}"


def _noun(subject: Subject) -> str:
    kind = subject.get("type") if subject.resource_type == "exposure" else None
    named = kind in ("dashboard", "notebook", "application")
    return str(kind if named else subject.resource_type).replace("_", " ")


def _counted(count: int, noun: str) -> str:
    word = _NUMBERS[count] if count < len(_NUMBERS) else f"{count:,}"
    return f"{word}{'n' * (noun[0] in 'aeio')} {noun}" if count == 1 else f"{word} {noun}s"


def _listed(parts: Iterable[str]) -> str:
    *most, last = parts
    return f"{', '.join(most)} and {last}" if most else last
