"""lintage-accepted.yml: the intended changes, each with its reason."""

import os

import msgspec
from msgspec import Struct

from lintage.diff.records import Kind
from lintage.errors import LintageError
from lintage.files import read_text, typed_yaml
from lintage.files.atomic import replace_file

ACCEPTED_FILE = "lintage-accepted.yml"
VERSION = 1


class Entry(Struct, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """One accepted change."""

    # Never used twice, so that an entry which has been merged can be told from a new one.
    name: str
    reason: str
    dataset: str
    column: str | None = None
    kind: Kind
    before: str | None = None
    after: str | None = None
    # The ids of what it breaks, and the names of the checks that it fails.
    breaks: list[str] = []
    # The ids of what could then not be built, or could hold other data.
    reaches: list[str] = []
    # A digest of the code that the change was accepted for.
    code: str


class _File(Struct, forbid_unknown_fields=True):
    version: int = VERSION
    accepted: list[Entry] = []


def read_entries(path: str) -> list[Entry]:
    """The file's entries, or none if there is no file."""
    return _decode(path, _read_or_start(path))


def write_entries(path: str, entries: list[Entry]) -> None:
    """Make these the file's entries, keeping its comments and layout."""
    from lintage.files.yaml_edit import edit_list

    original = _read_or_start(path)
    ending = "\r\n" if "\r\n" in original else "\n"
    text = original.replace(ending, "\n").removesuffix("\n") + "\n"
    old = msgspec.to_builtins(_decode(path, text))
    try:
        text = edit_list(text, "accepted", old, msgspec.to_builtins(entries))
        is_faithful = _decode(path, text) == entries
    except (LintageError, ValueError, IndexError):
        is_faithful = False
    if not is_faithful:
        raise LintageError(
            f"{path}: cannot be edited safely, most likely because of a YAML alias. "
            "Write its entries out in full, then retry."
        )
    replace_file(path, text.replace("\n", ending).encode())


def _read_or_start(path: str) -> str:
    text = read_text(path) if os.path.exists(path) else ""
    return text if text.strip() else f"version: {VERSION}\n"


def _decode(path: str, text: str) -> list[Entry]:
    lines: dict[int, int] = {}
    entries = typed_yaml.decode(path, text, _File, VERSION, lines).accepted
    names = set()
    for entry in entries:
        place = f"{path}: line {lines[id(entry)]}"
        if not entry.reason.strip():
            raise LintageError(f"{place}: the reason is blank. Say why the change is intended.")
        if entry.name in names:
            raise LintageError(f"{place}: a second entry is named '{entry.name}'. Delete one.")
        names.add(entry.name)
    return entries
