"""lintage diff"""

import sys
from argparse import Namespace
from contextlib import redirect_stdout

from lintage.api.commands import DIFF_LEVELS, diff_projects
from lintage.api.formats import DIFF_FORMATS
from lintage.cli import console, options
from lintage.diff.rebuild import EVERYTHING, needs_everything
from lintage.diff.records import DiffReport
from lintage.errors import LintageError
from lintage.output.style import and_more


def add_arguments(parser: options.Parser) -> None:
    help = "the project before the change: a git ref, or a path (default: the default branch)"
    parser.add_argument("base", nargs="?", metavar="BASE", help=help)
    options.add_input(parser)
    options.add_format_and_output(parser, DIFF_FORMATS)
    help = "exit with 1 on a breaking change (the default), or on any change of data too"
    parser.add_argument("--fail-on", choices=DIFF_LEVELS, default="breaking", help=help)
    help = "do not exit with 2 if the effect on this dataset cannot be judged"
    parser.add_repeatable("--allow-unjudged", metavar="NAME", help=help)
    help = "record that the changes to this dataset, or DATASET.COLUMN, are intended"
    parser.add_repeatable("--accept", metavar="NAME", help=help)
    parser.add_argument("--reason", metavar="TEXT", help="why the accepted changes are intended")
    options.add_checks_file(parser)


def run(arguments: Namespace) -> int:
    prints_selector = arguments.format == "selection" and not arguments.output
    try:
        report = _compare(arguments)
    except LintageError:
        # A shell drops the exit code of `$(...)`, and would hand dbt an empty selector.
        if prints_selector:
            console.show(EVERYTHING)
        raise
    code = console.conclude(report, arguments.format, arguments.output)
    if prints_selector and needs_everything(report):
        console.note("Everything is selected, as the comparison is incomplete.")
    if unjudged := sorted(report.unjudged.keys() - report.allowed):
        names = and_more(unjudged[0], len(unjudged) - 1)
        console.error(f"{names} cannot be judged. Review by hand, then add --allow-unjudged NAME.")
    return code


def _compare(arguments: Namespace) -> DiffReport:
    with redirect_stdout(sys.stderr):
        return diff_projects(
            arguments.base,
            arguments.path,
            fail_on=arguments.fail_on,
            allow_unjudged=arguments.allow_unjudged,
            accept=arguments.accept,
            reason=arguments.reason,
            checks_file=arguments.checks_file,
            progress=console.progress("Tracing model"),
            **options.input_options(arguments),
        )
