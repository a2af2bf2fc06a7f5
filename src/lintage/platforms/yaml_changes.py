"""Comparing YAML by what its entries say, so that comments, layout and anchors do not count."""

import os
from collections.abc import Iterable, Iterator, Sequence
from hashlib import sha256
from typing import Any

from lintage.errors import LintageError
from lintage.files import read_text, short_path
from lintage.files.yaml import load, strip_like_dbt
from lintage.platforms.yaml_entries import EntryKey

Document = dict[Any, Any]
# Each entry's key, with a digest of what it says.
Entries = set[tuple[EntryKey, bytes]]


def dbt_document(path: str, notes: list[str]) -> Document:
    """Load one of dbt's YAML files. A file that is gone counts as empty."""
    text = read_text(path) if os.path.isfile(path) else ""
    return _mapping(load(short_path(path), strip_like_dbt(text), notes=notes))


def earlier_dbt_document(text: str) -> Document:
    return _load_or_empty(strip_like_dbt(text), typed=True)


def datasets_document(text: str) -> Document:
    """Load a datasets file. Scalars stay text, as they do for its reader: `007` is not `7`."""
    return _load_or_empty(text, typed=False)


def _load_or_empty(text: str, typed: bool) -> Document:
    """Load YAML. Invalid text counts as empty, so everything in its valid successor is new."""
    try:
        return _mapping(load("", text, notes=[], typed=typed))
    except LintageError:
        return {}


def entries_of(document: Document) -> Entries:
    """A document's entries. Each table of a source is one, and includes the source's own keys."""
    found = set()
    for section, items in document.items():
        for name, entry in _named(items):
            if section == "sources" and "tables" in entry:
                shared = {key: value for key, value in entry.items() if key != "tables"}
                for table_name, table in _named(entry["tables"]):
                    key = (section, f"{name}.{table_name}")
                    found.add((key, _digest([shared, table])))
            else:
                found.add(((section, name), _digest(entry)))
    return found


def differing_keys(before: Iterable[Entries], after: Iterable[Entries]) -> set[EntryKey]:
    """The entries that were added, removed or edited. A move between files is no change."""
    empty: Entries = set()
    return {key for key, _ in empty.union(*before) ^ empty.union(*after)}


def config_along(section: Any, fqn: Sequence[str]) -> list[Document]:
    """What a section of dbt_project.yml sets at each level on the way to a resource."""
    levels = [_mapping(section)]
    for name in fqn:
        # YAML reads a folder named 2024 as a number.
        children = {str(key): value for key, value in levels[-1].items()}
        levels.append(_mapping(children.get(name)))
    # As in dbt, a mapping is a folder unless its key starts with a plus.
    return [
        {
            str(key).removeprefix("+"): value
            for key, value in level.items()
            if str(key).startswith("+") or not isinstance(value, dict | None)
        }
        for level in levels
    ]


def _mapping(value: Any) -> Document:
    return value if isinstance(value, dict) else {}


def _named(items: Any) -> Iterator[tuple[str, Document]]:
    if not isinstance(items, list):
        items = [items]
    for item in items:
        if isinstance(item, dict) and "name" in item:
            yield str(item["name"]), item


def _digest(value: Any) -> bytes:
    """Bytes that stand for a value, whatever the order of its keys."""
    if isinstance(value, dict):
        parts = sorted(_digest(key) + b":" + _digest(item) for key, item in value.items())
    elif isinstance(value, list):
        parts = [b"list", *map(_digest, value)]
    else:
        return ascii(value).encode()
    return sha256(b"\n".join(parts)).digest()
