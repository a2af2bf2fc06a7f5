"""Only what is asked about is traced, and the answer is the one that a full trace gives."""

import pytest

from lintage.platforms.dbt import lineage as dbt_lineage
from lintage.platforms.dbt.queries import trace_job
from tests.repository import edit
from tests.support import write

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
