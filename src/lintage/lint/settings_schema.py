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
    common_keys = definitions.pop("RuleTable")["properties"]
    badge_keys = definitions.pop("Badge")["properties"]
    for table in definitions.values():
        for key, schema in table.get("properties", {}).items():
            table["properties"][key] = _without_null(schema)

    families = _families()
    # A custom rule may have any name outside the built-in families.
    any_family = "|".join(map(re.escape, families))
    custom_name = rf"^(?!({any_family})(\.|$))"
    rule_names = [{"enum": sorted(catalogue())}, {"type": "string", "pattern": custom_name}]
    properties["disabled_rules"]["items"] = {"anyOf": rule_names}
    # The settings' types do not know the presets or the rules, nor that a file names its badges.
    replacements: dict[str, Schema] = {
        "preset": {"enum": list(PRESETS)},
        "rules": _rules(families, custom_name),
        "badges": _badges(badge_keys),
    }
    for name, schema in replacements.items():
        properties[name] = {"description": properties[name]["description"]} | schema
    definitions |= {name: _rule(rule) for name, rule in catalogue().items()}
    definitions |= {key: _as_written(schema) for key, schema in common_keys.items()}
    table = _table({name: _as_written(schema) for name, schema in properties.items()})
    return {"title": "Lintage's settings", **table, "$defs": definitions}


def _families() -> dict[str, list[str]]:
    """The built-in rules' names, less their family, by family."""
    families: dict[str, list[str]] = {}
    for name in sorted(catalogue()):
        family, _, rest = name.partition(".")
        families.setdefault(family, []).append(rest)
    return families


def _rules(families: dict[str, list[str]], custom_name: str) -> Schema:
    """The schema of [rules].

    A rule's name may be in quotes, as one key, or bare, as a table inside its family's.
    """
    quoted = {name: _reference(name) for name in sorted(catalogue())}
    bare = {
        family: _table({name: _reference(f"{family}.{name}") for name in names})
        for family, names in families.items()
    }
    # Bare, a custom rule's name nests tables whose keys could be anything.
    common = {"type": "object", "properties": _common_keys()}
    others = {custom_name: {"type": "object", "allOf": _renamings()}, rf"{custom_name}.*\.": common}
    return _table(quoted | bare) | {"patternProperties": others}


def _renamings() -> list[Schema]:
    """Conditions that give a table with a `rule` or a `field` the settings of that rule."""
    conditions = []
    for name in catalogue():
        names_rule = {"required": ["rule"], "properties": {"rule": {"const": name}}}
        conditions.append({"if": names_rule, "then": _reference(name)})
    names_field = {"required": ["field"], "not": {"required": ["rule"]}}
    return [*conditions, {"if": names_field, "then": _reference(FIELD_RULE)}]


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
    tables = {}
    for name, badge in DEFAULT_BADGES.items():
        with_defaults = {key: keys[key] | {"default": getattr(badge, key)} for key in keys}
        tables[name] = _table(with_defaults)
    return _table(tables)


def _as_written(schema: Schema) -> Schema:
    """A setting's schema as TOML allows it: a lone value may stand for a list, but of no tables."""
    schema = _without_null(schema)
    if schema.get("type") != "array" or "$ref" in schema["items"]:
        return schema
    array = {"type": schema.pop("type"), "items": schema.pop("items")}
    return schema | {"anyOf": [array, array["items"]]}


def _without_null(schema: Schema) -> Schema:
    """The schema with null taken out, since TOML has none."""
    schema = {key: value for key, value in schema.items() if value is not None}
    options = [option for option in schema.pop("anyOf", ()) if option != {"type": "null"}]
    if not options:
        return schema
    return schema | (options[0] if len(options) == 1 else {"anyOf": options})


def _table(properties: Schema) -> Schema:
    return {"type": "object", "properties": properties, "additionalProperties": False}


def _reference(name: str) -> Schema:
    return {"$ref": f"#/$defs/{name}"}
