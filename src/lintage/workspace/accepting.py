"""Applying a project's accepted changes to a comparison, and accepting more."""

import os
from collections.abc import Sequence

from lintage.diff.accepted_file import ACCEPTED_FILE, read_entries, write_entries
from lintage.diff.accepting import describe_unused, mark_accepted, new_entries
from lintage.diff.records import DiffReport
from lintage.errors import LintageError
from lintage.files import read_bytes, short_path
from lintage.output.style import plural
from lintage.platforms.commit import CommitReader
from lintage.platforms.reader import Reader


def apply_accepted(
    report: DiffReport, head: Reader, base: Reader | None, names: Sequence[str], reason: str
) -> None:
    """Mark the accepted changes. Those to `names` are accepted now, and written to the file."""
    path = short_path(os.path.abspath(os.path.join(report.project.folder or ".", ACCEPTED_FILE)))
    if isinstance(head, CommitReader):
        if names:
            raise LintageError("--accept writes to the working tree. Leave the second ref out.")
        with head.copy.naming_errors():
            entries = read_entries(_in_commit(head, path))
    else:
        entries = read_entries(path)
    if entries:
        # It is not parsed, so a malformed file in BASE cannot block the branch that mends it.
        merged = _file_in_base(report, base, path)
        entries = [entry for entry in entries if entry.name.encode() not in merged]

    used = mark_accepted(report, entries)
    if not names:
        report.notes += [describe_unused(report, entry) for entry in entries if entry not in used]
        return
    if report.errors:
        raise LintageError(f"nothing was accepted, as the comparison failed: {report.errors[0]}")
    added = new_entries(report, names, reason)
    write_entries(path, used + added)
    mark_accepted(report, added)
    report.notes.append(f"Accepted {plural(len(added), 'change')} in {path}. Commit that file.")


def _file_in_base(report: DiffReport, base: Reader | None, path: str) -> bytes:
    """BASE's own copy of the file. A manifest that comes without its project's files has none."""
    folder = report.base.folder
    if isinstance(base, CommitReader):
        earlier = _in_commit(base, path)
    elif folder and os.path.realpath(folder) != os.path.realpath(os.path.dirname(path)):
        earlier = os.path.join(folder, ACCEPTED_FILE)
    else:
        return b""
    return read_bytes(earlier) if os.path.isfile(earlier) else b""


def _in_commit(reader: CommitReader, path: str) -> str:
    copied = reader.copy.path_of(path)
    reader.copy.add([copied])
    return copied
