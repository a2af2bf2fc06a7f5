"""Rules' own documentation: a list of them, and the page of one."""

import inspect
import json
from collections.abc import Iterable
from typing import Any

from lintage.lint import RuleDefinition
from lintage.reports.style import Style


def rule_list(
    active: Iterable[RuleDefinition], idle: Iterable[RuleDefinition], style: Style
) -> str:
    sections = {
        "On": _distinct(active),
        "Off (turned on by the settings, or by --sql)": _distinct(idle),
    }
    width = max(len(rule.name) for rules in sections.values() for rule in rules)
    lines = []
    for title, rules in sections.items():
        if rules:
            lines += ["", style.bold(title)]
        lines += [f"  {r.name:<{width}}  {r.severity:<8}  {r.description}" for r in rules]
    return "\n".join(lines[1:])


def rule_page(rule: RuleDefinition, active: bool, style: Style) -> str:
    facts = f"{summary_of(rule)} It is {'on' if active else 'off'} here."
    table = settings_table(f'rules."{rule.name}"', str(rule.severity), rule)
    return "\n\n".join([style.bold(rule.name), inspect.cleandoc(rule.doc), facts, table])


def summary_of(rule: RuleDefinition) -> str:
    kinds = ", ".join(getattr(kind, "resource_type", "") for kind in rule.signature.kinds)
    health = " It counts toward health." if rule.health else ""
    health += " It runs under --sql." * rule.sql
    return f"A {'hazard' if rule.hazard else 'standard'} for: {kinds}.{health}"


def settings_table(header: str, severity: str | int, rule: RuleDefinition) -> str:
    """The rule's present settings, as TOML to paste."""
    scope = {name: value for name in ("select", "exclude") if (value := getattr(rule, name))}
    values = {"severity": severity, **scope, **rule.effective_settings}
    lines = [
        f"# {name} =" if value is None else f"{name} = {_toml(value)}"
        for name, value in values.items()
    ]
    return "\n".join([f"[{header}]", *lines])


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_toml(str(k))} = {_toml(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list | tuple | set | frozenset):
        return "[" + ", ".join(map(_toml, value)) + "]"
    return json.dumps(value, ensure_ascii=False, default=str)


def _distinct(rules: Iterable[RuleDefinition]) -> list[RuleDefinition]:
    return sorted(
        {rule.name: rule for rule in reversed(list(rules))}.values(), key=lambda r: r.name
    )
