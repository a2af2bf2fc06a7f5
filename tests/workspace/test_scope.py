"""Only what is asked about is traced, and the answer is the one that a full trace gives."""

import random
import re
import shutil
from pathlib import Path

import pytest

from lintage.platforms.dbt import lineage as dbt_lineage
from lintage.platforms.dbt.queries import trace_job
from tests.repository import edit, start
from tests.support import node, write, write_manifest

# a -> b -> c -> d, with `beside` as c's other parent and `apart` on its own.
SHOP = {
    "dbt_project.yml": "name: shop\n",
    "models/a.sql": "select 1 as id, 2 as amount, 3 as spare",
    "models/b.sql": "select id, amount, spare from {{ ref('a') }}",
    "models/beside.sql": "select 1 as id",
    "models/c.sql": "select id, amount from {{ ref('b') }} join {{ ref('beside') }} using (id)",
    "models/d.sql": "select amount from {{ ref('c') }}",
    "models/apart.sql": "select 1 as id",
}


@pytest.fixture
def traced(monkeypatch):
    """The names of the models that were traced and not found in the cache, with any repeats."""
    names = []

    def recording(project, templates, job):
        names.append(job.this.identifier)
        return trace_job(project, templates, job)

    monkeypatch.setattr(dbt_lineage, "trace_job", recording)
    return names


@pytest.mark.parametrize(
    ("options", "needed"),
    [
        (["-f", "json"], "a b"),
        (["-f", "json", "--upstream", "--column", "amount"], "a b beside c"),
        (["-f", "json", "--downstream"], "a b beside c d"),
    ],
)
def test_lineage_traces_what_its_walk_needs(lintage, traced, options, needed):
    write(".", SHOP)
    assert "model.shop.b" in lintage("lineage", "-s", "b", *options).json["datasets"]
    assert sorted(traced) == needed.split()


def test_lint_traces_the_selection_and_its_readers(lintage, traced):
    write(".", SHOP | {"lintage.toml": '[rules."sql.columns_are_read"]\nenabled = true\n'})
    narrow = lintage("lint", "--sql", "-s", "b", "-f", "json").json["evaluables"]["model.shop.b"]
    assert sorted(traced) == ["a", "b", "beside", "c"]
    assert "'spare' is read by nothing" in narrow["results"]["sql.columns_are_read"]["message"]
    assert narrow == lintage("lint", "--sql", "-f", "json").json["evaluables"]["model.shop.b"]
    said = lintage("lint", "--sql", "-s", "b", "-s", "c")
    assert "Columns of 2 models traced" in said.out + said.err


def test_a_custom_rule_on_sql_sees_every_lineage(lintage, traced):
    source = (
        "from lintage import *\n@rule(needs='sql')\ndef looks(model: Model):\n    'It looks.'\n"
    )
    write(".", SHOP | {"lintage_rules.py": source})
    lintage("lint", "--sql", "-s", "a")
    assert len(traced) == 6


def test_a_narrow_run_leaves_the_rest_of_the_cache(lintage, traced, monkeypatch):
    monkeypatch.setattr("lintage.files.cache._SHARDS", 1)
    monkeypatch.setattr("lintage.files.cache._SPARE_KEYS", 0)
    write(".", SHOP)
    lintage("lineage")
    edit("models/apart.sql", "1", "2")
    lintage("lineage", "-s", "apart")
    traced.clear()
    assert "6 exact" in lintage("lineage").out
    assert traced == []


def test_diff_traces_what_the_edit_can_touch_and_each_unchanged_model_once(lintage, traced):
    write(".", SHOP)
    start()
    edit("models/c.sql", "id, amount", "id, amount * 100 as amount")
    [change] = lintage("diff", "main", "-f", "json").json["changes"]
    assert change["carriers"] == ["model.shop.d"]
    assert sorted(traced) == ["a", "b", "beside", "c", "c", "d"]


def test_the_scores_of_a_diff_are_those_of_lint(lintage):
    described = "models: [{name: %s, columns: [{name: amount, description: What was paid.}]}]"
    write(".", SHOP | {"models/a.yml": described % "a", "models/b.yml": described % "b"})
    start()
    edit("models/a.sql", "3 as spare", "3 as spare, 4 as extra")
    for settings in ("", "sql = true"):
        write(".", {"lintage.toml": settings})
        report = lintage("diff", "main", "-f", "json").json
        assert "Column 'extra' is produced but not declared" in str(report["findings"]["added"])
        assert f"Project score: {report['score']['after']}" in lintage("lint").out


def test_a_base_that_is_kept_elsewhere_has_the_same_code_owners(lintage, tmp_path_factory):
    write(".", {"dbt_project.yml": "name: shop", "CODEOWNERS": "* @shop/data"})
    write_manifest(".", [node("orders")])
    base = shutil.copy("target/manifest.json", tmp_path_factory.mktemp("elsewhere") / "base.json")
    assert lintage("diff", str(base), "-f", "json").json["findings"] == {"added": [], "fixed": []}


MACROS = """
{% macro scale() %}10{% endmacro %}
{% macro by_value() %}{% set chosen = scale %}{{ chosen() }}{% endmacro %}
{% macro by_name() %}{{ context['sc' ~ 'ale']() }}{% endmacro %}
{% macro by_graph() %}{{ graph.nodes['model.shop.m10'].meta.get('factor', 1) }}{% endmacro %}
"""
AMOUNTS = [
    *["amount"] * 4,
    *(f"amount * {{{{ {call} }}}}" for call in ("scale()", "by_value()", "by_name()")),
    *(f"amount * {{{{ {call} }}}}" for call in ("by_graph()", "var('rate')")),
]
PROPERTIES = """
models:
  - name: m{}
    config: {{meta: {{factor: 2}}}}
    columns: [{{name: id, description: Its key., data_tests: [unique, not_null]}}]
"""
# The files that an edit is made in, what it replaces, and with what. None deletes the file.
EDITS = [
    ("models/*.sql", r"\Z", "\n-- A comment."),
    ("models/*.sql", r"\Z", " where id > 1"),
    ("models/*.sql", r"as amount", "as renamed"),
    ("models/*.sql", r"select id,", "select id, 1 as extra,"),
    ("models/*.sql", r"ref\('\w+'\)", "ref('prices')"),
    ("models/*.sql", r"\A", "{{ config(materialized='table') }}"),
    ("models/*.sql", r"", None),
    ("models/*.yml", r"\[unique, not_null\]", "[]"),
    ("models/*.yml", r"name: id,", "name: amount, meta: {pii: true},"),
    ("models/m10.yml", r"factor: 2", "factor: 3"),
    ("macros/*.sql", r"10", "100"),
    ("dbt_project.yml", r"rate: 2", "rate: 3"),
    ("seeds/*.csv", r"amount", "price"),
]


def random_project(chance):
    files = {
        "dbt_project.yml": "name: shop\nvars: {rate: 2}\n",
        "macros/all.sql": MACROS,
        "seeds/prices.csv": "id,amount\n1,2\n",
    }
    for number in range(12):
        parent = chance.choice(["prices", *(f"m{earlier}" for earlier in range(number))])
        named = f"id, {chance.choice(AMOUNTS)} as amount"
        columns = "*" if number and chance.random() < 0.2 else named
        files[f"models/m{number}.sql"] = f"select {columns} from {{{{ ref('{parent}') }}}}"
        if number % 2 == 0:
            files[f"models/m{number}.yml"] = PROPERTIES.format(number)
    return files


@pytest.mark.parametrize("seed", range(2 * len(EDITS)))
def test_a_narrowed_diff_equals_the_full_one(lintage, monkeypatch, seed):
    chance = random.Random(seed)
    write(".", random_project(chance))
    if seed % 5 == 0:
        write(".", {"lintage.toml": "sql = true"})
    start()
    files, old, new = EDITS[seed % len(EDITS)]
    paths = [path for path in sorted(Path().glob(files)) if re.search(old, path.read_text())]
    path = chance.choice(paths)
    if new is None:
        path.unlink()
    else:
        path.write_text(re.sub(old, new, path.read_text(), count=1))

    def answer():
        run = lintage("diff", "main", "-f", "json")
        return run.code, run.json | {"notes": None}

    narrowed = answer()
    monkeypatch.setattr("lintage.platforms.dbt.comparable.touched_between", lambda base, head: None)
    assert narrowed == answer()
