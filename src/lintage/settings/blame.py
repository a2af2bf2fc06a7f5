"""Finding the settings file and line that an error is about.

Settings are checked after they are parsed and merged, when they no longer know where they came
from. So this goes by the names and values that the error quotes.
"""

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct

from lintage.settings.discovery import SettingsFile, spelling

_TOKEN = r"""(?sx)
    \#[^\n]* | \"{3}(?:\\.|[^\\])*?\"{3,5} | '{3}.*?'{3,5} | "(?:\\.|[^"\\])*" | '[^']*'
    | [\w:+-]+ | [\[\]{}=\n]
"""


class _Word(Struct):
    """A heading, key or value. `keys` lead to it, and `table` has every word under its heading."""

    line: int
    keys: list[str]
    names: set[str]
    table: set[str]


def place_of(problem: str, files: Sequence[SettingsFile]) -> str:
    """`files` are the farthest first. Of two that fit as well, the nearer one's value was used."""
    said = re.split(r"Did you mean|Choose from", problem)[0]
    in_order = re.findall(r"(?<!\w)['`]([^'`]+)['`]", said)
    # A message goes from the table to the value at fault.
    quoted, last = set(in_order), set(in_order[-1:])
    mentioned = set(re.findall(r"[\w-]+", said))
    place, best = files[-1].path, (0, 0, 0)
    for file in reversed(files):
        for word in list(_words(file)):
            own = len(quoted & word.names) + len(mentioned.intersection(word.keys))
            fit = len(quoted & word.table), own, len(last & word.names)
            if own and (fit[0] or not quoted) and fit > best:
                place, best = f"{file.path}: line {word.line}", fit
    return place


def _words(file: SettingsFile) -> Iterator[_Word]:
    heading, key, table = list[str](), list[str](), set[str]()
    line, depth, reading = 1, 0, "key"
    for token in re.findall(_TOKEN, file.text):
        if token == "\n":
            if not depth:
                key, reading = [], "key"
        elif token in "[{":
            if reading == "key":
                heading, table, reading = [], set(), "heading"
            depth += 1
        elif token in "]}":
            depth -= 1
        elif token == "=":
            reading = "value"
        elif token[0] != "#":
            text = token.strip(token[0]) if token[0] in "'\"" else token
            if reading != "value":
                (heading if reading == "heading" else key).append(text)
            keys = heading + key
            if not file.shared or [spelling(it) for it in keys[:2]] == ["tool", file.tool]:
                # A rule's name may be typed as several keys, and a selector holds several terms.
                dotted = (".".join(keys[at:end]) for at in range(4) for end in range(at + 1, 8))
                names = {text, *re.split(r"[\s,]", text), *dotted}
                table |= names
                yield _Word(line, keys, names, table)
        line += token.count("\n")
