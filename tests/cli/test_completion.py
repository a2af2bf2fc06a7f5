"""The completion script, in real bash."""

import shutil
import subprocess

import pytest

from lintage.cli.commands import COMMANDS
from tests.support import missing, write

# What bash does on Tab: call the function that the script registered.
_TAB = """
source ./script
COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); COMP_LINE="$*"; COMP_POINT=${#COMP_LINE}
[[ $(complete -p lintage) =~ -F\\ ([^ ]+) ]] && "${BASH_REMATCH[1]}"
printf '%s\\n' "${COMPREPLY[@]}"
"""


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("", list(COMMANDS)),
        ("checks s", ["snooze"]),
        ("checks run --no-a", ["--no-alerts"]),
        ("checks add row", ["row_count"]),
        ("lint -f sa", ["sarif"]),
        ("lint --preset dbt", ["dbt-score", "dbt-project-evaluator"]),
        ("lint --fail-on h", ["high"]),
        ("lint --rule keys.key_is_te", ["keys.key_is_tested"]),
        ("rules keys.key_is_te", ["keys.key_is_tested"]),
        ("lint --config my", ["my.toml", "my_project"]),
        ("lint --target-path my", ["my_project"]),
        ("lint --sql my_", ["my_project"]),
    ],
)
def test_bash_offers(lintage, typed, offered):
    if not (bash := shutil.which("bash")):
        missing("bash is not installed.")
    write(".", {"script": lintage("completion", "bash").out, "my.toml": "", "my_project/a": ""})
    command = [bash, "-c", _TAB, "bash", "lintage", *typed.split(" ")]
    found = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert sorted(it.rstrip("/") for it in found.split()) == sorted(offered)


@pytest.mark.parametrize("shell", ["zsh", "fish"])
def test_other_shells_get_the_same_words(lintage, shell):
    script = lintage("completion", shell).out
    assert [it for it in (*COMMANDS, "no-alerts", "keys.key_is_tested") if it not in script] == []
