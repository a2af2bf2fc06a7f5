"""The vars that --vars gives."""

from collections.abc import Mapping
from typing import Any

import msgspec

from lintage.errors import LintageError
from lintage.files.yaml import load


def parse_vars(given: Mapping[str, Any] | str | None) -> dict[str, Any]:
    """The vars as plain data. Text is YAML, which JSON is too."""
    if given is None:
        return {}
    stated = load("--vars", given, notes=[]) if isinstance(given, str) else given
    if not isinstance(stated, Mapping):
        raise LintageError(
            "--vars needs names and their values, with a space after each colon: '{days: 3}'."
        )
    try:
        return {str(name): msgspec.to_builtins(value) for name, value in stated.items()}
    except TypeError as error:
        raise LintageError(f"--vars must be plain data: {error}.") from error
