"""lintage rules"""

from argparse import Namespace

from lintage.api.commands import list_rules
from lintage.cli import console, options
from lintage.errors import LintageError, describe_unknown
from lintage.lint.formats.rule_pages import rule_list, rule_page


def add_arguments(parser: options.Parser) -> None:
    parser.add_argument("name", nargs="?", metavar="NAME", help="a rule to explain, or a family")
    options.add_config(parser)
    options.add_preset(parser)


def run(arguments: Namespace) -> int:
    rules = list_rules(
        config=arguments.config, preset=arguments.preset, **options.rule_choice(arguments)
    )
    name, everything, style = arguments.name, [*rules.active, *rules.idle], console.style()
    if named := next((rule for rule in everything if rule.name == name), None):
        console.show(rule_page(named, named in rules.active, style))
        return 0
    prefix = f"{name}." if name else ""
    active, idle = (
        [rule for rule in group if rule.name.startswith(prefix)]
        for group in (rules.active, rules.idle)
    )
    if not (active or idle):
        raise LintageError(describe_unknown("rule", name, {rule.name for rule in everything}))
    console.show(rule_list(active, idle, style))
    return 0
