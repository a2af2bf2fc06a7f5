"""lintage checks accept, remove, pause, resume and snooze"""

from argparse import Namespace

from lintage.api import checks
from lintage.cli import console, options
from lintage.cli.checks import shared
from lintage.output.style import one_line

ACTIONS = {
    "accept": "Take the present schema, or value, as the expected one",
    "remove": "Delete checks",
    "pause": "Stop checks from running",
    "resume": "End a pause or a snooze",
    "snooze": "Silence checks' alerts for a time",
}


def add_arguments(parser: options.Parser) -> None:
    shared.add_pick(parser)
    if parser.prog.endswith("snooze"):
        help = "a time like 2027-01-31T09:00Z, or a duration like 2h"
        parser.add_argument("--until", "--for", required=True, metavar="WHEN", help=help)
        parser.add_argument(
            "--reason", required=True, metavar="TEXT", help="why, for others to read"
        )


def run(arguments: Namespace) -> int:
    action = arguments.action
    extra = (arguments.until, arguments.reason) if action == "snooze" else ()
    changed = getattr(checks, action)(shared.suite(arguments), *extra, **shared.pick(arguments))
    done = f"{action.removesuffix('e').capitalize()}ed"
    console.show("\n".join(one_line(f"{done} {check.name}.") for check in changed))
    return 0
