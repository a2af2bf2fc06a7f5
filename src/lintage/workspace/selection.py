"""What a command was asked to work on: by selectors, by what has changed, or both."""

import os
from collections.abc import Iterable, Iterator
from typing import Self

from msgspec import Struct

from lintage.model import Resource, Subject
from lintage.output.style import plural
from lintage.platforms.reader import Edits
from lintage.settings.definition import as_tuple


class Selection(Struct, frozen=True):
    select: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    selector: str | None = None
    changed_since: str | None = None

    @classmethod
    def of(
        cls,
        select: Iterable[str],
        exclude: Iterable[str],
        selector: str | None = None,
        changed_since: str | None = None,
    ) -> Self:
        """From a caller's arguments, where a lone string stands for a list of one."""
        return cls(as_tuple(select), as_tuple(exclude), selector, changed_since)


EVERYTHING = Selection()


def notes_on_edits(
    edits: Edits, selected: set[Subject], ref: str, settings_file: str | None
) -> Iterator[str]:
    """What a run over only the edited subjects must say of itself."""
    settings = settings_file and os.path.realpath(settings_file)
    standards = [
        os.path.basename(path)
        for path in edits.files
        if path == settings or os.path.basename(path) == "CODEOWNERS" or "lintage_rules" in path
    ]
    if standards:
        yield f"{min(standards)} has changed too. Only a full run shows what that does."
    yield from edits.notes
    count = sum(isinstance(subject, Resource) for subject in selected)
    yield f"{plural(count, 'resource') if count else 'No resource'} changed since {ref}."
