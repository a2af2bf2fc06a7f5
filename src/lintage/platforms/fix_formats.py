"""What `lintage fix` prints."""

from collections import Counter

from lintage.output.style import Style, one_line, plural
from lintage.platforms.fix_report import FixReport

_NAMES_SHOWN = 8
_NOUNS = {
    "entry": ("entry", "entries"),
    "mark": ("PII mark", "PII marks"),
    "stale entry": ("stale entry", "stale entries"),
}


def diff(report: FixReport, style: Style) -> str:
    """Without colour it is a patch, whose paths start at the project's folder."""
    lines = report.diff.removesuffix("\n").split("\n")
    return "\n".join(_painted(line, style) for line in lines)


def _painted(line: str, style: Style) -> str:
    if line.startswith(("--- ", "+++ ")):
        return style.bold(line)
    if line.startswith("@@"):
        return style.dim(line)
    status = {"+": "OK", "-": "ERR"}.get(line[:1])
    return style.status(status, line) if status else line


def left_alone(report: FixReport, *, everything: bool) -> list[str]:
    """Each reason once, with what it applies to."""
    by_reason: dict[str, list[str]] = {}
    for each in report.left_alone:
        by_reason.setdefault(each.reason, []).append(each.what)
    lines = ["Left alone:"] if by_reason else []
    for reason, names in by_reason.items():
        shown = names if everything else names[:_NAMES_SHOWN]
        more = f" and {len(names) - len(shown):,} more (see --verbose)" * (shown != names)
        lines += [f"  {reason[0].upper()}{reason[1:]}.", f"    {', '.join(shown)}{more}"]
    return list(map(one_line, lines))


def summary(report: FixReport) -> str:
    if not report.edits:
        return "Nothing else to fix." if report.left_alone else "Nothing to fix."
    added: list[str] = []
    removed: list[str] = []
    for kind, count in Counter(edit.kind for edit in report.edits).items():
        noun = _NOUNS.get(kind, (kind, f"{kind}s"))[count != 1]
        (removed if kind.startswith("stale") else added).append(f"{count:,} {noun}")
    verbs = ("added", "removed") if report.written else ("add", "remove")
    pairs = zip(verbs, (added, removed), strict=True)
    done = " and ".join(f"{verb} {', '.join(counts)}" for verb, counts in pairs if counts)
    where = f"in {plural(len(report.files), 'file')}"
    if report.written:
        return f"{done[0].upper()}{done[1:]} {where}. Now run `dbt parse`."
    return f"Would {done} {where}. To apply this, run it again with --write."
