"""Rules' own documentation: a list of them, and the page of one."""

import inspect
import json
from collections.abc import Iterable
from typing import Any

from lintage.lint import RuleDefinition
from lintage.lint.needs import NEEDS
from lintage.output.style import Style


def rule_list(
    active: Iterable[RuleDefinition], idle: Iterable[RuleDefinition], style: Style
) -> str:
    sections = {
        "On": _distinct(active),
        "Off (turned on by the settings, a preset or --rule)": _distinct(idle),
    }
    width = max(len(rule.name) for rules in sections.values() for rule in rules)
    lines = []
    for title, rules in sections.items():
        if rules:
            lines += ["", style.bold(title)]
        lines += [f"  {r.name:<{width}}  {r.severity:<8}  {r.description}{_need(r)}" for r in rules]
    return "\n".join(lines[1:])


def _need(rule: RuleDefinition) -> str:
    return f" Needs {NEEDS[rule.needs].name}." if rule.needs else ""


def markdown_section(rule: RuleDefinition, preset: str | None) -> str:
    """`preset` is the smallest that has the rule."""
    facts = f"{summary_of(rule)} Severity: {rule.severity}."
    facts += f" In `{preset}`." if preset else " In no preset."
    rows = [f"| `{name}` | {_cell(it)} |" for name, it in rule.effective_settings.items()]
    table = "\n".join(["| Setting | Default |", "|---|---|", *rows]) if rows else ""
    return "\n\n".join(filter(None, [f"## {rule.name}", inspect.cleandoc(rule.doc), facts, table]))


def _cell(value: object) -> str:
    return "none" if value in (None, "", ()) else f"`{toml_value(value)}`".replace("|", r"\|")


def rule_page(rule: RuleDefinition, active: bool, style: Style) -> str:
    facts = f"{summary_of(rule)} It is {'on' if active else 'off'} here."
    table = settings_table(f'rules."{rule.name}"', str(rule.severity), rule)
    return "\n\n".join([style.bold(rule.name), inspect.cleandoc(rule.doc), facts, table])


def summary_of(rule: RuleDefinition) -> str:
    kinds, others = (
        ", ".join(getattr(kind, "resource_type", "") for kind in group)
        for group in (
            rule.signature.kinds,
            [it for it in rule.possible_kinds if it not in rule.signature.kinds],
        )
    )
    facts = [f"A {'hazard' if rule.hazard else 'standard'} for: {kinds}."]
    facts += [f"`kinds` can add: {others}."] * bool(others)
    facts += ["It counts toward health."] * rule.health
    facts += [f"It is `{rule.based_on}` under another name."] * bool(rule.based_on)
    facts += [
        f"It requires `{'` or `'.join(it.split())}`." for it in rule.requires if not rule.based_on
    ]
    return " ".join(facts) + _need(rule)


def settings_table(header: str, severity: str | int, rule: RuleDefinition) -> str:
    """The rule's present settings, as TOML to paste."""
    scope = {name: value for name in ("select", "exclude") if (value := getattr(rule, name))}
    values = {"severity": severity, **scope, **rule.effective_settings}
    lines = [
        f"# {name} =" if value is None else f"{name} = {toml_value(value)}"
        for name, value in values.items()
    ]
    return "\n".join([f"[{header}]", *lines])


def toml_value(value: Any) -> str:
    if isinstance(value, dict):
        return (
            "{"
            + ", ".join(f"{toml_value(str(k))} = {toml_value(v)}" for k, v in value.items())
            + "}"
        )
    if isinstance(value, list | tuple | set | frozenset):
        return "[" + ", ".join(map(toml_value, value)) + "]"
    if isinstance(value, str) and "\\" in value and "'" not in value and value.isprintable():
        return f"'{value}'"
    return json.dumps(value, ensure_ascii=False, default=str)


def _distinct(rules: Iterable[RuleDefinition]) -> list[RuleDefinition]:
    return sorted(
        {rule.name: rule for rule in reversed(list(rules))}.values(), key=lambda r: r.name
    )
