"""What a command was asked to work on: by selectors, by what has changed, or both."""

from collections.abc import Iterable
from typing import Self

from msgspec import Struct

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
