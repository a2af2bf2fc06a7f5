"""lintage completion"""

from argparse import Namespace
from collections.abc import Iterator
from importlib import import_module
from typing import Any

from lintage.cli import console, options
from lintage.cli.commands import top_parser


def add_arguments(parser: options.Parser) -> None:
    parser.add_argument("shell", choices=("bash", "zsh", "fish"), help="your shell")
    parser.epilog = 'To try it in bash or zsh: eval "$(lintage completion SHELL)"'


def run(arguments: Namespace) -> int:
    import shtab

    parser = top_parser()
    for name, subcommand in parser.subcommands.items():
        import_module(f"lintage.cli.{name}").add_arguments(subcommand)
    _add_suggestions(parser)
    console.show([shtab.complete(parser, arguments.shell).encode()])
    return 0


def _add_suggestions(parser: options.Parser) -> None:
    """Tell shtab what to offer as the value of each argument."""
    import shtab

    from lintage.lint import Severity
    from lintage.lint.rule_set import PRESETS
    from lintage.lint.rules import catalogue

    rules = sorted(catalogue())
    families = sorted({name.partition(".")[0] for name in rules})
    # The real parsers list no `choices` for these: they take custom rules, and suggest a near miss.
    words = {"RULE": rules, "SEVERITY": [severity.value for severity in Severity]}

    for command, argument in _all_arguments(parser):
        if argument.metavar in ("PATH", "BASE", "FILE", "WHERE"):
            argument.complete = shtab.FILE
        elif argument.metavar == "DIR":
            argument.complete = shtab.DIRECTORY
        elif argument.dest == "preset":
            argument.choices = list(PRESETS)
        elif command == "lintage rules" and argument.dest == "name":
            argument.choices = [*families, *rules]
        elif argument.choices is None:
            argument.choices = words.get(argument.metavar)
        else:
            # shtab would mistake a dict of choices for a dict of subcommands.
            argument.choices = list(argument.choices)


def _all_arguments(parser: options.Parser) -> Iterator[tuple[str, Any]]:
    """Every argument of every command, each with its command's name."""
    parser.declare_arguments()
    for argument in parser.arguments:
        yield parser.prog, argument
    for subcommand in parser.subcommands.values():
        yield from _all_arguments(subcommand)
