"""Patterns in the style of .gitignore, as CODEOWNERS and .dbtignore hold them."""

import re
from typing import Any

from pathspec import GitIgnoreSpec

from lintage.files import normalize_accents

# What pathspec writes for a `*` in a name, for a `*` that is a whole name, and for a `/**`
# between two names.
_STAR = "[^/]*"
_WHOLE_NAME = "[^/]+"
_FOLDERS = "(?:/.+)?"

_NOTHING = re.compile("(?!)")


def path_pattern(glob: str, *, code_owners: bool = False) -> re.Pattern[str]:
    """A regular expression for the paths that the glob names, and those in a folder it names.

    Match it at the start of a path that has been through `normalize_accents`.
    In CODEOWNERS, brackets are plain characters, and `docs/*` does not reach into folders.
    """
    if code_owners:
        glob = re.sub(r"\\?\[", r"\\[", glob)
    try:
        parsed: Any = GitIgnoreSpec.from_lines([normalize_accents(glob)]).patterns
    except (ValueError, re.error):
        return _NOTHING  # As in git, a malformed pattern matches nothing.
    if not parsed[0].include:
        return _NOTHING
    regex: str = parsed[0].regex.pattern
    if not regex.startswith("^"):
        regex = f".*{regex}"
    if code_owners and glob.endswith("/*") and _WHOLE_NAME in regex:
        regex = regex.rpartition(_WHOLE_NAME)[0] + f"{_WHOLE_NAME}$"
    sections = [
        _join_without_backtracking(section.split(_STAR), wildcard=_STAR, part_end="")
        for section in regex.split(_FOLDERS)
    ]
    return re.compile(
        _join_without_backtracking(sections, wildcard="(?:/[^/]+)*", part_end="(?=/)")
    )


def _join_without_backtracking(parts: list[str], wildcard: str, part_end: str) -> str:
    """Join regular expressions with a wildcard between each two.

    Each wildcard but the last keeps the first place that fits, or matching could take for ever.
    """
    if len(parts) == 1:
        return parts[0]
    middle = "".join(f"(?>{wildcard}?{part}{part_end})" for part in parts[1:-1])
    return f"{parts[0]}{middle}{wildcard}{parts[-1]}"
