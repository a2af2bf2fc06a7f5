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
    """Add the arguments that choose resources and rules. `baseline` and `teams` take them too."""
    options.add_input(parser)
    options.add_selection(parser)
    options.add_preset(parser)
    parser.add_repeatable("--rule", metavar="RULE", help="run only this rule")
    help = "also analyse each model's SQL, and run the rules that need it"
    parser.add_argument("--sql", action="store_const", const=True, help=help)
    if baseline:
        help = f"the file of accepted findings (default: {BASELINE_FILE})"
        parser.add_argument("--baseline", metavar="FILE", help=help)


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
    help = "ignore the baseline, so that accepted findings count too"
    parser.add_argument("--no-baseline", action="store_true", help=help)
    options.add_changed_since(parser)
    help = "the manifest to read; another way to give PATH"
    parser.add_argument("-m", "--manifest", metavar="FILE", help=help)
    options.add_format_and_output(parser, LINT_FORMATS)
    help = "how much the text format lists (default: summary)"
    parser.add_argument("--show", type=str.lower, choices=SHOW_MODES, help=help)
    help = "fail if the project scores under this (default: 5)"
    parser.add_argument("--fail-project-under", type=float, metavar="SCORE", help=help)
    help = "fail if any resource that counts in the project's score is under this (default: 5)"
    parser.add_argument("--fail-any-item-under", type=float, metavar="SCORE", help=help)
    help = "fail if any team scores under this"
    parser.add_argument("--fail-team-under", type=float, metavar="SCORE", help=help)
    help = "fail on any finding at least this severe: low, medium or high"
    parser.add_argument("--fail-on", metavar="SEVERITY", help=help)
    help = "open the debugger when a rule raises an exception"
    parser.add_argument("-d", "--debug", action="store_const", const=True, help=help)
    parser.add_argument("--record", action="store_true", help="save the scores in the history")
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
    # A reference cycle keeps the report alive. Leaving its memory to the system at exit is
    # quicker than freeing it object by object.
    cycle: list[object] = [report]
    cycle.append(cycle)
    return console.conclude(report, arguments.format or report.settings.format, arguments.output)
