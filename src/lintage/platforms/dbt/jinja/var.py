"""dbt's `var`."""

from collections.abc import Callable
from copy import deepcopy
from typing import Any

from lintage.platforms.dbt.jinja.limits import weighed

_REQUIRED: Any = object()


class Var:
    """`has` and `value` find a var by its name. `text` turns a value that is text into what the
    template gets, and `missing` stands in for a var that has no value and no default.
    """

    def __init__(
        self,
        has: Callable[[str], bool],
        value: Callable[[str], Any],
        text: Callable[[str], str],
        missing: Callable[[str], Any],
    ) -> None:
        self._has = has
        self._value = value
        self._text = text
        self._missing = missing
        self._copies: dict[str, Any] = {}  # A template may change a value that others share.

    def __call__(self, var_name: str, default: Any = _REQUIRED) -> Any:
        if not self._has(var_name):
            return self._missing(var_name) if default is _REQUIRED else default
        value = self._value(var_name)
        if isinstance(value, str):
            return self._text(value)
        if var_name not in self._copies:
            self._copies[var_name] = deepcopy(weighed(value))
        return self._copies[var_name]

    def has_var(self, var_name: str) -> bool:
        return self._has(var_name)
