"""What a run of checks produces."""

from msgspec import Struct

from lintage.checks.datasets import Downstream
from lintage.checks.definitions import CheckSeverity
from lintage.history.records import Status


class CheckResult(Struct, kw_only=True):
    """The outcome of one check, as it is shown to people."""

    check: str
    type: str
    # An id, or None for a check on a schedule.
    dataset: str | None
    schedule: str | None
    # After any escalation.
    severity: CheckSeverity
    status: Status
    message: str
    value: float | None = None
    note: str | None = None
    downstream: Downstream | None = None
    samples: list[str] = []
    snoozed: bool = False

    @property
    def is_open(self) -> bool:
        return self.status in ("failed", "error")

    @property
    def examples(self) -> list[str]:
        """A line of the offending values, where they were asked for."""
        return [f"For example: {', '.join(map(repr, self.samples))}"] if self.samples else []

    @property
    def details(self) -> list[str]:
        """What a person needs beside the message to act on a failure."""
        if not self.is_open:
            return []
        lines = []
        if self.note:
            lines.append(f"Note: {self.note.strip()}")
        if self.downstream and self.downstream.readers:
            lines.append(self.downstream.sentence())
        return lines


class ChecksReport(Struct, kw_only=True):
    results: list[CheckResult]
    fail_on: CheckSeverity = "critical"
    notes: list[str] = []
    errors: list[str] = []

    @property
    def exit_code(self) -> int:
        """0 passed, 1 failed, 2 could not be fully judged."""
        if self.errors or any(result.status == "error" for result in self.results):
            return 2
        severities = {result.severity for result in self.results if result.status == "failed"}
        return 1 if "critical" in severities or self.fail_on in severities else 0

    @property
    def passed(self) -> bool:
        return self.exit_code == 0
