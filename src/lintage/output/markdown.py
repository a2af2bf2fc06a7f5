"""Markdown that holds users' text, and fits in a comment on a pull request."""

import re
from collections.abc import Iterable

from lintage.output.style import defuse_for_ci, one_line

# GitHub takes 65,536 characters. The rest is room for a marker or a footer.
COMMENT_BYTES = 60_000
_LONGEST_CODE = 1000
_CUT_NOTICE = b"\nThe rest is cut off, to fit in a comment; see -f json."


def code(text: str) -> str:
    """The text as a code span, inside which nothing is markup or a mention."""
    if len(text) > _LONGEST_CODE:
        text = f"{text[:_LONGEST_CODE]}..."
    text = defuse_for_ci(one_line(text))
    # Parsers give up on a very long fence, so break up long runs of backticks.
    text = re.sub("`{16}", r"\g<0> ", text)
    longest_run = max(map(len, re.findall("`+", text)), default=0)
    if longest_run == 0:
        return f"`{text or ' '}`"  # An empty span is no span.
    fence = "`" * (longest_run + 1)
    return f"{fence} {text} {fence}"


def cell(text: str) -> str:
    """The text as a code span for a table's cell."""
    # A bar ends the cell even in a code span, and parsers differ on how to escape it.
    return code(text.replace("|", "\N{BROKEN BAR}"))


def comment(lines: Iterable[str]) -> bytes:
    """Join the lines, and cut them short if they would not fit in a comment."""
    whole = "\n".join(lines).encode()
    if len(whole) <= COMMENT_BYTES:
        return whole
    # Cut between lines only, since half a code span is markup again.
    last_break = whole.rfind(b"\n", 0, COMMENT_BYTES - len(_CUT_NOTICE))
    return whole[: last_break + 1] + _CUT_NOTICE
