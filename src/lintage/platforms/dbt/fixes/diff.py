"""A unified diff of changes whose places are known. difflib would search, in quadratic time."""

import re
from collections.abc import Iterable, Iterator

from lintage.files.yaml_edit.splicing import Piece

_CONTEXT = 3
_LINE = re.compile(r"[^\n]*\n|[^\n]+")


def unified_diff(path: str, pieces: Iterable[Piece], *, is_new: bool) -> str:
    rows = list(_rows(pieces))
    old_name = "/dev/null" if is_new else _file_name("a", path)
    output = [f"--- {old_name}\n", f"+++ {_file_name('b', path)}\n"]
    added = removed = 0  # Lines, in the hunks so far.
    for hunk in _hunks(rows):
        body = rows[hunk]
        signs = [row[0] for row in body]
        old_range = _line_range(hunk.start - added, len(body) - signs.count("+"))
        new_range = _line_range(hunk.start - removed, len(body) - signs.count("-"))
        output.append(f"@@ -{old_range} +{new_range} @@\n")
        for row in body:
            output.append(row if row[-1] == "\n" else f"{row}\n\\ No newline at end of file\n")
        added += signs.count("+")
        removed += signs.count("-")
    return "".join(output)


def _hunks(rows: list[str]) -> list[slice]:
    """The changed rows with their context, joined where they touch."""
    hunks: list[slice] = []
    for index, row in enumerate(rows):
        if row[0] == " ":
            continue
        start = max(index - _CONTEXT, 0)
        if hunks and start <= hunks[-1].stop:
            start = hunks.pop().start
        hunks.append(slice(start, index + _CONTEXT + 1))
    return hunks


def _line_range(lines_before: int, count: int) -> str:
    """One side of a hunk's header. An empty range is numbered by the line before it."""
    first = lines_before + 1 if count else lines_before
    return f"{first},{count}"


def _rows(pieces: Iterable[Piece]) -> Iterator[str]:
    """Every line of both texts, each with its sign.

    To a diff only a line feed ends a line, so pieces are joined until both sides are whole lines.
    """
    before = after = ""
    for old, new in pieces:
        before += old
        after += new
        if before[-1:] in ("", "\n") and after[-1:] in ("", "\n"):
            yield from _signed_lines(before, after)
            before = after = ""
    yield from _signed_lines(before, after)


def _signed_lines(before: str, after: str) -> list[str]:
    if before == after:
        return [f" {line}" for line in _LINE.findall(before)]
    removed = [f"-{line}" for line in _LINE.findall(before)]
    added = [f"+{line}" for line in _LINE.findall(after)]
    return removed + added


def _file_name(side: str, path: str) -> str:
    """A path for the diff's header, escaped as git does so that it cannot forge a line."""
    if path.isprintable() and '"' not in path:
        return f"{side}/{path}\t" if " " in path else f"{side}/{path}"
    escaped = "".join(map(_escape_byte, path.encode(errors="surrogateescape")))
    return f'"{side}/{escaped}"'


def _escape_byte(byte: int) -> str:
    character = chr(byte)
    if character.isascii() and character.isprintable() and character not in '"\\':
        return character
    return f"\\{byte:03o}"
