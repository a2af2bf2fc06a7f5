"""What a run of fixes did, and what it did not."""

from collections.abc import Callable
from typing import Literal

from msgspec import Struct

from lintage.model import Project, Subject

Kind = Literal["entry", "column", "description", "mark", "test", "stale column", "stale entry"]


class FixRequest(Struct, kw_only=True):
    """What to fix, and whether to write it."""

    selected: set[Subject] | None
    include_sources: bool
    remove_stale: bool
    write: bool
    # Tells which descriptions may be replaced.
    is_placeholder: Callable[[str], bool]
    progress: Callable[[int, int], None] | None


class Edit(Struct, frozen=True):
    """One thing that is added to a YAML file, or removed from it."""

    kind: Kind
    # Relative to the project's folder.
    path: str
    dataset: str
    column: str | None = None


class LeftAlone(Struct, frozen=True):
    """Something that was not fixed, and why."""

    # A dataset, a DATASET.COLUMN or a file.
    what: str
    reason: str


class FileChange(Struct, frozen=True):
    """One file's contents, before and after its edits."""

    path: str
    # None for a new file.
    before: bytes | None
    after: bytes
    diff: str


class FixReport(Struct, kw_only=True):
    """The outcome of `lintage fix`."""

    project: Project
    edits: list[Edit]
    files: list[FileChange]
    left_alone: list[LeftAlone]
    # These name the files that could not be read.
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
        described = {
            (edit.dataset, edit.column) for edit in self.edits if edit.kind == "description"
        }
        return bool(added - described)

    @property
    def exit_code(self) -> int:
        if self.errors:
            return 2
        return 1 if self.edits and not self.written else 0
