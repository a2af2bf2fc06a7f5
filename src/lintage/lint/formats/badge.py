"""An SVG badge. It holds no text of the user's, so there is nothing to escape."""

from lintage.lint.health import HealthReport
from lintage.lint.results import Report
from lintage.lint.score import display_score
from lintage.output.style import Style

# Each is dark enough for white text.
_GREEN = "#2e7d32"
_AMBER = "#9a6700"
_RED = "#c62828"
_GREY = "#6e7781"

_LETTER_WIDTH = 7
_MARGIN = 6


def render(report: Report | HealthReport, style: Style) -> list[bytes]:
    label = "lintage" if isinstance(report, Report) else "health"
    if report.errors:
        value, colour = "incomplete", _RED
    elif isinstance(report, Report):
        value, colour = _score_and_colour(report)
    else:
        value, colour = _level_and_colour(report)
    left = _width(label)
    right = _width(value)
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


def _width(text: str) -> int:
    return len(text) * _LETTER_WIDTH + 2 * _MARGIN


def _score_and_colour(report: Report) -> tuple[str, str]:
    score = report.score
    value = "no score" if score is None else display_score(score, report)
    if report.failures:
        return f"{value}, failed", _RED
    if score is None:
        return value, _GREY
    badges_missed = sum(score < badge.threshold for badge in report.settings.badges)
    return value, _GREEN if badges_missed <= 1 else _AMBER


def _level_and_colour(report: HealthReport) -> tuple[str, str]:
    levels = [health.level for health in report.everything]
    if errors := levels.count("error"):
        return f"{errors:,} ERROR", _RED
    if warnings := levels.count("warning"):
        return f"{warnings:,} WARN", _AMBER
    return "OK", _GREEN
