"""Applying a team's settings to rules."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from msgspec import Struct

from lintage.errors import BadSetting, LintageError, describe_unknown
from lintage.lint.rule import Regex, RuleDefinition, check_filters
from lintage.lint.rule_filter import RuleFilter
from lintage.settings.definition import SETTING_TYPES, RuleTable, Settings
from lintage.settings.tables import convert, refuse_unknown, rule_tables, under_key

_COMMON_SETTINGS = RuleTable.__annotations__
_NAMING_KEYS = ("rule", "description")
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
    """The rules to run. One from the `catalogue` joins them when the settings or `only` name it."""
    tables = rule_tables(settings.rules)
    known = {rule.name: rule for rule in reversed(rules)}
    offered = list(rules)
    for name in dict.fromkeys([*tables, *settings.disabled_rules, *only]):
        table = tables.get(name, {})
        if name in known and "rule" in table and "rule" not in known[name].signature.defaults:
            problem = f"there is already a rule called '{name}'. Choose another name."
            raise BadSetting(problem, ("rules", name))
        if name not in known and name in catalogue():
            offered.append(catalogue()[name].replace(opt_in=True))
        elif name not in known and ("rule" in table or "field" in table):
            with under_key("rules", name, about=f"rule '{name}': "):
                offered.append(renamed(name, table, {**known, **catalogue()}))
        elif name not in known:
            problem = describe_unknown("rule", name, {*known, *tables, *catalogue()} - {name})
            if "." not in name:
                problem += " A rule of your own needs a `rule` or a `field`."
            raise BadSetting(problem, ("rules" if name in tables else "disabled_rules", name))

    chosen, refiltered = [], set()
    for rule in offered:
        table = tables.get(rule.name, {})
        # Namesakes differ by their filters, so under new filters only the first is left.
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
                    _check_complete(rule)
        if rule.name in only if only else enabled:
            chosen.append(rule)
    return chosen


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
    named = {one or other for one, other in re.findall(_KIND_IN_SELECTOR, selectors)}
    return rule.judging(
        tuple(
            kind
            for kind in rule.possible_kinds
            if kind in rule.signature.kinds or getattr(kind, "resource_type", "") in named
        )
    )


def with_table(
    rule: RuleDefinition, table: Table, filters: Mapping[str, RuleFilter]
) -> RuleDefinition:
    own = rule.signature.defaults
    known = [*_COMMON_SETTINGS, *own, *(_NAMING_KEYS if rule.based_on else ())]
    refuse_unknown("setting", table, known, top_level=SETTING_TYPES)
    if "kinds" in table and "kinds" not in own:
        rule = rule.judging(_kinds(rule, convert("kinds", table["kinds"], tuple[str, ...])))
    changes: dict[str, Any] = {"settings": dict(rule.settings)}
    for name, value in table.items():
        if name in own and name != "severity":
            changes["settings"][name] = _setting(rule, name, value)
        elif name in ("severity", "hazard", "select", "exclude"):
            changes[name] = convert(name, value, _COMMON_SETTINGS[name])
        elif name == "filters":
            changes["rule_filters"] = _filters(rule, convert(name, value, list[str]), filters)
    return rule.replace(**changes)


def _check_complete(rule: RuleDefinition) -> None:
    """A rule that was told nothing would pass everything."""
    values, defaults = rule.effective_settings, rule.signature.defaults
    for options in map(str.split, rule.requires):
        if all(values[name] == defaults[name] for name in options):
            raise LintageError(f"it needs {' or '.join(f'`{name}`' for name in options)}.")


def _kinds(rule: RuleDefinition, names: Sequence[str]) -> tuple[type, ...]:
    possible = {getattr(kind, "resource_type", ""): kind for kind in rule.possible_kinds}
    with under_key("kinds"):
        refuse_unknown("kind", names or [""], possible)
    return tuple(kind for name, kind in possible.items() if name in names)


def _filters(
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


def _setting(rule: RuleDefinition, name: str, value: object) -> Any:
    wanted, default = rule.signature.annotations.get(name), rule.signature.defaults[name]
    if not wanted:
        wanted = int | float if type(default) is int else Any if default is None else type(default)
    converted = convert(name, value, wanted)
    if wanted == Regex:
        try:
            re.compile(converted)
        except (re.error, RecursionError, OverflowError) as error:
            raise BadSetting(f"'{name}' is not a regular expression: {error}.", (name,)) from error
    return converted
