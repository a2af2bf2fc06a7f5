"""An elevata repository as an input: a SQLite file, a PostgreSQL URL or a JSON dump."""

import os
from typing import Literal, Self

from lintage.files import first_bytes
from lintage.model import Project
from lintage.platforms.reader import Reader, ReadOptions
from lintage.settings.definition import Settings

# What may come before a dump's opening bracket: a byte-order mark, and white space.
_LEADING_BYTES = b"\xef\xbb\xbf\xff\xfe\0 \t\r\n"


class ElevataReader(Reader):
    def __init__(self, location: str, form: Literal["sqlite", "postgres", "dump"]) -> None:
        self._location = location
        self._form = form
        if form != "postgres":
            self.folder = os.path.dirname(location) or "."

    @classmethod
    def find(cls, path: str, options: ReadOptions) -> Self | None:
        if path.startswith("sqlite:///"):
            return cls(path.removeprefix("sqlite:///"), "sqlite")
        if "://" in path:
            return cls(path, "postgres")
        start = first_bytes(path)
        if start.startswith(b"SQLite format 3"):
            return cls(path, "sqlite")
        if start.lstrip(_LEADING_BYTES).startswith(b"["):
            return cls(path, "dump")
        return None

    def read(self, settings: Settings) -> Project:
        from lintage.platforms.elevata.repository import read_dump, read_postgres, read_sqlite

        read = {"sqlite": read_sqlite, "postgres": read_postgres, "dump": read_dump}[self._form]
        return read(self._location)

    def watched_files(self, settings: Settings) -> list[str]:
        return [self._location, f"{self._location}-wal"]  # SQLite may have a write-ahead log.
