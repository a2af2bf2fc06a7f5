"""YAML files."""

from typing import Any

import yaml

from lintage.errors import LintageError
from lintage.files import read_text


def read_yaml(path: str) -> Any:
    try:
        return yaml.load(read_text(path), Loader=yaml.CSafeLoader)
    except (yaml.YAMLError, ValueError) as error:
        raise LintageError(f"{path}: not valid YAML: {_describe(error)}") from error


def _describe(error: Exception) -> str:
    if isinstance(error, yaml.MarkedYAMLError) and error.problem_mark:
        return f"line {error.problem_mark.line + 1}: {error.problem}."
    return str(error).partition("\n")[0]
