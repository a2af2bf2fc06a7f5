"""The commands, each of which is the module of its name."""

from lintage.cli.options import Parser

COMMANDS = {
    "init": "Write settings that fit the project",
    "lint": "Score each resource against the rules",
    "health": "Find configuration that will not load",
    "baseline": "Accept today's findings, so that only new ones fail",
    "fix": "Make the edits to YAML that need no judgement",
    "teams": "Show each team's score, trend and best fixes",
    "checks": "Guard live datasets: add, run and manage checks",
    "schedules": "Name the builds that checks guard",
    "groups": "Say who hears of failed checks",
    "diff": "Tell what a change would break, before it is merged",
    "lineage": "Follow a dataset or a column up and down",
    "serve": "Open the lineage app",
    "report": "Write the app as one read-only HTML file",
    "rules": "List the rules, or explain one",
    "list": "List the rules as dbt-score does",
    "schema": "Print the JSON Schema of a file that you write",
    "completion": "Print a script that completes these commands in a shell",
}


def top_parser() -> Parser:
    """The parser that lists the commands. It imports none, and so lacks their arguments."""
    from lintage import __version__

    parser = Parser(
        prog="lintage",
        description="Keep a data platform's metadata healthy.",
        epilog="Start with `lintage lint` in a project's folder. Each command has its own --help.",
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, summary in COMMANDS.items():
        parser.subcommands[name] = commands.add_parser(name, help=summary, description=summary)
    return parser
