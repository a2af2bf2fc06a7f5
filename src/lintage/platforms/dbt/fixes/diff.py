"""A unified diff of changes whose places are known. difflib would search, in quadratic time."""

import re
from collections.abc import Iterable, Iterator

from lintage.files.yaml_edit.splicing import Piece

_CONTEXT = 3


def unified_diff(path: str, pieces: Iterable[Piece], *, is_new: bool) -> str:
    rows = list(_rows(pieces))
    hunks: list[list[int]] = []
    for at in (at for at, row in enumerate(rows) if row[0] != " "):
        if hunks and at - _CONTEXT <= hunks[-1][1]:
            hunks[-1][1] = at + _CONTEXT + 1
        else:
            hunks.append([max(at - _CONTEXT, 0), at + _CONTEXT + 1])

    out = [f"--- {'/dev/null' if is_new else _name('a', path)}\n+++ {_name('b', path)}\n"]
    old = new = done = 0
    for start, stop in hunks:
        old, new, done, body = old + start - done, new + start - done, stop, rows[start:stop]
        before, after = (sum(row[0] != sign for row in body) for sign in "+-")
        out.append(f"@@ -{old + bool(before)},{before} +{new + bool(after)},{after} @@\n")
        out += (it if it[-1] == "\n" else f"{it}\n\\ No newline at end of file\n" for it in body)
        old, new = old + before, new + after
    return "".join(out)


def _rows(pieces: Iterable[Piece]) -> Iterator[str]:
    """To a diff only a line feed ends a line, so pieces are joined until both sides are whole."""
    before = after = ""
    for old, new in pieces:
        before, after = before + old, after + new
        if before[-1:] in ("", "\n") and after[-1:] in ("", "\n"):
            yield from _compared(before, after)
            before = after = ""
    yield from _compared(before, after)


def _compared(before: str, after: str) -> Iterator[str]:
    for sign, text in [(" ", before)] if before == after else [("-", before), ("+", after)]:
        yield from (sign + line for line in re.findall(r"[^\n]*\n|[^\n]+", text))


def _name(side: str, path: str) -> str:
    """As git writes it, so that a path cannot forge a line."""
    if path.isprintable() and '"' not in path:
        return f"{side}/{path}" + "\t" * (" " in path)
    data = path.encode(errors="surrogateescape")
    octal = (chr(it) if 32 <= it < 127 and it not in b'"\\' else f"\\{it:03o}" for it in data)
    return f'"{side}/{"".join(octal)}"'
