"""Writes the pages that come from the code: the families of rules, the peers, and the settings."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

import msgspec

from lintage.api.commands import list_rules
from lintage.lint.configure import FIELD_RULE
from lintage.lint.formats.rule_pages import markdown_section, toml_value
from lintage.lint.needs import NEEDS
from lintage.lint.peers import NOTE, PEERS, checks_of
from lintage.lint.rules import catalogue
from lintage.settings.definition import SETTING_TYPES, Settings

DOCS = Path(__file__).resolve().parent.parent / "docs"
_HEAD = "<!-- Written by `make docs`. Edit the rules, not this page. -->"


def pages() -> dict[Path, str]:
    rules = catalogue()
    families = sorted({name.partition(".")[0] for name in rules})
    presets = {
        preset: {rule.name for rule in list_rules(preset=preset).active}
        for preset in ("minimal", "recommended", "strict")
    }
    written, index = {}, ["| Family | Rules | About |", "|---|--:|---|"]
    for family in families:
        about = (sys.modules[f"lintage.lint.rules.{family}"].__doc__ or "").partition("\n")[0]
        sections = [
            markdown_section(rule, next((it for it in presets if name in presets[it]), None))
            for name, rule in sorted(rules.items())
            if name.startswith(f"{family}.")
        ]
        written[DOCS / "rules" / f"{family}.md"] = [f"# {family}", about, *sections]
        index.append(f"| [{family}]({family}.md) | {len(sections)} | {about} |")
    written[DOCS / "rules" / "README.md"] = ["# Families of rules", "\n".join(index)]
    written[DOCS / "peers.md"] = list(_peers())
    texts = {path: "\n\n".join([_HEAD, *parts]) + "\n" for path, parts in written.items()}
    return texts | {DOCS / "settings.md": _with_settings_table(DOCS / "settings.md")}


def _with_settings_table(page: Path) -> str:
    """The rest of the page is written by hand."""
    lines = ["| Setting | Default | Meaning |", "|---|---|---|"]
    for name, value in msgspec.structs.asdict(Settings()).items():
        about = SETTING_TYPES[name].__metadata__[-1]
        default = about.extra["default"] or _default_text(name, value)
        more = f" [More]({about.extra['page']})" if about.extra["page"] else ""
        lines.append(f"| `{name}` | {default} | {about.description}{more} |")
    table = "\n".join(lines) + "\n"
    old_table = rf"(?m)^{re.escape(lines[0])}\n(\|.*\n)+"
    return re.sub(old_table, lambda _: table, page.read_text(encoding="utf-8"))


def _default_text(name: str, value: object) -> str:
    if name == "badges":
        return ", ".join(f"{badge.icon} {badge.threshold:g}" for badge in Settings().badges)
    return "none" if value in (None, (), {}) else f"`{toml_value(value)}`"


def _peers() -> Iterator[str]:
    yield "# From other linters"
    yield (
        "Each row is a table for the settings: give it [a name of your own](rules.md), `rule`, and "
        "the settings shown.\nA row with a `field` needs no `rule`. Patterns, lists and limits are "
        "examples where the check has no default."
    )
    yield (
        "A test runs dbt-bouncer and dbtective beside their rows on public projects. Each resource "
        "on which\nthey differ is in [a list](../tests/lint/peers/peer_differences.toml), with the "
        "reason."
    )
    lines = ["| Linter | Check | Rule | Settings | Note |", "|---|---|---|---|---|"]
    for peer in PEERS:
        for check, tables in checks_of(peer).items():
            for table in tables:
                rule = table.get("rule", FIELD_RULE)
                family, _, name = rule.partition(".")
                link = f"[{rule}](rules/{family}.md#{family}{name})"
                if table.keys() == {NOTE}:
                    link = "none"
                elif need := catalogue()[rule].needs:
                    link += f", with {NEEDS[need].name}"
                own = {key: it for key, it in table.items() if key not in ("rule", NOTE)}
                settings = ", ".join(f"`{key} = {toml_value(it)}`" for key, it in own.items())
                cells = peer, f"`{check}`", link, settings, table.get(NOTE, "")
                lines.append("| " + " | ".join(it.replace("|", "\\|") for it in cells) + " |")
    yield "\n".join(lines)


if __name__ == "__main__":
    for path, text in pages().items():
        path.parent.mkdir(exist_ok=True)
        path.write_text(text, encoding="utf-8")
