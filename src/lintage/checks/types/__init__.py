"""The check types, in a module for each family. A `Check` subclass with a `tag` is a type."""

from typing import TYPE_CHECKING, Union

from lintage.checks.types import builds, keys, schema, size, statistics, values
from lintage.checks.types.base import Check
from lintage.errors import LintageError, describe_unknown

# A class with no tag of its own, which msgspec tags with its name, is only a base for others.
CHECK_TYPES: dict[str, type[Check]] = {
    str(kind.__struct_config__.tag): kind
    for family in (schema, size, keys, values, statistics, builds)
    for kind in vars(family).values()
    if isinstance(kind, type) and issubclass(kind, Check)
    if kind.__struct_config__.tag != kind.__name__
}

# What a file may hold. msgspec picks among the members of a union by their tags.
if TYPE_CHECKING:
    AnyCheck = Check
else:
    AnyCheck = Union[*CHECK_TYPES.values()]


def check_type(name: str) -> type[Check]:
    if name not in CHECK_TYPES:
        raise LintageError(describe_unknown("check type", name, CHECK_TYPES))
    return CHECK_TYPES[name]
