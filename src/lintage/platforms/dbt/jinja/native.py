"""A sandbox for values in YAML, where a lone expression keeps its type and filters convert."""

from ast import literal_eval
from typing import Any

from jinja2.nativetypes import NativeCodeGenerator

from lintage.platforms.dbt.jinja.limits import Raised, weighed
from lintage.platforms.dbt.jinja.sandbox import Sandbox


class NativeSandbox(Sandbox):
    """Its templates yield values, and not their text."""

    code_generator_class = NativeCodeGenerator

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.filters |= {
            "as_text": lambda value: str(weighed(value)),
            "as_bool": _as_bool,
            "as_number": _as_number,
            "as_native": _as_native,
        }


def _as_bool(value: Any) -> bool:
    word = str(weighed(value)).strip().lower()
    if word not in ("true", "false"):
        raise Raised("as_bool needs True or False")
    return word == "true"


def _as_number(value: Any) -> float:
    try:
        return float(value) if "." in str(weighed(value)) else int(value)
    except (TypeError, ValueError):
        raise Raised("as_number needs a number") from None


def _as_native(value: Any) -> Any:
    try:
        return literal_eval(str(weighed(value)))
    except (SyntaxError, ValueError):
        return value
