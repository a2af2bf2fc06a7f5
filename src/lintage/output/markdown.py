"""Markdown that holds users' text, and fits in a comment on a pull request."""

import re
from collections.abc import Iterable

from lintage.output.style import defuse_for_ci, one_line

# GitHub takes 65,536 characters. The rest is room for a marker or a footer.
COMMENT_BYTES = 60_000
_LONGEST_CODE = 1000
_CUT = b"\nThe rest is cut off, to fit in a comment; see -f json."


def code(text: str) -> str:
    """Inside a code span, nothing is markup or a mention."""
    text = one_line(text if len(text) <= _LONGEST_CODE else f"{text[:_LONGEST_CODE]}...")
    # Parsers give up on a very long fence, and an empty span is no span.
    text = re.sub("`{16}", r"\g<0> ", defuse_for_ci(text)) or " "
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    pad = " " * (len(fence) > 1)
    return f"{fence}{pad}{text}{pad}{fence}"


def cell(text: str) -> str:
    """A bar ends a table's cell even in a code span, and parsers differ on how to escape it."""
    return code(text.replace("|", "\N{BROKEN BAR}"))


def comment(lines: Iterable[str]) -> bytes:
    """Cut between lines only, since half a code span is markup again."""
    whole = "\n".join(lines).encode()
    if len(whole) <= COMMENT_BYTES:
        return whole
    return whole[: whole.rfind(b"\n", 0, COMMENT_BYTES - len(_CUT)) + 1] + _CUT
