"""The GitHub Action: run `lintage diff`, and keep its report on the pull request."""

import json
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.parse import quote

from comments import Comments, GitHubError

from lintage.errors import LintageError
from lintage.files.git import Repository
from lintage.output.style import defuse_for_ci, one_line

# An earlier "Nothing breaks" must not stand for a commit that was never judged.
_NO_REPORT = "### Lintage: could not run.\n\nThe job's log says why. Nothing was judged.\n"


def main() -> int:
    fail = _input("FAIL_ON_BREAKING").lower() or "true"
    try:
        if fail not in ("true", "false"):
            raise ValueError(f"fail-on-breaking is '{fail}'. Write true or false.")
        code, report = _diff()
    except (ValueError, LintageError) as error:
        _annotate("error", str(error))
        code, report = 2, _NO_REPORT
    _append("GITHUB_STEP_SUMMARY", report)
    _append("GITHUB_OUTPUT", f"exit-code={code}\n")
    try:
        _comment(report)
    except GitHubError as error:
        _annotate("warning", f"The comment was not updated: {error} See the job's summary.")
    return 0 if code == 1 and fail == "false" else code


def _diff() -> tuple[int, str]:
    path = _input("PATH") or "."
    base = _input("BASE") or _default_base(path)
    try:
        arguments = shlex.split(_input("ARGUMENTS"))
    except ValueError as error:
        raise ValueError(f"arguments cannot be read: {error}.") from error
    # Custom rules and dbt macros come from the pull request, and have no use for the token.
    environment = {name: value for name, value in os.environ.items() if name != "INPUT_TOKEN"}
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "diff.md")
        command = [sys.executable, "-I", "-m", "lintage", "diff", "-o", f"markdown={report}"]
        command += [*arguments, "--", base, path]
        code = subprocess.run(command, env=environment, stdin=subprocess.DEVNULL).returncode
        if code in (0, 1, 2) and report.exists():
            return code, report.read_text(encoding="utf-8")
    return 2, _NO_REPORT


def _default_base(path: str) -> str:
    """What `lintage diff` would choose. It is named here, since PATH can only follow a BASE."""
    folder = path if os.path.isdir(path) else os.path.dirname(path)
    return Repository(folder if os.path.isdir(folder) else ".").default_branch()


def _comment(report: str) -> None:
    event = json.loads(Path(os.environ["GITHUB_EVENT_PATH"]).read_bytes())
    if not ((pull := event.get("pull_request")) and (token := _input("TOKEN"))):
        return
    key = quote(_input("COMMENT_KEY") or "default", safe="").replace("-", "%2D")
    comments = Comments(os.environ["GITHUB_API_URL"], os.environ["GITHUB_REPOSITORY"], token)
    comments.keep_one(
        int(pull["number"]),
        marker=f"<!-- lintage diff: {key} -->",
        text=f"{report}\nAs of {pull['head']['sha']}.",
        app_login=_input("COMMENT_AUTHOR") or "github-actions[bot]",
    )


def _input(name: str) -> str:
    return os.environ.get(f"INPUT_{name}", "").strip()


def _append(variable: str, text: str) -> None:
    if path := os.environ.get(variable):
        with open(path, "a", encoding="utf-8") as file:
            file.write(text)


def _annotate(level: str, message: str) -> None:
    print(
        f"::{level} title=Lintage::{defuse_for_ci(one_line(message)).replace('%', '%25')}",
        flush=True,
    )


if __name__ == "__main__":
    sys.exit(main())
