"""Splitting a type's text into its parts, in any engine's spelling.

sqlglot is not used: it gives one name to some types that an engine tells apart.
"""

import re
from collections.abc import Iterator

from msgspec import Struct

_QUOTED = r"""'(?:[^']|'')*'|"(?:[^"]|"")*"|`(?:[^`]|``)*`"""
_TOKEN = re.compile(rf"{_QUOTED}|[\w$]+|\S")
_CLOSERS = {"(": ")", "<": ">", "[": "]"}
_RECORDS = {"struct", "row", "record", "object", "tuple", "union"}
_MAX_DEPTH = 100

Token = re.Match[str]


class Syntax(Struct, frozen=True):
    """`timestamp(3) with time zone` has the name "timestamp with time zone" and one argument."""

    text: str
    name: str
    arguments: tuple[str, ...] = ()
    # The types inside a struct, array or map, each with its step of the path.
    parts: tuple[tuple[str, "Syntax"], ...] = ()


def parse(text: str) -> Syntax:
    """What does not parse has its normalised text for a name."""
    tokens = list(_TOKEN.finditer(text))
    try:
        return _type(tokens, 0)
    except ValueError:
        return Syntax(text.strip(), _normalised(tokens))


def _type(tokens: list[Token], depth: int) -> Syntax:
    if not tokens or depth > _MAX_DEPTH:
        raise ValueError
    text = tokens[0].string[tokens[0].start() : tokens[-1].end()]
    outer = list(_outermost(tokens))
    last, start = tokens[-1][0].lower(), outer[-1]
    if start and last in ("]", "array"):
        length = tuple(token[0] for token in tokens[start + 1 : -1])
        return Syntax(text, "array", length, (("[]", _type(tokens[:start], depth + 1)),))
    brackets = [place for place, at in enumerate(outer) if tokens[at][0] in _CLOSERS]
    if len(brackets) != 1:
        return Syntax(text, _normalised(tokens))
    opened, after = outer[brackets[0]], [*outer, len(tokens)][brackets[0] + 1]
    name = _normalised(tokens[:opened] + tokens[after:])
    items = _split(tokens[opened + 1 : after - 1])
    if name in _RECORDS:
        fields = tuple(_field(item, place, depth + 1) for place, item in enumerate(items, 1))
        return Syntax(text, "union" if name == "union" else "struct", parts=fields)
    steps = {"array": ["[]"], "list": ["[]"], "map": ["[key]", "[value]"]}.get(name)
    if steps:
        inner = [_type(_without_remarks(item), depth + 1) for item in items]
        parts = tuple(zip(steps, inner, strict=True))
        return Syntax(text, "map" if name == "map" else "array", parts=parts)
    return Syntax(text, name, tuple(_normalised(item) for item in items))


def _field(tokens: list[Token], place: int, depth: int) -> tuple[str, Syntax]:
    tokens = _without_remarks(tokens)
    colons = [at for at in _outermost(tokens) if tokens[at][0] == ":"]
    if colons and colons[0] > 1:
        # Spark prints names with spaces or dots in them unquoted.
        name = tokens[0].string[tokens[0].start() : tokens[colons[0] - 1].end()]
        return f".{name}", _type(tokens[colons[0] + 1 :], depth)
    if len(tokens) < 2 or tokens[1][0] in _CLOSERS:
        return f".{place}", _type(tokens, depth)
    name = tokens[0][0]
    if (quote := name[0]) in "\"`'":
        name = name[1:-1].replace(quote * 2, quote)
    return f".{name}", _type(tokens[2 if colons else 1 :], depth)


def _without_remarks(tokens: list[Token]) -> list[Token]:
    """A field's comment and whether it may be null are no part of its type."""
    if len(tokens) > 2 and tokens[-2][0].lower() == "comment" and tokens[-1][0][0] in "'\"":
        tokens = tokens[:-2]
    return tokens[:-2] if _normalised(tokens[-2:]) == "not null" else tokens


def _outermost(tokens: list[Token]) -> Iterator[int]:
    """The places of the tokens that no bracket encloses, opening brackets included."""
    awaited: list[str] = []
    for place, token in enumerate(tokens):
        if not awaited:
            yield place
        if token[0] in _CLOSERS:
            awaited.append(_CLOSERS[token[0]])
        elif token[0] in _CLOSERS.values() and (not awaited or awaited.pop() != token[0]):
            raise ValueError
    if awaited:
        raise ValueError


def _split(tokens: list[Token]) -> list[list[Token]]:
    commas = [place for place in _outermost(tokens) if tokens[place][0] == ","]
    bounds = zip([-1, *commas], [*commas, len(tokens)], strict=True)
    return [tokens[start + 1 : end] for start, end in bounds] if tokens else []


def _normalised(tokens: list[Token]) -> str:
    return " ".join(it[0] if it[0][0] in "'\"`" else it[0].lower() for it in tokens)
