"""The form for each check type, drawn from its definition."""

from typing import Literal, get_args

import msgspec
from msgspec import Struct

from lintage.checks.definitions import CHECK_TYPES, Allowance, Check, Measured, Trend

Control = Literal[
    "text", "number", "flag", "choice", "lines", "column", "columns", "dataset", "schedule"
]


class Choice(Struct):
    value: str
    help: str


class Field(Struct):
    name: str
    label: str
    control: Control
    required: bool
    help: str
    choices: list[Choice]


class CheckForm(Struct):
    type: str
    label: str
    category: str
    description: str
    fields: list[Field]


_ALLOWANCES = (
    "The same columns and types, in the same order.",
    "The same columns and types, in any order.",
    "Columns may be added or reordered. Dropping or retyping one fails.",
    "The same, and a column that is added is required from then on.",
)
_CHOICES = {
    "allowance": [Choice(*pair) for pair in zip(get_args(Allowance), _ALLOWANCES, strict=True)],
    "trend": [Choice(name, "") for name in get_args(Trend)],
}
_UNITS = {
    "number": "A number.",
    "share": "A share, such as 5%.",
    "duration": "A duration, such as 6h.",
}
_FIELDS: dict[str, tuple[str, Control, str]] = {
    "schedule": ("Schedule", "schedule", ""),
    "column": ("Column", "column", ""),
    "columns": ("Columns", "columns", "One on each line."),
    "column_type": ("Type", "text", "Leave it empty to accept any type."),
    "allowance": ("Allowance", "choice", ""),
    "allow_widening": ("Let types widen, as from INTEGER to BIGINT", "flag", ""),
    "values": ("Allowed values", "lines", "One on each line."),
    "pattern": ("Pattern", "text", "A regular expression that the whole value must match."),
    "to": ("Found in", "dataset", ""),
    "to_column": ("Its column", "text", "By default, one of the same name."),
    "min": ("Minimum", "text", "A number or a date."),
    "max": ("Maximum", "text", "A number or a date."),
    "tolerance": ("Tolerance", "text", "The share of values that may offend, such as 1%."),
    "trend": ("Trend", "choice", "Against the last value that passed."),
    "deviations": ("Deviations", "number", "How far it may stray from its recent median."),
    "window": ("Window", "number", "How many values count as recent. By default, 30."),
    "escalate_after": ("Escalate after", "number", "Failures in a row that make it critical."),
}


def check_forms() -> list[CheckForm]:
    return [
        CheckForm(
            name,
            name.replace("_", " ").capitalize(),
            kind.category,
            kind.__doc__ or "",
            _fields(name, kind),
        )
        for name, kind in CHECK_TYPES.items()
    ]


def _fields(type_name: str, kind: type[Check]) -> list[Field]:
    required = {field.name: field.required for field in msgspec.structs.fields(kind)}
    if type_name == "schema":
        del required["columns"]  # Captured, never typed.
    return [
        Field(
            name,
            label,
            control,
            required[name],
            _UNITS[kind.unit] if name in ("min", "max") and issubclass(kind, Measured) else help,
            _CHOICES.get(name, []),
        )
        for name, (label, control, help) in _FIELDS.items()
        if name in required
    ]
