"""An SVG badge. It holds no text of the user's, so there is nothing to escape."""

from lintage.lint.health import HealthReport
from lintage.lint.results import Report
from lintage.lint.score import display_score
from lintage.output.style import Style

# Each is dark enough for white text.
_GREEN, _AMBER, _RED, _GREY = "#2e7d32", "#9a6700", "#c62828", "#6e7781"
_LETTER_WIDTH, _MARGIN = 7, 6


def render(report: Report | HealthReport, style: Style) -> list[bytes]:
    label = "lintage" if isinstance(report, Report) else "health"
    if report.errors:
        value, colour = "incomplete", _RED
    else:
        value, colour = _score(report) if isinstance(report, Report) else _level(report)
    left, right = (len(it) * _LETTER_WIDTH + 2 * _MARGIN for it in (label, value))
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{left + right}" height="20" role="img">',
        f"  <title>{label}: {value}</title>",
        f'  <rect width="{left + right}" height="20" rx="3" fill="{colour}"/>',
        f'  <path d="M3 0H{left}V20H3a3 3 0 0 1-3-3V3a3 3 0 0 1 3-3" fill="#444"/>',
        '  <g fill="#fff" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11"'
        ' text-anchor="middle">',
        f'    <text x="{left / 2}" y="14">{label}</text>',
        f'    <text x="{left + right / 2}" y="14">{value}</text>',
        "  </g>",
        "</svg>",
    ]
    return ["\n".join(lines).encode()]


def _score(report: Report) -> tuple[str, str]:
    score = report.score
    value = "no score" if score is None else display_score(score, report)
    if report.failures:
        return f"{value}, failed", _RED
    if score is None:
        return value, _GREY
    missed = sum(score < badge.threshold for badge in report.settings.badges)
    return value, _GREEN if missed <= 1 else _AMBER


def _level(report: HealthReport) -> tuple[str, str]:
    levels: list[str] = [each.level for each in report.everything]
    for level, word, colour in (("error", "ERROR", _RED), ("warning", "WARN", _AMBER)):
        if count := levels.count(level):
            return f"{count:,} {word}", colour
    return "OK", _GREEN
