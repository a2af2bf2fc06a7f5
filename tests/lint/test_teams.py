import pytest
from hypothesis import given
from hypothesis import strategies as st

from lintage.model.graph import count_reachable, reachable
from lintage.settings.codeowners import CodeOwners
from tests.support import node, well_kept, write, write_manifest

GROUPS = {"group.shop.money": {"name": "money", "owner": {"name": "Bo"}}}


def project(*more):
    files = {"dbt_project.yml": "name: shop", ".git/HEAD": ""}
    write(".", files | {".github/CODEOWNERS": "/models/web*.sql @shop/web"})
    nodes = [
        *well_kept("orders", meta={"owner": "sales"}),
        node("leads", meta={"owner": "Sales"}),
        node("ledger", config={"group": "money"}),
        node("web_visits"),
        node("stray"),
    ]
    write_manifest(".", [*nodes, *more], groups=GROUPS)


def teams(lintage):
    return {it["name"]: it for it in lintage("teams", "-f", "json").json["teams"]}


def test_owners_come_from_meta_groups_and_codeowners(lintage):
    project()
    found = teams(lintage)
    assert list(found) == ["Sales", "@shop/web", "Bo", "(no owner)"]
    own = lintage("lint", "-s", "team:sales", "-f", "json").json["project"]["score"]
    assert found["Sales"]["score"] == own < 10


def test_the_settings_gather_owners_and_groups(lintage):
    project()
    write(".", {"lintage.toml": '[teams.Finance]\nmembers = ["money", "@SHOP/web"]'})
    assert teams(lintage)["Finance"]["resources"] == 2


def test_a_team_under_its_threshold_fails_even_with_a_baseline(lintage):
    project()
    lintage("baseline", "create")
    write(".", {"lintage.toml": "fail_team_under = 1\n[teams.Sales]\nfail_under = 9"})
    run = lintage("lint")
    assert run.code == lintage("teams").code == 1
    assert run.out.count("Failed:") == 1
    assert "'Sales'" in run.out


def test_a_threshold_for_a_team_that_owns_nothing_is_refused(lintage):
    project()
    write(".", {"lintage.toml": "[teams.Slaes]\nfail_under = 9"})
    lintage("lint").refused("'Slaes'", "Sales")


def test_the_trend_is_since_the_first_recorded_score(lintage):
    project()
    lintage("lint", "--record")
    before = teams(lintage)["Sales"]["score"]
    project(*well_kept("leads", meta={"owner": "Sales"}))
    assert teams(lintage)["Sales"]["change"] == pytest.approx(10 - before)


def test_of_like_fixes_the_one_with_more_downstream_comes_first(lintage):
    owned = {"meta": {"owner": "Ops"}}
    project(node("a", **owned), node("z", **owned), node("reader", parents=["model.shop.z"]))
    fixes = teams(lintage)["Ops"]["fixes"]
    assert [(it["name"], it["downstream"]) for it in fixes] == [("z", 1), ("a", 0)]


@given(st.lists(st.tuples(st.integers(0, 8), st.integers(0, 8))))
def test_counts_agree_with_a_walk_from_each_node(edges):
    def after(start):
        return [end for begin, end in edges if begin == start]

    expected = {start: len(reachable([start], after)) - 1 for start in range(9)}
    assert count_reachable(range(9), after) == expected


@pytest.mark.parametrize(
    ("text", "owners"),
    [
        ("* @all", ["@all"]),
        ("* @all\n*.sql @a ana@example.com # @no", ["@a", "ana@example.com"]),
        ("*.sql @a\n* @all", ["@all"]),
        ("* @all\n/dbt/models/", []),
        ("models/ @a", ["@a"]),
        ("/models/ @a", []),
        ("dbt/models/* @a", []),
        ("dbt/models/*/* @a", ["@a"]),
        ("dbt/**/x.sql @a", ["@a"]),
        ("/dbt/** @a", ["@a"]),
        ("**/my\\ mart @a", ["@a"]),
        ("/dbt/mod @a", []),
        ("/DBT/ @a", []),
        ("[Data][2] @data\r\n/dbt/\r\n^[SQL]\r\n*.sql @sql\r\n", ["@data", "@sql"]),
    ],
)
def test_codeowners(text, owners):
    assert CodeOwners(text, "dbt/").owners("models/my mart/x.sql") == owners


def test_a_part_of_a_team_is_not_held_to_its_threshold(lintage):
    project()
    write(
        ".",
        {"lintage.toml": "[teams.Sales]\nfail_under = 9"},
    )
    lintage("baseline", "create")
    assert [lintage("lint", "-s", it).code for it in ("leads", "team:sales")] == [0, 1]


def test_a_member_that_owns_nothing_is_pointed_out(lintage):
    project()
    write(".", {"lintage.toml": '[teams.Finance]\nmembers = ["mony"]'})
    assert "'mony', of the team 'Finance'" in lintage("lint").out


def test_the_score_under_one_rule_is_never_recorded(lintage):
    project()
    lintage("lint", "--record", "--rule", "ownership.has_owner").refused("--record", "--rule")
