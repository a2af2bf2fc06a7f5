"""Which findings a change adds and which it fixes."""

from collections import Counter

from lintage.lint.findings import findings_in
from lintage.lint.results import Report
from lintage.model.findings import Finding


def only_in(report: Report, other: Report) -> list[Finding]:
    """Findings are matched as a baseline matches them: by identity, each one once."""
    others = {evaluation.subject.unique_id: evaluation for evaluation in other.everything}
    unmatched = []
    for evaluation in report.everything:
        twin = others.get(evaluation.subject.unique_id)
        if twin and twin.results == evaluation.results:
            continue
        known = Counter(finding.identity for finding in (findings_in(twin) if twin else ()))
        for finding in findings_in(evaluation):
            known[finding.identity] -= 1
            if known[finding.identity] < 0:
                unmatched.append(finding)
    return unmatched
