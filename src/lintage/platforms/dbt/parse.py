"""Having the user's own dbt write a fresh manifest."""

import os
import shutil
import subprocess

from lintage.errors import LintageError
from lintage.platforms.dbt.folder import DbtFolder, dbt_variable
from lintage.platforms.reader import ReadOptions

_OUTPUT_LINES_SHOWN = 15


def run_dbt_parse(folder: DbtFolder, manifest_path: str, options: ReadOptions) -> None:
    if not (dbt := shutil.which("dbt")):
        raise LintageError("--run-dbt-parse needs `dbt` on PATH, and there is none.")
    root = os.path.abspath(folder.path)
    target = os.path.dirname(os.path.abspath(manifest_path))
    command = [dbt, "parse", "--write-json", "--project-dir", root, "--target-path", target]
    # dbt looks for profiles.yml in the working directory, which need not be the project's.
    dbt_finds_profiles = dbt_variable("PROFILES_DIR") or os.path.exists("profiles.yml")
    if not dbt_finds_profiles and os.path.exists(os.path.join(root, "profiles.yml")):
        command += ["--profiles-dir", root]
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
