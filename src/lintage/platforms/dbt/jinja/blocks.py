"""The named blocks in a file: macros, generic tests, materializations, snapshots and docs."""

import re
from collections.abc import Collection, Iterator

from msgspec import Struct

from lintage.platforms.dbt.jinja.tags import TAG

TEST_BLOCKS = ("test", "data_test")
MACRO_BLOCKS = ("macro", "materialization", *TEST_BLOCKS)

_HEADER = re.compile(r"[-+]?\s*(?P<keyword>\w+)\s*(?P<name>\w*)")
_ADAPTER = re.compile(r"""adapter\s*=\s*['"](\w+)""")
_TEST_OPENING = re.compile(r"^(\s*\{%[-+]?\s*)(?:data_)?test\s+")
_MATERIALIZATION_OPENING = re.compile(r"^(\s*\{%[-+]?\s*)materialization\s[^%]*")
_CLOSING = re.compile(r"end(?:test|data_test|materialization)(\s*[-+]?%\}\s*)\Z")


class Block(Struct, frozen=True):
    # A generic test and a materialization have the name of the macro that they define.
    name: str
    line: int
    # With its own tags, and without them.
    whole: str
    body: str
    body_line: int


class BrokenBlock(Exception):
    def __init__(self, line: int, problem: str) -> None:
        super().__init__(problem)
        self.line = line


def blocks_in(text: str, keywords: Collection[str]) -> Iterator[Block]:
    """The outermost blocks that open with one of the keywords."""
    opening: tuple[re.Match[str], re.Match[str]] | None = None
    text = text.rstrip()
    line, counted_to = 1, 0
    # The space before this is another block's, or is at the start of the file.
    free_from = len(text) - len(text.lstrip())
    depth = 0
    for tag in TAG.finditer(text):
        if tag.lastgroup == "unclosed":
            line += text.count("\n", counted_to, tag.start())
            raise BrokenBlock(line, f"this '{tag[0]}' is never closed, or holds an unpaired quote")
        header = _HEADER.match(tag["statement"]) if tag.lastgroup == "statement" else None
        if not header:
            continue
        if not opening:
            if header["keyword"] in keywords:
                line += text.count("\n", counted_to, tag.start())
                counted_to = tag.start()
                opening, depth = (tag, header), 1
        elif header["keyword"] == opening[1]["keyword"]:
            depth += 1
        elif header["keyword"] == f"end{opening[1]['keyword']}":
            depth -= 1
            if not depth:
                start, free_from = _span(text, free_from, opening[0], tag)
                yield _block(text[start:free_from], line, *opening, tag)
                opening = None
    if opening:
        keyword = opening[1]["keyword"]
        raise BrokenBlock(line, f"this '{keyword}' block has no {{% end{keyword} %}}")


def _span(
    text: str, free_from: int, opening: re.Match[str], closing: re.Match[str]
) -> tuple[int, int]:
    """Where a block starts and ends. As in a manifest, a dash takes in the space beside it."""
    start, end = opening.start(), closing.end()
    while opening[0].startswith("{%-") and start > free_from and text[start - 1].isspace():
        start -= 1
    while closing[0].endswith("-%}") and end < len(text) and text[end].isspace():
        end += 1
    return start, end


def _block(
    whole: str, line: int, opening: re.Match[str], header: re.Match[str], closing: re.Match[str]
) -> Block:
    name = header["name"]
    if not name:
        raise BrokenBlock(line, f"this '{header['keyword']}' block has no name")
    if header["keyword"] == "materialization":
        adapter = _ADAPTER.search(opening[0])
        name = f"materialization_{name}_{adapter[1] if adapter else 'default'}"
    elif header["keyword"].endswith("test"):
        name = f"test_{name}"

    text = opening.string
    body = text[opening.end() : closing.start()]
    if opening[0].endswith("-%}"):
        body = body.lstrip()
    body_line = line + text.count("\n", opening.start(), closing.start() - len(body))
    if closing[0].startswith("{%-"):
        body = body.rstrip()
    return Block(name, line, whole, body, body_line)


def as_macro(code: str) -> str:
    """A generic test or a materialization, reworded as the macro that it defines."""

    def without_settings(opening: re.Match[str]) -> str:
        return f"{opening[1]}macro materialization()" + "\n" * opening[0].count(
            "\n", opening.end(1)
        )

    code = _TEST_OPENING.sub(r"\1macro test_", code)
    code = _MATERIALIZATION_OPENING.sub(without_settings, code)
    return _CLOSING.sub(r"endmacro\1", code)
