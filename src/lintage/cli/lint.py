"""lintage lint"""

import sys
from argparse import Namespace
from contextlib import redirect_stdout
from typing import Any

from lintage.api.commands import lint_project
from lintage.api.formats import LINT_FORMATS
from lintage.cli import console, options
from lintage.errors import LintageError
from lintage.lint.results import BASELINE_FILE
from lintage.settings.definition import SHOW_MODES


def add_judging(parser: options.Parser, *, baseline: bool = True) -> None:
    """What is judged, and by which rules. `baseline` and `teams` take these too."""
    options.add_path(parser)
    options.add_selection(parser)
    options.add_preset(parser)
    parser.add_repeatable("--rule", metavar="RULE", help="run only this rule")
    help = "also trace each query, and run the rules that need that"
    parser.add_argument("--sql", action="store_const", const=True, help=help)
    if baseline:
        parser.add_argument(
            "--baseline", metavar="FILE", help=f"the accepted findings (default: {BASELINE_FILE})"
        )


def judging(arguments: Namespace) -> dict[str, Any]:
    return {
        "preset": arguments.preset,
        "only": arguments.rule,
        "sql": arguments.sql,
        "progress": console.progress("Tracing model"),
        **options.rule_choice(arguments),
        **options.selection(arguments),
        **options.input_options(arguments),
    }


def add_arguments(parser: options.Parser) -> None:
    add_judging(parser)
    parser.add_argument("--no-baseline", action="store_true", help="judge as if there were none")
    options.add_changed_since(parser)
    parser.add_argument("-m", "--manifest", metavar="FILE", help="the same as PATH")
    options.add_format(parser, LINT_FORMATS)
    parser.add_argument("--show", type=str.lower, choices=SHOW_MODES, help="how much text to print")
    for name, subject in (("project", "the project"), ("any-item", "any model")):
        help = f"fail if {subject} scores less (default: 5)"
        parser.add_argument(f"--fail-{name}-under", type=float, metavar="SCORE", help=help)
    parser.add_argument(
        "--fail-team-under", type=float, metavar="SCORE", help="fail if any team scores less"
    )
    parser.add_argument(
        "--fail-on", metavar="SEVERITY", help="fail on any finding this severe: low, medium or high"
    )
    help = "open the debugger where a rule raises"
    parser.add_argument("-d", "--debug", action="store_const", const=True, help=help)
    parser.add_argument("--record", action="store_true", help="keep the scores in the history")
    options.add_history(parser)


def run(arguments: Namespace) -> int:
    if arguments.path and arguments.manifest:
        raise LintageError("give PATH or --manifest, not both.")
    # A rule that prints must not corrupt the report.
    with redirect_stdout(sys.stderr):
        report = lint_project(
            arguments.manifest or arguments.path,
            fail_project_under=arguments.fail_project_under,
            fail_any_item_under=arguments.fail_any_item_under,
            fail_on=arguments.fail_on,
            show=arguments.show,
            debug=arguments.debug,
            fail_team_under=arguments.fail_team_under,
            changed_since=arguments.changed_since,
            baseline=False if arguments.no_baseline else arguments.baseline,
            record=arguments.record,
            history=arguments.history,
            **judging(arguments),
        )
    # In a cycle, the report is left for the system to free at exit, which is quicker.
    lingering: list[object] = [report]
    lingering.append(lingering)
    return console.conclude(report, arguments.format or report.settings.format, arguments.output)
