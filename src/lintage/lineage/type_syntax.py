"""Splitting a type's text into its parts, in any engine's spelling.

sqlglot is not used: it gives one name to some types that an engine tells apart.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

from msgspec import Struct

_QUOTES = ("'", '"', "`")
# Text in any of those quotes, within which that quote is doubled.
_QUOTED = r"""'(?:[^']|'')*'|"(?:[^"]|"")*"|`(?:[^`]|``)*`"""
_TOKEN = re.compile(rf"{_QUOTED}|[\w$]+|\S")
_CLOSERS = {"(": ")", "<": ">", "[": "]"}
_RECORDS = {"struct", "row", "record", "object", "tuple", "union"}
# For each kind of collection, the path step that leads to each type inside it.
_COLLECTION_STEPS = {"array": ["[]"], "list": ["[]"], "map": ["[key]", "[value]"]}
_MAX_DEPTH = 100

# `token[0]` is its text.
Token = re.Match[str]


class Syntax(Struct, frozen=True):
    """A parsed type.

    `timestamp(3) with time zone` has the name "timestamp with time zone" and one argument.
    """

    text: str
    name: str
    arguments: tuple[str, ...] = ()
    # The types inside a struct, array or map.
    parts: tuple["Part", ...] = ()


class Part(Struct, frozen=True):
    """A type inside another, with the step of a path that leads to it, such as `.city` or `[]`."""

    step: str
    type: Syntax


def parse(text: str) -> Syntax:
    """Parse a type. One that does not parse has its normalised text for a name."""
    tokens = list(_TOKEN.finditer(text))
    try:
        return _parse_type(tokens, 0)
    except ValueError:
        return Syntax(text.strip(), _normalised(tokens))


def _parse_type(tokens: list[Token], depth: int) -> Syntax:
    if not tokens or depth > _MAX_DEPTH:
        raise ValueError
    text = _source_text(tokens)
    outer = list(_outermost(tokens))

    # As in `int[3]` and `int array`.
    suffix_start = outer[-1]
    if suffix_start and tokens[-1][0].lower() in ("]", "array"):
        length = tuple(token[0] for token in tokens[suffix_start + 1 : -1])
        element = _parse_type(tokens[:suffix_start], depth + 1)
        return Syntax(text, "array", length, (Part("[]", element),))

    openers = [index for index in outer if tokens[index][0] in _CLOSERS]
    if len(openers) != 1:
        return Syntax(text, _normalised(tokens))
    opener = openers[0]
    after_closer = next((index for index in outer if index > opener), len(tokens))
    name = _normalised(tokens[:opener] + tokens[after_closer:])
    items = _split_at_commas(tokens[opener + 1 : after_closer - 1])
    if name in _RECORDS:
        fields = (_parse_field(item, number, depth + 1) for number, item in enumerate(items, 1))
        return Syntax(text, "union" if name == "union" else "struct", parts=tuple(fields))
    if steps := _COLLECTION_STEPS.get(name):
        parts = (
            Part(step, _parse_type(_without_remarks(item), depth + 1))
            for step, item in zip(steps, items, strict=True)
        )
        return Syntax(text, "map" if name == "map" else "array", parts=tuple(parts))
    return Syntax(text, name, tuple(_normalised(item) for item in items))


def _parse_field(tokens: list[Token], number: int, depth: int) -> Part:
    """Parse a struct's field. One that has no name goes by its number."""
    tokens = _without_remarks(tokens)
    colons = [index for index in _outermost(tokens) if tokens[index][0] == ":"]
    if colons and colons[0] > 1:
        # Spark prints names with spaces or dots in them unquoted.
        name = _source_text(tokens[: colons[0]])
        return Part(f".{name}", _parse_type(tokens[colons[0] + 1 :], depth))
    if len(tokens) < 2 or tokens[1][0] in _CLOSERS:
        return Part(f".{number}", _parse_type(tokens, depth))
    name = tokens[0][0]
    if name.startswith(_QUOTES):
        quote = name[0]
        name = name[1:-1].replace(quote * 2, quote)
    type_start = 2 if colons else 1
    return Part(f".{name}", _parse_type(tokens[type_start:], depth))


def _without_remarks(tokens: list[Token]) -> list[Token]:
    """Drop a field's comment and its NOT NULL, which are no part of its type."""
    if len(tokens) > 2 and tokens[-2][0].lower() == "comment" and tokens[-1][0][0] in "'\"":
        tokens = tokens[:-2]
    return tokens[:-2] if _normalised(tokens[-2:]) == "not null" else tokens


def _outermost(tokens: list[Token]) -> Iterator[int]:
    """The indexes of the tokens that no bracket encloses, opening brackets included."""
    awaited: list[str] = []
    for index, token in enumerate(tokens):
        if not awaited:
            yield index
        if token[0] in _CLOSERS:
            awaited.append(_CLOSERS[token[0]])
        elif token[0] in _CLOSERS.values() and (not awaited or awaited.pop() != token[0]):
            raise ValueError
    if awaited:
        raise ValueError


def _split_at_commas(tokens: list[Token]) -> list[list[Token]]:
    if not tokens:
        return []
    commas = [index for index in _outermost(tokens) if tokens[index][0] == ","]
    return [tokens[start + 1 : end] for start, end in pairwise([-1, *commas, len(tokens)])]


def _source_text(tokens: list[Token]) -> str:
    return tokens[0].string[tokens[0].start() : tokens[-1].end()]


def _normalised(tokens: list[Token]) -> str:
    """The tokens with one space between them, and in lower case unless they are quoted."""
    words = [token[0] for token in tokens]
    return " ".join(word if word.startswith(_QUOTES) else word.lower() for word in words)
