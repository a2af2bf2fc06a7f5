"""lintage rules"""

from argparse import Namespace

from lintage.api.commands import list_rules
from lintage.cli import console, options
from lintage.errors import LintageError, describe_unknown
from lintage.lint.formats.rule_pages import rule_list, rule_page


def add_arguments(parser: options.Parser) -> None:
    help = "a rule to explain, or a family of rules to list, such as docs"
    parser.add_argument("name", nargs="?", metavar="NAME", help=help)
    options.add_config(parser)
    options.add_preset(parser)


def run(arguments: Namespace) -> int:
    rules = list_rules(
        config=arguments.config, preset=arguments.preset, **options.rule_choice(arguments)
    )
    name = arguments.name
    all_rules = [*rules.active, *rules.idle]
    for rule in all_rules:
        if rule.name == name:
            console.show(rule_page(rule, rule in rules.active, console.style()))
            return 0

    prefix = f"{name}." if name else ""
    active = [rule for rule in rules.active if rule.name.startswith(prefix)]
    idle = [rule for rule in rules.idle if rule.name.startswith(prefix)]
    if not (active or idle):
        raise LintageError(describe_unknown("rule", name, {rule.name for rule in all_rules}))
    console.show(rule_list(active, idle, console.style()))
    return 0
