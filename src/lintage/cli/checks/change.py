"""lintage checks accept, remove, pause, resume and snooze"""

from argparse import Namespace

from lintage.api import checks
from lintage.checks.types.base import Check
from lintage.cli import console, options
from lintage.cli.checks import shared
from lintage.output.style import one_line


def add_actions(parser: options.Parser) -> None:
    summary = "Accept the current schema or value as the expected one"
    parser.add_action("accept", summary, shared.add_pick, _accept)
    parser.add_action("remove", "Delete checks", shared.add_pick, _remove)
    parser.add_action("pause", "Stop checks from running", shared.add_pick, _pause)
    parser.add_action("resume", "End a pause or a snooze", shared.add_pick, _resume)
    parser.add_action("snooze", "Silence checks' alerts for a time", _snooze_arguments, _snooze)


def _snooze_arguments(parser: options.Parser) -> None:
    shared.add_pick(parser)
    help = "when alerts resume: a time such as 2027-01-31T09:00Z, or a duration such as 2h"
    parser.add_argument("--until", "--for", required=True, metavar="WHEN", help=help)
    help = "why the checks are snoozed, for others to read"
    parser.add_argument("--reason", required=True, metavar="TEXT", help=help)


def _accept(arguments: Namespace) -> int:
    return _report("Accepted", checks.accept(shared.suite(arguments), **shared.pick(arguments)))


def _remove(arguments: Namespace) -> int:
    return _report("Removed", checks.remove(shared.suite(arguments), **shared.pick(arguments)))


def _pause(arguments: Namespace) -> int:
    return _report("Paused", checks.pause(shared.suite(arguments), **shared.pick(arguments)))


def _resume(arguments: Namespace) -> int:
    return _report("Resumed", checks.resume(shared.suite(arguments), **shared.pick(arguments)))


def _snooze(arguments: Namespace) -> int:
    suite = shared.suite(arguments)
    snoozed = checks.snooze(suite, arguments.until, arguments.reason, **shared.pick(arguments))
    return _report("Snoozed", snoozed)


def _report(verb: str, changed: list[Check]) -> int:
    console.show("\n".join(one_line(f"{verb} {check.name}.") for check in changed))
    return 0
