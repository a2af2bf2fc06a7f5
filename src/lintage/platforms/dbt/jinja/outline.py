"""Taking a template's text and simple expressions out of it, so that little is left to compile.

What is left is often the same in many models, and so is compiled once for all of them.
"""

import re

from msgspec import Struct

from lintage.platforms.dbt.jinja.expressions import Expression, simple_expression
from lintage.platforms.dbt.jinja.tags import TAG

# The function that a skeleton calls in place of each passage that was taken out.
PASSAGE = "lintage_passage"

# The part of a statement that gives names a value.
_BINDING = re.compile(
    r"(?s)[-+]?\s*(?:set\b([^=]*)|for\b(.*?)\bin\b|(?:macro|call|with)\b(.*))",
)
# A statement whose body's text is kept as a value, and may so decide what the template calls.
_CAPTURING = re.compile(r"[-+]?\s*(?:set\b[^=|]*(?:\||$)|macro\b|call\b|filter\b)")
_WORD = re.compile(r"\w+")
# Jinja gives these their values itself.
_JINJA_NAMES = frozenset({"loop", "caller", "varargs", "kwargs", "self", "super"})

# Text and simple expressions that stood together.
Passage = list[str | Expression]


class Outline(Struct, frozen=True):
    # The code that is left for Jinja. None if the first passage is all there is.
    skeleton: str | None
    passages: list[Passage]


def outline(code: str, *, keep_text: bool) -> Outline:
    """Unless `keep_text`, text that would only be written out is dropped."""
    text = code.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\n")
    tags = []
    bound = set(_JINJA_NAMES)
    for tag in TAG.finditer(text):
        if tag.lastgroup in ("doubtful", "unclosed"):
            return Outline(code, [])
        tags.append(tag)
        if tag.lastgroup == "statement" and (binding := _BINDING.match(tag["statement"])):
            bound.update(_WORD.findall(binding[binding.lastindex or 0]))
        if tag.lastgroup == "statement" and _CAPTURING.match(tag["statement"]):
            keep_text = True

    skeleton: list[str] = []
    passages: list[Passage] = []
    passage: Passage = []

    def end_passage() -> None:
        nonlocal passage
        if passage:
            skeleton.append(f"{{{{{PASSAGE}({len(passages)})}}}}")
            passages.append(passage)
            passage = []

    previous = None
    for tag in tags:
        if keep_text and (between := _text_between(text, previous, tag)):
            passage.append(between)
        previous = tag
        if expression := _movable_expression(tag, bound):
            passage.append(expression)
        elif tag.lastgroup != "comment":
            end_passage()
            skeleton.append(tag[0])
    if keep_text and (rest := _text_between(text, previous, None)):
        passage.append(rest)
    if not skeleton:
        return Outline(None, [passage])
    end_passage()
    return Outline("".join(skeleton), passages)


def _movable_expression(tag: re.Match[str], bound: set[str]) -> Expression | None:
    """The tag's expression, if it is simple and reads no name that the template itself sets."""
    if tag.lastgroup != "expression":
        return None
    expression = simple_expression(tag["expression"].removeprefix("-").removesuffix("-"))
    return expression if expression and expression.names.isdisjoint(bound) else None


def _text_between(text: str, before: re.Match[str] | None, after: re.Match[str] | None) -> str:
    """The text between two tags, less the space that a dash in either of them strips."""
    between = text[before.end() if before else 0 : after.start() if after else len(text)]
    if before and before[0][2:-2][1:].endswith("-"):
        between = between.lstrip()
    if after and after[0][2] == "-":
        between = between.rstrip()
    return between
