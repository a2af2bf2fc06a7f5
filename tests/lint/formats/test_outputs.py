"""Writing several formats from one run."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import well_kept, write, write_manifest


@pytest.fixture(autouse=True)
def manifest(isolated):
    return write_manifest(".", well_kept("orders"))


@pytest.mark.parametrize("command", ["lint", "health"])
def test_one_run_writes_several(lintage, command, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    files = {"sarif": "new/a=b.sarif", "junit": "r.xml", "badge": "b.svg", "markdown": "r.md"}
    arguments = [part for it in files.values() for part in ("-o", it)]
    run = lintage(command, *arguments, "-o", "gitlab=quality", "-o", "text=plain")
    assert (run.code, run.out) == (0, lintage(command).out)
    for format, path in (files | {"gitlab": "quality"}).items():
        assert Path(path).read_text() == lintage(command, "-f", format).out
    assert "\x1b" in run.out
    assert "\x1b" not in Path("plain").read_text()


def test_a_bare_file_takes_the_stated_format(lintage, manifest):
    run = lintage("diff", manifest, "-f", "json", "-o", "report.md")
    assert json.loads(Path("report.md").read_text()) == run.json


def test_the_step_summary_is_added_to(lintage, monkeypatch):
    write(".", {"summary": "Earlier.\n"})
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", "summary")
    lintage("lint", "-o", "summary")
    assert Path("summary").read_text().startswith("Earlier.\n### Lintage lint: passed")


def test_streams_are_written_and_not_replaced():
    outputs = ["-o", "sarif=/dev/stdout", "-o", "badge=/dev/stderr"]
    with open("out", "w") as out:
        done = subprocess.run(
            [sys.executable, "-m", "lintage", "lint", *outputs], stdout=out, stderr=subprocess.PIPE
        )
    assert json.loads(Path("out").read_text())["version"] == "2.1.0"
    assert done.stderr.startswith(b"<svg")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("-o sarf=x", "Did you mean 'sarif'?"),
        ("-o sarif=", "name is empty"),
        ("-o sarif", "name the file too"),
        ("-o report", "does not say which format"),
        ("-o json=target", "is a folder"),
        ("-o json=x -o sarif=./x", "named twice"),
        ("-f json -o sarif=-", "both print"),
        ("-o target/manifest.json", "overwrite an input"),
        ("-o json=lintage.toml", "overwrite an input"),
    ],
)
def test_bad_outputs_are_refused_before_the_run(lintage, arguments, cause):
    write(".", {"lintage.toml": ""})
    lintage("lint", "no-such-project", *arguments.split()).refused(cause)


def test_an_input_that_was_found_is_not_overwritten(lintage, manifest):
    before = manifest.rename("manifest.json").read_text()
    lintage("lint", "-o", "manifest.json").refused("overwrite an input")
    assert Path("manifest.json").read_text() == before


def test_a_file_that_cannot_be_written_does_not_stop_the_others(lintage):
    write(".", {"file": ""})
    run = lintage("lint", "-o", "file/a.sarif", "-o", "b.xml")
    run.refused("file/a.sarif: cannot be written")
    assert "Passed" in run.out
    assert sorted(os.listdir()) == ["b.xml", "file", "target"]
