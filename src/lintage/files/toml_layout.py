"""Finding a key's line in TOML text, and removing a table. This module is slow to import."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import AoT, Array, Comment, InlineTable, Table, Whitespace

Key = tuple[str | int, ...]

_MARK = "<the key is here>"


class _Place(NamedTuple):
    """Something that is written in a document, and where it is."""

    key: Key
    item: Any
    # The document, table or array that it is in.
    holder: Any


def line_of(text: str, key: Key) -> int | None:
    """The line that sets the key. An item of a list is known by its position, or by its text."""
    # tomlkit keeps no positions and may move tables. So each line gets its number in a comment,
    # the key is marked, and the first number after the mark is read from the rewritten text.
    try:
        document = tomlkit.parse(_with_line_numbers(text))
    except TOMLKitError:
        return None
    place = _find(document, _undotted(key))
    if place is None:
        return None
    if isinstance(place.holder, Array):
        place.holder[int(place.key[-1])] = _MARK
    else:
        place.item.trivia.indent += _MARK
    match = re.search(rf"(?s){_MARK}(?P<between>.*?) #line (?P<number>\d+)\n", document.as_string())
    if not match:
        return None
    return int(match["number"]) - match["between"].count("\n")


def _with_line_numbers(text: str) -> str:
    lines = []
    for number, line in enumerate(text.replace("\r\n", "\n").split("\n"), start=1):
        # Nothing may follow the backslash that continues a string on the next line.
        is_continued = line.rstrip().endswith("\\")
        lines.append(f"{line}\n" if is_continued else f"{line} #line {number}\n")
    return "".join(lines)


def without_table(text: str, key: Key) -> str | None:
    """The text with a table taken out. None if the rest would not stay as it is."""
    document: Any = tomlkit.parse(text)
    # To tomlkit, the comments above a heading belong to the table before it. Those at the end of
    # the removed table are moved to the next heading, so that they stay.
    comments = ""
    for path, item, _ in _places(document, (), Counter()):
        is_removed = path[:2] == key
        if isinstance(item, Comment):
            if is_removed:
                comments += item.as_string()
            continue
        if isinstance(item, Table) and not is_removed:
            item.trivia.indent = comments + item.trivia.indent
        comments = ""
    del document[key[0]][key[1]]
    trimmed: str = document.as_string()
    # Each `in` uses the iterator up to the line that it finds, so this also checks their order.
    remaining = iter(text.splitlines())
    in_order = all(line in remaining for line in trimmed.splitlines() if line)
    return trimmed if in_order else None


def _find(document: tomlkit.TOMLDocument, wanted: tuple[str, ...]) -> _Place | None:
    places = {}
    for place in _places(document, (), Counter()):
        if not isinstance(place.item, Comment | Whitespace):
            places[_undotted(place.key)] = place
        if isinstance(place.item, str):
            # A text can also be found by its setting's key, followed by the text itself.
            setting = place.key[:-1] if isinstance(place.holder, Array) else place.key
            places[_undotted((*setting, place.item))] = place
    # A table with no heading of its own is where its first key is.
    inside = (place for key, place in places.items() if key[: len(wanted)] == wanted)
    return places.get(wanted) or next(inside, None)


def _places(holder: Any, path: Key, lengths: Counter[Key]) -> Iterator[_Place]:
    """Each heading, value, comment and gap that is written inside `holder`."""
    if isinstance(holder, Array | AoT):
        # An array of tables may go on after other tables, so its count is kept in `lengths`.
        numbered = enumerate(holder, start=lengths[path])
        children = [((*path, index), item) for index, item in numbered]
        lengths[path] += len(children)
    else:
        body = holder.value.body if isinstance(holder, Table | InlineTable) else holder.body
        # A comment or a gap has no key, and takes that of its holder.
        children = [((*path, key.key) if key else path, item) for key, item in body]
    for key, item in children:
        is_implied = isinstance(item, AoT) or (isinstance(item, Table) and item.is_super_table())
        if not is_implied:
            yield _Place(key, item, holder)
        if isinstance(item, Table | InlineTable | Array | AoT):
            yield from _places(item, key, lengths)


def _undotted(key: Key) -> tuple[str, ...]:
    """The key split at every dot, since a dotted name may be one key in quotes, or several."""
    return tuple(".".join(map(str, key)).split("."))
