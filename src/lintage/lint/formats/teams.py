"""The leaderboard, as text."""

from collections.abc import Iterator, Sequence

from lintage.lint.gains import Fix
from lintage.lint.teams import TREND_DAYS, Standing
from lintage.output.style import Style, one_line


def text(standings: Sequence[Standing], style: Style) -> str:
    heads = ("Team", "Score", f"{TREND_DAYS} days", "Needs", "Resources", "Findings")
    rows = [
        (
            one_line(it.name),
            it.text,
            "" if it.change is None else f"{round(it.change, 1) + 0:+.1f}",
            "" if it.threshold is None else f"{it.threshold:g}",
            f"{it.resources:,}",
            f"{it.findings:,}",
        )
        for it in standings
    ]
    first, *widths = (max(map(len, column)) for column in zip(heads, *rows, strict=True))
    head, *body = (
        "  ".join([name.ljust(first), *map(str.rjust, cells, widths)])
        for name, *cells in (heads, *rows)
    )
    lines = [f"   {style.bold(head)}"]
    for it, line in zip(standings, body, strict=True):
        verdict = "" if it.passed else f"  {style.status('ERR', 'under its threshold')}"
        lines.append(f"{it.badge or '--'} {line}{verdict}")
    for it in standings:
        if it.fixes:
            lines += ["", style.bold(f"{one_line(it.name)}: fix first"), *fix_lines(it.fixes)]
    return "\n".join(lines)


def fix_lines(fixes: Sequence[Fix]) -> Iterator[str]:
    for it in fixes:
        below = f", {it.downstream:,} downstream" if it.downstream else ""
        yield f"    {one_line(it.name)} (+{it.points:.1f}{below})  {it.rule}"
