"""Settings that build on shared policies."""

import os
import re
import sys
from collections.abc import Mapping
from typing import Any

from lintage.errors import LintageError
from lintage.files import short_path
from lintage.settings.definition import Settings, settings_from_table
from lintage.settings.discovery import (
    FILE_NAME,
    SettingsFile,
    locating_errors_in,
    read_settings_file,
)
from lintage.settings.tables import convert, rule_tables, under_key

MAX_DEPTH = 50
# A nearer file adds to these lists, instead of replacing them.
_ADDITIVE_SETTINGS = ("disabled_rules", "rule_namespaces", "packages")
_PACKAGE_NAME = r"[\w-]+(\.[\w-]+)*"


def apply_policies(file: SettingsFile) -> tuple[Settings, list[SettingsFile]]:
    """Lay a file's settings over those of its policies.

    Returns the settings, and the policies with the farthest first.
    """
    files: dict[str, SettingsFile] = {}
    _gather(file, [], files)
    table: dict[str, Any] = {}
    applied: list[SettingsFile] = []
    for nearer in files.values():
        applied.append(nearer)
        # Checking after each file finds the one at fault, even where a nearer one hides its value.
        with locating_errors_in(applied):
            # One project cannot remove a waiver that others share.
            table["waivers"] = [waiver | {"optional": True} for waiver in table.get("waivers", ())]
            table = _overlay(table, nearer.table)
            settings = settings_from_table(table)
    return settings, applied[:-1]


def _gather(file: SettingsFile, trail: list[SettingsFile], files: dict[str, SettingsFile]) -> None:
    """Add the file's policies to `files`, and then the file. `trail` is the files that led to it.

    A policy that is reached twice counts once, so that it cannot undo a nearer one.
    """
    trail = [*trail, file]
    with locating_errors_in([file]):
        names = convert("extends", file.table.get("extends", ()), tuple[str, ...])
    for name in names:
        with locating_errors_in([file]), under_key("extends", name):
            path = _policy_path(name, os.path.dirname(file.path))
            if len(trail) >= MAX_DEPTH:
                raise LintageError(f"`extends` is nested more than {MAX_DEPTH} deep.")
            if path in (os.path.realpath(earlier.path) for earlier in trail):
                circle = " -> ".join([*(earlier.path for earlier in trail), short_path(path)])
                raise LintageError(f"`extends` goes in a circle: {circle}.")
        if path not in files:
            policy = read_settings_file(short_path(path), ("lintage",))
            if not policy:
                raise LintageError(f"{short_path(path)}: there is no [tool.lintage] table.")
            _gather(policy, trail, files)
    files[os.path.realpath(file.path)] = file


def _policy_path(name: str, folder: str) -> str:
    if "://" in name:
        raise LintageError("`extends` takes no URL. Copy the policy, or install it as a package.")
    if not name.lower().endswith(".toml") and re.fullmatch(_PACKAGE_NAME, name):
        return os.path.realpath(_policy_in_package(name))
    path = os.path.join(folder, name.replace("\\", "/"))
    if name and os.path.isdir(path):
        path = os.path.join(path, FILE_NAME)
    if not os.path.isfile(path):
        raise LintageError(f"extends '{name}', but there is no file {path}.")
    return os.path.realpath(path)


def _policy_in_package(name: str) -> str:
    """The path of an installed package's policy.

    Only the top package is looked up: to look up one inside it, Python would run it.
    """
    top, *below = name.replace("-", "_").split(".")
    specs = (finder.find_spec(top, None) for finder in sys.meta_path)
    spec = next(filter(None, specs), None)
    if spec is None:
        raise LintageError(
            f"extends '{name}', but no such package is installed. Install it beside Lintage, or "
            f"write './{name}' for a file or folder."
        )
    for folder in spec.submodule_search_locations or ():
        path = os.path.join(folder, *below, FILE_NAME)
        if os.path.isfile(path):
            return path
    raise LintageError(f"extends '{name}', but that package holds no {FILE_NAME}.")


def _overlay(far: Mapping[str, Any], near: Mapping[str, Any]) -> dict[str, Any]:
    """The settings of a nearer file, laid over those that it inherits."""
    rules = _rule_tables_of(near)
    table = _merged(far, {**near, "rules": rules})
    enabled_again = {name for name, rule in rules.items() if rule.get("enabled") is True}
    for key in _ADDITIVE_SETTINGS:
        inherited = far.get(key, ())
        if key == "disabled_rules":
            inherited = [name for name in inherited if name not in enabled_again]
        added = convert(key, near.get(key, ()), tuple[str, ...])
        table[key] = list(dict.fromkeys([*inherited, *added]))
    waivers = near.get("waivers")
    if isinstance(waivers, list | tuple):
        table["waivers"] = [*far.get("waivers", ()), *waivers]
    return table


def _merged(far: Mapping[str, Any], near: Mapping[str, Any]) -> dict[str, Any]:
    table = dict(far)
    for key, value in near.items():
        both_are_tables = isinstance(value, dict) and isinstance(far.get(key), dict)
        table[key] = _merged(far[key], value) if both_are_tables else value
    return table


def _rule_tables_of(table: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    """The rules' tables by full name, since one file may put a name in quotes and another not."""
    return rule_tables(convert("rules", table.get("rules", {}), dict[str, dict[str, Any]]))
