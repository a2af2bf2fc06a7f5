"""lintage report"""

import sys
from argparse import Namespace
from contextlib import redirect_stdout

from lintage.api.report import html_report
from lintage.api.views.analysis import analyse
from lintage.cli import console, options
from lintage.files.atomic import replace_file


def add_arguments(parser: options.Parser) -> None:
    options.add_path(parser)
    parser.add_argument(
        "-o", "--output", default="report.html", metavar="FILE", help="default: report.html"
    )
    parser.add_argument("--checks-file", metavar="FILE", help="default: lintage-checks.yml")
    options.add_history(parser)


def run(arguments: Namespace) -> int:
    access = {"file": arguments.checks_file, "history": arguments.history}
    with redirect_stdout(sys.stderr):
        analysis = analyse(arguments.path, access=access, **options.input_options(arguments))
    replace_file(arguments.output, html_report(analysis).encode())
    console.tell(f"Wrote {arguments.output}")
    errors = dict.fromkeys([*analysis.lint.errors, *analysis.health.errors])
    for error in errors:
        console.error(error)
    return 2 if errors else 0
