"""Arguments that several commands share."""

import argparse
import re
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, NoReturn

from lintage.errors import LintageError

if TYPE_CHECKING:
    from lintage.workspace.workspace import InputOptions


class Once(argparse.Action):
    """argparse would keep the last of several values, and so judge less than was asked."""

    def __call__(self, parser: Any, namespace: Any, values: Any, flag: Any = None) -> None:
        if getattr(namespace, self.dest) is not None:
            parser.error(f"{flag} can be given only once")
        setattr(namespace, self.dest, values)


class Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        # What was added to it, which argparse keeps private and completion needs.
        self.arguments: list[argparse.Action] = []
        self.subcommands: dict[str, Parser] = {}
        # With a width given, argparse does not import shutil to measure the terminal.
        formatter = partial(argparse.HelpFormatter, width=100, max_help_position=34)
        super().__init__(formatter_class=formatter, allow_abbrev=False, **options)
        # For what depends on several arguments, and must be refused before the run.
        self.after_parsing: list[Callable[[argparse.Namespace], None]] = []

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        arguments, rest = super().parse_known_args(args, namespace)
        for step in self.after_parsing:
            step(arguments)
        return arguments, rest

    def error(self, message: str) -> NoReturn:
        # argparse quotes stray arguments, and one may be a URL with a secret in it.
        message = re.sub(r"://\S+", "://...", message)
        raise LintageError(f"{message}. See `{self.prog} --help`.")

    def add_argument(self, *flags: str, **options: Any) -> argparse.Action:
        if options.get("action") in (None, "append", Once):
            options.setdefault("type", _not_empty)
        self.arguments.append(super().add_argument(*flags, **options))
        return self.arguments[-1]

    def add_action(
        self,
        name: str,
        summary: str,
        add_arguments: Callable[["Parser"], None],
        run: Callable[[argparse.Namespace], int],
    ) -> None:
        """Add a subcommand, such as the `run` of `lintage checks run`."""
        parser = self._actions_by_name.add_parser(name, help=summary, description=f"{summary}.")
        self.subcommands[name] = parser
        parser.set_defaults(run_action=run)
        add_arguments(parser)

    @cached_property
    def _actions_by_name(self) -> Any:
        return self.add_subparsers(title="actions", dest="action", metavar="ACTION", required=True)

    def add_repeatable(self, *flags: str, metavar: str, help: str) -> None:
        self.add_argument(*flags, action="append", default=[], metavar=metavar, help=help)


def _not_empty(value: str) -> str:
    """An unset variable in a CI script must not turn an option off."""
    if not value:
        raise argparse.ArgumentTypeError("the value is empty")
    return value


def add_config(parser: Parser) -> None:
    parser.add_argument("--config", metavar="FILE", help="the settings (default: the nearest)")


def add_input(parser: Parser) -> None:
    add_config(parser)
    parser.add_repeatable("--package", metavar="NAME", help="judge this dbt package too")
    parser.add_argument("--target-path", metavar="DIR", help="where dbt writes its artifacts")
    parser.add_argument("-p", "--run-dbt-parse", action="store_true", help="run `dbt parse` first")


def add_path(parser: Parser) -> None:
    help = "a project's folder or file (default: found from the working directory)"
    parser.add_argument("path", nargs="?", metavar="PATH", help=help)
    add_input(parser)


def input_options(arguments: argparse.Namespace) -> "InputOptions":
    return {
        "config": arguments.config,
        "packages": arguments.package,
        "target_path": arguments.target_path,
        "run_dbt_parse": arguments.run_dbt_parse,
        "short_lived": True,
        "state": getattr(arguments, "state", None),
    }


def add_selection(parser: Parser) -> None:
    parser.add_repeatable(
        "-s",
        "--select",
        metavar="SELECTOR",
        help="only what this picks, such as +orders or tag:daily",
    )
    parser.add_repeatable("-e", "--exclude", metavar="SELECTOR", help="leave out what this picks")
    parser.add_argument(
        "--selector", action=Once, metavar="NAME", help="a selector from selectors.yml"
    )
    parser.add_argument("--state", metavar="PATH", help="an earlier input, for state: selectors")


def add_changed_since(parser: Parser) -> None:
    parser.add_argument("--changed-since", metavar="REF", help="only what differs from a git ref")


def selection(arguments: argparse.Namespace) -> dict[str, Any]:
    return {
        "select": arguments.select,
        "exclude": arguments.exclude,
        "selector": arguments.selector,
    }


def add_format(parser: Parser, formats: Iterable[str]) -> None:
    """A table from `api.formats` also brings -o, whose values go to `console.conclude`."""
    help = f"the output's form: {', '.join(formats)}"
    parser.add_argument(
        "-f", "--format", type=str.lower, choices=formats, metavar="FORMAT", help=help
    )
    if isinstance(formats, Mapping):
        parser.add_repeatable("-o", "--output", metavar="FORMAT=FILE", help="write this file too")
        parser.after_parsing.append(partial(_read_outputs, formats))


def _read_outputs(formats: Iterable[str], arguments: argparse.Namespace) -> None:
    if arguments.output:
        from lintage.cli.outputs import outputs_of

        arguments.output = outputs_of(arguments, list(formats))


def add_preset(parser: Parser) -> None:
    parser.add_argument(
        "--preset",
        metavar="NAME",
        help="minimal, recommended, strict, dbt-score or dbt-project-evaluator",
    )
    add_rule_choice(parser)


def add_rule_choice(parser: Parser) -> None:
    parser.add_repeatable("-n", "--namespace", metavar="MODULE", help="load these rules too")
    parser.add_repeatable("--disabled-rule", metavar="RULE", help="turn this rule off too")


def rule_choice(arguments: argparse.Namespace) -> dict[str, Any]:
    return {
        "namespaces": arguments.namespace,
        "disabled_rules": arguments.disabled_rule,
    }


def run_action(arguments: argparse.Namespace) -> int:
    code: int = arguments.run_action(arguments)
    return code


def add_history(parser: Parser) -> None:
    help = "a SQLite file or PostgreSQL URL (default: LINTAGE_HISTORY, or .lintage/history.db)"
    parser.add_argument("--history", metavar="WHERE", help=help)


def add_access(parser: Parser) -> None:
    help = "where the data is (default: LINTAGE_WAREHOUSE, or the dbt profile)"
    parser.add_argument("--warehouse", metavar="URL", help=help)
    parser.add_argument("--catalog", metavar="FILE", help="read schemas from dbt's catalog instead")
    parser.add_argument("-t", "--target", metavar="NAME", help="the dbt profile's target")
    parser.add_argument("--profiles-dir", metavar="DIR", help="where profiles.yml is")
    help = "the time limit of each statement (default: 300)"
    parser.add_argument("--timeout", type=float, default=300, metavar="SECONDS", help=help)
    parser.add_argument(
        "--checks-file", metavar="FILE", help="the checks (default: lintage-checks.yml)"
    )
    add_history(parser)


def access(arguments: argparse.Namespace) -> dict[str, Any]:
    names = ("warehouse", "catalog", "target", "profiles_dir", "timeout", "history")
    return {"file": arguments.checks_file} | {name: getattr(arguments, name) for name in names}
