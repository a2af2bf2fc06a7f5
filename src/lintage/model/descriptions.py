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
_LONGEST_PLACEHOLDER = 26


@cache
def _lowered(placeholders: tuple[str, ...]) -> frozenset[str]:
    return frozenset(text.strip(_PUNCTUATION).lower() for text in placeholders)


def description_fault(
    description: str, placeholders: tuple[str, ...], min_length: int = 0
) -> str | None:
    """How the text falls short of a description, if it does."""
    if not description or description.isspace():
        return "has no description"
    if min_length and len(description.strip()) < min_length:
        return f"has a description of under {min_length} characters"
    # Most text is let through at once: a long placeholder can only start with a marker or a sign.
    long = len(description) > _LONGEST_PLACEHOLDER and description[0].isalpha()
    if not placeholders or (
        long
        and description[:3].lower() not in ("tod", "tbd", "fix", "lor")
        and placeholders is PLACEHOLDERS
    ):
        return None
    bare = description.strip(_PUNCTUATION)
    lower = bare.lower()
    # "TODO describe this" and "tbd: ask Ana" are placeholders; "Todo items by user" is not.
    marked = bare.startswith(("TODO ", "TBD ", "FIXME ")) or lower.startswith(
        ("todo:", "tbd:", "fixme:", "todo -", "todo(", "lorem ipsum")
    )
    if marked or not bare or lower in _lowered(placeholders):
        return f"has only the placeholder '{description.strip()}' for a description"
    return None
