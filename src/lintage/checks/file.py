"""lintage-checks.yml: reading it, and changing it without disturbing what people wrote."""

import codecs
import os
from collections import Counter
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from lintage.checks.definitions import Entry, Group, Schedule
from lintage.checks.types import AnyCheck
from lintage.checks.types.base import schedule_of
from lintage.errors import LintageError, describe_unknown
from lintage.files import first_bytes, read_text, typed_yaml

VERSION = 1

E = TypeVar("E", bound=Entry)

_SECTIONS = ("groups", "schedules", "checks")
_LOCK_SECONDS = 120


class Conflict(LintageError):
    """The file has changed since the caller read it."""


class ChecksFile(Struct, forbid_unknown_fields=True):
    """Live checks, the schedules that they guard, and who hears when one fails."""

    version: int = VERSION
    groups: list[Group] = []
    schedules: list[Schedule] = []
    checks: list[AnyCheck] = []

    @property
    def variables(self) -> set[str]:
        """The environment variables that hold the subscribers' URLs."""
        return {subscriber.url_env for group in self.groups for subscriber in group.subscribers}

    def copy(self) -> "ChecksFile":
        return ChecksFile(self.version, [*self.groups], [*self.schedules], [*self.checks])

    def validate(self) -> None:
        """Refuse blank or repeated names, and references to unknown groups or schedules."""
        for section in _SECTIONS:
            for name, count in Counter(entry.name for entry in getattr(self, section)).items():
                if not name.strip():
                    raise LintageError(f"one of the {section} has a blank name. Give it a name.")
                if count > 1:
                    raise LintageError(
                        f"{count} {section} are named '{name}'. Give each a name of its own."
                    )
        groups = {group.name for group in self.groups}
        schedules = {schedule.name for schedule in self.schedules}
        for check in self.checks:
            for name in check.groups:
                if name not in groups:
                    raise LintageError(
                        f"check '{check.name}': {describe_unknown('group', name, groups)}"
                    )
            schedule = schedule_of(check)
            if schedule is not None and schedule not in schedules:
                raise LintageError(
                    f"check '{check.name}': {describe_unknown('schedule', schedule, schedules)}"
                )


def find_named(entries: Iterable[E], name: str, kind: str) -> E:
    by_name = {entry.name: entry for entry in entries}
    if name not in by_name:
        raise LintageError(describe_unknown(kind, name, by_name))
    return by_name[name]


def put(entries: list[E], changed: Iterable[E]) -> None:
    """Replace the entries that have these names, and add the rest."""
    by_name = {entry.name: entry for entry in entries} | {entry.name: entry for entry in changed}
    entries[:] = by_name.values()


def read_checks(path: str) -> ChecksFile:
    """The file's contents, empty if there is none yet."""
    return _decode(path, _read_or_empty(path)).copy()


def read_with_revision(path: str) -> tuple[ChecksFile, str]:
    """The file's contents, and a token for `edit_checks` that changes when they do."""
    text = _read_or_empty(path)
    return _decode(path, text).copy(), _revision(text)


def edit_checks(
    path: str, change: Callable[[ChecksFile], object], revision: str | None = None
) -> None:
    """Edit the file under a lock, by calling `change` on its present contents.

    `change` may alter the lists, but must replace their entries rather than mutate them.
    With a `revision`, the edit is refused if the file has changed since that was read.
    """
    from filelock import FileLock

    from lintage.files.atomic import replace_file, state_folder

    lock = os.path.join(state_folder(os.path.dirname(path)), "checks.lock")
    try:
        with FileLock(lock, timeout=_LOCK_SECONDS):
            text = _read_or_empty(path)
            if revision is not None and revision != _revision(text):
                raise Conflict(f"{path} has changed since it was read. Look again, then retry.")
            old = _decode(path, text)
            new = old.copy()
            change(new)
            new.validate()
            if _same_json(old, new):
                return
            bom = codecs.BOM_UTF8 if first_bytes(path).startswith(codecs.BOM_UTF8) else b""
            edited = _edit_text(path, text, old, new)
            # An editor takes no lock, and `change` may have waited on a warehouse.
            if _read_or_empty(path) != text:
                raise Conflict(f"{path} was changed meanwhile, and is left as it is. Retry.")
            replace_file(path, bom + edited.encode())
    except OSError as error:
        raise LintageError(f"{path}: cannot be locked for editing: {error}.") from error


def _edit_text(path: str, original: str, old: ChecksFile, new: ChecksFile) -> str:
    """Rewrite only the entries that differ, then confirm that the text reads back as `new`."""
    from lintage.files.yaml_edit import edit_list

    ending = next((ending for ending in ("\r\n", "\r") if ending in original), "\n")
    text = original.replace(ending, "\n")
    if text and not text.endswith("\n"):
        text += "\n"
    if _is_blank(text):
        text += f"version: {VERSION}\n"
    try:
        for section in _SECTIONS:
            before, after = getattr(old, section), getattr(new, section)
            if not _same_json(before, after):
                text = edit_list(text, section, _as_dicts(before), _as_dicts(after))
        faithful = _same_json(_decode(path, text), new)
    except (LintageError, ValueError, IndexError):
        faithful = False
    if not faithful:
        raise LintageError(
            f"{path}: this change cannot be made safely, most likely because the entry is shared "
            "through a YAML alias. Nothing was changed; please make it by hand."
        )
    return text.replace("\n", ending)


def _same_json(first: object, second: object) -> bool:
    return msgspec.json.encode(first) == msgspec.json.encode(second)


def _as_dicts(entries: list[Entry]) -> list[dict[str, Any]]:
    """The entries' fields, with those that identify an entry first."""
    leading = ("name", "type", "dataset", "schedule")
    return [
        {key: fields[key] for key in leading if key in fields} | fields
        for fields in msgspec.to_builtins(entries)
    ]


def _read_or_empty(path: str) -> str:
    return read_text(path) if os.path.exists(path) else ""


def _revision(text: str) -> str:
    from hashlib import sha256

    return sha256(text.encode()).hexdigest()[:16]


def _is_blank(text: str) -> bool:
    """Whether it has only empty lines and comments."""
    return all(line.strip()[:1] in ("", "#") for line in text.splitlines())


# A command may read the file several times, and a watcher or the app reads it again and again.
@lru_cache(maxsize=1)
def _decode(path: str, text: str) -> ChecksFile:
    if _is_blank(text):
        return ChecksFile()
    file = typed_yaml.decode(path, text, ChecksFile, VERSION)
    try:
        file.validate()
    except LintageError as error:
        raise LintageError(f"{path}: {error}") from error
    return file
