from datetime import date, timedelta

import pytest

from tests.support import node, well_kept, write, write_manifest

OWNER, COLUMNS = "ownership.has_owner", "docs.columns_are_described"


def waiving(rule=OWNER, **more):
    return {"lintage": {"waivers": [{"rule": rule, "reason": "Retired soon", **more}]}}


def failing(lintage, *arguments):
    report = lintage("lint", "-f", "json", *arguments).json
    everything = report["evaluables"] | {"project": report["project"]}
    return {
        (key.rpartition(".")[2], rule, it["column"])
        for key, each in everything.items()
        for rule, result in each["results"].items()
        for it in result.get("findings", ())
    }


def test_a_waived_finding_costs_nothing_and_is_counted(lintage):
    write_manifest(".", well_kept("orders", meta=waiving()))
    run = lintage("lint", "--fail-on", "low")
    assert run.code == 0
    assert "Project score: 10.0" in run.out
    assert "1 finding waived." in run.out


def test_a_waiver_earns_nothing(lintage):
    write_manifest(".", [node("bare", meta=waiving(["docs.*", "keys.*"]))])
    assert lintage("lint", "-f", "json").json["project"]["score"] == pytest.approx(10 / 3)


def test_a_waiver_on_a_column_covers_that_column_alone(lintage):
    columns = {"A": {"name": "A", "config": {"meta": waiving(COLUMNS)}}, "b": {"name": "b"}}
    write_manifest(".", well_kept("orders", columns=columns))
    assert failing(lintage) == {("orders", COLUMNS, "b")}


def test_a_waiver_in_the_settings_covers_what_it_selects(lintage):
    columns = {"_at": {"name": "_at"}, "b": {"name": "b"}}
    write_manifest(".", [*well_kept("old", columns=columns), *well_kept("new", columns=columns)])
    waiver = f'rule = "{COLUMNS}"\nselect = "old gone"\ncolumn = "_*"\nreason = "Loader"'
    write(".", {"lintage.toml": f"[[waivers]]\n{waiver}\nexpires = 2999-01-01"})
    assert {it[::2] for it in failing(lintage)} == {("old", "b"), ("new", "b"), ("new", "_at")}


@pytest.mark.parametrize("preset", ["recommended", "dbt-score"])
def test_it_holds_through_its_last_day(lintage, preset):
    def rules(day):
        write_manifest(".", well_kept("orders", meta=waiving("*.has_owner", expires=str(day))))
        found = {rule.rpartition(".")[2] for _, rule, _ in failing(lintage, "--preset", preset)}
        return found - {"has_example_sql"}

    assert rules(date.today()) == set()
    assert rules(date.today() - timedelta(days=1)) == {"has_owner", "is_in_date"}


def test_a_needless_waiver_is_a_finding_even_if_its_twin_is_needed(lintage):
    needless = well_kept("b", meta=waiving() | {"owner": "Ana"})
    write_manifest(".", [*well_kept("a", meta=waiving()), *needless, *well_kept("c")])
    assert failing(lintage) == {("b", "waivers.is_needed", None)}


def test_one_that_a_folder_hands_down_is_needed_if_any_model_needs_it(lintage):
    owned = waiving() | {"owner": "Ana"}
    write_manifest(".", [*well_kept("a", meta=waiving()), *well_kept("b", meta=owned)])
    assert failing(lintage) == failing(lintage, "-s", "b") == set()
    write_manifest(".", [*well_kept("a", meta=owned), *well_kept("b", meta=owned)])
    assert len(failing(lintage)) == 1


def test_a_waiver_is_needless_only_if_it_was_put_to_the_test(lintage):
    write_manifest(
        ".", [*well_kept("a"), *well_kept("b", meta=waiving("privacy.*") | {"owner": "A"})]
    )
    write(".", {"lintage.toml": f'[[waivers]]\nrule = "{OWNER}"\nreason = "Soon"'})
    assert failing(lintage, "-s", "a") == set()
    assert failing(lintage) == {("project", "waivers.is_needed", None)}


def test_a_misspelt_rule_is_a_finding(lintage):
    write_manifest(".", well_kept("orders", meta=waiving("ownership.has_onwer")))
    assert f"Did you mean '{OWNER}'?" in lintage("lint").out


def test_health_honours_waivers(lintage):
    broken = {"parents": ["model.shop.gone"]}
    write_manifest(".", [node("orders", **broken)])
    assert lintage("health").code == 1
    write_manifest(".", [node("orders", meta=waiving("dependencies.upstream_exists"), **broken)])
    run = lintage("health")
    assert (run.code, "1 finding waived." in run.out) == (0, True)


@pytest.mark.parametrize(
    ("meta", "cause"),
    [
        (waiving(reason=" "), "reason is blank"),
        (waiving(reason=None), "reason"),
        (waiving(expires="01/02/2030"), "YYYY-MM-DD"),
        (waiving(until="2030-01-01"), "unknown key 'until'"),
        ({"lintage": {"waiver": []}}, "Did you mean 'waivers'?"),
    ],
)
def test_a_malformed_waiver_is_refused(lintage, meta, cause):
    write_manifest(".", well_kept("orders", meta=meta, patch_path="shop://models/_shop.yml"))
    lintage("lint").refused("models/_shop.yml", "'orders'", cause)


def test_a_policy_may_waive_what_this_project_does_not_have(lintage):
    write_manifest(".", well_kept("orders"))
    policy = f'[[waivers]]\nrule = "{OWNER}"\nreason = "Soon"'
    write(".", {"policy.toml": policy, "lintage.toml": 'extends = "policy.toml"'})
    assert failing(lintage) == set()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[[waivers]]\nrule = "*"\nreason = "Old"\nselect = []', "`select` is empty"),
        ('[[waivers]]\nrule = "*"\nreason = "Old"\nselct = "a"', "Did you mean 'select'?"),
        ('[[waivers]]\nrule = "*"\nreason = "Old"\nfail_on = "low"', "above the first table"),
        ('[waivers]\nrule = "*"\nreason = "Old"', "[[waivers]]"),
    ],
)
def test_a_slip_in_the_settings_is_refused(lintage, text, cause):
    write_manifest(".", well_kept("orders"))
    write(".", {"lintage.toml": text})
    lintage("lint").refused("lintage.toml", cause)


def test_a_finding_points_to_where_the_waiver_is_written(lintage):
    write(".", {"dbt_project.yml": "name: shop\nmodels:\n  # Retired soon", "models/a.sql": "1"})
    manifest = write_manifest(".", well_kept("a", meta=waiving(expires="2020-01-01")))
    assert "or renew it. [dbt_project.yml:3]" in lintage("lint", manifest).out
