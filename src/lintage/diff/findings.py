"""Which findings a change adds and which it fixes."""

from collections import Counter

from lintage.lint.findings import findings_in
from lintage.lint.results import MISTAKES_RULE, Report
from lintage.model.findings import Finding


def findings_only_in(report: Report, other: Report) -> list[Finding]:
    """The findings that `report` has and `other` lacks.

    They are matched as a baseline matches them: by identity, each one once. A subject that
    `other` could not read lacks none.
    """
    others = {evaluation.subject.unique_id: evaluation for evaluation in other.everything}
    unmatched = []
    for evaluation in report.everything:
        counterpart = others.get(evaluation.subject.unique_id)
        if counterpart and counterpart.results == evaluation.results:
            continue
        other_findings = findings_in(counterpart) if counterpart else ()
        available = Counter(finding.identity for finding in other_findings)
        for finding in findings_in(evaluation):
            if available[finding.identity]:
                available[finding.identity] -= 1
            elif finding.rule == MISTAKES_RULE or not other.project.is_unread(
                finding.subject.unique_id
            ):
                unmatched.append(finding)
    return unmatched
