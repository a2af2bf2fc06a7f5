"""Missing reference data skips a test on a developer's machine, and fails it in CI."""

import os
import subprocess
import sys

import pytest

from tests.support import ROOT, write

TESTS = """
import pytest
from tests.support import CORPUS, shared

def test_on_one_file():
    shared("elevata", "healthy.json")

@pytest.mark.parametrize("name", CORPUS)
def test_on_each_set(name):
    shared("corpus", name)
"""


@pytest.mark.parametrize(("required", "outcome"), [("", "2 skipped"), ("1", "2 failed")])
def test_missing_reference_data(tmp_path, required, outcome):
    write(".", {"test_on_data.py": TESTS})
    variables = {
        "LINTAGE_REQUIRE_PROGRAMS": required,
        "LINTAGE_SHARED": str(tmp_path / "nothing"),
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        "PYTHONPATH": str(ROOT),
    }
    command = [sys.executable, "-m", "pytest", "-q", "test_on_data.py"]
    done = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)
    assert done.stdout.splitlines()[-1].startswith(outcome)
