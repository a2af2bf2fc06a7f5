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
_ADDED_NAMES = ("disabled_rules", "rule_namespaces", "packages")


def extended(file: SettingsFile) -> tuple[Settings, list[SettingsFile]]:
    """The file's settings over those of its policies; and the policies, the farthest first."""
    files: dict[str, SettingsFile] = {}
    _gather(file, [], files)
    table: dict[str, Any] = {}
    applied: list[SettingsFile] = []
    for nearer in files.values():
        applied.append(nearer)
        # Checking after each file finds the one at fault, even where a nearer one hides its value.
        with locating_errors_in(applied):
            # One project cannot remove a waiver that others share.
            table["waivers"] = [it | {"optional": True} for it in table.get("waivers", ())]
            table = _overlay(table, nearer.table)
            settings = settings_from_table(table)
    return settings, applied[:-1]


def _gather(file: SettingsFile, trail: list[SettingsFile], files: dict[str, SettingsFile]) -> None:
    """A policy that is reached twice counts once, so that it cannot undo a nearer one."""
    trail = [*trail, file]
    with locating_errors_in([file]):
        names = convert("extends", file.table.get("extends", ()), tuple[str, ...])
    for name in names:
        with locating_errors_in([file]), under_key("extends", name):
            path = _locate(name, os.path.dirname(file.path))
            if len(trail) >= MAX_DEPTH:
                raise LintageError(f"`extends` is nested more than {MAX_DEPTH} deep.")
            if path in (os.path.realpath(earlier.path) for earlier in trail):
                circle = " -> ".join([*(earlier.path for earlier in trail), short_path(path)])
                raise LintageError(f"`extends` goes in a circle: {circle}.")
        if path not in files:
            if not (policy := read_settings_file(short_path(path), ("lintage",))):
                raise LintageError(f"{short_path(path)}: there is no [tool.lintage] table.")
            _gather(policy, trail, files)
    files[os.path.realpath(file.path)] = file


def _locate(name: str, folder: str) -> str:
    if "://" in name:
        raise LintageError("`extends` takes no URL. Copy the policy, or install it as a package.")
    if not name.lower().endswith(".toml") and re.fullmatch(r"[\w-]+(\.[\w-]+)*", name):
        return os.path.realpath(_in_package(name))
    path = os.path.join(folder, name.replace("\\", "/"))
    if name and os.path.isdir(path):
        path = os.path.join(path, FILE_NAME)
    if not os.path.isfile(path):
        raise LintageError(f"extends '{name}', but there is no file {path}.")
    return os.path.realpath(path)


def _in_package(name: str) -> str:
    """Only the top package is looked up: to look up one inside it, Python would run it."""
    top, *below = name.replace("-", "_").split(".")
    spec = next(filter(None, (finder.find_spec(top, None) for finder in sys.meta_path)), None)
    if spec is None:
        raise LintageError(
            f"extends '{name}', but no such package is installed. Install it beside Lintage, or "
            f"write './{name}' for a file or folder."
        )
    for folder in spec.submodule_search_locations or ():
        if os.path.isfile(path := os.path.join(folder, *below, FILE_NAME)):
            return path
    raise LintageError(f"extends '{name}', but that package holds no {FILE_NAME}.")


def _overlay(far: Mapping[str, Any], near: Mapping[str, Any]) -> dict[str, Any]:
    rules = _rules(near)
    table = _merged(far, {**near, "rules": rules})
    back_on = {name for name, it in rules.items() if it.get("enabled") is True}
    for key in _ADDED_NAMES:
        inherited = [it for it in far.get(key, ()) if key != "disabled_rules" or it not in back_on]
        own = convert(key, near.get(key, ()), tuple[str, ...])
        table[key] = list(dict.fromkeys([*inherited, *own]))
    if isinstance(waivers := near.get("waivers"), list | tuple):
        table["waivers"] = [*far.get("waivers", ()), *waivers]
    return table


def _merged(far: Mapping[str, Any], near: Mapping[str, Any]) -> dict[str, Any]:
    table = dict(far)
    for key, value in near.items():
        both = isinstance(value, dict) and isinstance(far.get(key), dict)
        table[key] = _merged(far[key], value) if both else value
    return table


def _rules(table: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    """Two files may spell one rule's table differently: with quotes, or without."""
    return rule_tables(convert("rules", table.get("rules", {}), dict[str, dict[str, Any]]))
