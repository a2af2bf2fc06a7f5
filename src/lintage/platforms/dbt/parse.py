"""Having the user's own dbt write a fresh manifest."""

import os
import shutil
import subprocess

import yaml

from lintage.errors import LintageError
from lintage.platforms.dbt.command_vars import parse_vars
from lintage.platforms.dbt.environment import dbt_variable
from lintage.platforms.dbt.folder import DbtFolder
from lintage.platforms.dbt.profile_file import PROFILES_FILE
from lintage.platforms.reader import ReadOptions

_OUTPUT_LINES_SHOWN = 15


def run_dbt_parse(folder: DbtFolder, manifest_path: str, options: ReadOptions) -> None:
    if not (dbt := shutil.which("dbt")):
        raise LintageError("--run-dbt-parse needs `dbt` on PATH, and there is none.")
    root = os.path.abspath(folder.path)
    target = os.path.dirname(os.path.abspath(manifest_path))
    command = [dbt, "parse", "--write-json", "--project-dir", root, "--target-path", target]
    if profiles_dir := _profiles_dir(root, options):
        command += ["--profiles-dir", profiles_dir]
    if options.target:
        command += ["--target", options.target]
    if variables := parse_vars(options.vars):
        text = options.vars if isinstance(options.vars, str) else yaml.safe_dump(variables)
        command += ["--vars", text]
    try:
        finished = subprocess.run(
            [*command, "--no-use-colors"],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
        )
    except OSError as error:
        raise LintageError(f"{dbt} cannot be run: {error.strerror}.") from error
    if finished.returncode:
        ending = "\n".join(finished.stdout.strip().splitlines()[-_OUTPUT_LINES_SHOWN:])
        raise LintageError(f"`dbt parse` failed with exit code {finished.returncode}:\n{ending}")


def _profiles_dir(root: str, options: ReadOptions) -> str | None:
    """The folder to name to dbt, which looks in the working directory and not the project's."""
    if options.profiles_dir:
        return os.path.expanduser(options.profiles_dir)
    if dbt_variable("PROFILES_DIR") or os.path.exists(PROFILES_FILE):
        return None
    return root if os.path.exists(os.path.join(root, PROFILES_FILE)) else None
