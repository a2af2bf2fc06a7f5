"""Schedules, with their datasets' roles and the checks that they lack."""

from collections.abc import Iterator, Sequence
from typing import Any

from lintage.checks.schedules import Recommendation, ScheduleView
from lintage.output.json import to_json
from lintage.output.style import Style, one_line, plural


def listing(views: Sequence[ScheduleView], style: Style) -> str:
    lines = [
        f"{style.bold(one_line(view.schedule.name))}{_when(view)}: "
        f"{plural(len(view.roles.inputs), 'input')}, {plural(len(view.roles.targets), 'target')}, "
        f"{plural(len(view.lacks), 'recommended check')} lacking"
        for view in views
    ]
    return "\n".join(lines) or "No schedules."


def page(view: ScheduleView, style: Style) -> str:
    return "\n".join([style.bold(one_line(view.schedule.name)) + _when(view), *_sections(view)])


def json(views: Sequence[ScheduleView]) -> list[bytes]:
    return [to_json({"schedules": list(map(_entry, views))})]


def _entry(view: ScheduleView) -> dict[str, Any]:
    roles = {
        role: [dataset.unique_id for dataset in getattr(view.roles, role)]
        for role in view.roles.__struct_fields__
    }
    lacks = []
    for check in view.lacks:
        dataset = check.dataset.unique_id if check.dataset else None
        lacks.append({"type": check.type, "dataset": dataset, **check.settings})
    return {"name": view.schedule.name, "cron": view.schedule.cron, **roles, "lacks": lacks}


def _when(view: ScheduleView) -> str:
    schedule = view.schedule
    return one_line(f" ({schedule.cron} {schedule.timezone})") if schedule.cron else ""


def _sections(view: ScheduleView) -> Iterator[str]:
    sections = {
        role.capitalize(): [dataset.display_name for dataset in getattr(view.roles, role)]
        for role in view.roles.__struct_fields__
    }
    sections["Recommended checks that it lacks"] = list(map(_recommendation_line, view.lacks))
    for title, lines in sections.items():
        if lines:
            yield f"{title} ({len(lines):,})"
            yield from (f"  {one_line(line)}" for line in lines)
    if view.lacks:
        import shlex

        name = one_line(shlex.quote(view.schedule.name))
        yield f"Add them with: lintage checks add --schedule {name} --recommended"


def _recommendation_line(check: Recommendation) -> str:
    subject = check.dataset.display_name if check.dataset else "the schedule"
    settings = "".join(f", {name} {value}" for name, value in check.settings.items())
    return f"{check.type} on {subject}{settings}"
