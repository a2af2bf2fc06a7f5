"""Arguments that the commands on checks, schedules and groups share."""

from argparse import Namespace

from lintage.api.checks import Pick, Suite, open_checks
from lintage.checks.types import CHECK_TYPES
from lintage.cli import console, options


def add_suite(parser: options.Parser) -> None:
    """Add the arguments that say where the project, its checks and its data are."""
    help = "the project's folder or file (default: found from the working directory)"
    parser.add_argument("--project", metavar="PATH", help=help)
    options.add_config(parser)
    options.add_dbt(parser)
    options.add_access(parser)


def suite(arguments: Namespace) -> Suite:
    # Checks can take long, and a build may rewrite the manifest meanwhile.
    input_options = options.input_options(arguments)
    input_options["short_lived"] = False
    opened = open_checks(arguments.project, **options.access(arguments), **input_options)
    project = opened.project
    if project.mistakes or project.failures:
        console.note("Some of the project's files were not wholly read. Run `lintage health`.")
    return opened


def add_pick(parser: options.Parser) -> None:
    """Add the arguments that pick which checks to act on."""
    parser.add_argument(
        "names", nargs="*", metavar="CHECK", help="only the checks with these names"
    )
    help = "only the checks on the datasets that this selects"
    parser.add_repeatable("-s", "--select", metavar="SELECTOR", help=help)
    help = "leave out the checks on the datasets that this selects"
    parser.add_repeatable("-e", "--exclude", metavar="SELECTOR", help=help)
    help = "only the checks in this group"
    parser.add_argument("--group", action=options.Once, metavar="NAME", help=help)
    help = "only the checks of this type"
    parser.add_argument(
        "--type", action=options.Once, choices=CHECK_TYPES, metavar="TYPE", help=help
    )
    help = "only the checks that guard this schedule"
    parser.add_argument("--schedule", action=options.Once, metavar="NAME", help=help)
    help = "with --schedule, only the checks on the schedule's inputs"
    parser.add_argument("--inputs", action="store_true", help=help)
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
