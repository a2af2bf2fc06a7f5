"""lintage checks"""

from argparse import Namespace

from lintage.cli import options
from lintage.cli.checks import add, change, look
from lintage.cli.checks import run as running


def add_arguments(parser: options.Parser) -> None:
    parser.add_action("add", "Add checks to what a selector picks", add.add_arguments, add.run)
    parser.add_action("list", "List checks with their latest results", look.add_list, look.run_list)
    parser.add_action(
        "run", "Run checks, record them and send alerts", running.add_arguments, running.run
    )
    for name, summary in change.ACTIONS.items():
        parser.add_action(name, summary, change.add_arguments, change.run)
    parser.add_action("history", "Show earlier results", look.add_history, look.run_history)
    parser.add_action("digest", "List all that is open", look.add_digest, look.run_digest)


def run(arguments: Namespace) -> int:
    return options.run_action(arguments)
