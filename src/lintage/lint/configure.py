"""Applying a team's settings to rules."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from msgspec import Struct

from lintage.errors import BadSetting, LintageError, describe_unknown
from lintage.lint.rule import Regex, RuleDefinition, check_filters
from lintage.lint.rule_filter import RuleFilter
from lintage.settings.definition import SETTING_TYPES, RuleTable, Settings
from lintage.settings.tables import convert, refuse_unknown, rule_tables, under_key

_COMMON_SETTINGS = RuleTable.__annotations__
# The further keys of a table that gives a rule another name.
_NAMING_KEYS = ("rule", "description")
# Matches the `source` in `resource_type:source` and in `source:shop`.
_KIND_IN_SELECTOR = r"resource_type:(\w+)|(\w+):"
# A table with a `field` and no `rule` is this rule under another name.
FIELD_RULE = "fields.meet_requirement"

Table = Mapping[str, Any]
Catalogue = Callable[[], Mapping[str, RuleDefinition]]


class Preset(Struct, frozen=True, kw_only=True):
    """A starting set of rules.

    Two definitions may share a name, to count the rule differently on different subjects.
    """

    rules: Sequence[RuleDefinition]
    filters: Sequence[RuleFilter] = ()


def configure(
    rules: Sequence[RuleDefinition],
    filters: Mapping[str, RuleFilter],
    settings: Settings,
    catalogue: Catalogue,
    only: Sequence[str] = (),
) -> list[RuleDefinition]:
    """The rules to run, with their settings applied.

    A rule from the `catalogue` joins them when the settings or `only` name it.
    """
    tables = rule_tables(settings.rules)
    names = [*tables, *settings.disabled_rules, *only]
    offered = [*rules, *_further_rules(names, rules, tables, catalogue)]

    chosen = []
    refiltered = set()
    for rule in offered:
        table = tables.get(rule.name, {})
        # Rules that share a name differ by their filters, so new filters leave only the first.
        if rule.name in refiltered:
            continue
        if "filters" in table:
            refiltered.add(rule.name)
        named = rule.name in tables or rule.name in only
        enabled = (named or not rule.opt_in) and rule.name not in settings.disabled_rules
        if named:
            with under_key("rules", rule.name, about=f"rule '{rule.name}': "):
                enabled &= convert("enabled", table.get("enabled", True), bool)
                rule = with_table(rule, table, filters).replace(named=True)
                if enabled or rule.name in only:
                    _check_required_settings(rule)
        if only:
            enabled = rule.name in only
        if enabled:
            chosen.append(rule)
    return chosen


def _further_rules(
    names: Sequence[str],
    rules: Sequence[RuleDefinition],
    tables: Mapping[str, Table],
    catalogue: Catalogue,
) -> Iterator[RuleDefinition]:
    """The named rules that are not among `rules`: from the catalogue, or defined by a table."""
    # Reversed, so that the first of several with one name wins.
    known = {rule.name: rule for rule in reversed(rules)}
    for name in dict.fromkeys(names):
        table = tables.get(name, {})
        if name in known:
            if "rule" in table and "rule" not in known[name].signature.defaults:
                problem = f"there is already a rule called '{name}'. Choose another name."
                raise BadSetting(problem, ("rules", name))
        elif name in catalogue():
            yield catalogue()[name].replace(opt_in=True)
        elif "rule" in table or "field" in table:
            with under_key("rules", name, about=f"rule '{name}': "):
                rule = renamed(name, table, {**known, **catalogue()})
            yield rule
        else:
            problem = describe_unknown("rule", name, {*known, *tables, *catalogue()} - {name})
            if "." not in name:
                problem += " A rule of your own needs a `rule` or a `field`."
            raise BadSetting(problem, ("rules" if name in tables else "disabled_rules", name))


def renamed(name: str, table: Table, known: Mapping[str, RuleDefinition]) -> RuleDefinition:
    """The rule that the table names, under another name. Its selector may name further kinds."""
    original = convert("rule", table.get("rule", FIELD_RULE), str)
    if original not in known:
        raise BadSetting(describe_unknown("rule", original, known), ("rule",))
    rule = known[original]
    doc = convert("description", table.get("description", ""), str).strip()
    if not doc and original == FIELD_RULE:
        doc = f"The team's own requirement on `{table.get('field')}`."
    rule = rule.replace(name=name, doc=doc or rule.doc, based_on=original, opt_in=False)
    selectors = " ".join(convert("select", table.get("select", ()), tuple[str, ...]))
    selected_types = {match[1] or match[2] for match in re.finditer(_KIND_IN_SELECTOR, selectors)}
    kinds = tuple(
        kind
        for kind in rule.possible_kinds
        if kind in rule.signature.kinds or getattr(kind, "resource_type", "") in selected_types
    )
    return rule.with_kinds(kinds)


def with_table(
    rule: RuleDefinition, table: Table, filters: Mapping[str, RuleFilter]
) -> RuleDefinition:
    """A copy of the rule, with the settings in its table applied."""
    rule_settings = rule.signature.defaults
    known = [*_COMMON_SETTINGS, *rule_settings]
    if rule.based_on:
        known += _NAMING_KEYS
    refuse_unknown("setting", table, known, top_level=SETTING_TYPES)
    if "kinds" in table and "kinds" not in rule_settings:
        rule = rule.with_kinds(
            _kinds_named(rule, convert("kinds", table["kinds"], tuple[str, ...]))
        )
    changes: dict[str, Any] = {"settings": dict(rule.settings)}
    for name, value in table.items():
        if name in rule_settings and name != "severity":
            changes["settings"][name] = _checked_setting(rule, name, value)
        elif name in ("severity", "hazard", "select", "exclude"):
            changes[name] = convert(name, value, _COMMON_SETTINGS[name])
        elif name == "filters":
            changes["rule_filters"] = _filters_named(rule, convert(name, value, list[str]), filters)
    return rule.replace(**changes)


def _check_required_settings(rule: RuleDefinition) -> None:
    """Refuse a rule that lacks a setting which it requires, since it would pass everything."""
    values = rule.effective_settings
    defaults = rule.signature.defaults
    for requirement in rule.requires:
        alternatives = requirement.split()
        if all(values[name] == defaults[name] for name in alternatives):
            listed = " or ".join(f"`{name}`" for name in alternatives)
            raise LintageError(f"it needs {listed}.")


def _kinds_named(rule: RuleDefinition, names: Sequence[str]) -> tuple[type, ...]:
    possible = {getattr(kind, "resource_type", ""): kind for kind in rule.possible_kinds}
    with under_key("kinds"):
        # An empty list is refused too.
        refuse_unknown("kind", names or [""], possible)
    return tuple(kind for name, kind in possible.items() if name in names)


def _filters_named(
    rule: RuleDefinition, names: Sequence[str], known: Mapping[str, RuleFilter]
) -> tuple[RuleFilter, ...]:
    with under_key("filters"):
        refuse_unknown("filter", names, known)
    filters = tuple(known[name] for name in names)
    try:
        check_filters(rule.name, rule.signature, filters)
    except TypeError as error:
        raise BadSetting(str(error).removeprefix(f"{rule.name}: "), ("filters",)) from error
    return filters


def _checked_setting(rule: RuleDefinition, name: str, value: object) -> Any:
    wanted = _setting_type(rule, name)
    converted = convert(name, value, wanted)
    if wanted == Regex:
        try:
            re.compile(converted)
        except (re.error, RecursionError, OverflowError) as error:
            raise BadSetting(f"'{name}' is not a regular expression: {error}.", (name,)) from error
    return converted


def _setting_type(rule: RuleDefinition, name: str) -> Any:
    """The parameter's annotation, or else the type that its default suggests."""
    if annotation := rule.signature.annotations.get(name):
        return annotation
    default = rule.signature.defaults[name]
    if default is None:
        return Any
    return int | float if type(default) is int else type(default)
