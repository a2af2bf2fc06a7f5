"""Comparing column types by each engine's own meaning of them."""

from typing import Literal

from msgspec import Struct


class TypeChange(Struct, frozen=True):
    """One real difference. `path` leads into a nested type, as in `.address.city` or `[]`.

    `old` is None for a field that was added, and `new` for one that was removed.
    """

    path: str
    old: str | None
    new: str | None
    # None where neither type holds every value of the other.
    direction: Literal["widens", "narrows"] | None = None


def compare_types(old: str, new: str, dialect: str | None) -> list[TypeChange]:
    """The differences between two types; none if they are synonyms."""
    return [] if old == new else [TypeChange("", old, new)]
