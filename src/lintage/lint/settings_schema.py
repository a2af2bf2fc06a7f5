"""The JSON Schema of lintage.toml, made from the settings' types and the rule catalogue."""

import re
from typing import Any

import msgspec

from lintage.lint import RuleDefinition
from lintage.lint.configure import FIELD_RULE
from lintage.lint.rule_set import PRESETS
from lintage.lint.rules import catalogue
from lintage.settings.definition import DEFAULT_BADGES, RuleTable, Settings

Schema = dict[str, Any]


def settings_schema() -> Schema:
    _, definitions = msgspec.json.schema_components([Settings, RuleTable])
    properties = definitions.pop("Settings")["properties"]
    common = definitions.pop("RuleTable")["properties"]
    badge = definitions.pop("Badge")["properties"]
    for table in definitions.values():
        for key, schema in table.get("properties", {}).items():
            table["properties"][key] = _without_null(schema)

    families = _families()
    # A custom rule may have any name outside the built-in families.
    custom = rf"^(?!({'|'.join(map(re.escape, families))})(\.|$))"
    rule_names = [{"enum": sorted(catalogue())}, {"type": "string", "pattern": custom}]
    properties["disabled_rules"]["items"] = {"anyOf": rule_names}
    # The settings' types do not know the presets or the rules, nor that a file names its badges.
    for name, schema in (
        ("preset", {"enum": list(PRESETS)}),
        ("rules", _rules(families, custom)),
        ("badges", _badges(badge)),
    ):
        properties[name] = {"description": properties[name]["description"]} | schema
    definitions |= {name: _rule(rule) for name, rule in catalogue().items()}
    definitions |= {key: _as_written(schema) for key, schema in common.items()}
    table = _table({name: _as_written(schema) for name, schema in properties.items()})
    return {"title": "Lintage's settings", **table, "$defs": definitions}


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
    common = {"type": "object", "properties": _common_keys()}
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
    properties = _common_keys()
    properties |= {"rule": {"const": rule.name}, "description": {"type": "string"}}
    for name, default in rule.signature.defaults.items():
        schema = msgspec.json.schema(rule.signature.annotations.get(name) or Any)
        schema["description"] = f"See `lintage rules {rule.name}`."
        properties[name] = _as_written(schema | {"default": msgspec.to_builtins(default)})
    return {"description": rule.description} | _table(properties)


def _common_keys() -> Schema:
    return {key: _reference(key) for key in RuleTable.__annotations__}


def _badges(keys: Schema) -> Schema:
    tables = {
        name: _table({key: keys[key] | {"default": getattr(badge, key)} for key in keys})
        for name, badge in DEFAULT_BADGES.items()
    }
    return _table(tables)


def _as_written(schema: Schema) -> Schema:
    """A setting's schema, with a lone value allowed for a list of one that holds no tables."""
    schema = _without_null(schema)
    if schema.get("type") != "array" or "$ref" in schema["items"]:
        return schema
    array = {"type": schema.pop("type"), "items": schema.pop("items")}
    return schema | {"anyOf": [array, array["items"]]}


def _without_null(schema: Schema) -> Schema:
    """TOML has no null."""
    schema = {key: value for key, value in schema.items() if value is not None}
    options = [option for option in schema.pop("anyOf", ()) if option != {"type": "null"}]
    if not options:
        return schema
    return schema | (options[0] if len(options) == 1 else {"anyOf": options})


def _table(properties: Schema) -> Schema:
    return {"type": "object", "properties": properties, "additionalProperties": False}


def _reference(name: str) -> Schema:
    return {"$ref": f"#/$defs/{name}"}
