"""The limits are as docs/limits.md states them, and input past one is refused cheaply."""

import os
import re
import subprocess
import sys
from pkgutil import resolve_name

import pytest

from lintage import LintageError
from lintage.files import MB, read_bytes
from lintage.files.yaml import load
from lintage.model import jinja
from lintage.testing import macro
from tests.support import ROOT, well_kept, write, write_manifest

CONSTANTS = {
    "A manifest, catalog, run results or elevata dump": "files:MAX_ARTIFACT_BYTES",
    "The baseline": "lint.baseline:MAX_BYTES",
    "A settings file or policy": "settings.discovery:MAX_BYTES",
    "Any other text file": "files:MAX_TEXT_BYTES",
    "Nesting in YAML and TOML": "files:MAX_DEPTH",
    "YAML aliases": "files.yaml:MAX_ALIAS_VALUES",
    "Policies that extend policies": "settings.extends:MAX_DEPTH",
    "Nesting in `selectors.yml`": "model.selection.definitions:MAX_DEPTH",
}


def test_the_page_states_the_constants():
    rows = re.findall(r"(?m)^\| (.+?) \| ([\d,]+) (MB)?", (ROOT / "docs/limits.md").read_text())
    stated = {what: int(size.replace(",", "")) * (MB if unit else 1) for what, size, unit in rows}
    assert stated == {what: resolve_name(f"lintage.{it}") for what, it in CONSTANTS.items()}


def anchors(first, form, count):
    lines = [first, *(form.replace("*", f"*a{number}") for number in range(count))]
    return "name: shop\n" + "".join(f"a{at}: &a{at} {it}\n" for at, it in enumerate(lines))


PAST_A_LIMIT = {
    "aliases": ("dbt_project.yml", anchors("[x]", "[*, *]", 60), "aliases expand"),
    "merges": ("dbt_project.yml", anchors("{x: 1}", "{<<: [*, *]}", 60), "aliases expand"),
    "long text": ("dbt_project.yml", anchors("x" * 100_000, "[*, *]", 12), "aliases expand"),
    "alias chain": ("dbt_project.yml", anchors("[x]", "[*]", 5000), "line 101: aliases are nested"),
    "deep YAML": ("dbt_project.yml", "\na: " + "[" * 1_000_000, "line 2: nested more than 100"),
    "less deep YAML": ("dbt_project.yml", "a: " + "[" * 100 + "]" * 100, "nested more than 100"),
    "deep TOML": ("lintage.toml", "a = " + "[" * 1_000_000, "nested more than 100"),
    "less deep TOML": ("lintage.toml", "a = " + "[" * 150 + "]" * 150, "nested more than 100"),
    "dotted key": ("lintage.toml", "\n" + "a." * 500_000 + "a = 1", "line 2: nested more than 100"),
    "deep baseline": ("lintage-baseline.json", '{"a":' * 1_000_000, "not a valid baseline"),
    "deep catalog": ("target/catalog.json", '{"a":' * 1_000_000, "nested too deeply"),
    "large settings": ("lintage.toml", 5 * MB, "limit of 4 MB"),
    "large manifest": ("target/manifest.json", 2049 * MB, "limit of 2,048 MB"),
}
CAPPED = """
import resource
resource.setrlimit(resource.RLIMIT_AS, (400 << 20, 400 << 20))
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
from lintage.cli.main import run
run()
"""


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux caps a process's memory.")
@pytest.mark.parametrize("case", PAST_A_LIMIT)
def test_refusal_takes_little_memory(case):
    name, content, words = PAST_A_LIMIT[case]
    write_manifest(".", well_kept("orders"))
    write(".", {name: content if isinstance(content, str) else ""})
    if isinstance(content, int):
        os.truncate(name, content)
    done = subprocess.run([sys.executable, "-c", CAPPED, "lint"], capture_output=True, text=True)
    assert done.returncode == 2
    assert re.fullmatch(f"error: .*{name}: .*{words}.*\n", done.stderr)


def test_a_stream_is_read_only_up_to_the_limit():
    with pytest.raises(LintageError, match="limit of 2 MB"):
        read_bytes("/dev/zero", 2 * MB)


def test_a_wide_table_may_be_shared_by_many_models():
    columns = ", ".join(f"{{name: c{it}, description: Words.}}" for it in range(2000))
    document = load("f.yml", f"columns: &all [{columns}]\nmodels: [{'*all, ' * 90}]")
    assert [len(it) for it in document["models"]] == [2000] * 90


@pytest.mark.parametrize("piece", ["{#", "{{", "/*", "{% macro m(", ") " + " " * 100_000])
def test_long_code_that_never_closes_is_scanned_once(piece):
    code = "{% macro m(a, " + piece * (1_000_000 // len(piece))
    assert jinja.macro_parameters(macro("m", macro_sql=code))[0] == "a"
    assert (jinja.tags(code), jinja.sql_only(code)) == ([code], " x ")
