"""Which extra supplies what is missing, and the command that installs it."""

import re
import sys
from importlib.util import find_spec

from lintage.errors import LintageError, missing_extra

# A warehouse's driver is not here: its extra is named where the connection is made.
_BY_MODULE = {
    "sqlglot": "sql",
    "jinja2": "sql",
    "regex": "sql",
    "apprise": "checks",
    "cronsim": "checks",
    "filelock": "checks",
    "litestar": "app",
    "uvicorn": "app",
}
# These need a whole extra, whichever of its modules happens to be missed first.
_BY_COMMAND = {
    "checks": "checks",
    "schedules": "checks",
    "groups": "checks",
    "report": "checks",
    "serve": "app",
}


def extra_for(command: str, module: str | None) -> LintageError | None:
    """None where no extra has the module, so that its absence is a fault."""
    extra = _BY_MODULE.get((module or "").partition(".")[0])
    if extra is None:
        return None
    if command in _BY_COMMAND:
        return missing_extra(f"`lintage {command}`", _BY_COMMAND[command])
    return missing_extra("Reading SQL" if extra == "sql" else "This", extra)


def with_install_command(message: str) -> str:
    """Lintage is on no registry, so its name means this project only where it is installed.

    The command therefore names the interpreter, and cannot reach another environment.
    """
    if not (named := re.search(r"Install (lintage\[\w+\])\.$", message)):
        return message
    python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
    installer = (
        f"{python} -m pip install" if find_spec("pip") else f"uv pip install --python {python}"
    )
    return f'{message[: named.start()]}Install it with: {installer} "{named[1]}"'
