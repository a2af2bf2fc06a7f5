"""A lint or a health report in the one shape that CI formats are written from."""

from collections import Counter
from collections.abc import Iterable, Iterator
from copy import copy
from functools import cached_property
from hashlib import blake2b
from operator import attrgetter

from msgspec.structs import astuple

from lintage.lint.findings import findings_of
from lintage.lint.formats.repository import RepositoryPaths
from lintage.lint.health import HealthReport
from lintage.lint.needs import skipped_summary
from lintage.lint.results import Evaluation, Report
from lintage.model import Project, Subject
from lintage.model.findings import Finding
from lintage.model.severity import Severity
from lintage.output.style import one_line, plural

# Stand-ins for rules, in formats that can hold nothing but findings.
FAILED = "lintage.failed"
INCOMPLETE = "lintage.incomplete"

_VERDICT_BY_EXIT_CODE = {0: "passed", 1: "failed", 2: "incomplete"}


class Outcome:
    """What a CI format needs to know of a lint or a health report.

    A finding is open unless the baseline holds it. Paths start from the repository's root.
    """

    def __init__(self, report: Report | HealthReport) -> None:
        self.report = report
        if isinstance(report, Report):
            self.command = "lint"
            self.lint = report
            self.failures = report.failures
        else:
            self.command = "health"
            self.lint = report.lint
            self.failures = _health_failures(report)
        self.project = report.project
        self.baseline = self.lint.baseline
        self.errors = report.errors
        self.notes = [*skipped_summary(self.lint.skipped), *report.notes]
        self.verdict = _VERDICT_BY_EXIT_CODE[report.exit_code]
        self._paths = RepositoryPaths(report.project)

    @property
    def subjects(self) -> list[Subject | Project]:
        report = self.report
        if isinstance(report, Report):
            return [evaluation.subject for evaluation in report.everything if evaluation.results]
        return [health.subject for health in report.everything]

    @property
    def open_count(self) -> int:
        if isinstance(self.report, Report):
            return sum(len(_open_ranks(evaluation)) for evaluation in self.report.everything)
        return len(self.findings())

    def findings(self, *, with_accepted: bool = False, limit: int | None = None) -> list[Finding]:
        """The findings, most severe first, each with its path in the repository."""
        report = self.report
        if isinstance(report, HealthReport):
            # Copied, because their paths are changed below.
            findings = [
                copy(finding) for health in report.everything for finding in health.findings
            ]
        else:
            findings = _lint_findings(report, with_accepted, limit)
        findings = sorted(findings, key=attrgetter("severity.rank"), reverse=True)[:limit]
        for finding in findings:
            path = self._paths.of(finding.file) if finding.file else None
            if path:
                finding.file = path
            else:
                finding.file = self._project_file
                finding.line = None
        return findings

    def alarms(self, findings: Iterable[Finding]) -> list[Finding]:
        """Stand-in findings for errors and failures, so that a bad run never looks clean."""
        alarms = [self.alarm(INCOMPLETE, error) for error in self.errors]
        if all(finding.accepted for finding in findings):
            alarms += [self.alarm(FAILED, failure) for failure in self.failures]
        return alarms

    def alarm(self, rule: str, reason: str) -> Finding:
        message = f"{reason.rstrip('.')}."
        return Finding(self.project, rule, Severity.CRITICAL, message, file=self._project_file)

    @cached_property
    def _project_file(self) -> str:
        """Where to put a finding that has no file, which code hosts would otherwise drop."""
        file, _ = self.lint.places.of_project(None)
        path = self._paths.of(file) if file else None
        return path or "."


def sentence(finding: Finding) -> str:
    """The finding's message after its subject's name, since many subjects share a file."""
    return one_line(f"{finding.subject.display_name}: {finding.message or finding.rule}")


def location(finding: Finding) -> str:
    if finding.line:
        return f"{finding.file}:{finding.line}"
    return finding.file or ""


def fingerprints(findings: Iterable[Finding]) -> Iterator[str]:
    """A unique hash for each finding, which survives a change of wording, file or line."""
    occurrences: dict[str, int] = {}
    for finding in findings:
        identity = "\0".join(astuple(finding.identity))
        occurrence = occurrences.get(identity, 0) + 1
        occurrences[identity] = occurrence
        text = f"{identity}\0{occurrence}"
        yield blake2b(text.encode(errors="backslashreplace"), digest_size=16).hexdigest()


def _lint_findings(report: Report, with_accepted: bool, limit: int | None) -> list[Finding]:
    """Findings that include the `limit` most severe. Only their subjects' files are read."""
    evaluations = [
        evaluation
        for evaluation in report.everything
        if with_accepted or evaluation.new is None or evaluation.new
    ]
    if limit is not None:
        evaluations.sort(key=lambda evaluation: -max(_open_ranks(evaluation), default=0))
    findings = findings_of(report, evaluations[:limit])
    return [finding for finding in findings if with_accepted or not finding.accepted]


def _open_ranks(evaluation: Evaluation) -> list[int]:
    """The rank of the severity of each open finding."""
    ranks = []
    for rule, result in evaluation.results.items():
        open_findings = result.findings if evaluation.new is None else evaluation.new.get(rule, ())
        for finding in open_findings:
            ranks.append(finding.severity_under(result.severity).rank)
    return ranks


def _health_failures(report: HealthReport) -> list[str]:
    counts = Counter(health.level for health in report.everything)
    failures = []
    if counts["error"]:
        failures.append(f"{plural(counts['error'], 'resource')} in ERROR health")
    if counts["warning"] and report.fail_on == "warning":
        failures.append(f"{plural(counts['warning'], 'resource')} in WARN health")
    return failures
