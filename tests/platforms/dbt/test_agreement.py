"""Generated projects, read from their files and parsed by real dbt."""

import json
import shutil
from pathlib import Path

import pytest

from tests.support import dbt
from tools.agreement import compare, main
from tools.generator.project import generate

pytestmark = pytest.mark.slow

MANIFEST = "target/manifest.json"
PACKAGES = ["kit", "nearby"]


@pytest.mark.parametrize("seed", range(4))
def test_the_files_say_what_the_manifest_says(seed, monkeypatch):
    project = generate(seed)
    project.write(Path())
    for name, value in project.environment.items():
        monkeypatch.setenv(name, value)
    dbt(".", "parse", "--target", project.target, "--vars", json.dumps(project.vars))

    comparison = compare(".", MANIFEST, target=project.target, vars=project.vars, packages=PACKAGES)
    assert comparison.differences == []
    assert comparison.troubles == []
    assert comparison.node_count > 150
    assert comparison.finding_count > 100


@pytest.fixture(scope="module")
def parsed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("parsed")
    generate(4, models=4).write(folder)
    unit_test = "{name: unit, model: days, given: [], expect: {rows: [{day: 1}]}}"
    (folder / "analyses/more.yml").write_text(f"unit_tests: [{unit_test}]")
    (folder / "analyses/more.md").write_text("{% docs more %}Text.{% enddocs %}")
    (folder / "analyses/more.sql").write_text("select 1")
    dbt(folder, "parse")
    return folder


@pytest.mark.parametrize(
    ("file", "old", "new", "reported"),
    [
        ("more.sql", "select 1", "select 2", None),
        ("more.yml", "day: 1", "night: 1", "unit_test expect: 1"),
        ("more.yml", "name: unit", "name: other", "unit_test exists: 2"),
        ("more.yml", "given", "description: Text., given", "unit_test docs.has_description: 1"),
        ("more.md", "Text", "Words", "project docs blocks: 1"),
        ("more.sql", "1", "{{ unused_in_shop() }}", "project macros in use: 1"),
        ("more.sql", "1", "{{ config(enabled=false) }}", "project disabled names: 1"),
        ("more.sql", "1", "{{ ref('ghost') }}", "ref('ghost') names no model"),
    ],
)
def test_the_comparison_tells_of_each_kind_of_difference(parsed, capsys, file, old, new, reported):
    shutil.copytree(parsed, ".", symlinks=True, dirs_exist_ok=True)
    path = Path("analyses", file)
    path.write_text(path.read_text().replace(old, new))
    status = main([".", MANIFEST])
    output = capsys.readouterr().out
    assert status == (1 if reported else 0), output
    assert (reported or "0 are given by only one") in output
