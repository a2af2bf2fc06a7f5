"""Facts that can be read from Jinja source without rendering it."""

import re

from lintage.model.subjects import Macro

# Comments, strings and tags. Each branch starts with a literal, which lets the search skip ahead.
_PIECES = r"""(?sx)
    \{(?:\#.*?(?:\#\}|\Z) | %.*?(?:%\}|\Z) | \{.*?(?:\}\}|\Z))
    | --[^\n]* | /\*.*?(?:\*/|\Z) | '[^'{\n]*'
"""
_PIECES_AND_QUOTED_NAMES = rf'{_PIECES} | "[^"\n]*" | `[^`\n]*`'
_COMMENT_STARTS = ("{#", "--", "/*")
_TAG_STARTS = ("{%", "{{")

# Macros of dbt's that a project may replace.
_OVERRIDES = {"generate_schema_name", "generate_alias_name", "generate_database_name"}
# Captures what stands between the brackets of `{% macro name(...) %}`.
_MACRO_SIGNATURE = r"(?s)\{%[-+]?\s*macro\s+\w+\s*\((.*?)(?:\)[\s:]*+[-+]?%\}|\Z)"
_STRING = r"""'[^']*'|"[^"]*\""""
# Captures a word that comes first or after a comma, or else a bracket.
_NAME_OR_BRACKET = r"(?:^|,)\s*(\w+)|([(\[{}\])])"


def calls(code: str, function: str) -> bool:
    """Whether a Jinja tag calls the function. Comments and SQL strings do not count."""
    if function not in code:
        return False
    return any(re.search(rf"\b{function}\s*\(", tag) for tag in tags(code))


def tags(code: str) -> list[str]:
    """Each `{{ ... }}` and `{% ... %}` that is not commented out."""
    return [piece for piece in re.findall(_PIECES, code) if piece.startswith(_TAG_STARTS)]


def without_comments(code: str) -> str:
    """The code with its SQL and Jinja comments blanked out. Lines keep their numbers."""

    def replacement(match: re.Match[str]) -> str:
        piece = match[0]
        return _blank(piece) if piece.startswith(_COMMENT_STARTS) else piece

    return re.sub(_PIECES, replacement, code)


def sql_only(code: str) -> str:
    """The code with no comments, and the word `x` for each tag, string and quoted name.

    Lines keep their numbers.
    """

    def replacement(match: re.Match[str]) -> str:
        piece = match[0]
        return _blank(piece) if piece.startswith(_COMMENT_STARTS) else f" x{_blank(piece)}"

    return re.sub(_PIECES_AND_QUOTED_NAMES, replacement, code)


def _blank(text: str) -> str:
    """Only the text's line breaks, or a space if it has none."""
    return "\n" * text.count("\n") or " "


def is_called_by_dbt(macro: Macro) -> bool:
    """Whether dbt itself calls it, so that no one reads its description to use it."""
    return (
        macro.name in _OVERRIDES
        or "__" in macro.name.strip("_")  # An adapter's version, such as postgres__concat.
        or re.search(r"\{%-?\s*(?:test|materialization)\s", macro.macro_sql) is not None
    )


def macro_parameters(macro: Macro) -> list[str]:
    """The names of the parameters in the macro's code, whether or not they are documented."""
    match = re.search(_MACRO_SIGNATURE, macro.macro_sql)
    if not match:
        return []
    # A default value may hold commas of its own, in a string or between brackets.
    signature = re.sub(_STRING, "", match[1])
    names = []
    depth = 0
    for name, bracket in re.findall(_NAME_OR_BRACKET, signature):
        if bracket:
            depth += 1 if bracket in "([{" else -1
        elif not depth:
            names.append(name)
    return names
