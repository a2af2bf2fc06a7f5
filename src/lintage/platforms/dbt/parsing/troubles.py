"""What went wrong in a reading: the project's mistakes, and Lintage's own failures."""

import posixpath

from lintage.model.origin import Mistake
from lintage.platforms.dbt.folder import PROJECT_FILE
from lintage.platforms.dbt.packages import Packages
from lintage.platforms.dbt.parsing.listing import File
from lintage.platforms.dbt.parsing.records import Parsed, Problem

_NAMES_SHOWN = 5


class Troubles:
    def __init__(self, packages: Packages) -> None:
        self._packages = packages
        # Each with its package. The dicts are ordered sets.
        self._mistakes: dict[Mistake, str] = {}
        self._failures: dict[Mistake, str] = {}
        self._unset: set[str] = set()
        # Files that could not be read at all. What they mention may be defined there.
        self.unread_texts: list[str] = []
        # Names that nothing defines, and that are left to the absent packages.
        self.excused: dict[str, None] = {}

    def add(self, file: File, problem: Problem, subject_id: str | None = None) -> None:
        package, path = file.package, file.path
        if problem.project_of:
            package, path, subject_id = problem.project_of, PROJECT_FILE, None
        path = posixpath.normpath(f"{self._packages.relative_folder(package)}/{path}")
        mistake = Mistake(path, problem.line, problem.message, subject_id)
        (self._failures if problem.is_ours else self._mistakes)[mistake] = package

    def add_all(self, file: File, parsed: Parsed, subject_id: str | None = None) -> None:
        for problem in parsed.problems:
            self.add(file, problem, subject_id)
        self._unset.update(parsed.unset)

    def mistakes(self, judged: frozenset[str]) -> list[Mistake]:
        return [mistake for mistake, package in self._mistakes.items() if package in judged]

    def failures(self, judged: frozenset[str]) -> list[str]:
        """Where packages are absent, a failure most likely follows from that, and is only noted."""
        if self._packages.absent:
            return []
        return [
            f"{failure.file}: line {failure.line}: Lintage cannot read this as dbt would, because "
            f"{failure.message}. To judge it, add --run-dbt-parse."
            for failure, package in self._failures.items()
            if package in judged
        ]

    def notes(self, judged: frozenset[str]) -> list[str]:
        notes = []
        if absent := self._packages.absent:
            notes.append(self._note_on_absent(absent))
        elif unread := _files({**self._mistakes, **self._failures}, judged):
            notes.append(f"Not wholly read, in packages that are not judged: {_some(unread)}.")
        for kind, noun, advice in (
            ("env", "Environment variables", "Set them"),
            ("var", "Vars", "Give them with --vars"),
        ):
            prefix = f"{kind} "
            names = sorted(
                name.removeprefix(prefix) for name in self._unset if name.startswith(prefix)
            )
            if names:
                notes.append(
                    f"{noun} that are not set stand for their own names: {_some(names)}. "
                    f"{advice}, if they decide more than where things are built."
                )
        return notes

    def _note_on_absent(self, absent: list[str]) -> str:
        unsettled = ["what their macros add"]
        if self.excused:
            unsettled.append(f"whether they define {_some(list(self.excused))}")
        if partly_read := _files(self._failures, frozenset()):
            unsettled.append(f"the rest of {_some(partly_read)}")
        return (
            f"Packages that are not installed: {_some(absent)}. "
            f"`dbt deps` would settle {'; and '.join(unsettled)}."
        )


def _files(troubles: dict[Mistake, str], left_out: frozenset[str]) -> list[str]:
    return sorted(
        {trouble.file for trouble, package in troubles.items() if package not in left_out}
    )


def _some(names: list[str]) -> str:
    rest = len(names) - _NAMES_SHOWN
    return ", ".join(names[:_NAMES_SHOWN]) + (f" and {rest:,} more" if rest > 0 else "")
