"""The leaderboard: each team's score, how it has moved, and what to fix first."""

import time

from lintage.history.location import checks_path, existing_history
from lintage.history.store import History
from lintage.lint.gains import best_fixes
from lintage.lint.results import Report
from lintage.lint.score import display_score
from lintage.lint.teams import TREND_DAYS, PastScore, Standing, team_scores

_DAY = 86_400


def leaderboard(report: Report, *, history: str | None = None, fixes: int = 3) -> list[Standing]:
    """The best team first. A report on a selection has no trends: those are of whole teams."""
    with existing_history(report.project, checks_path(report.project.folder), history) as store:
        return standings(report, store if report.whole else None, fixes)


def standings(report: Report, history: History | None, fixes: int) -> list[Standing]:
    since = time.time() - TREND_DAYS * _DAY
    found = []
    for team in team_scores(report):
        readings = history.readings(team.history_id) if history else []
        by_day = {
            it.at // _DAY: PastScore(it.at, it.score) for it in readings if it.score is not None
        }
        first = next((it.score for it in readings if it.at >= since), None)
        found.append(
            Standing(
                name=team.name,
                score=team.score,
                text="none"
                if team.score is None
                else display_score(team.score, report, team.threshold),
                badge=team.badge,
                threshold=team.threshold,
                passed=team.passed,
                resources=len(team.evaluations),
                findings=team.findings,
                change=None if first is None or team.score is None else team.score - first,
                past=list(by_day.values()),
                fixes=best_fixes(report, team.counted, fixes),
            )
        )
    return found
