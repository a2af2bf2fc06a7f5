"""A report's findings one by one, each with the place to edit."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

from msgspec import Struct

from lintage.lint.results import Evaluation, Report
from lintage.lint.rule import RuleDefinition, RuleViolation
from lintage.lint.waivers import FAMILY
from lintage.model import Project, Subject
from lintage.model.severity import Severity
from lintage.platforms.places import Place, Places


class Finding(Struct, gc=False):
    """`file` starts from the project's folder. `accepted` is whether the baseline holds it."""

    subject: Subject | Project
    rule: str
    severity: Severity
    message: str
    column: str | None
    key: str | None
    file: str | None
    line: int | None
    accepted: bool = False


class Locator:
    def __init__(self, project: Project, rules: Iterable[RuleDefinition]) -> None:
        self.project = project
        self._places = project.derived(Places)
        self._in_code = {rule.name for rule in rules if rule.in_code}

    def place(self, subject: Subject | Project, rule: str, violation: RuleViolation) -> Place:
        part = violation.column or violation.key
        if isinstance(subject, Project):
            if violation.file:
                return violation.file, violation.line or None
            return self._places.of_project(part)
        if rule.startswith(FAMILY) and violation.key:
            return self._places.of_words(subject, violation.column, violation.key)
        if not (violation.line or rule in self._in_code):
            return self._places.of_entry(subject, part)
        # A key is often a parent's id, and the code names that parent.
        other = self.project.subjects.get(part or "")
        name = other.name if other else part and part.rpartition(".")[2]
        return self._places.of_code(subject, violation.line or None, name)

    def places(self, subject: Subject | Project) -> Callable[[str, RuleViolation], Place]:
        """`place` for one subject. Without the project's files, it has but two answers."""
        if self.project.folder or isinstance(subject, Project):
            return partial(self.place, subject)
        paths, in_code = self._places.paths(subject), self._in_code
        return lambda rule, violation: (paths[bool(violation.line) or rule in in_code], None)

    def findings(self, evaluations: Iterable[Evaluation]) -> Iterator[Finding]:
        for each in evaluations:
            for rule, result in each.results.items():
                new = None if each.new is None else set(map(id, each.new.get(rule, ())))
                for it in result.findings:
                    yield Finding(
                        each.subject,
                        rule,
                        it.severity_under(result.severity) if it.severity else result.severity,
                        it.message or "",
                        it.column,
                        it.key,
                        *self.place(each.subject, rule, it),
                        new is not None and id(it) not in new,
                    )


def findings_of(report: Report, evaluations: Sequence[Evaluation] | None = None) -> list[Finding]:
    """Every finding that is not waived. Give `evaluations` to read fewer files."""
    chosen = report.everything if evaluations is None else evaluations
    return list(Locator(report.project, report.rules).findings(chosen))
