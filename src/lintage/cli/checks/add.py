"""lintage checks add"""

from argparse import Namespace
from contextlib import suppress
from typing import Any, get_args

from lintage.api import checks
from lintage.checks.definitions import CHECK_TYPES, Allowance, SchemaCheck, Trend
from lintage.cli import console, options
from lintage.cli.checks import shared
from lintage.errors import LintageError
from lintage.output.style import one_line, plural


def _written(text: str) -> int | float | str:
    """A number is written to the file as one."""
    for number in (int, float):
        with suppress(ValueError):
            return number(text)
    return text


_SETTINGS: dict[str, dict[str, Any]] = {
    "name": {"help": "the check's name (default: DATASET.TYPE)"},
    "severity": {
        "choices": ("moderate", "critical"),
        "type": str.lower,
        "help": "default: moderate",
    },
    "note": {"metavar": "TEXT", "help": "why the check exists; it goes into each alert"},
    "escalate_after": {"metavar": "N", "type": int, "help": "critical after N failures in a row"},
    "allowance": {
        "choices": get_args(Allowance),
        "type": str.upper,
        "metavar": "NAME",
        "help": ", ".join(get_args(Allowance)),
    },
    "allow_widening": {"action": "store_const", "const": True, "help": "let a type widen"},
    "column_type": {"metavar": "TYPE", "help": "the type that the column must have"},
    "min": {"type": _written, "help": "a number, a share like 5%%, a duration like 6h, or a date"},
    "max": {"type": _written, "help": "the upper bound, written like --min"},
    "trend": {"choices": get_args(Trend), "metavar": "NAME", "help": ", ".join(get_args(Trend))},
    "deviations": {
        "metavar": "N",
        "type": float,
        "help": "stay within N deviations of the recent median",
    },
    "window": {"metavar": "N", "type": int, "help": "how many values are recent (default: 30)"},
    "values": {"nargs": "+", "metavar": "VALUE", "help": "the allowed values"},
    "pattern": {"metavar": "REGEX", "help": "what each whole value must match"},
    "tolerance": {"metavar": "SHARE", "type": _written, "help": "how many values may offend"},
    "to": {"metavar": "DATASET", "help": "where a relation's values must be found"},
    "to_column": {"metavar": "NAME", "help": "its column (default: the same name)"},
}


def add_arguments(parser: options.Parser) -> None:
    help = f"one of: {', '.join(CHECK_TYPES)}"
    parser.add_argument("type", nargs="?", choices=CHECK_TYPES, metavar="TYPE", help=help)
    parser.add_repeatable("-s", "--select", metavar="SELECTOR", help="the datasets to check")
    parser.add_repeatable("-e", "--exclude", metavar="SELECTOR", help="leave out what this picks")
    parser.add_argument("--schedule", metavar="NAME", help="the schedule to check")
    parser.add_argument(
        "--recommended", action="store_true", help="add all that the schedule lacks"
    )
    parser.add_repeatable("--group", metavar="NAME", help="put it in this group")
    parser.add_repeatable(
        "--column", "--columns", metavar="NAME", help="the column; repeat it for a primary key"
    )
    for name, details in _SETTINGS.items():
        parser.add_argument(f"--{name.replace('_', '-')}", **details)
    shared.add_suite(parser)


def run(arguments: Namespace) -> int:
    settings: dict[str, Any] = {name: getattr(arguments, name) for name in _SETTINGS} | {
        "groups": arguments.group or None
    }
    if arguments.recommended:
        if arguments.type or arguments.select or arguments.name or not arguments.schedule:
            raise LintageError(
                "--recommended takes --schedule NAME, and no type, selector or name."
            )
        added = checks.add_recommended(shared.suite(arguments), arguments.schedule, **settings)
    elif not arguments.type:
        raise LintageError("say which type of check to add, or use --schedule NAME --recommended.")
    else:
        if arguments.type == "primary_key":
            settings["columns"] = arguments.column or None
        elif len(arguments.column) > 1:
            raise LintageError(f"a {arguments.type} check takes one --column.")
        else:
            settings["column"] = next(iter(arguments.column), None)
        selectors = arguments.select, arguments.exclude
        added = checks.add(
            shared.suite(arguments),
            arguments.type,
            *selectors,
            schedule=arguments.schedule,
            **settings,
        )

    lines = [f"Kept {check.name}, which was there already." for check in added.kept]
    for check in added.new:
        captured = (
            f", with {plural(len(check.columns), 'column')}"
            if isinstance(check, SchemaCheck)
            else ""
        )
        lines.append(f"Added {check.name} ({check.severity}){captured}.")
    console.show("\n".join(map(one_line, lines)) or "The schedule has every recommended check.")
    if unread := added.unverified:
        others = f" and {len(unread) - 1:,} more" if len(unread) > 1 else ""
        console.note(f"The columns were not verified: '{unread[0]}'{others} could not be read.")
    return 0
