"""Results of checks, as text and as JSON."""

from collections import Counter
from collections.abc import Iterator, Sequence

import msgspec

from lintage.checks.quantities import show_time
from lintage.checks.results import CheckResult
from lintage.history.records import StoredResult
from lintage.output.json import to_json
from lintage.output.style import Style, one_line, plural

_ORDER = ("ERROR", "FAIL", "WARN", "N/A", "OK")
_WORDS = {
    "OK": "passed",
    "FAIL": "failed",
    "WARN": "warned",
    "ERROR": "could not run",
    "N/A": "not applicable",
}
# More passes than this are counted instead of listed.
_PASSES_LISTED = 20


def text(
    results: Sequence[CheckResult],
    style: Style,
    fail_on: str = "critical",
    everything: bool = False,
) -> str:
    labelled = sorted(
        ((_label(it.status, it.severity, fail_on), it) for it in results),
        key=lambda it: _ORDER.index(it[0]),
    )
    counts = Counter(label for label, _ in labelled)
    lines: list[str] = []
    # A warehouse that is down is one fact, however many checks it stops.
    same_error = Counter(result.message for label, result in labelled if label == "ERROR")
    for label, result in labelled:
        if label == "OK" and counts["OK"] > _PASSES_LISTED and not everything:
            break
        others = same_error.pop(result.message, 0) - 1 if label == "ERROR" and not everything else 0
        if others >= 0:
            lines += _block(label, result, others, style)
    return "\n".join([*lines, "", totals(results, fail_on)]).lstrip("\n")


def totals(results: Sequence[CheckResult], fail_on: str = "critical") -> str:
    counts = Counter(_label(it.status, it.severity, fail_on) for it in results)
    said = ", ".join(f"{counts[label]:,} {_WORDS[label]}" for label in _ORDER if counts[label])
    return f"{plural(len(results), 'check')}: {said}."


def json(results: Sequence[CheckResult]) -> list[bytes]:
    entries = [msgspec.structs.replace(it, message=_with_downstream(it)) for it in results]
    return [to_json({"results": entries})]


def history_text(results: Sequence[StoredResult], style: Style) -> str:
    lines = [
        f"{show_time(it.at)}  {_tag(_label(it.status, it.severity), style)} "
        + one_line(f"{it.check}: {it.message}")
        for it in results
    ]
    return "\n".join(lines) or "No results are on record."


def history_json(results: Sequence[StoredResult]) -> list[bytes]:
    entries = [
        msgspec.structs.asdict(it)
        | {"at": show_time(it.at), "definition": msgspec.Raw(it.definition)}
        for it in results
    ]
    return [to_json({"results": entries})]


def _with_downstream(result: CheckResult) -> str:
    return f"{result.message} {result.downstream.sentence() if result.downstream else ''}".strip()


def _label(status: str, severity: str, fail_on: str = "critical") -> str:
    if status == "failed":
        return "FAIL" if severity in ("critical", fail_on) else "WARN"
    return {"passed": "OK", "error": "ERROR"}.get(status, "N/A")


def _tag(label: str, style: Style) -> str:
    padded = f"{label:<5}"
    return (
        style.dim(padded)
        if label == "N/A"
        else style.status(label.replace("FAIL", "ERROR"), padded)
    )


def _block(label: str, result: CheckResult, others: int, style: Style) -> Iterator[str]:
    name = style.bold(one_line(result.check)) + (f" and {others:,} more" if others else "")
    facts = result.severity + ", snoozed" * result.snoozed
    yield f"{_tag(label, style)} {name} ({facts}): {one_line(result.message)}"
    yield from (
        f"      {one_line(line)}"
        for line in (*result.examples, *([] if others else result.details))
    )
