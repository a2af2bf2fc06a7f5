"""lintage init"""

import shlex
from argparse import Namespace

from lintage.cli import console, options
from lintage.output.style import one_line
from lintage.workspace.initialising import init_project


def add_arguments(parser: options.Parser) -> None:
    options.add_path(parser)
    parser.add_argument("--force", action="store_true", help="replace any existing settings")
    options.add_dbt(parser)


def run(arguments: Namespace) -> int:
    result = init_project(
        arguments.path,
        force=arguments.force,
        packages=arguments.package,
        target=arguments.target,
        profiles_dir=arguments.profiles_dir,
        vars=arguments.vars,
        target_path=arguments.target_path,
        run_dbt_parse=arguments.run_dbt_parse,
    )
    for message in result.notes:
        console.note(message)
    found = result.found
    facts = {
        "Engine": found.engine,
        "Layers": " -> ".join(layer.name for layer in found.layers) or "none found",
        "Owner keys": ", ".join(found.owner_keys) or "none found",
        "PII markers": ", ".join(found.pii_markers) or "none found",
        "Packages": ", ".join(found.packages),
    }
    lines = [
        f"Wrote {result.path}.",
        *(f"  {label}: {value}" for label, value in facts.items() if value),
        "",
        "Next, accept today's findings, so that only new ones fail:",
        f"  {_next_command(arguments)}",
    ]
    console.show("\n".join(map(one_line, lines)))
    return 0


def _next_command(arguments: Namespace) -> str:
    words = ["lintage", "baseline", "create"]
    if arguments.path:
        # A URL may hold a password.
        words.append("URL" if "://" in arguments.path else arguments.path)
    for flag, value in (
        ("--target", arguments.target),
        ("--profiles-dir", arguments.profiles_dir),
        ("--vars", arguments.vars),
        ("--target-path", arguments.target_path),
    ):
        if value:
            words += [flag, value]
    return shlex.join(words)
