"""CODEOWNERS files, as GitHub and GitLab read them."""

import os
import re
from functools import cache

from msgspec import Struct

from lintage.files import folders_upward, normalize_accents, read_text

_PLACES = (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS")
# GitLab's: ^[Name][approvals] @default-owner
_SECTION = re.compile(r"\^?\[([^\]]+)\](?:\[\d+\])?(?=\s|$)")
_WORD = re.compile(r"(?:\\.|\S)+")


class _Entry(Struct):
    glob: str
    # Text that each path it matches must hold. Looking for that is quicker than matching.
    word: str
    owners: list[str]


class CodeOwners:
    """`prefix` leads from the repository's root to the project's folder."""

    def __init__(self, text: str, prefix: str = "") -> None:
        self._prefix = prefix
        self._sections: dict[str, list[_Entry]] = {"": []}
        section, defaults = "", list[str]()
        for line in text.splitlines():
            line = re.split(r"(?:^|\s)#", line, maxsplit=1)[0].strip()
            if heading := _SECTION.match(line):
                section, defaults = heading[1].lower(), _owners(line[heading.end() :].split())
            elif words := _WORD.findall(line):
                plain = re.findall(r"[\w.-]+", normalize_accents(words[0])) or [""]
                entry = _Entry(words[0], plain[-1], _owners(words[1:]) or defaults)
                self._sections.setdefault(section, []).append(entry)

    @classmethod
    def find(cls, project_folder: str) -> "CodeOwners | None":
        folders = list(folders_upward(project_folder))
        root = next((it for it in folders if os.path.exists(f"{it}/.git")), folders[0])
        for place in _PLACES:
            if os.path.isfile(path := os.path.join(root, place)):
                inside = os.path.relpath(folders[0], root).replace(os.sep, "/")
                return cls(read_text(path), "" if inside == "." else f"{inside}/")
        return None

    def owners(self, path: str) -> list[str]:
        """In each section the last pattern that matches decides, even if it names no one."""
        path = normalize_accents(self._prefix + path)
        found = []
        for section in self._sections.values():
            for entry in reversed(section):
                if entry.word in path and _pattern(entry.glob).match(path):
                    found += entry.owners
                    break
        return list(dict.fromkeys(found))


@cache
def _pattern(glob: str) -> re.Pattern[str]:
    from lintage.files.globs import path_pattern

    return path_pattern(glob, code_owners=True)


def _owners(words: list[str]) -> list[str]:
    return [word for word in words if "@" in word]
