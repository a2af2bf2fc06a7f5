"""A comparison as a reviewer reads it: the verdict, then sections with the repetition folded."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from msgspec import Struct

from lintage.diff.causes import own_changes
from lintage.diff.records import DATA_CHANGES, Change, DiffReport
from lintage.diff.wording import Quote, details, few, name_of, sentence
from lintage.model.findings import Finding
from lintage.output.style import plural

T = TypeVar("T")
K = TypeVar("K")

# These keep a comment on a pull request readable, and within the size that hosts accept.
_MAX_ITEMS = 25
_SHOWN_FOR_A_DATASET = 3
_COLUMN_SENTENCES = {"added": "This adds {} to {}.", "removed": "This drops {} from {}."}
_DATASET_SENTENCES = {"added": "This adds {}.", "removed": "This removes {}."}


class Item(Struct):
    """A line, and those that belong under it."""

    line: str
    details: list[str] = []


class Section(Struct):
    title: str
    items: list[Item]


def headline(report: DiffReport) -> str:
    """The verdict on the whole comparison."""
    changes = own_changes(report.project, report.changes)
    breaking = [change for change in changes if change.breaking and not change.accepted]
    accepted = [change for change in changes if change.accepted]
    problems = []
    if breaking:
        problems.append(plural(len(_by_break(breaking)), "breaking change"))
    if unjudged := report.unjudged.keys() - report.allowed:
        problems.append(f"{plural(len(unjudged), 'dataset')} not judged")
    if report.errors:
        problems.append(f"{plural(len(report.errors), 'error')} left the comparison incomplete")

    sentences = []
    if problems:
        sentences.append(f"{', '.join(problems)}.")
    elif report.unjudged:
        sentences.append("Nothing breaks in what could be judged.")
    elif any(change.breaking for change in accepted):
        sentences.append("Only what was accepted breaks.")
    else:
        sentences.append("Nothing breaks.")
    if changed := {change.dataset for change in changes if change.kind in DATA_CHANGES}:
        carriers = _ids_that_carry(changes) - changed
        downstream = f", and {len(carriers):,} more downstream" if carriers else ""
        sentences.append(f"Data may change in {plural(len(changed), 'dataset')}{downstream}.")
    if accepted:
        sentences.append(f"{plural(len(_by_break(accepted)), 'change')} accepted.")
    return " ".join(sentences)


def _by_break(changes: list[Change]) -> list[list[Change]]:
    """Each change alone, except that all the faults of one query are one break."""

    def break_of(change: Change) -> object:
        return (change.dataset, change.accepted) if change.kind == "query" else id(change)

    return list(_grouped(changes, break_of).values())


def _ids_that_carry(changes: list[Change]) -> set[str]:
    of_data = (change for change in changes if change.kind in DATA_CHANGES)
    return {carrier for change in of_data for carrier in change.carriers}


def sections(report: DiffReport, quote_name: Quote, quote_text: Quote) -> list[Section]:
    """The sections that have something to show, the gravest first."""
    writer = _Writer(report, quote_name, quote_text)
    by_title = _grouped(own_changes(report.project, report.changes), _title_for)
    breaking = by_title.get("Breaking", [])
    accepted = by_title.get("Accepted", [])
    of_data = by_title.get("Changes data", [])
    of_structure = by_title.get("Changes structure", [])
    harmless = [name for name, verdict in report.verdicts.items() if verdict == "harmless"]
    found = [
        _section("Breaking", len(_by_break(breaking)), writer.breaks(breaking)),
        _section("Not judged", len(report.unjudged), writer.unjudged()),
        _section("Accepted", len(_by_break(accepted)), writer.breaks(accepted)),
        _section("Changes data", len(of_data), writer.data_changes(of_data)),
        _section("Changes structure", len(of_structure), writer.structure_changes(of_structure)),
        _section("Harmless", len(harmless), [Item(writer.names(harmless))] if harmless else []),
        _section("Findings added", len(report.added), writer.findings(report.added, explain=True)),
        _section("Findings fixed", len(report.fixed), writer.findings(report.fixed, explain=False)),
    ]
    return [section for section in found if section.items]


def _title_for(change: Change) -> str:
    if change.accepted:
        return "Accepted"
    if change.breaking:
        return "Breaking"
    return "Changes data" if change.kind in DATA_CHANGES else "Changes structure"


def _section(title: str, count: int, all_items: Iterable[Item]) -> Section:
    items = list(all_items)
    if len(items) > _MAX_ITEMS:
        items[_MAX_ITEMS:] = [Item(f"and {len(items) - _MAX_ITEMS:,} more; see -f json")]
    return Section(f"{title} ({count:,})", items)


class _Writer:
    """Makes the sections' items, with users' names and text quoted to suit a format."""

    def __init__(self, report: DiffReport, quote_name: Quote, quote_text: Quote) -> None:
        self._report = report
        self._quote_name = quote_name
        self._quote_text = quote_text

    def names(self, ids: Iterable[str]) -> str:
        return few([name_of(self._report, unique_id) for unique_id in ids], self._quote_name)

    def change(self, change: Change) -> Item:
        report, quote = self._report, self._quote_name
        lines = details(report, change, quote, self._quote_text)
        return Item(sentence(report, change, quote), list(lines))

    def breaks(self, changes: list[Change]) -> Iterator[Item]:
        for first, *others in _by_break(changes):
            item = self.change(first)
            if others:
                item.details.append(f"it has {plural(len(others), 'more fault')}; see -f json")
            yield item

    def unjudged(self) -> Iterator[Item]:
        unjudged, allowed = self._report.unjudged, self._report.allowed
        alike = _grouped(unjudged, lambda unique_id: (unjudged[unique_id], unique_id in allowed))
        for ids in alike.values():
            mark = " (allowed)" if ids[0] in allowed else ""
            yield Item(f"{self.names(ids)}{mark}: {self._quote_text(unjudged[ids[0]])}")

    def data_changes(self, changes: list[Change]) -> Iterator[Item]:
        """Those that reach furthest come first, and only a few for each dataset are spelt out."""
        changes = sorted(changes, key=lambda change: (bool(change.column), -len(change.carriers)))
        groups = list(_grouped(changes, lambda change: change.dataset).values())
        groups.sort(key=lambda group: -len(_ids_that_carry(group)))
        for first, *others in groups:
            # With no expression or type to show, another change would only repeat the first.
            described = [change for change in others if change.before or change.after]
            shown = [first, *described][:_SHOWN_FOR_A_DATASET]
            yield from map(self.change, shown)
            if rest := [change for change in others if change not in shown]:
                dataset = self.names([rest[0].dataset])
                yield Item(f"This also changes {self._columns(rest)} in {dataset}.")

    def structure_changes(self, changes: list[Change]) -> Iterator[Item]:
        """Added and dropped columns take a line for each dataset, and datasets a line in all."""

        def line_of(change: Change) -> object:
            if change.kind not in _COLUMN_SENTENCES:
                return id(change)
            return change.kind, change.dataset if change.column else None

        for group in _grouped(changes, line_of).values():
            first = group[0]
            if len(group) == 1:
                yield self.change(first)
            elif first.column:
                dataset = self.names([first.dataset])
                yield Item(_COLUMN_SENTENCES[first.kind].format(self._columns(group), dataset))
            else:
                datasets = self.names(change.dataset for change in group)
                yield Item(_DATASET_SENTENCES[first.kind].format(datasets))

    def findings(self, findings: list[Finding], *, explain: bool) -> Iterator[Item]:
        """A line for each rule. A finding that is alone under its rule can show its message."""
        for rule, group in _grouped(findings, lambda finding: finding.rule).items():
            names = list(dict.fromkeys(finding.subject.display_name for finding in group))
            count = f" ({len(group):,})" if len(group) > 1 else ""
            line = f"{self._quote_text(rule)}{count}: {few(names, self._quote_name)}"
            if explain and len(group) == 1:
                line += f": {self._quote_text(group[0].message)}"
            yield Item(line)

    def _columns(self, changes: list[Change]) -> str:
        return few([change.column or "its rows" for change in changes], self._quote_name)


def _grouped(values: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    groups: dict[K, list[T]] = {}
    for value in values:
        groups.setdefault(key(value), []).append(value)
    return groups
