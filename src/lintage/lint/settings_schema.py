"""The JSON Schema of lintage.toml, made from the settings' types and the rule catalogue."""

import re
from collections.abc import Iterable
from types import NoneType, UnionType
from typing import Any, get_args, get_origin, get_type_hints

import msgspec

from lintage.lint import RuleDefinition, Severity
from lintage.lint.configure import FIELD_RULE
from lintage.lint.rule_set import PRESETS
from lintage.lint.rules import catalogue
from lintage.settings.definition import DEFAULT_BADGES, RESOURCE_TYPES, SHOW_MODES, Settings
from lintage.settings.descriptions import KEYS, SETTINGS

Schema = dict[str, Any]

_SCORE = {"type": "number", "minimum": 0, "maximum": 10}
_SEVERITY = {"enum": [str(it) for it in Severity]}
_FLAG = {"type": "boolean"}
_TEXT = {"type": "string"}


def settings_schema() -> Schema:
    families = _families()
    # A custom rule may have any name outside the built-in families.
    custom = rf"^(?!({'|'.join(map(re.escape, families))})(\.|$))"
    rule_name = {"anyOf": [{"enum": sorted(catalogue())}, _TEXT | {"pattern": custom}]}
    narrower = {
        "extends": _one_or_many(_TEXT | {"not": {"pattern": "://"}}),
        "preset": {"enum": list(PRESETS)},
        "disabled_rules": _one_or_many(rule_name),
        "rules": _rules(families, custom),
        "fail_on": _SEVERITY,
        "project_score_over": _one_or_many({"enum": list(RESOURCE_TYPES)}),
        "badges": _badges(),
        "show": {"enum": list(SHOW_MODES)},
        "history_days": {"type": "integer", "minimum": 1},
    }
    types, defaults = get_type_hints(Settings), msgspec.to_builtins(Settings())
    properties = {}
    for name, default in defaults.items():
        schema = narrower.get(name) or _of_field(name, types[name], KEYS.get(name, {}))
        properties[name] = _described(schema, SETTINGS.get(name))
        if default not in (None, (), [], {}) and name != "badges":
            properties[name]["default"] = default
    definitions = {name: _rule(rule) for name, rule in catalogue().items()}
    return {
        "title": "Lintage's settings",
        **_table(properties),
        "$defs": definitions | _common_keys(),
    }


def _families() -> dict[str, list[str]]:
    families: dict[str, list[str]] = {}
    for name in sorted(catalogue()):
        family, _, rest = name.partition(".")
        families.setdefault(family, []).append(rest)
    return families


def _rules(families: dict[str, list[str]], custom: str) -> Schema:
    """A rule's name may be in quotes, as one key, or bare, as a table inside its family's."""
    quoted = {name: _reference(name) for name in sorted(catalogue())}
    bare = {
        family: _table({name: _reference(f"{family}.{name}") for name in names})
        for family, names in families.items()
    }
    # Bare, a custom rule's name nests tables whose keys could be anything.
    common = {"type": "object", "properties": {key: _reference(key) for key in KEYS["rules"]}}
    others = {custom: {"type": "object", "allOf": _renamings()}, rf"{custom}.*\.": common}
    return _table(quoted | bare) | {"patternProperties": others}


def _renamings() -> list[Schema]:
    """A table with a `rule` or a `field` takes that rule's settings."""
    named = [
        ({"required": ["rule"], "properties": {"rule": {"const": it}}}, it) for it in catalogue()
    ]
    named.append(({"required": ["field"], "not": {"required": ["rule"]}}, FIELD_RULE))
    return [{"if": condition, "then": _reference(name)} for condition, name in named]


def _rule(rule: RuleDefinition) -> Schema:
    properties = {key: _reference(key) for key in KEYS["rules"]}
    properties |= {"rule": {"const": rule.name}, "description": _TEXT}
    for name, default in rule.signature.defaults.items():
        schema = _of_type(rule.signature.annotations.get(name) or Any, {})
        stated = {} if default is None else {"default": msgspec.to_builtins(default)}
        properties[name] = _described(schema | stated, f"See `lintage rules {rule.name}`.")
    return _described(_table(properties), rule.description)


def _common_keys() -> Schema:
    schemas: dict[str, Schema] = {"enabled": _FLAG, "hazard": _FLAG, "severity": _SEVERITY}
    return {
        key: _described(schemas.get(key) or _one_or_many(_TEXT), text)
        for key, text in KEYS["rules"].items()
    }


def _badges() -> Schema:
    return _table(
        {
            name: _table(
                {
                    "icon": _TEXT | {"default": badge.icon},
                    "threshold": _SCORE | {"default": badge.threshold},
                }
            )
            for name, badge in DEFAULT_BADGES.items()
        }
    )


def _of_field(name: str, wanted: Any, texts: dict[str, str], *, lone: bool = True) -> Schema:
    return _SCORE if re.fullmatch("fail_(.*_)?under", name) else _of_type(wanted, texts, lone=lone)


def _of_type(wanted: Any, texts: dict[str, str], *, lone: bool = True) -> Schema:
    """TOML has no null. A lone string stands for a list of one, but not inside a struct."""
    origin, arguments = get_origin(wanted), get_args(wanted)
    if origin is UnionType:
        options = [_of_type(it, texts, lone=lone) for it in arguments if it is not NoneType]
        return options[0] if len(options) == 1 else {"anyOf": options}
    if origin in (tuple, list):
        item = _of_type(arguments[0], texts, lone=False)
        return (
            _one_or_many(item)
            if lone and item.get("type") != "object"
            else {"type": "array", "items": item}
        )
    if origin is dict:
        return {"type": "object", "additionalProperties": _of_type(arguments[1], texts, lone=False)}
    if isinstance(wanted, type) and issubclass(wanted, msgspec.Struct):
        fields = msgspec.structs.fields(wanted)
        properties = {
            it.name: _described(_of_field(it.name, it.type, {}, lone=False), texts.get(it.name))
            for it in fields
        }
        return _table(properties, [it.name for it in fields if it.required])
    return msgspec.json.schema(wanted)


def _table(properties: Schema, required: Iterable[str] = ()) -> Schema:
    table = {"type": "object", "properties": properties, "additionalProperties": False}
    return table | ({"required": list(required)} if required else {})


def _one_or_many(item: Schema) -> Schema:
    return {"anyOf": [{"type": "array", "items": item}, item]}


def _reference(name: str) -> Schema:
    return {"$ref": f"#/$defs/{name}"}


def _described(schema: Schema, text: str | None) -> Schema:
    return ({"description": text} if text else {}) | schema
