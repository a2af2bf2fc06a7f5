"""Finding a template's tags, which is many times quicker than Jinja's own lexer."""

import re

_STRING = r"""(?: '(?:[^'\\]++|\\.)*+' | "(?:[^"\\]++|\\.)*+" )"""
_NO_BRACES = rf"""[^{{}}'"]++ | {_STRING}"""
# Jinja lets `}}` close a mapping inside an expression. This is how deep they are followed.
_BRACE_DEPTH = 6


def _with_braces(depth: int) -> str:
    nested = rf"| \{{ {_with_braces(depth - 1)} \}}" if depth else ""
    return rf"(?: {_NO_BRACES} {nested} )*+"


# The name of the group that matches tells the kind of tag. A `doubtful` expression has braces that
# do not pair, and an `unclosed` tag has no end.
TAG = re.compile(
    rf"""
    \{{ (?:
        \# (?P<comment> .*? ) \#\}}
      | \{{ (?P<expression> {_with_braces(_BRACE_DEPTH)} ) \}}\}}
      | \{{ (?P<doubtful> (?: [^}}'"]++ | {_STRING} | \}}(?!\}}) )*+ ) \}}\}}
      | % (?P<raw> [-+]? \s* raw \s* [-+]? %\}} .*? \{{% [-+]? \s* endraw \s* [-+]? ) %\}}
      | % (?! [-+]? \s* raw \b ) (?P<statement> (?: [^%'"]++ | {_STRING} | %(?!\}}) )*+ ) %\}}
      | (?P<unclosed> [{{%\#] )
    )
    """,
    re.DOTALL | re.VERBOSE,
)
_OPENING = re.compile(r"\{[{%#]")


def has_tags(text: str) -> bool:
    return "{" in text and _OPENING.search(text) is not None
