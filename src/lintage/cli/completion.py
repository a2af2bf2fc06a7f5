"""lintage completion"""

from argparse import Namespace
from collections.abc import Iterator
from importlib import import_module
from typing import Any

from lintage.cli import console, options
from lintage.cli.commands import top_parser


def add_arguments(parser: options.Parser) -> None:
    parser.add_argument("shell", choices=("bash", "zsh", "fish"), help="the shell to write it for")
    parser.epilog = 'To try it in bash or zsh: eval "$(lintage completion SHELL)"'


def run(arguments: Namespace) -> int:
    import shtab

    from lintage.lint import Severity
    from lintage.lint.rule_set import PRESETS
    from lintage.lint.rules import catalogue

    rules = sorted(catalogue())
    families = sorted({name.partition(".")[0] for name in rules})
    paths = {"PATH": shtab.FILE, "BASE": shtab.FILE, "FILE": shtab.FILE, "WHERE": shtab.FILE}
    paths["DIR"] = shtab.DIRECTORY
    # Not `choices` in the real parsers, which also take custom rules and suggest a near miss.
    words = {"RULE": rules, "SEVERITY": [it.value for it in Severity]}

    parser = top_parser()
    for name, subcommand in parser.subcommands.items():
        import_module(f"lintage.cli.{name}").add_arguments(subcommand)
    for command, action in _arguments(parser):
        if action.metavar in paths:
            action.complete = paths[action.metavar]
        elif action.dest == "preset":
            action.choices = list(PRESETS)
        elif (command, action.dest) == ("lintage rules", "name"):
            action.choices = [*families, *rules]
        elif action.choices is None:
            action.choices = words.get(action.metavar)
        else:
            # shtab takes a table of choices for a table of subcommands.
            action.choices = list(action.choices)
    console.show([shtab.complete(parser, arguments.shell).encode()])
    return 0


def _arguments(parser: options.Parser) -> Iterator[tuple[str, Any]]:
    """Every argument of every command, each with its command's name."""
    for action in parser.arguments:
        yield parser.prog, action
    for subcommand in parser.subcommands.values():
        yield from _arguments(subcommand)
