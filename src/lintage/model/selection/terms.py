"""One term of a selector, such as `2+tag:nightly+`."""

import re
from typing import Any

import msgspec

from lintage.errors import LintageError

_TERM = re.compile(
    r"(?P<at>@)?"
    r"(?P<up>\d{0,9}\+)?"  # 2+
    r"(?:(?P<method>[\w.-]+):)?"  # tag:
    r"(?P<value>.*?)"  # nightly
    r"(?P<down>\+\d{0,9})?"  # +
)


class Term(msgspec.Struct):
    """What to match, and how far to walk the graph from there. The names are selectors.yml's."""

    method: str
    value: str
    # A leading `+`, and the number before it. None is no limit.
    parents: bool = False
    parents_depth: int | None = None
    # A closing `+`, and the number after it.
    children: bool = False
    children_depth: int | None = None
    # A leading `@`: everything downstream, and everything upstream of that.
    childrens_parents: bool = False


def parse_term(text: str) -> Term:
    parts = _TERM.fullmatch(text)
    if not parts or not parts["value"]:
        raise LintageError(f"the selector '{text}' has an empty term.")
    if parts["at"] and parts["down"]:
        raise LintageError(f"the selector '{text}' has both '@' and a closing '+'. Use one.")
    return Term(
        method=parts["method"] or _implied_method(parts["value"]),
        value=parts["value"],
        parents=bool(parts["up"]),
        parents_depth=_depth(parts["up"]),
        children=bool(parts["down"]),
        children_depth=_depth(parts["down"]),
        childrens_parents=bool(parts["at"]),
    )


def term_from_definition(definition: dict[str, Any]) -> Term:
    """Read selectors.yml's full form, or its short `method: value` one."""
    if len(definition) == 1:
        [(method, value)] = definition.items()
        return Term(method, str(value))
    try:
        fields = {**definition, "value": str(definition.get("value"))}
        return msgspec.convert(fields, Term, strict=False)
    except msgspec.ValidationError as error:
        raise LintageError(f"a definition in selectors.yml is not valid: {error}.") from error


def _implied_method(value: str) -> str:
    if "/" in value or "\\" in value:
        return "path"
    return "file" if value.lower().endswith((".sql", ".py", ".csv")) else "fqn"


def _depth(operator: str | None) -> int | None:
    digits = (operator or "").strip("+")
    return int(digits) if digits else None
