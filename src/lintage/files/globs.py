"""Patterns in the style of .gitignore, as CODEOWNERS and .dbtignore hold them."""

import re
from typing import Any

from pathspec import GitIgnoreSpec

from lintage.files import normalize_accents

# What pathspec writes for a `*`, and for a `/**` between two names.
_STAR, _FOLDERS = "[^/]*", "(?:/.+)?"
_NOTHING = re.compile("(?!)")


def path_pattern(glob: str, *, code_owners: bool = False) -> re.Pattern[str]:
    """It matches the start of a `composed` path that the glob names, or that is in its folder.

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
    if code_owners and glob.endswith("/*") and "[^/]+" in regex:
        regex = regex.rpartition("[^/]+")[0] + "[^/]+$"
    # Each wildcard but the last keeps the first place that fits, or matching could take for ever.
    runs = [_first_fit(run.split(_STAR), _STAR, "") for run in regex.split(_FOLDERS)]
    return re.compile(_first_fit(runs, "(?:/[^/]+)*", "(?=/)"))


def _first_fit(parts: list[str], wildcard: str, end: str) -> str:
    if len(parts) == 1:
        return parts[0]
    middle = "".join(f"(?>{wildcard}?{part}{end})" for part in parts[1:-1])
    return f"{parts[0]}{middle}{wildcard}{parts[-1]}"
