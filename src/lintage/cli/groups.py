"""lintage groups"""

import os
from argparse import Namespace

from lintage.api import checks
from lintage.checks.file import find_named, read_with_revision
from lintage.cli import console, options
from lintage.cli.checks import shared
from lintage.errors import LintageError, describe_unknown
from lintage.output.style import one_line, plural

run = options.run_action


def add_arguments(parser: options.Parser) -> None:
    parser.add_action("list", "List groups and their subscribers", shared.add_suite, _list)
    parser.add_action(
        "subscribe", "Send a group's alerts to a URL", _subscribe_arguments, _subscribe
    )
    parser.add_action(
        "unsubscribe",
        "Stop sending a group's alerts to a URL",
        _unsubscribe_arguments,
        _unsubscribe,
    )


def _add_subscription(parser: options.Parser) -> None:
    parser.add_argument("group", metavar="GROUP", help="the group's name")
    help = "the name of the environment variable that holds the Apprise URL"
    parser.add_argument("variable", metavar="VARIABLE", help=help)


def _subscribe_arguments(parser: options.Parser) -> None:
    _add_subscription(parser)
    parser.add_argument("--critical-only", action="store_true", help="send only critical failures")
    shared.add_suite(parser)


def _unsubscribe_arguments(parser: options.Parser) -> None:
    _add_subscription(parser)
    shared.add_suite(parser)


def _subscribe(arguments: Namespace) -> int:
    suite = shared.suite(arguments)
    added = checks.Subscriber(arguments.variable, arguments.critical_only)
    file, revision = read_with_revision(suite.path)
    groups = {group.name: group for group in file.groups}
    group = groups.get(arguments.group, checks.Group(name=arguments.group))
    subscribers = {subscriber.url_env: subscriber for subscriber in group.subscribers}
    subscribers[added.url_env] = added
    changed = checks.Group(name=group.name, subscribers=tuple(subscribers.values()))
    checks.save_group(suite, changed, revision)
    return _list(arguments)


def _unsubscribe(arguments: Namespace) -> int:
    suite = shared.suite(arguments)
    # Making a subscriber refuses a URL given in place of a variable, before an error can print it.
    variable = checks.Subscriber(arguments.variable).url_env
    file, revision = read_with_revision(suite.path)
    group = find_named(file.groups, arguments.group, "group")
    subscribers = {subscriber.url_env: subscriber for subscriber in group.subscribers}
    if variable not in subscribers:
        raise LintageError(describe_unknown("subscriber", variable, subscribers))
    del subscribers[variable]
    changed = checks.Group(name=group.name, subscribers=tuple(subscribers.values()))
    checks.save_group(suite, changed, revision)
    return _list(arguments)


def _list(arguments: Namespace) -> int:
    file = shared.suite(arguments).read()
    lines = []
    for group in file.groups:
        count = sum(group.name in check.groups for check in file.checks)
        lines.append(f"{one_line(group.name)}: {plural(count, 'check')}")
        for subscriber in group.subscribers:
            which = "critical" if subscriber.critical_only else "all"
            line = f"  {subscriber.url_env}: {which} failures"
            if not os.environ.get(subscriber.url_env):
                line += " (the variable is not set here)"
            lines.append(line)
        if not group.subscribers:
            lines.append("  No subscribers.")
    console.show("\n".join(lines) or "No groups.")
    return 0
