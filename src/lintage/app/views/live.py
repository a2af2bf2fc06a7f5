"""What changes while the project does not: checks, their results, schedules and past scores."""

import os
import time

from msgspec import Struct

from lintage.app.views.analysis import Analysis
from lintage.app.views.checks import CheckView, Point, check_view
from lintage.app.views.details import FindingRow
from lintage.app.views.forms import CheckForm, check_forms
from lintage.checks.definitions import Group, Schedule
from lintage.checks.file import ChecksFile, read_checks
from lintage.checks.memory import state_of
from lintage.checks.reading import check_findings
from lintage.checks.run import Describer
from lintage.checks.schedules import recommendations, roles
from lintage.errors import LintageError
from lintage.history.store import History
from lintage.lint.health import Level, level_of
from lintage.lint.leaderboard import standings
from lintage.lint.teams import Standing
from lintage.model import Project

_RECENT = 30
_FIXES_LISTED = 5
_SCORES_CHARTED = 200


class Lack(Struct):
    type: str
    dataset: str | None


class SchedulePanel(Struct):
    """`problem` is set where its selectors no longer fit the project."""

    schedule: Schedule
    inputs: list[str]
    intermediates: list[str]
    targets: list[str]
    lacks: list[Lack]
    problem: str | None


class LiveView(Struct):
    """`levels` and `findings` are those of the datasets that have an open check.

    An edit sends `revision` back, and is refused if the file has changed since.
    """

    revision: str
    checks: list[CheckView]
    schedules: list[SchedulePanel]
    groups: list[Group]
    unset_variables: list[str]
    levels: dict[str, Level]
    findings: dict[str, list[FindingRow]]
    scores: list[Point]
    teams: list[Standing]
    forms: list[CheckForm]


def live_view(analysis: Analysis) -> LiveView:
    suite, now = analysis.suite, time.time()
    (file, revision), project = read_checks(suite.path), suite.project
    with suite.existing_history() as history:
        states, describe = history.states() if history else {}, Describer(project, now)
        known = [(check, state_of(check, states)) for check in file.checks]
        results = [describe(check, state) for check, state in known]
        past = history.recent([it.name for it in file.checks], _RECENT) if history else {}
        checks = [
            check_view(check, state, result, past.get(check.name, []))
            for (check, state), result in zip(known, results, strict=True)
        ]
        readings = history.readings(project.unique_id) if history else []
        teams = _teams(analysis, history, (readings[-1:], len(readings), now // 3600))

    schedules = [_schedule_panel(project, it, file, now) for it in file.schedules]
    broken = {it.schedule.name for it in schedules if it.problem}
    found = check_findings(project, file, [it for it in results if it.schedule not in broken])
    levels = {
        key: level_of([*health.findings, *found[key]])
        for key in found
        if (health := analysis.health.datasets.get(key))
    }
    # Thinned from the newest back, so that the latest score is always there.
    charted = readings[:: -(len(readings) // _SCORES_CHARTED + 1)][::-1]
    return LiveView(
        revision=revision,
        checks=checks,
        schedules=schedules,
        groups=file.groups,
        unset_variables=sorted(
            {
                it.url_env
                for g in file.groups
                for it in g.subscribers
                if not os.environ.get(it.url_env)
            }
        ),
        levels=levels,
        findings={
            key: [FindingRow(it.key or "", it.family, it.severity, it.message) for it in own]
            for key, own in found.items()
        },
        scores=[Point(it.at, it.score, f"{it.score:.2f}", None) for it in charted],
        teams=teams,
        forms=check_forms(),
    )


def _teams(analysis: Analysis, history: History | None, recorded: object) -> list[Standing]:
    """Ranking fixes is most of this view's work, and running or editing a check changes none.

    Teams' scores are recorded with the project's, so `recorded` need only follow that and the hour.
    """
    known = analysis.leaderboard
    if known is None or known[0] != recorded:
        known = analysis.leaderboard = recorded, standings(analysis.lint, history, _FIXES_LISTED)
    return known[1]


def _schedule_panel(
    project: Project, schedule: Schedule, file: ChecksFile, now: float
) -> SchedulePanel:
    try:
        found, lacks = (
            roles(project, schedule),
            recommendations(project, schedule, file.checks, now),
        )
    except LintageError as error:
        return SchedulePanel(schedule, [], [], [], [], str(error))
    inputs, between, targets = (
        [it.unique_id for it in group]
        for group in (found.inputs, found.intermediates, found.targets)
    )
    lacking = [Lack(it.type, it.dataset.unique_id if it.dataset else None) for it in lacks]
    return SchedulePanel(schedule, inputs, between, targets, lacking, None)
