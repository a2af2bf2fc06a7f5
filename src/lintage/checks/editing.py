"""Changing the checks file. With a `revision`, an edit is refused if the file has moved on."""

import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Unpack

import msgspec
from msgspec.structs import replace

from lintage.checks.adding import Draft, capture, make_check, verify_columns
from lintage.checks.datasets import find_dataset, is_in_warehouse
from lintage.checks.definitions import Group, Schedule, Snooze
from lintage.checks.file import ChecksFile, edit_checks, find_named, put
from lintage.checks.quantities import parse, parse_time, show_time
from lintage.checks.schedules import recommendations, roles
from lintage.checks.suite import Pick, Suite
from lintage.checks.types import check_type
from lintage.checks.types.base import Check, dataset_of, schedule_of
from lintage.errors import LintageError
from lintage.history.records import Columns
from lintage.model.selection import select_judged
from lintage.settings.definition import as_tuple


class Added(msgspec.Struct):
    """`kept` were there already, and are left as they were.

    `unverified` names the datasets that could not be read to see that a column is there.
    """

    new: list[Check] = []
    kept: list[Check] = []
    unverified: list[str] = []


def add(
    suite: Suite,
    type: str,
    select: Iterable[str] = (),
    exclude: Iterable[str] = (),
    **settings: Any,
) -> Added:
    """Add a check to each dataset that the selector picks, or to the `schedule` in its settings."""
    datasets = []
    if "dataset" in check_type(type).__struct_fields__:
        if not (include := as_tuple(select)):
            raise LintageError("say which datasets to check, with -s SELECTOR.")
        picked = select_judged(suite.project, include, as_tuple(exclude))
        datasets = [
            it.unique_id for it in suite.project.datasets if it in picked and is_in_warehouse(it)
        ]
    return add_to(suite, type, datasets, settings)


def add_to(suite: Suite, type: str, datasets: Sequence[str], settings: Mapping[str, Any]) -> Added:
    """Like `add`, for datasets that are given by id or name."""
    given = {name: value for name, value in settings.items() if value is not None}
    if "dataset" not in check_type(type).__struct_fields__:
        return _add(suite, lambda _: [Draft(type, None, given)])
    if not (found := dict.fromkeys(find_dataset(suite.project, it) for it in datasets)):
        raise LintageError("no dataset that is in the warehouse was picked.")
    if len(found) > 1 and "name" in given:
        raise LintageError(f"one name cannot serve the {len(found)} datasets that were picked.")
    return _add(suite, lambda _: [Draft(type, dataset, given) for dataset in found])


def present_columns(suite: Suite, dataset: str) -> Columns:
    with suite.source() as source:
        [columns] = capture(source, [find_dataset(suite.project, dataset)]).values()
    return columns


def add_recommended(suite: Suite, schedule: str, **settings: Any) -> Added:
    """Add the checks that the schedule lacks. By default they join the group of its name."""
    shared = {"groups": [schedule]} | {name: it for name, it in settings.items() if it is not None}

    def drafts(file: ChecksFile) -> list[Draft]:
        found = find_named(file.schedules, schedule, "schedule")
        return [
            Draft(
                it.type,
                it.dataset,
                shared | (it.settings if it.dataset else {"schedule": schedule}),
            )
            for it in recommendations(suite.project, found, file.checks, time.time())
        ]

    return _add(suite, drafts)


def _add(suite: Suite, make_drafts: Callable[[ChecksFile], Sequence[Draft]]) -> Added:
    added, project = Added(), suite.project

    def change(file: ChecksFile) -> None:
        existing, drafts = {check.name: check for check in file.checks}, make_drafts(file)
        fresh = []
        for draft in drafts:
            if not (old := existing.get(draft.name(project))):
                fresh.append(draft)
                continue
            asked = draft.build(project, {})
            if old.type != draft.type or any(
                getattr(old, it) != getattr(asked, it) for it in draft.settings
            ):
                raise LintageError(
                    f"the check '{old.name}' exists, with other settings. Edit or remove it, "
                    "or give this one a name."
                )
            added.kept.append(old)
        with suite.source() as source:
            captured = capture(source, [it.dataset for it in fresh if it.dataset and it.captures])
            added.new = [
                it.build(project, captured[it.dataset] if it.dataset and it.captures else {})
                for it in fresh
            ]
            added.unverified = verify_columns(source, project, added.new)
        _put_checks(file, added.new)
        file.validate()
        with suite.history() as history:
            history.start()

    edit_checks(suite.path, change)
    return added


def update(suite: Suite, check: str, revision: str | None = None, /, **settings: Any) -> Check:
    """Change a check's settings. None puts one back to its default."""

    def edited(old: Check) -> Check:
        fields = (
            msgspec.to_builtins(old) | Draft(old.type, None, settings).settings | {"name": check}
        )
        return make_check(old.type, {name: it for name, it in fields.items() if it is not None})

    return _edit_each(suite, {"names": [check]}, lambda checks: map(edited, checks), revision)[0]


def accept(suite: Suite, **pick: Unpack[Pick]) -> list[Check]:
    """Take the present state as the expected one: capture schemas again, and restart trends."""

    def accepted(checks: list[Check]) -> Iterable[Check]:
        datasets = {
            check.name: find_dataset(suite.project, dataset_of(check) or "")
            for check in checks
            if check.pinned is not None
        }
        with suite.source() as source:
            captured = capture(source, list(datasets.values()))
        for check in checks:
            stamp = show_time(time.time()) if check.needs_history else check.accepted
            if check.name in datasets:
                yield check.accept(captured[datasets[check.name]], stamp)
            elif check.needs_history:
                yield check.accept({}, stamp)

    if not (changed := _edit_each(suite, pick, accepted)):
        raise LintageError("only schema checks, and those held to their history, can be accepted.")
    return changed


def pause(suite: Suite, **pick: Unpack[Pick]) -> list[Check]:
    return _edit_each(suite, pick, lambda checks: (replace(it, paused=True) for it in checks))


def resume(suite: Suite, **pick: Unpack[Pick]) -> list[Check]:
    """End a pause or a snooze."""
    return _edit_each(
        suite, pick, lambda checks: (replace(it, paused=False, snooze=None) for it in checks)
    )


def snooze(suite: Suite, until: str, reason: str, **pick: Unpack[Pick]) -> list[Check]:
    """Silence alerts until a time, or for a duration such as 2h. The checks still run."""
    now = time.time()
    end = parse_time(until) if "-" in until else now + parse(until, "duration")
    if not now < end < now + 10 * 365 * 86_400:
        raise LintageError(f"a snooze must end within the next ten years, and '{until}' does not.")
    silence = Snooze(show_time(end), reason)
    return _edit_each(suite, pick, lambda checks: (replace(it, snooze=silence) for it in checks))


def remove(suite: Suite, **pick: Unpack[Pick]) -> list[Check]:
    removed: list[Check] = []

    def change(file: ChecksFile) -> None:
        removed.extend(_picked(suite, file, pick))
        names = {check.name for check in removed}
        file.checks = [check for check in file.checks if check.name not in names]

    edit_checks(suite.path, change)
    with suite.existing_history() as history:
        if history:
            history.forget([check.name for check in removed])
    return removed


def save_schedule(
    suite: Suite, schedule: Schedule, *, overwrite: bool = False, revision: str | None = None
) -> None:
    roles(suite.project, schedule)  # Refuses selectors that name nothing.

    def change(file: ChecksFile) -> None:
        if not overwrite and any(
            it.name == schedule.name and it != schedule for it in file.schedules
        ):
            raise LintageError(
                f"the schedule '{schedule.name}' exists. Replace it, or choose another name."
            )
        put(file.schedules, [schedule])

    edit_checks(suite.path, change, revision)


def remove_schedule(suite: Suite, name: str) -> None:
    """The checks on the schedule itself go with it. Those on its datasets stay."""

    def change(file: ChecksFile) -> None:
        file.schedules.remove(find_named(file.schedules, name, "schedule"))
        file.checks = [check for check in file.checks if schedule_of(check) != name]

    edit_checks(suite.path, change)


def save_group(suite: Suite, group: Group, revision: str | None = None) -> None:
    edit_checks(suite.path, lambda file: put(file.groups, [group]), revision)


def remove_group(suite: Suite, name: str) -> None:
    def change(file: ChecksFile) -> None:
        file.groups.remove(find_named(file.groups, name, "group"))
        file.checks = [
            replace(it, groups=tuple(g for g in it.groups if g != name)) for it in file.checks
        ]

    edit_checks(suite.path, change)


def _put_checks(file: ChecksFile, checks: Sequence[Check]) -> None:
    """A group is made on its first mention."""
    known = {group.name for group in file.groups}
    put(file.groups, [Group(name=name) for it in checks for name in it.groups if name not in known])
    put(file.checks, checks)


def _picked(suite: Suite, file: ChecksFile, pick: Pick) -> list[Check]:
    if not any(pick.values()):
        raise LintageError("say which checks: by name, or with -s, --group, --schedule or --type.")
    if not (checks := suite.pick(file, **pick)):
        raise LintageError(f"no check in {suite.path} matches.")
    return checks


def _edit_each(
    suite: Suite,
    pick: Pick,
    edit: Callable[[list[Check]], Iterable[Check]],
    revision: str | None = None,
) -> list[Check]:
    changed: list[Check] = []

    def change(file: ChecksFile) -> None:
        changed.extend(edit(_picked(suite, file, pick)))
        _put_checks(file, changed)

    edit_checks(suite.path, change, revision)
    return changed
