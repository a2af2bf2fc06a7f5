"""Where a key stands in TOML text, and taking a table out. It is slow to import."""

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
    key: Key
    item: Any
    holder: Any


def line_of(text: str, key: Key) -> int | None:
    """The line that sets the key. An item of a list is known by its position, or by its text."""
    # tomlkit keeps no positions and may move tables, so each line takes its number along.
    numbered = "".join(
        f"{line}\n" if line.rstrip().endswith("\\") else f"{line} #line {number}\n"
        for number, line in enumerate(text.replace("\r\n", "\n").split("\n"), start=1)
    )
    try:
        document = tomlkit.parse(numbered)
    except TOMLKitError:
        return None
    if not (place := _find(document, _undotted(key))):
        return None
    if isinstance(place.holder, Array):
        place.holder[int(place.key[-1])] = _MARK
    else:
        place.item.trivia.indent += _MARK
    found = re.search(rf"(?s){_MARK}(.*?) #line (\d+)\n", document.as_string())
    return int(found[2]) - found[1].count("\n") if found else None


def without_table(text: str, key: Key) -> str | None:
    """The text with a table taken out. None if the rest would not stay as it is."""
    document: Any = tomlkit.parse(text)
    # To tomlkit, the comments above a heading belong to the table before it.
    comments = ""
    for path, item, _ in _items(document, (), Counter()):
        if isinstance(item, Comment):
            comments += item.as_string() if path[:2] == key else ""
            continue
        if isinstance(item, Table) and path[:2] != key:
            item.trivia.indent = comments + item.trivia.indent
        comments = ""
    del document[key[0]][key[1]]
    trimmed: str = document.as_string()
    remaining = iter(text.splitlines())
    in_order = all(line in remaining for line in trimmed.splitlines() if line)
    return trimmed if in_order else None


def _find(document: tomlkit.TOMLDocument, wanted: tuple[str, ...]) -> _Place | None:
    places = {}
    for place in _items(document, (), Counter()):
        if not isinstance(place.item, Comment | Whitespace):
            places[_undotted(place.key)] = place
        if isinstance(place.item, str):
            setting = place.key[:-1] if isinstance(place.holder, Array) else place.key
            places[_undotted((*setting, place.item))] = place
    # A table with no heading of its own is where its first key is.
    inside = (place for key, place in places.items() if key[: len(wanted)] == wanted)
    return places.get(wanted) or next(inside, None)


def _items(holder: Any, path: Key, lengths: Counter[Key]) -> Iterator[_Place]:
    """Each heading, value, comment and gap that is written inside `holder`."""
    if isinstance(holder, Array | AoT):
        # An array of tables may go on after other tables, so its count is kept in `lengths`.
        children = [((*path, at), item) for at, item in enumerate(holder, start=lengths[path])]
        lengths[path] += len(children)
    else:
        body = holder.value.body if isinstance(holder, Table | InlineTable) else holder.body
        children = [((*path, key.key) if key else path, item) for key, item in body]
    for key, item in children:
        unwritten = isinstance(item, AoT) or (isinstance(item, Table) and item.is_super_table())
        if not unwritten:
            yield _Place(key, item, holder)
        if isinstance(item, Table | InlineTable | Array | AoT):
            yield from _items(item, key, lengths)


def _undotted(key: Key) -> tuple[str, ...]:
    """A name with dots may be one key in quotes, or several without."""
    return tuple(".".join(map(str, key)).split("."))
