"""CODEOWNERS files, as GitHub and GitLab read them."""

import os
import re
from functools import cache

from msgspec import Struct

from lintage.files import folders_upward, normalize_accents, read_text

_PLACES = (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS")
# A section heading, which only GitLab has: ^[Name][approvals] @default-owner
_SECTION = r"\^?\[([^\]]+)\](?:\[\d+\])?(?=\s|$)"
# A backslash keeps a space inside a word.
_WORD = r"(?:\\.|\S)+"
_COMMENT_START = r"(?:^|\s)#"
# A run of characters that a glob matches as they are.
_LITERAL = r"[\w.-]+"


class _Entry(Struct):
    glob: str
    # Text that each path it matches must hold. Looking for that is quicker than matching.
    literal: str
    owners: list[str]


class CodeOwners:
    """Tells who owns a file. `prefix` leads from the repository's root to the project's folder."""

    def __init__(self, text: str, prefix: str = "") -> None:
        self._prefix = prefix
        self._sections: dict[str, list[_Entry]] = {"": []}
        section = ""
        default_owners: list[str] = []
        for line in text.splitlines():
            line = re.split(_COMMENT_START, line, maxsplit=1)[0].strip()
            if heading := re.match(_SECTION, line):
                section = heading[1].lower()
                default_owners = _owners(line[heading.end() :].split())
            elif words := re.findall(_WORD, line):
                glob = words[0]
                literals = re.findall(_LITERAL, normalize_accents(glob)) or [""]
                entry = _Entry(glob, literals[-1], _owners(words[1:]) or default_owners)
                self._sections.setdefault(section, []).append(entry)

    @classmethod
    def find(cls, project_folder: str) -> "CodeOwners | None":
        """Read the file of the repository that holds the project, if it has one."""
        folders = list(folders_upward(project_folder))
        root = next((folder for folder in folders if os.path.exists(f"{folder}/.git")), folders[0])
        for place in _PLACES:
            path = os.path.join(root, place)
            if os.path.isfile(path):
                inside = os.path.relpath(folders[0], root).replace(os.sep, "/")
                return cls(read_text(path), "" if inside == "." else f"{inside}/")
        return None

    def owners(self, path: str) -> list[str]:
        """The owners of a path in the project.

        In each section the last pattern that matches decides, even if it names no one.
        """
        path = normalize_accents(self._prefix + path)
        found = []
        for section in self._sections.values():
            for entry in reversed(section):
                if entry.literal in path and _pattern(entry.glob).match(path):
                    found += entry.owners
                    break
        return list(dict.fromkeys(found))


@cache
def _pattern(glob: str) -> re.Pattern[str]:
    from lintage.files.globs import path_pattern

    return path_pattern(glob, code_owners=True)


def _owners(words: list[str]) -> list[str]:
    return [word for word in words if "@" in word]
