"""Checking a table that a person wrote, and turning it into settings."""

from collections.abc import Collection, Mapping
from types import NoneType, UnionType
from typing import Any, Literal, get_args, get_origin, get_type_hints

import msgspec

from lintage.errors import LintageError, unknown
from lintage.model.severity import Severity
from lintage.settings.definition import (
    DEFAULT_BADGES,
    Badge,
    LayerSettings,
    Settings,
    TeamSettings,
    WaiverSettings,
)

_TABLES: dict[str, type[msgspec.Struct]] = {
    "layers": LayerSettings,
    "waivers": WaiverSettings,
    "teams": TeamSettings,
}


def settings_from_table(table: Mapping[str, Any]) -> Settings:
    types = get_type_hints(Settings)
    refuse_unknown("setting", table, Settings.__struct_fields__)
    values: dict[str, Any] = {}
    for name, value in table.items():
        if name == "badges":
            values[name] = _badges(value)
        elif name == "fail_on":
            values[name] = to_severity(value)
        else:
            _check_tables(name, value)
            values[name] = convert(name, value, types[name])
    return Settings(**values)


def _check_tables(name: str, value: Any) -> None:
    if not (shape := _TABLES.get(name)):
        return
    if name != "teams" and isinstance(value, dict):
        raise LintageError(f"write [[{name}]], with two brackets, above each of them.")
    tables = value.values() if isinstance(value, dict) else value
    for table in tables if isinstance(value, dict | list) else ():
        if isinstance(table, dict):
            refuse_unknown_keys(f"key of [{name}]", table, shape.__struct_fields__)
            try:
                msgspec.convert(table, shape)
            except msgspec.ValidationError:
                _find_fault(name, table, shape)


def _find_fault(name: str, table: dict[str, Any], shape: type[msgspec.Struct]) -> None:
    """Checked key by key, the error names the one at fault."""
    for field in msgspec.structs.fields(shape):
        if field.name in table:
            convert(field.name, table[field.name], field.type)
        elif field.required:
            held = "".join(f" with {key} = {it!r}" for key, it in list(table.items())[:1])
            raise LintageError(f"the table of `{name}`{held} has no {field.name}. Add one.")


def refuse_unknown_keys(kind: str, table: Collection[str], known: Collection[str]) -> None:
    """In TOML, a line that is added at the end of a file joins the last table."""
    for key in table:
        if key not in known and key in Settings.__struct_fields__:
            raise LintageError(f"'{key}' is a top-level setting. Move it above the first table.")
    refuse_unknown(kind, table, known)


def checked(settings: Settings) -> Settings:
    """Settings that were made in Python, held to the same types as those from a file."""
    return settings_from_table(table_of(settings))


def table_of(settings: Settings) -> dict[str, Any]:
    table = msgspec.to_builtins(settings)
    badges = table.pop("badges")
    stated = {name: value for name, value in table.items() if value is not None}
    return stated | {"badges": dict(zip(DEFAULT_BADGES, badges, strict=True))}


def rule_tables(tables: Mapping[str, dict[str, Any]]) -> dict[str, dict[str, Any]]:
    """Read [rules.docs.has_description], typed without quotes, as the dotted name that it means."""
    found: dict[str, dict[str, Any]] = {}
    for name, table in tables.items():
        inner = table and "." not in name and all(isinstance(it, dict) for it in table.values())
        below = rule_tables(table) if inner else {}
        named = {f"{name}.{rest}": it for rest, it in below.items()} or {name: table}
        for twice in named.keys() & found.keys():
            raise LintageError(f"the rule '{twice}' has two tables. Keep one.")
        found |= named
    return found


def refuse_unknown(kind: str, names: Collection[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            raise LintageError(unknown(kind, name, known))


def convert(name: str, value: Any, wanted: Any) -> Any:
    """Check one value's type. A lone string may stand for a list of one."""
    options = get_args(wanted) if get_origin(wanted) is UnionType else ()
    wanted_list = get_origin(options[0] if NoneType in options else wanted) in (tuple, list)
    if isinstance(value, str) and wanted_list:
        value = [value]
    try:
        return msgspec.convert(value, wanted)
    except msgspec.ValidationError as error:
        inner = get_args(wanted)[0] if get_origin(wanted) is tuple else wanted
        if get_origin(inner) is Literal:
            given = value if isinstance(value, list) else [value]
            refuse_unknown(f"choice for {name}:", list(map(str, given)), get_args(inner))
        from reprlib import Repr

        brief = Repr()
        brief.maxstring = brief.maxother = 100
        raise LintageError(f"'{name}' cannot be {brief.repr(value)}. {error}.") from error


def to_severity(value: Any) -> Severity:
    try:
        return Severity(value)
    except ValueError:
        raise LintageError(unknown("severity", str(value), map(str, Severity))) from None


def _badges(value: Any) -> tuple[Badge, ...]:
    tables = convert("badges", value, dict[str, dict[str, Any]])
    refuse_unknown("badge", tables, DEFAULT_BADGES)
    badges = []
    for name, default in DEFAULT_BADGES.items():
        fields = msgspec.structs.asdict(default) | tables.get(name, {})
        refuse_unknown("badge setting", fields, Badge.__struct_fields__)
        badges.append(convert(f"badges.{name}", fields, Badge))
    return tuple(badges)
