"""Facts that can be read from Jinja source without rendering it."""

import re

from lintage.model.subjects import Macro

# Comments, strings and tags. Each branch starts with a literal, which lets the search skip ahead.
_PIECES = r"""(?sx)
    \{(?:\#.*?(?:\#\}|\Z) | %.*?(?:%\}|\Z) | \{.*?(?:\}\}|\Z))
    | --[^\n]* | /\*.*?(?:\*/|\Z) | '[^'{\n]*'
"""
_COMMENTS, _TAGS = ("{#", "--", "/*"), ("{%", "{{")
_OVERRIDES = {"generate_schema_name", "generate_alias_name", "generate_database_name"}


def calls(code: str, function: str) -> bool:
    """Whether a Jinja tag calls the function. Comments and SQL strings do not count."""
    if function not in code:
        return False
    return any(re.search(rf"\b{function}\s*\(", tag) for tag in tags(code))


def tags(code: str) -> list[str]:
    """Each `{{ ... }}` and `{% ... %}` that is not commented out."""
    return [piece for piece in re.findall(_PIECES, code) if piece.startswith(_TAGS)]


def without_comments(code: str) -> str:
    """Lines keep their numbers."""
    return re.sub(_PIECES, lambda it: _gap(it[0]) if it[0].startswith(_COMMENTS) else it[0], code)


def sql_only(code: str) -> str:
    """The same, and with a plain word in place of each tag, string and quoted name."""
    return re.sub(
        rf'{_PIECES} | "[^"\n]*" | `[^`\n]*`',
        lambda it: " x" * (not it[0].startswith(_COMMENTS)) + _gap(it[0]),
        code,
    )


def _gap(text: str) -> str:
    return "\n" * text.count("\n") or " "


def is_called_by_dbt(macro: Macro) -> bool:
    """Whether dbt itself calls it, so that no one reads its description to use it."""
    return (
        macro.name in _OVERRIDES
        or "__" in macro.name.strip("_")
        or re.search(r"\{%-?\s*(?:test|materialization)\s", macro.macro_sql) is not None
    )


def macro_parameters(macro: Macro) -> list[str]:
    head = re.search(
        r"(?s)\{%[-+]?\s*macro\s+\w+\s*\((.*?)(?:\)[\s:]*+[-+]?%\}|\Z)", macro.macro_sql
    )
    signature = re.sub(r"""'[^']*'|"[^"]*\"""", "", head[1] if head else "")
    names, depth = [], 0
    for name, bracket in re.findall(r"(?:^|,)\s*(\w+)|([(\[{}\])])", signature):
        if bracket:
            depth += 1 if bracket in "([{" else -1
        elif not depth:
            names.append(name)
    return names
