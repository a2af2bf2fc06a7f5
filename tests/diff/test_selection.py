"""`lintage diff -f selection`."""

import pytest

from tests.diff.shop import IN_CENTS, ORDERS, branch
from tests.support import dbt

TESTED = "models:\n  - name: regions\n    columns: [{name: region, data_tests: [unique]}]\n"
SINGULAR = "select * from {{ ref('regions') }} where region is null"
UNIT = """\
unit_tests:
  - name: keeps_one
    model: regions
    given: [{input: "ref('orders')", rows: [{region: north}]}]
    expect: {rows: [{region: north}]}
"""
MORE_FILES = {
    "tests/has_region.sql": SINGULAR,
    "models/unit.yml": UNIT,
    "seeds/rates.csv": "id,rate\n1,2\n",
    "models/rated.sql": "select rate from {{ ref('rates') }}",
}
FIXTURE = "tests/fixtures/north.csv"
NOTHING = "tag:lintage_found_no_change"


def selection(lintage, *arguments):
    return lintage("diff", *arguments, "-f", "selection")


@pytest.mark.parametrize(
    ("edits", "selector"),
    [
        (IN_CENTS, "orders revenue"),
        ({"models/orders.sql": f"{ORDERS} where id > 1"}, "orders regions revenue"),
        ({"models/orders.sql": f"-- Why.\n{ORDERS}"}, NOTHING),
        ({"models/orders.sql": "{{ config(tags=['x']) }}" + ORDERS}, NOTHING),
        ({"models/orders.sql": "{{ config(grants={'select': ['bi']}) }}" + ORDERS}, "orders"),
        ({"models/regions.yml": TESTED}, "unique_regions_region"),
        ({"tests/has_region.sql": f"{SINGULAR} or region = ''"}, "has_region"),
        ({"models/unit.yml": UNIT.replace("north", "south")}, "keeps_one"),
        ({"seeds/rates.csv": "id,rate\n1,3\n"}, "rated rates"),
        ({"models/orders.sql": "{{ config(alias='sales') }}" + ORDERS}, "orders regions revenue"),
        ({"models/-a b,$(c)+.sql": "select 1 as id"}, "?a?b???c??"),
    ],
)
def test_the_selector_is_all_of_stdout(lintage, edits, selector):
    branch(edits, MORE_FILES)
    run = selection(lintage, "main")
    assert run.out == f"{selector}\n"
    assert "Compared with" in run.err


def test_a_unit_test_is_selected_when_its_fixture_changes(lintage):
    unit = UNIT.replace("rows: [{region: north}]", "format: csv, fixture: north")
    branch({FIXTURE: "region\nsouth\n"}, {"models/unit.yml": unit, FIXTURE: "region\nnorth\n"})
    assert selection(lintage, "main").out == "keeps_one\n"


def test_all_below_an_unjudged_model_is_selected(lintage):
    branch({"models/orders.sql": "select from from ((( {{ source('crm', 'people') }}"})
    assert selection(lintage, "main").out == "orders regions revenue\n"


def test_everything_is_selected_when_the_project_cannot_be_fully_read(lintage):
    branch(IN_CENTS, {"models/broken.yml": "models: ["})
    run = selection(lintage, "main")
    assert (run.code, run.out) == (2, "fqn:*\n")
    assert "Everything is selected" in run.err


def test_everything_is_selected_when_nothing_could_be_compared(lintage):
    branch(IN_CENTS)
    run = selection(lintage, "no-such-ref")
    run.refused("no-such-ref")
    assert run.out == "fqn:*\n"


@pytest.mark.slow
def test_dbt_understands_the_selector(lintage):
    edits = {
        "models/regions.yml": TESTED,
        "models/unit.yml": UNIT.replace("north", "south"),
        "models/a+b.sql": "select 1 as id",
    }
    branch(IN_CENTS | edits, MORE_FILES)
    selector = selection(lintage, "main").out.strip()
    listed = dbt(".", "ls", "--quiet", "--output", "name", "-s", selector).split()
    assert sorted(listed) == ["a+b", "keeps_one", "orders", "revenue", "unique_regions_region"]
