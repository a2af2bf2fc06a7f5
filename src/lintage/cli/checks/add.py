"""lintage checks add"""

from argparse import Namespace
from contextlib import suppress
from typing import Any

from lintage.api import checks
from lintage.checks.quantities import Written
from lintage.checks.types import CHECK_TYPES
from lintage.checks.types.settings import Setting, settings_of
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


# One flag serves all the types that have a setting of its name. --column is made by hand.
_SETTINGS = {
    name: setting
    for kind in CHECK_TYPES.values()
    for name, setting in settings_of(kind).items()
    if name not in ("column", "columns")
}


def _flag(setting: Setting) -> dict[str, Any]:
    """How argparse reads the setting, and what it says of it."""
    phrase = setting.help[0].lower() + setting.help[1:].removesuffix(".")
    flag: dict[str, Any] = {"help": phrase.replace("%", "%%")}
    if setting.type is bool:
        return flag | {"action": "store_const", "const": True}
    flag["metavar"] = setting.metavar or "NAME"
    if choices := setting.choices:
        flag["help"] += f": {', '.join(choices)}"
        flag |= {"choices": choices, "type": str.upper if choices[0].isupper() else str.lower}
    elif setting.type in (int, float):
        flag |= {"metavar": "N", "type": setting.type}
    elif setting.type == Written:
        flag["type"] = _written
    elif setting.type == tuple[str, ...]:
        flag["nargs"] = "+"
    return flag


def add_arguments(parser: options.Parser) -> None:
    help = f"one of: {', '.join(CHECK_TYPES)}"
    parser.add_argument("type", nargs="?", choices=CHECK_TYPES, metavar="TYPE", help=help)
    parser.add_repeatable("-s", "--select", metavar="SELECTOR", help="the datasets to check")
    parser.add_repeatable("-e", "--exclude", metavar="SELECTOR", help="leave out what this picks")
    parser.add_argument(
        "--recommended", action="store_true", help="add all that the schedule lacks"
    )
    parser.add_repeatable("--group", metavar="NAME", help="put it in this group")
    parser.add_repeatable(
        "--column", "--columns", metavar="NAME", help="the column; repeat it for a primary key"
    )
    for name, setting in _SETTINGS.items():
        parser.add_argument(f"--{name.replace('_', '-')}", **_flag(setting))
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
        added = checks.add_recommended(shared.suite(arguments), **settings)
    elif not arguments.type:
        raise LintageError("say which type of check to add, or use --schedule NAME --recommended.")
    else:
        if "columns" in settings_of(CHECK_TYPES[arguments.type]):
            settings["columns"] = arguments.column or None
        elif len(arguments.column) > 1:
            raise LintageError(f"a {arguments.type} check takes one --column.")
        else:
            settings["column"] = next(iter(arguments.column), None)
        selectors = arguments.select, arguments.exclude
        added = checks.add(shared.suite(arguments), arguments.type, *selectors, **settings)

    lines = [f"Kept {check.name}, which was there already." for check in added.kept]
    for check in added.new:
        pinned = check.pinned
        captured = "" if pinned is None else f", with {plural(len(pinned), 'column')}"
        lines.append(f"Added {check.name} ({check.severity}){captured}.")
    console.show("\n".join(map(one_line, lines)) or "The schedule has every recommended check.")
    if unread := added.unverified:
        others = f" and {len(unread) - 1:,} more" if len(unread) > 1 else ""
        console.note(f"The columns were not verified: '{unread[0]}'{others} could not be read.")
    return 0
