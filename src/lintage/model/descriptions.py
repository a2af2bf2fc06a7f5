"""Telling a description from a placeholder."""

from functools import cache

PLACEHOLDERS = (
    "todo",
    "to do",
    "tbd",
    "tba",
    "fixme",
    "wip",
    "n/a",
    "na",
    "none",
    "null",
    "xxx",
    "placeholder",
    "description",
    "no description",
    "add description",
    "add a description",
    "description goes here",
    "lorem ipsum",
)
_PUNCTUATION = " \t\r\n\u00a0\u200b.,:;!?-_*#<>[](){}\"'`…–—"  # noqa: RUF001
# "TODO describe this" and "tbd: ask Ana" are placeholders; "Todo items by user" is not.
_UPPER_CASE_MARKERS = ("TODO ", "TBD ", "FIXME ")
_ANY_CASE_MARKERS = ("todo:", "tbd:", "fixme:", "todo -", "todo(", "lorem ipsum")
_MARKER_STARTS = {marker[:3] for marker in _ANY_CASE_MARKERS}
_LONGEST_PLACEHOLDER = 26


@cache
def _normalized(placeholders: tuple[str, ...]) -> frozenset[str]:
    return frozenset(text.strip(_PUNCTUATION).lower() for text in placeholders)


def description_fault(
    description: str, placeholders: tuple[str, ...], min_length: int = 0
) -> str | None:
    """How the text falls short of a description, if it does."""
    if not description or description.isspace():
        return "has no description"
    if min_length and len(description.strip()) < min_length:
        return f"has a description of under {min_length} characters"
    if not placeholders:
        return None
    # For speed, most text passes here: a long placeholder can only start with a marker or a sign.
    if (
        placeholders is PLACEHOLDERS
        and len(description) > _LONGEST_PLACEHOLDER
        and description[0].isalpha()
        and description[:3].lower() not in _MARKER_STARTS
    ):
        return None
    bare = description.strip(_PUNCTUATION)
    lower = bare.lower()
    has_marker = bare.startswith(_UPPER_CASE_MARKERS) or lower.startswith(_ANY_CASE_MARKERS)
    if has_marker or not bare or lower in _normalized(placeholders):
        return f"has only the placeholder '{description.strip()}' for a description"
    return None
