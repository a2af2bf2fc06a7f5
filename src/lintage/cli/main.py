"""The entry point. Only the command that was asked for is imported."""

import gc
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

# What a shell reports for a process that Ctrl-C stopped.
_INTERRUPTED = 130


def run() -> NoReturn:
    # The process is short and frees little, so garbage collection would only waste time.
    # Freezing skips the collection that Python would run on exit.
    gc.disable()
    code = main(sys.argv[1:])
    gc.freeze()
    sys.exit(code)


def main(arguments: Sequence[str]) -> int:
    from lintage.cli import console

    try:
        return _dispatch(arguments)
    except KeyboardInterrupt:
        return _INTERRUPTED
    except Exception as error:
        # Python would exit 1, which means that the project was judged and failed.
        console.error(_error_message(error, arguments))
        return 2


def _error_message(error: Exception, arguments: Sequence[str]) -> str:
    from lintage.cli.extras import missing_extra_error, with_install_command
    from lintage.errors import LintageError

    if isinstance(error, ModuleNotFoundError) and arguments:
        error = missing_extra_error(arguments[0], error.name) or error
    if isinstance(error, LintageError):
        return with_install_command(str(error))
    import traceback

    traceback.print_exception(error)
    return "this is a fault in Lintage. Please report it with the lines above."


def _dispatch(arguments: Sequence[str]) -> int:
    from lintage.cli.commands import COMMANDS, top_parser
    from lintage.cli.options import Parser

    if arguments and arguments[0] in COMMANDS:
        name, *rest = arguments
        command = import_module(f"lintage.cli.{name}")
        parser = Parser(prog=f"lintage {name}", description=f"{COMMANDS[name]}.")
        command.add_arguments(parser)
        code: int = command.run(parser.parse_args(rest))
        return code

    # No command was named, so this ends in --help, --version, an error or the list of commands.
    parser = top_parser()
    parser.parse_args(arguments)
    parser.print_help(sys.stderr)
    return 2
