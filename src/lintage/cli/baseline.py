"""lintage baseline"""

import sys
from argparse import Namespace
from contextlib import redirect_stdout

from lintage.api.commands import create_baseline, prune_baseline
from lintage.cli import console, options
from lintage.cli.lint import add_judging, judging
from lintage.output.style import one_line, plural

run = options.run_action


def add_arguments(parser: options.Parser) -> None:
    parser.add_action("create", "Accept every current finding", add_judging, _rewrite)
    parser.add_action(
        "prune", "Drop the accepted findings that have been fixed", add_judging, _rewrite
    )


def _rewrite(arguments: Namespace) -> int:
    rewrite = create_baseline if arguments.action == "create" else prune_baseline
    with redirect_stdout(sys.stderr):
        change = rewrite(arguments.path, baseline=arguments.baseline, **judging(arguments))
    console.show(
        f"{one_line(change.path)} holds {plural(change.held, 'finding')}: "
        f"{change.added:,} added, {change.removed:,} removed."
    )
    for message in change.notes:
        console.note(message)
    if change.unjudged:
        console.note(
            f"{change.unjudged:,} of them were kept unchecked: their rule did not run, their "
            "resource was not selected, or they need the catalog."
        )
    if change.new:
        console.note(f"It does not hold {plural(change.new, 'new finding')}. See `lintage lint`.")
    return 0
