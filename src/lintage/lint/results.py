"""What a run produces."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct, field

from lintage.lint.rule import RuleDefinition, RuleViolation
from lintage.model import Project, Subject
from lintage.model.severity import Severity
from lintage.settings.definition import Settings


class Result(Struct, frozen=True, omit_defaults=True, gc=False):
    """One rule's verdict on one subject. ERR means that the rule could not run."""

    status: Literal["OK", "WARN", "ERR"] = field(name="result")
    severity: Severity
    message: str | None
    findings: Sequence[RuleViolation] = ()
    waived: Sequence[RuleViolation] = ()


class Evaluation(Struct):
    """A subject's results by rule name. It has no score where no standard applies to it."""

    subject: Subject | Project
    results: dict[str, Result]
    earned: int = 0
    possible: int = 0
    has_standard: bool = False
    critical: bool = False
    # Whether anything but its score fails the run: a grave finding, or a rule that could not run.
    blocking: bool = False
    score: float | None = None
    badge: str | None = None
    passed: bool = True
    # By rule, the findings that the baseline does not hold. None where there is no baseline.
    new: dict[str, list[RuleViolation]] | None = None
    # On the project: each named rule that reads an artifact, with how many of how many it left out.
    unjudged: tuple[tuple[RuleDefinition, int, int], ...] = ()


class BaselineOutcome(Struct):
    """`fixed` counts the entries that no finding matches any longer."""

    path: str
    accepted: int
    new: int
    fixed: int


class Report(Struct, kw_only=True):
    """`counted` are the evaluations that make up the project's score."""

    project: Project
    settings: Settings
    rules: list[RuleDefinition]
    # Those that could not run for want of --sql, a catalog or the like.
    skipped: list[RuleDefinition]
    evaluations: dict[str, Evaluation]
    overall: Evaluation
    counted: list[Evaluation]
    failures: list[str]
    errors: list[str]
    baseline: BaselineOutcome | None = None
    # Whether everything was judged, with no selection.
    whole: bool = True

    @property
    def everything(self) -> list[Evaluation]:
        return [*self.evaluations.values(), self.overall]

    @property
    def waived(self) -> int:
        """How many findings were waived."""
        return count_waived(self.everything) if self.project.waivers else 0

    @property
    def score(self) -> float | None:
        return self.overall.score

    @property
    def badge(self) -> str | None:
        return self.overall.badge

    @property
    def exit_code(self) -> int:
        """0 passed, 1 failed, 2 could not be fully judged."""
        return 2 if self.errors else 1 if self.failures else 0

    @property
    def passed(self) -> bool:
        return self.exit_code == 0


def count_waived(evaluations: Sequence[Evaluation]) -> int:
    return sum(len(it.waived) for each in evaluations for it in each.results.values())


def summarize(findings: Sequence[RuleViolation]) -> str | None:
    """One message for a rule's findings on a subject."""
    # Findings that say the same of different columns or keys fold into the first.
    alike: dict[object, tuple[str, list[str]]] = {}
    for it in findings:
        label, message = str(it.column or it.key or ""), it.message or ""
        wording = message.replace(f"'{label}'", "\0", 1)
        alike.setdefault(wording, (message or label, []))[1].append(label)
    parts = []
    for message, labels in alike.values():
        others = [label for label in dict.fromkeys(labels) if label][bool(labels[0]) :]
        parts.append(f"{message} Also: {', '.join(others)}." if others else message)
    return " ".join(parts).strip() or None
