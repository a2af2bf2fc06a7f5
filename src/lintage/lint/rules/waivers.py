"""Waivers themselves: that each is still in date, and still needed."""

from collections import Counter
from collections.abc import Iterator

from lintage.errors import unknown
from lintage.lint import Outcome, RuleViolation, Severity, rule
from lintage.model import Project, Subject
from lintage.model.waivers import Waiver


@rule(hazard=True)
def is_in_date(subject: Subject | Project, project: Project) -> Outcome:
    """A waiver has not expired. The day after it does, its findings count again."""
    return [
        _finding(it, f"expired on {it.expires}. Mend what it covered and remove it, or renew it")
        for it in project.derived(_Written).on(subject)
        if it.expired
    ]


@rule(severity=Severity.LOW, hazard=True)
def is_needed(subject: Subject | Project, project: Project) -> Outcome:
    """A waiver covers some finding. One that does not would hide the next that comes.

    A waiver of a rule that did not run is left alone. One that a folder or a source hands down is
    needed if any of its datasets needs it.
    """
    from lintage.lint.rules import catalogue

    written, findings = project.derived(_Written), []
    for waiver in written.on(subject):
        if waiver.expired or waiver.optional or written.may_be_needed(waiver):
            continue
        if waiver.names_nothing:
            findings.append(_finding(waiver, f"covers nothing: {waiver.names_nothing}"))
        elif waiver.rule_ran:
            findings.append(_finding(waiver, "covers no finding. Remove it"))
        elif not any(map(waiver.names, known := [*catalogue(), *project.rules_offered])):
            findings.append(_finding(waiver, f"names an {unknown('rule', waiver.rule, known)}"))
    return findings


@rule(severity=Severity.LOW, hazard=True, opt_in=True)
def has_expiry(subject: Subject | Project, project: Project) -> Outcome:
    """A waiver has an expiry date, so that someone looks at it again."""
    return [
        _finding(it, "never expires. Give it an `expires` date")
        for it in project.derived(_Written).on(subject)
        if not it.expires
    ]


def _finding(waiver: Waiver, problem: str) -> RuleViolation:
    message = f"The waiver of '{waiver.rule}' ({waiver.reason}) {problem.rstrip('.')}"
    column = waiver.columns[0] if waiver.holder and waiver.columns else None
    return RuleViolation(message if message.endswith("?") else f"{message}.", column, waiver.reason)


class _Written:
    """Where each waiver is written. dbt copies a folder's `meta` to each of its models."""

    def __init__(self, project: Project) -> None:
        self._held: dict[Subject | Project, list[Waiver]] = {}
        self._copies: dict[Waiver, list[Waiver]] = {}
        for copies in _handed_down(project):
            self._copies[copies[0]] = copies
            self._held.setdefault(copies[0].holder or project, []).append(copies[0])

    def on(self, subject: Subject | Project) -> list[Waiver]:
        return self._held.get(subject, [])

    def may_be_needed(self, waiver: Waiver) -> bool:
        return any(it.used or not it.fully_judged for it in self._copies[waiver])


def _handed_down(project: Project) -> Iterator[list[Waiver]]:
    """Like waivers are one where every neighbour of their holders has it too."""
    sizes = Counter(_neighbourhood(it) for group in project.judged.values() for it in group)
    alike: dict[object, list[Waiver]] = {}
    for it in project.waivers:
        terms = (it.rule, it.reason, it.columns, it.keys, it.expires)
        alike.setdefault(terms if it.holder else it, []).append(it)
    for copies in alike.values():
        held = Counter(_neighbourhood(it.holder) for it in copies if it.holder)
        if all(count == sizes[place] for place, count in held.items()):
            yield copies
        else:
            yield from ([it] for it in copies)


def _neighbourhood(subject: Subject) -> tuple[str, ...]:
    versioned = getattr(subject, "version", None) is not None
    return subject.resource_type, *subject.fqn[: -1 - versioned]
