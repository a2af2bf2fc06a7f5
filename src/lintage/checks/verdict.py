"""What evaluating one check comes to."""

from msgspec import Struct

from lintage.history.records import Columns, Status


class Verdict(Struct):
    status: Status
    message: str
    # What tells this failure from a different one. It leaves out values that vary from run to run.
    cause: str = ""
    value: float | None = None
    # The build that was judged. Judging the same one again is not another failure in a row.
    evidence: str | None = None
    # For a schema check: the columns as found, and those that STRICT requires from now on.
    columns: Columns | None = None
    changed: list[str] = []
    dialect: str | None = None
    adopted: Columns | None = None
    # Shown on request, and never stored or sent.
    samples: list[str] = []


def error(message: str) -> Verdict:
    return Verdict("error", message, "error")


def failed(message: str) -> Verdict:
    return Verdict("failed", message, message)
