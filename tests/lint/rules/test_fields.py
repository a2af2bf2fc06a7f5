"""Rules that are written in the settings."""

import pytest

from lintage import Column, Constraint, Settings, findings_of, lint_project
from lintage.testing import data_test, failures, model, verdict
from tests.support import node, well_kept, write, write_manifest

RULE = "fields.meet_requirement"
ORDERS = model(
    "orders",
    original_file_path="models/Orders.sql",
    description="Paid.",
    tags=["daily", "gold"],
    meta={"tier": "2", "off": False, "zero": 0, "blank": " ", "sla": {"hours": 4}, "none": []},
    config={"grants": {"select": ["bi"]}},
    columns=[Column("id", constraints=[Constraint("not_null")]), Column("Total", meta={"u": 1})],
    tests=[data_test("unique", "id")],
)


@pytest.mark.parametrize(
    ("field", "key", "failing", "passing"),
    [
        ("meta.tier", "one_of", [1, 3], [1, 2]),
        ("meta.off", "one_of", [True], [False]),
        ("meta.tier", "at_least", 3, 2),
        ("meta.sla.hours", "at_most", 3.5, 4),
        ("meta.zero", "present", False, True),
        ("meta.off", "present", False, True),
        ("meta.blank", "present", True, False),
        ("meta.none", "present", True, False),
        ("meta.absent.below", "present", True, False),
        ("meta", "contains", ["blank", "owner"], ["tier", "off"]),
        ("description", "at_least", 6, 5),
        ("description", "contains", "paid", "Pa"),
        ("file_name", "matches", "^[a-z]+[.]", r"\.sql$"),
        ("name", "does_not_match", "^ord", "^stg_"),
        ("tags", "one_of", ["daily"], ["daily", "gold", "hourly"]),
        ("tags", "none_of", "gold", "wip"),
        ("tags", "contains_any", ["a", "b"], ["a", "gold"]),
        ("tags", "contains_one", ["daily", "gold"], ["daily", "hourly"]),
        ("tags", "at_most", 1, 2),
        ("config.grants", "contains", "insert", "select"),
        ("config.grants.select", "one_of", "public", "bi"),
        ("tests", "contains", "not_null", "unique"),
        ("constraints", "contains", "primary_key", "not_null"),
        ("columns.name", "matches", "^[a-z]+$", "(?i)^[a-z]+$"),
    ],
)
def test_requirements(field, key, failing, passing):
    verdicts = [verdict(RULE, ORDERS, field=field, **{key: it}) for it in (failing, passing)]
    assert verdicts == ["fail", "pass"]


@pytest.mark.parametrize("need", [{"one_of": 1}, {"matches": "."}, {"at_most": 1}, {"contains": 1}])
def test_a_field_that_is_not_set_fails_unless_it_is_optional(need):
    need = {key: [it] if key in ("one_of", "contains") else it for key, it in need.items()}
    assert verdict(RULE, ORDERS, field="meta.no", **need) == "fail"
    assert verdict(RULE, ORDERS, field="meta.no", optional=True, **need) == "not applicable"


def test_each_column_and_each_missing_key_is_its_own_finding():
    found = failures(RULE, ORDERS, field="columns.meta", contains=["u", "v"])
    assert [(it.column, it.key) for it in found] == [("id", "u"), ("id", "v"), ("Total", "v")]
    assert not failures(RULE, ORDERS, field="columns.meta.u", present=True, columns="^T")


def test_a_column_has_the_constraints_of_its_dataset_that_name_it():
    keyed = model(columns=["id", "b"], constraints=[Constraint("primary_key", columns=["ID"])])
    found = failures(RULE, keyed, field="columns.constraints", contains="primary_key")
    assert [it.column for it in found] == ["b"]


def test_labels_are_those_in_config_and_in_meta():
    labelled = model(config={"labels": {"a": 1}}, meta={"labels": {"b": 2}})
    found = failures(RULE, labelled, field="labels", contains=["a", "b", "c"])
    assert [it.key for it in found] == ["c"]


SETTINGS = """
[rules.has_tier]
select = "tag:daily"
field = "meta.tier"
one_of = [1, 2]
message = "Ask the platform team."

[rules.short_marts]
rule = "code.is_short"
select = "b"
max_lines = 1

[rules."code.is_short"]
max_lines = 2
"""


def test_rules_in_the_settings_run_under_their_own_names_and_scopes(lintage):
    nodes = [*well_kept("a", tags=["daily"], raw_code="1\n2\n3"), *well_kept("b", raw_code="1\n2")]
    write_manifest(".", nodes)
    write(".", {"lintage.toml": SETTINGS})
    found = {
        (key[-1], rule): it["message"]
        for key, each in lintage("lint", "-f", "json").json["evaluables"].items()
        for rule, it in each["results"].items()
        if it["result"] == "WARN"
    }
    assert found.keys() == {("a", "has_tier"), ("a", "code.is_short"), ("b", "short_marts")}
    assert found["a", "has_tier"] == "meta.tier is not set. Ask the platform team."
    assert "max_lines = 1" in lintage("rules", "short_marts").out


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ('[rules.x]\nfield = "meta.a"', "needs `present`"),
        ("[rules.x]\npresent = true", "needs a `rule` or a `field`"),
        ('[rules.x]\nfield = "descripton"\npresent = true', "Did you mean 'description'?"),
        (
            '[rules.x]\nfield = "config.materialised"\npresent = false',
            "Did you mean 'materialized'?",
        ),
        ('[rules.x]\nfield = "load.stratgy"\nnone_of = "a"', "Did you mean 'strategy'?"),
        ('[rules.x]\nfield = "name"\npresent = true\ncolumns = "a"', "columns.name"),
        ('[rules.x]\nfield = "loader"\npresent = true', "set `kinds`"),
        ('[rules.x]\nfield = "name"\nmatches = "("', "not a regular expression"),
        ('[rules.x]\nrule = "tests.has_tests"\ntype = "unit_test"', "'unit'"),
        ('[rules.x]\nrule = "code.is_shrt"', "Did you mean 'code.is_short'?"),
        ('[rules.x]\nrule = "code.is_short"\nkinds = "source"', "unknown kind 'source'"),
        ('[rules."code.avoids"]', "needs `pattern`"),
        ('[rules."docs.has_description"]\nrule = "code.is_short"', "already a rule"),
    ],
)
def test_a_rule_that_cannot_judge_is_refused(lintage, table, cause):
    write_manifest(".", [node("a", config={"materialized": "view"})])
    write(".", {"lintage.toml": table})
    lintage("lint").refused("lintage.toml: line", cause)


@pytest.mark.parametrize(
    ("select", "flagged"),
    [("path:models", {"a"}), ("source:s", {"t"}), ("a resource_type:source", {"a", "t"})],
)
def test_a_selector_adds_only_the_kinds_that_it_names(select, flagged):
    source = node("t", "source", source_name="s")
    path = write_manifest(".", [node("a")], sources={source["unique_id"]: source})
    settings = Settings(rules={"x": {"field": "name", "matches": "^stg_", "select": select}})
    assert {
        it.subject.name for it in findings_of(lint_project(path, only="x", settings=settings))
    } == flagged
