"""Splitting a template that has no statements, so that little or none of it is compiled."""

import re
from typing import NamedTuple

_OPENING = re.compile(r"\{[{#%]")
_TOKEN = re.compile(
    r"""
      '(?:[^'\\]|\\.)*+'  # A string in single quotes,
    | "(?:[^"\\]|\\.)*+"  # or in double quotes,
    | [][(){}'"]          # or a bracket, or a quote that is never closed.
    """,
    re.DOTALL | re.VERBOSE,
)
_QUOTED_NAME = r"""\s*(?:'([\w .-]+)'|"([\w .-]+)")\s*"""
# A call to `ref` or `source` with nothing but one or two quoted names.
_LITERAL_CALL = re.compile(rf"\s*(ref|source)\s*\({_QUOTED_NAME}(?:,{_QUOTED_NAME})?\)\s*")
_CONFIG = re.compile(r"\s*config\s*\(")
# Each piece that is compiled has a fixed cost. With more than this, the whole is compiled once.
_MAX_COMPILED_PIECES = 8


class Call(NamedTuple):
    """A piece of code for Jinja to run."""

    code: str
    # Set where the code only calls `ref` or `source` with literal names.
    function: str | None = None
    arguments: tuple[str, ...] = ()


def split(code: str) -> list[str | Call]:
    """The template's text and expressions in order, without its comments and `config()`.

    A template that cannot be split comes back whole, as one `Call`.
    """
    text = code.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\n")
    parts: list[str | Call] = []
    position = 0
    trim_next = False  # The last tag ended with `-`, which strips the space after it.
    while opening := _OPENING.search(text, position):
        end, bracket_groups = _find_closing(text, opening)
        inside = text[opening.end() : end]
        if end < 0 or inside.startswith("+") or inside == "-":
            return [Call(code)]
        before = text[position : opening.start()]
        if trim_next:
            before = before.lstrip()
        if inside.startswith("-"):
            before = before.rstrip()
        parts.append(before)
        position = end + 2  # Past the `}}` or `#}`.
        trim_next = inside.endswith("-")
        inside = inside.removeprefix("-").removesuffix("-")
        is_config = bracket_groups == 1 and _CONFIG.match(inside) and inside.rstrip().endswith(")")
        if opening[0] == "{{" and not is_config:
            parts.append(_call(inside))
    rest = text[position:]
    parts.append(rest.lstrip() if trim_next else rest)

    to_compile = {part.code for part in parts if isinstance(part, Call) and not part.function}
    return [Call(code)] if len(to_compile) > _MAX_COMPILED_PIECES else parts


def _call(expression: str) -> Call:
    code = "{{ " + expression.strip() + " }}"
    if literal := _LITERAL_CALL.fullmatch(expression):
        function, *names = filter(None, literal.groups())
        return Call(code, function, tuple(names))
    return Call(code)


def _find_closing(text: str, opening: re.Match[str]) -> tuple[int, int]:
    """Where a tag's closing mark starts, and how many outermost pairs of brackets the tag has.

    The place is -1 for a tag that is left to Jinja: a statement, or one that is not well closed.
    """
    if opening[0] == "{%":
        return -1, 0
    if opening[0] == "{#":
        return text.find("#}", opening.end()), 0
    depth = bracket_groups = 0
    for token in _TOKEN.finditer(text, opening.end()):
        if token[0] in ("(", "[", "{"):
            if depth == 0:
                bracket_groups += 1
            depth += 1
        elif token[0] in (")", "]", "}") and depth:
            depth -= 1
        elif text.startswith("}}", token.start()):
            return token.start(), bracket_groups
        elif len(token[0]) == 1:  # A stray bracket or quote.
            break
    return -1, 0
