"""A lint or a health report in the one shape that CI formats are written from."""

from collections import Counter
from collections.abc import Iterable, Iterator
from copy import copy
from functools import cached_property
from hashlib import blake2b

from msgspec.structs import astuple

from lintage.lint.findings import findings_of
from lintage.lint.formats.repository import RepositoryPaths
from lintage.lint.health import HealthReport
from lintage.lint.needs import skipped_summary
from lintage.lint.results import Evaluation, Report
from lintage.model import Project, Subject
from lintage.model.findings import Finding, FindingId
from lintage.model.severity import Severity
from lintage.output.style import one_line, plural
from lintage.platforms.places import Place

# Stand-ins for rules, in formats that can say nothing but findings.
FAILED, INCOMPLETE = "lintage.failed", "lintage.incomplete"


class Outcome:
    """A finding is open unless the baseline holds it. Paths start from the repository's root."""

    def __init__(self, report: Report | HealthReport) -> None:
        self.report = report
        self.lint = report if isinstance(report, Report) else report.lint
        self.project, self.baseline, self.errors = report.project, self.lint.baseline, report.errors
        self.command = "lint" if isinstance(report, Report) else "health"
        self.failures = report.failures if isinstance(report, Report) else _unhealthy(report)
        self.notes = [*skipped_summary(self.lint.skipped), *report.notes]
        self.verdict = ("passed", "failed", "incomplete")[report.exit_code]
        self._paths = RepositoryPaths(report.project)

    @property
    def subjects(self) -> list[Subject | Project]:
        report = self.report
        if isinstance(report, Report):
            return [each.subject for each in report.everything if each.results]
        return [each.subject for each in report.everything]

    @property
    def open_count(self) -> int:
        if isinstance(self.report, Report):
            return sum(len(_open_ranks(each)) for each in self.report.everything)
        return len(self.findings())

    def findings(self, *, accepted: bool = False, most: int | None = None) -> list[Finding]:
        """The gravest first. Files are read only for those that are asked for."""
        report = self.report
        if isinstance(report, HealthReport):
            found = [copy(it) for each in report.everything for it in each.findings]
        else:
            chosen = [it for it in report.everything if accepted or it.new is None or it.new]
            if most is not None:
                chosen.sort(key=lambda each: -max(_open_ranks(each), default=0))
            found = [it for it in findings_of(report, chosen[:most]) if accepted or not it.accepted]
        ranks = {severity: -severity.rank for severity in Severity}
        found = sorted(found, key=lambda it: ranks[it.severity])[:most]
        for it in found:
            if not (path := it.file and self._paths.of(it.file)):
                path, it.line = self._home
            it.file = path
        return found

    def alarms(self, findings: Iterable[Finding]) -> list[Finding]:
        """What must be added to `findings`, for them not to look cleaner than the run was."""
        alarms = [self.alarm(INCOMPLETE, error) for error in self.errors]
        if all(it.accepted for it in findings):
            alarms += [self.alarm(FAILED, failure) for failure in self.failures]
        return alarms

    def alarm(self, rule: str, reason: str) -> Finding:
        message = f"{reason.rstrip('.')}."
        return Finding(self.project, rule, Severity.CRITICAL, message, None, None, *self._home)

    @cached_property
    def _home(self) -> Place:
        """Hosts drop a finding that has no file, so those stand on the project's own."""
        file, _ = self.lint.places.of_project(None)
        return (file and self._paths.of(file)) or ".", None


def sentence(finding: Finding) -> str:
    """A message does not name its subject, and many subjects share a file."""
    return one_line(f"{finding.subject.display_name}: {finding.message or finding.rule}")


def location(finding: Finding) -> str:
    return f"{finding.file}:{finding.line}" if finding.line else finding.file or ""


def fingerprints(findings: Iterable[Finding]) -> Iterator[str]:
    """Each is unique, and outlives a change of wording, file or line."""
    seen = Counter[FindingId]()
    for finding in findings:
        identity = finding.identity
        seen[identity] += 1
        data = "\0".join([*astuple(identity), str(seen[identity])]).encode(
            errors="backslashreplace"
        )
        yield blake2b(data, digest_size=16).hexdigest()


def _open_ranks(each: Evaluation) -> list[int]:
    return [
        it.severity_under(result.severity).rank
        for rule, result in each.results.items()
        for it in (result.findings if each.new is None else each.new.get(rule, ()))
    ]


def _unhealthy(report: HealthReport) -> list[str]:
    levels: list[str] = [each.level for each in report.everything]
    return [
        f"{plural(levels.count(level), 'resource')} in {label} health"
        for level, label in (("error", "ERROR"), ("warning", "WARN"))
        if level in levels and level in ("error", report.fail_on)
    ]
