"""lintage schedules"""

from argparse import Namespace

from lintage.api import checks
from lintage.checks.formats import schedules as formats
from lintage.cli import console, options
from lintage.cli.checks import shared
from lintage.output.style import one_line

run = options.run_action


def add_arguments(parser: options.Parser) -> None:
    parser.add_action("add", "Name a build", _add_arguments, _add)
    parser.add_action("list", "List the schedules", _list_arguments, _show)
    parser.add_action(
        "show", "Show a schedule's datasets and lacking checks", _show_arguments, _show
    )
    parser.add_action("remove", "Delete a schedule, and the checks on it", _show_arguments, _remove)


def _list_arguments(parser: options.Parser) -> None:
    options.add_format(parser, ("text", "json"))
    shared.add_suite(parser)


def _show_arguments(parser: options.Parser) -> None:
    parser.add_argument("name", metavar="NAME", help="the schedule's name")
    _list_arguments(parser)


def _add_arguments(parser: options.Parser) -> None:
    parser.add_repeatable("-s", "--select", "--targets", metavar="SELECTOR", help="what it builds")
    parser.add_repeatable("--triggers", metavar="SELECTOR", help="the datasets that set it off")
    help = (
        "its targets alone (the default), all their ancestors, or all between triggers and targets"
    )
    parser.add_argument(
        "--builds", choices=("targets", "ancestors", "between"), default="targets", help=help
    )
    parser.add_argument("--cron", metavar="LINE", help="when it runs")
    parser.add_argument(
        "--timezone", default="UTC", metavar="ZONE", help="the cron line's time zone (default: UTC)"
    )
    parser.add_argument("--replace", action="store_true", help="overwrite a schedule of this name")
    _show_arguments(parser)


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
    name, style = getattr(arguments, "name", None), console.style()
    views = checks.schedules(shared.suite(arguments), name)
    if arguments.format == "json":
        console.show(formats.json(views))
    else:
        console.show(formats.page(views[0], style) if name else formats.listing(views, style))
    return 0


def _remove(arguments: Namespace) -> int:
    checks.remove_schedule(shared.suite(arguments), arguments.name)
    console.show(one_line(f"Removed {arguments.name}."))
    return 0
