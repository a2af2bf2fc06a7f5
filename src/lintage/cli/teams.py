"""lintage teams"""

import sys
from argparse import Namespace
from contextlib import redirect_stdout

from lintage.api.commands import lint_project
from lintage.cli import console, options
from lintage.cli.lint import add_judging, judging
from lintage.errors import LintageError
from lintage.lint.formats import teams
from lintage.lint.leaderboard import leaderboard
from lintage.output.json import to_json


def add_arguments(parser: options.Parser) -> None:
    add_judging(parser, baseline=False)
    parser.add_argument(
        "-f", "--format", type=str.lower, choices=("text", "json"), help="the output's form"
    )
    help = "how many to list for each team (default: 3)"
    parser.add_argument("--fixes", type=int, default=3, metavar="N", help=help)
    options.add_history(parser)


def run(arguments: Namespace) -> int:
    with redirect_stdout(sys.stderr):
        report = lint_project(arguments.path, baseline=False, **judging(arguments))
    standings = leaderboard(report, history=arguments.history, fixes=arguments.fixes)
    if not standings:
        raise LintageError(
            "no team was selected whole, or nothing has an owner. Name owners in meta.owner, "
            "in dbt groups or in CODEOWNERS."
        )
    as_json = arguments.format == "json"
    console.show(
        [to_json({"teams": standings})] if as_json else teams.text(standings, console.style())
    )
    for message in report.notes:
        console.note(message)
    for message in report.errors:
        console.error(message)
    return 2 if report.errors else int(not all(it.passed for it in standings))
