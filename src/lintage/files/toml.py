"""TOML files, read within limits, with errors that name the line."""

import re
import tomllib
from typing import Any

from lintage.errors import LintageError
from lintage.files import MAX_DEPTH, NO_BREAK_SPACE, line_number

# One part of a dotted key, bare or in quotes, and the dot after it.
_KEY_PART = r"""(?:[\w-]++|"[^"\n]*+"|'[^'\n]*+')[ \t]*+\.[ \t]*+"""
# A key with MAX_DEPTH dots, at the start of a line, in a heading or in an inline table.
_LONG_KEY = rf"(?m)(?:^|[\[{{,])[ \t]*+(?:{_KEY_PART}){{{MAX_DEPTH}}}"
# Python's limit on the digits of an integer is never set lower than this.
_LONG_NUMBER = r"[\d_]{640}"
_TOO_DEEP = f"nested more than {MAX_DEPTH} deep."
# Words in tomllib's errors, and advice on the mistake that usually causes each.
_ADVICE = {
    "overwrite": "The key is already set.",
    "Unescaped": "Put a Windows path, or a regular expression, in single quotes.",
    "hex value": "Put a Windows path in single quotes.",
    "Invalid value": "Text needs quotes, and true and false are in lower case.",
    "Expected '='": "Write KEY = VALUE, and quote a key that holds a space or an accent.",
}


def load(path: str, text: str) -> dict[str, Any]:
    # tomllib takes memory by the square of a dotted key's length.
    if text.count(".") >= MAX_DEPTH and (key := re.search(_LONG_KEY, text)):
        raise LintageError(f"{path}: line {line_number(text, key.start())}: {_TOO_DEEP}")
    try:
        document = tomllib.loads(text + "\n")  # So that an error on the last line has a number.
    except RecursionError:
        raise LintageError(f"{path}: {_TOO_DEEP}") from None
    except ValueError as error:
        raise LintageError(f"{path}: not valid TOML: {_cause(error, text)}") from error
    if _is_too_deep(document):
        raise LintageError(f"{path}: {_TOO_DEEP}")
    return document


def _is_too_deep(document: dict[str, Any]) -> bool:
    containers: list[Any] = [document]
    for _ in range(MAX_DEPTH):
        nested = []
        for container in containers:
            values = container.values() if isinstance(container, dict) else container
            nested += [value for value in values if isinstance(value, dict | list)]
        if not nested:
            return False
        containers = nested
    return True


def _cause(error: ValueError, text: str) -> str:
    """Reword tomllib's error as a line number, the problem and what to do."""
    if not isinstance(error, tomllib.TOMLDecodeError):
        digits = re.search(_LONG_NUMBER, text)
        return f"line {line_number(text, digits.start() if digits else 0)}: the number is too long."
    # The message ends with " (at line 3, column 7)" or " (at end of document)".
    problem, _, place = str(error).rpartition(" (at ")
    if "," not in place:
        return f"line {line_number(text.rstrip())}: {problem}. A quote or bracket is left open."
    line, column = map(int, re.findall(r"\d+", place))
    line_text = f"{text}\n".split("\n")[line - 1]
    if line_text.startswith(NO_BREAK_SPACE, column - 1):
        return f"line {line}: it has a no-break space. Type a plain one."
    hints = [advice for words, advice in _ADVICE.items() if words in problem]
    return " ".join([f"line {line}: {problem}.", *hints])
