"""What a run of fixes did, and what it did not."""

from collections.abc import Callable
from typing import Literal

from msgspec import Struct

from lintage.model import Project, Subject

Kind = Literal["entry", "column", "description", "mark", "test", "stale column", "stale entry"]


class FixRequest(Struct, kw_only=True):
    """What to fix. `is_placeholder` tells which descriptions may be replaced."""

    selected: set[Subject] | None
    include_sources: bool
    remove_stale: bool
    write: bool
    is_placeholder: Callable[[str], bool]
    progress: Callable[[int, int], None] | None


class Edit(Struct, frozen=True):
    """`path` is from the project's folder."""

    kind: Kind
    path: str
    dataset: str
    column: str | None = None


class LeftAlone(Struct, frozen=True):
    """`what` is a dataset, a DATASET.COLUMN or a file."""

    what: str
    reason: str


class FileChange(Struct, frozen=True):
    """`before` is None for a new file."""

    path: str
    before: bytes | None
    after: bytes
    diff: str


class FixReport(Struct, kw_only=True):
    """`errors` name the YAML files that could not be read."""

    project: Project
    edits: list[Edit]
    files: list[FileChange]
    left_alone: list[LeftAlone]
    errors: list[str]
    notes: list[str] = []
    written: bool = False

    @property
    def diff(self) -> str:
        return "".join(file.diff for file in self.files)

    @property
    def adds_bare_columns(self) -> bool:
        """Whether some column is added with no description."""
        added = {(edit.dataset, edit.column) for edit in self.edits if edit.kind == "column"}
        return not added <= {
            (edit.dataset, edit.column) for edit in self.edits if edit.kind == "description"
        }

    @property
    def exit_code(self) -> int:
        return 2 if self.errors else int(bool(self.edits) and not self.written)
