"""Reading waivers from the settings and from `meta`."""

from collections.abc import Iterator, Sequence
from datetime import date
from typing import Any

from lintage.errors import BadSetting, LintageError, NamesNothing
from lintage.model import Column, Project, Subject, normalize_name
from lintage.model.waivers import META_KEY, Waiver
from lintage.settings.definition import WaiverSettings, as_tuple
from lintage.settings.tables import convert, refuse_unknown, under_key

_KEYS_IN_META = ("rule", "reason", "column", "key", "expires", "optional")


def from_settings(project: Project, stated: Sequence[WaiverSettings]) -> Iterator[Waiver]:
    for position, entry in enumerate(stated):
        with under_key("waivers", position, about=f"the waiver of {entry.rule!r}: "):
            subjects, misses = _covered_subjects(project, entry)
            for waiver in _waiver_per_rule(entry, subjects, None):
                if misses and not subjects:
                    waiver.names_nothing = misses[0]
                yield waiver


def from_meta(subject: Subject, holder: Subject | Column) -> Iterator[Waiver]:
    """The waivers in the `meta` of `holder`, which is the subject itself or one of its columns."""
    column = holder.name if isinstance(holder, Column) else None
    try:
        table = convert(META_KEY, holder.meta[META_KEY] or {}, dict[str, Any])
        refuse_unknown("key", table, ["waivers"])
        listed = table.get("waivers") or []
        if not isinstance(listed, list):
            listed = [listed]
        for item in listed:
            fields = convert("waivers", item, dict[str, Any])
            refuse_unknown("key", fields, _KEYS_IN_META)
            stated = {name: value for name, value in fields.items() if value is not None}
            entry = convert("waivers", stated, WaiverSettings)
            yield from _waiver_per_rule(entry, {subject}, subject, column)
    except LintageError as error:
        name = subject.display_name
        file = subject.yaml_path or subject.original_file_path
        if column:
            name += f".{column}"
        elif subject.platform.has_files:
            # A subject may inherit its meta.
            file += " (or dbt_project.yml)"
        raise LintageError(f"{file}: meta.{META_KEY} of '{name}': {error}") from error


def _waiver_per_rule(
    entry: WaiverSettings,
    subjects: set[Subject] | None,
    holder: Subject | None,
    column: str | None = None,
) -> Iterator[Waiver]:
    if not entry.reason.strip():
        raise BadSetting("its reason is blank. Say why the finding should not count.", ("reason",))
    if not entry.rule:
        raise BadSetting("it names no rule.", ("rule",))
    expires = None if entry.expires is None else _expiry_date(entry.expires)
    for rule in as_tuple(entry.rule):
        yield Waiver(
            rule=rule.strip(),
            reason=entry.reason.strip(),
            subjects=subjects,
            holder=holder,
            columns=tuple(map(normalize_name, as_tuple(column or entry.column))),
            keys=as_tuple(entry.key),
            optional=entry.optional,
            expires=expires,
            expired=expires is not None and expires < date.today(),
        )


def _covered_subjects(
    project: Project, entry: WaiverSettings
) -> tuple[set[Subject] | None, list[str]]:
    """The subjects that a waiver covers (None for all), and why any selector picked nothing.

    A waiver may outlive the models that it was for. That is a finding, not a fault in the run.
    """
    from lintage.model.selection import select

    misses: list[str] = []

    def picked_by(selectors: tuple[str, ...] | str) -> Iterator[Subject]:
        for word in " ".join(as_tuple(selectors)).split():
            try:
                yield from select(project, [word])
            except NamesNothing as error:
                misses.append(str(error))

    if entry.select is not None and not "".join(entry.select).strip():
        raise BadSetting("its `select` is empty. Leave it out to cover everything.", ("select",))
    if not (entry.select or entry.exclude):
        return None, misses
    with under_key("select"):
        included = set(picked_by(entry.select) if entry.select else project.subjects.values())
    with under_key("exclude"):
        return included.difference(picked_by(entry.exclude)), misses


def _expiry_date(value: object) -> date:
    try:
        return date.fromisoformat(str(value).strip()[:10])
    except ValueError:
        problem = f"'expires' cannot be '{value}'. Write it as YYYY-MM-DD."
        raise BadSetting(problem, ("expires",)) from None
