"""lintage schedules"""

from argparse import Namespace

from lintage.api import checks
from lintage.checks.formats import schedules as formats
from lintage.cli import console, options
from lintage.cli.checks import shared
from lintage.output.style import one_line

run = options.run_action


def add_arguments(parser: options.Parser) -> None:
    parser.add_action("add", "Add a schedule, which describes a build", _add_arguments, _add)
    parser.add_action("list", "List the schedules", _list_arguments, _show)
    parser.add_action(
        "show", "Show a schedule's datasets and missing checks", _named_arguments, _show
    )
    parser.add_action(
        "remove", "Delete a schedule, and the checks on it", _named_arguments, _remove
    )


def _list_arguments(parser: options.Parser) -> None:
    options.add_format(parser, ("text", "json"))
    shared.add_suite(parser)


def _named_arguments(parser: options.Parser) -> None:
    parser.add_argument("name", metavar="NAME", help="the schedule's name")
    _list_arguments(parser)


def _add_arguments(parser: options.Parser) -> None:
    help = "the targets: the datasets that the build is for"
    parser.add_repeatable("-s", "--select", "--targets", metavar="SELECTOR", help=help)
    parser.add_repeatable(
        "--triggers", metavar="SELECTOR", help="the datasets that start the build"
    )
    help = (
        "what it builds: only the targets (the default), their ancestors too, "
        "or everything between the triggers and the targets"
    )
    parser.add_argument(
        "--builds", choices=("targets", "ancestors", "between"), default="targets", help=help
    )
    help = "when the build runs, as five cron fields or a nickname such as @daily"
    parser.add_argument("--cron", metavar="LINE", help=help)
    help = "the time zone of --cron (default: UTC)"
    parser.add_argument("--timezone", default="UTC", metavar="ZONE", help=help)
    parser.add_argument("--replace", action="store_true", help="overwrite a schedule of this name")
    _named_arguments(parser)


def _add(arguments: Namespace) -> int:
    schedule = checks.Schedule(
        name=arguments.name,
        targets=tuple(arguments.select),
        triggers=tuple(arguments.triggers),
        builds=arguments.builds,
        cron=arguments.cron,
        timezone=arguments.timezone,
    )
    checks.save_schedule(shared.suite(arguments), schedule, overwrite=arguments.replace)
    return _show(arguments)


def _show(arguments: Namespace) -> int:
    """Show the schedule that is named, or list them all."""
    name = getattr(arguments, "name", None)
    views = checks.schedules(shared.suite(arguments), name)
    if arguments.format == "json":
        console.show(formats.json(views))
    elif name:
        console.show(formats.page(views[0], console.style()))
    else:
        console.show(formats.listing(views, console.style()))
    return 0


def _remove(arguments: Namespace) -> int:
    checks.remove_schedule(shared.suite(arguments), arguments.name)
    console.show(one_line(f"Removed {arguments.name}."))
    return 0
