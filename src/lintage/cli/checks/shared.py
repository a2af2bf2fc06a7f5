"""Arguments that the commands on checks, schedules and groups share."""

from argparse import Namespace

from lintage.api.checks import Pick, Suite, open_checks
from lintage.checks.types import CHECK_TYPES
from lintage.cli import options


def add_suite(parser: options.Parser) -> None:
    parser.add_argument("--project", metavar="PATH", help="the project (default: the nearest)")
    options.add_input(parser)
    options.add_access(parser)


def suite(arguments: Namespace) -> Suite:
    # Checks can take long, and a build may rewrite the manifest meanwhile.
    reading = options.input_options(arguments)
    reading["short_lived"] = False
    return open_checks(arguments.project, **options.access(arguments), **reading)


def add_pick(parser: options.Parser) -> None:
    parser.add_argument("names", nargs="*", metavar="CHECK", help="only the checks of these names")
    parser.add_repeatable("-s", "--select", metavar="SELECTOR", help="only those on these datasets")
    parser.add_repeatable("-e", "--exclude", metavar="SELECTOR", help="not those on these datasets")
    parser.add_argument(
        "--group", action=options.Once, metavar="NAME", help="only those in this group"
    )
    parser.add_argument(
        "--type",
        action=options.Once,
        choices=CHECK_TYPES,
        metavar="TYPE",
        help="only those of this type",
    )
    parser.add_argument(
        "--schedule",
        action=options.Once,
        metavar="NAME",
        help="only those that guard this schedule",
    )
    parser.add_argument("--inputs", action="store_true", help="with --schedule, only on its inputs")
    add_suite(parser)


def pick(arguments: Namespace) -> Pick:
    return {
        "names": arguments.names,
        "select": arguments.select,
        "exclude": arguments.exclude,
        "group": arguments.group,
        "type": arguments.type,
        "schedule": arguments.schedule,
        "inputs_only": arguments.inputs,
    }
