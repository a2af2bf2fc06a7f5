"""lintage groups"""

import os
from argparse import Namespace

from lintage.api import checks
from lintage.checks.file import find_named, read_checks
from lintage.cli import console, options
from lintage.cli.checks import shared
from lintage.errors import LintageError, describe_unknown
from lintage.output.style import one_line, plural

run = options.run_action


def add_arguments(parser: options.Parser) -> None:
    parser.add_action("list", "List groups and their subscribers", shared.add_suite, _list)
    parser.add_action("subscribe", "Send a group's alerts to a URL", _subscriber_arguments, _change)
    parser.add_action(
        "unsubscribe",
        "Stop sending a group's alerts to a subscriber",
        _subscriber_arguments,
        _change,
    )


def _subscriber_arguments(parser: options.Parser) -> None:
    parser.add_argument("group", metavar="GROUP", help="the group's name")
    help = "the name of the environment variable that holds the Apprise URL"
    parser.add_argument("variable", metavar="VARIABLE", help=help)
    if not parser.prog.endswith("unsubscribe"):
        parser.add_argument("--critical-only", action="store_true", help="not moderate failures")
    shared.add_suite(parser)


def _change(arguments: Namespace) -> int:
    suite, joining = shared.suite(arguments), arguments.action == "subscribe"
    subscriber = checks.Subscriber(arguments.variable, joining and arguments.critical_only)
    file, revision = read_checks(suite.path)
    group = find_named(
        file.groups if not joining else [checks.Group(name=arguments.group), *file.groups],
        arguments.group,
        "group",
    )
    subscribers = {it.url_env: it for it in group.subscribers}
    if joining:
        subscribers[subscriber.url_env] = subscriber
    elif not subscribers.pop(subscriber.url_env, None):
        raise LintageError(describe_unknown("subscriber", subscriber.url_env, subscribers))
    checks.save_group(
        suite, checks.Group(name=group.name, subscribers=tuple(subscribers.values())), revision
    )
    return _list(arguments)


def _list(arguments: Namespace) -> int:
    file, lines = shared.suite(arguments).read(), []
    for group in file.groups:
        count = sum(group.name in check.groups for check in file.checks)
        lines.append(f"{one_line(group.name)}: {plural(count, 'check')}")
        for it in group.subscribers:
            unset = "" if os.environ.get(it.url_env) else " (the variable is not set here)"
            lines.append(
                f"  {it.url_env}: {'critical' if it.critical_only else 'all'} failures{unset}"
            )
        lines += [] if group.subscribers else ["  No subscribers."]
    console.show("\n".join(lines) or "No groups.")
    return 0
