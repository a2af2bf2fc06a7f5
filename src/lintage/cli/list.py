"""lintage list"""

from argparse import Namespace

from lintage.api.commands import list_rules
from lintage.cli import console, options
from lintage.lint.dbt_score import listing


def add_arguments(parser: options.Parser) -> None:
    options.add_config(parser)
    options.add_preset(parser)
    parser.add_argument(
        "-f",
        "--format",
        choices=("terminal", "markdown"),
        default="terminal",
        help="the format to print (default: terminal)",
    )
    parser.add_argument("--title", help="a heading for the markdown format")


def run(arguments: Namespace) -> int:
    rules = list_rules(
        config=arguments.config, preset=arguments.preset, **options.rule_choice(arguments)
    ).active
    if arguments.format == "markdown":
        console.show(listing.markdown(rules, arguments.title))
    else:
        console.show(listing.terminal(rules, console.style()))
    return 0
