"""lintage checks list, history and digest"""

from argparse import Namespace
from collections.abc import Sequence

from lintage.api import checks
from lintage.checks.formats import results as formats
from lintage.checks.results import CheckResult
from lintage.cli import console, options
from lintage.cli.checks import shared


def add_list(parser: options.Parser) -> None:
    shared.add_pick(parser)
    options.add_format(parser, ("text", "json"))


def run_list(arguments: Namespace) -> int:
    results = checks.latest(shared.suite(arguments), **shared.pick(arguments))
    _show(results, arguments, if_empty="No checks.")
    return 0


def add_history(parser: options.Parser) -> None:
    add_list(parser)
    help = "how many results to show for each check (default: 20)"
    parser.add_argument("--limit", type=int, default=20, metavar="N", help=help)


def run_history(arguments: Namespace) -> int:
    results = checks.history(shared.suite(arguments), arguments.limit, **shared.pick(arguments))
    if arguments.format == "json":
        console.show(formats.history_json(results))
    else:
        console.show(formats.history_text(results, console.style()))
    return 0


def add_digest(parser: options.Parser) -> None:
    add_list(parser)
    parser.add_argument("--send", action="store_true", help="also send the list to subscribers")


def run_digest(arguments: Namespace) -> int:
    report = checks.digest(shared.suite(arguments), send=arguments.send, **shared.pick(arguments))
    _show(report.results, arguments, if_empty="Nothing is open.")
    for note in report.notes:
        console.note(note)
    for error in report.errors:
        console.error(error)
    return 2 if report.errors else 0


def _show(results: Sequence[CheckResult], arguments: Namespace, *, if_empty: str) -> None:
    if arguments.format == "json":
        console.show(formats.json(results))
    elif results:
        console.show(formats.text(results, console.style(), everything=True))
    else:
        console.show(if_empty)
