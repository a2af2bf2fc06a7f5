"""GitLab's Code Quality report."""

from lintage.lint.formats.outcome import Outcome, fingerprints, sentence
from lintage.lint.health import HealthReport
from lintage.lint.results import Report
from lintage.output.json import to_json
from lintage.output.style import Style

_SEVERITIES = {"low": "minor", "medium": "major", "high": "critical", "critical": "blocker"}


def render(report: Report | HealthReport, style: Style) -> list[bytes]:
    outcome = Outcome(report)
    # GitLab compares with the target branch, and would call a finding fixed once it was accepted.
    findings = outcome.findings(with_accepted=True)
    findings = [*outcome.alarms(findings), *findings]
    issues = [
        {
            "description": sentence(finding),
            "check_name": finding.rule,
            "fingerprint": fingerprint,
            "severity": "info" if finding.accepted else _SEVERITIES[finding.severity],
            "location": {"path": finding.file, "lines": {"begin": finding.line or 1}},
        }
        for finding, fingerprint in zip(findings, fingerprints(findings), strict=True)
    ]
    return [to_json(issues)]
