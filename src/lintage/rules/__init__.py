"""The built-in rules: one module a family."""

from functools import cache
from importlib import import_module

from lintage.lint import RuleDefinition
from lintage.lint.discovery import Found

FAMILIES = (
    "docs",
    "ownership",
    "tests",
    "keys",
    "sources",
    "snapshots",
    "code",
    "naming",
    "incremental",
)


@cache
def catalogue() -> dict[str, RuleDefinition]:
    """Every built-in rule, by name."""
    found = Found()
    for family in FAMILIES:
        found.collect(import_module(f"{__name__}.{family}"))
    return found.rules
