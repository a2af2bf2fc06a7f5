"""Each team's share of a report."""

from msgspec import Struct

from lintage.lint.gains import Fix
from lintage.lint.results import Evaluation, Report
from lintage.lint.score import badge_for, counted_in_score, mean_score
from lintage.model.teams import teams_of

UNOWNED = "(no owner)"
TREND_DAYS = 30


class TeamScore(Struct, kw_only=True):
    """A team's score, worked out like the project's but over the team's own resources."""

    name: str
    score: float | None
    badge: str | None
    threshold: float | None
    evaluations: list[Evaluation]
    counted: list[Evaluation]

    @property
    def findings(self) -> int:
        return sum(
            len(result.findings)
            for evaluation in self.evaluations
            for result in evaluation.results.values()
        )

    @property
    def passed(self) -> bool:
        return self.score is None or self.score >= (self.threshold or 0)

    @property
    def history_id(self) -> str:
        return f"team.{self.name.lower()}"


class PastScore(Struct):
    at: float
    score: float


class Standing(Struct, kw_only=True):
    """A team's row in the leaderboard."""

    name: str
    score: float | None
    # The score as it is shown.
    text: str
    badge: str | None
    threshold: float | None
    passed: bool
    resources: int
    findings: int
    # How far the score has moved since its first reading in the last `TREND_DAYS` days.
    change: float | None
    # The last score of each day on record.
    past: list[PastScore]
    fixes: list[Fix]


def team_scores(report: Report) -> list[TeamScore]:
    """Each team's score: the best first, and what has no owner last.

    The list is empty where nothing has an owner. A team is left out if one of its models was not
    selected, since the score of a part is not the team's.
    """
    project = report.project
    shares: dict[str, list[Evaluation]] = {}
    partly_selected: set[str] = set()
    for resource in (*project.datasets, *project.exposures):
        owned = resource.owners or resource.group
        names = teams_of(project, resource) if owned else ()
        for name in names or [UNOWNED]:
            if evaluation := report.evaluations.get(resource.unique_id):
                shares.setdefault(name, []).append(evaluation)
            elif resource.resource_type in (report.settings.project_score_over or ()):
                partly_selected.add(name)
    if shares.keys() <= {UNOWNED}:
        return []
    teams = [
        _team_score(name, share, report)
        for name, share in shares.items()
        if name not in partly_selected
    ]
    return sorted(teams, key=lambda team: (team.name == UNOWNED, -(team.score or 0), team.name))


def _team_score(name: str, share: list[Evaluation], report: Report) -> TeamScore:
    settings = report.settings
    counted = counted_in_score(share, settings)
    score = 0.0 if any(evaluation.critical for evaluation in share) else mean_score(counted)
    threshold = settings.teams[name].fail_under if name in settings.teams else None
    if threshold is None and name != UNOWNED:
        threshold = settings.fail_team_under
    return TeamScore(
        name=name,
        score=score,
        badge=None if score is None else badge_for(score, settings.badges),
        threshold=threshold,
        evaluations=share,
        counted=counted,
    )
