"""The Jinja in a profile's values, rendered in the models' sandbox but with the environment."""

import json
import os
from ast import literal_eval
from collections.abc import Callable
from typing import Any

from jinja2 import StrictUndefined, TemplateSyntaxError

from lintage.errors import LintageError
from lintage.platforms.dbt.jinja.functions import from_yaml
from lintage.platforms.dbt.jinja.limits import running
from lintage.platforms.dbt.jinja.sandbox import Sandbox


def render(template: str, where: str) -> Any:
    """Render one value. It is text, unless a filter such as `as_number` made the whole of it.

    An error names `where` the value is and never quotes it, since it may be a secret.
    """
    converted: list[Any] = []

    def recording(convert: Callable[[Any], Any]) -> Callable[[Any], Any]:
        def apply(value: Any) -> Any:
            converted.append(convert(value))
            return converted[-1]

        return apply

    sandbox = Sandbox(undefined=StrictUndefined, keep_trailing_newline=True)
    sandbox.filters |= {
        "as_text": str,
        "as_bool": recording(_as_bool),
        "as_number": recording(_as_number),
        "as_native": recording(_as_native),
    }
    functions = {"fromjson": json.loads, "fromyaml": from_yaml, "tojson": json.dumps}
    try:
        with running():
            compiled = sandbox.build(sandbox.read(template))
            text = compiled.render(env_var=_env_var, var=_var, **functions)
    except LintageError as error:
        raise LintageError(f"{where}: {error}") from None
    except TemplateSyntaxError:
        raise LintageError(f"{where}: not valid Jinja, or uses an unknown filter.") from None
    except Exception as error:
        raise LintageError(f"{where}: its Jinja failed with {type(error).__name__}.") from None
    if converted and str(converted[-1]) == text.strip():
        return converted[-1]
    return text


def _env_var(var: str, default: Any = None) -> Any:
    value = os.environ.get(var, default)
    if value is None:
        raise LintageError(f"the environment variable {var} is not set.")
    return value


def _var(name: str, default: Any = None) -> Any:
    if default is None:
        raise LintageError(f"var('{name}') has no default. Give it one, or use env_var.")
    return default


def _as_bool(value: Any) -> bool:
    word = str(value).strip().lower()
    if word not in ("true", "false"):
        raise LintageError("as_bool needs True or False.")
    return word == "true"


def _as_number(value: Any) -> float:
    try:
        return float(value) if "." in str(value) else int(value)
    except ValueError:
        raise LintageError("as_number needs a number.") from None


def _as_native(value: Any) -> Any:
    try:
        return literal_eval(str(value))
    except (SyntaxError, ValueError):
        return value
