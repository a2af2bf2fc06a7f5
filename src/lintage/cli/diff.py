"""lintage diff"""

import sys
from argparse import Namespace
from contextlib import redirect_stdout

from lintage.api.commands import diff_projects
from lintage.api.formats import DIFF_FORMATS
from lintage.cli import console, options


def add_arguments(parser: options.Parser) -> None:
    parser.add_argument("base", metavar="BASE", help="the earlier manifest, or any other input")
    options.add_path(parser)
    options.add_format(parser, DIFF_FORMATS)
    help = "do not exit 2 because this dataset cannot be judged"
    parser.add_repeatable("--allow-unjudged", metavar="NAME", help=help)
    parser.add_argument(
        "--checks-file", metavar="FILE", help="the checks (default: lintage-checks.yml)"
    )


def run(arguments: Namespace) -> int:
    with redirect_stdout(sys.stderr):
        report = diff_projects(
            arguments.base,
            arguments.path,
            allow_unjudged=arguments.allow_unjudged,
            checks_file=arguments.checks_file,
            progress=console.progress("Tracing model"),
            **options.input_options(arguments),
        )
    code = console.conclude(report, arguments.format, arguments.output)
    if unjudged := sorted(report.unjudged.keys() - report.allowed):
        more = f" and {len(unjudged) - 1:,} more" if len(unjudged) > 1 else ""
        console.error(
            f"{unjudged[0]}{more} cannot be judged. Review by hand, then add --allow-unjudged NAME."
        )
    return code
