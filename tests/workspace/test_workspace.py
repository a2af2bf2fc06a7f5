"""Every way in judges alike, and a run leaves the project as it was."""

import shutil

import pytest

from lintage import Model, findings_of, lint_project, rule
from lintage.app.session import Session
from lintage.app.views.details import details
from lintage.checks.suite import Access
from lintage.workspace.selection import Selection
from lintage.workspace.workspace import Workspace
from tests.support import node, well_kept, write, write_manifest


def with_column(name, **fields):
    return node("orders", columns={name: {"name": name}}, **fields)


def keep_as_base():
    return shutil.copy("target/manifest.json", "base.json")


def test_a_column_in_another_case_has_the_same_finding_everywhere(lintage):
    def fingerprints():
        return {issue["fingerprint"] for issue in lintage("lint", "-f", "gitlab").json}

    write_manifest(".", [with_column("id")])
    base = keep_as_base()
    assert "id" in {finding.column for finding in findings_of(lint_project())}
    lintage("baseline", "create")
    before = fingerprints()

    write_manifest(".", [with_column("ID")])
    assert lintage("lint").code == 0
    assert lintage("diff", base, "-f", "json").json["findings"] == {"added": [], "fixed": []}
    assert fingerprints() == before


def test_a_second_finding_with_one_identity_is_new_to_diff_as_to_the_baseline(lintage):
    source = (
        "from lintage import *\n@rule\ndef untagged(model: Model):\n"
        "    'No tags.'\n    return [RuleViolation('Tagged.') for _ in model.tags]\n"
    )
    write(".", {"lintage_rules.py": source})
    write_manifest(".", well_kept("orders", tags=["a"]))
    base = keep_as_base()
    lintage("baseline", "create")
    write_manifest(".", well_kept("orders", tags=["a", "b"]))
    assert lintage("lint", "-f", "json").json["baseline"]["new"] == 1
    assert len(lintage("diff", base, "-f", "json").json["findings"]["added"]) == 1


def test_diff_runs_a_named_rule_on_sql(lintage):
    write(".", {"lintage.toml": '[rules."sql.tables_are_referenced"]'})
    write_manifest(".", well_kept("orders", raw_code="select 1 as id"))
    base = keep_as_base()
    write_manifest(".", well_kept("orders", raw_code="select id from raw.payments"))
    added = lintage("diff", base, "-f", "json").json["findings"]["added"]
    assert [finding["rule"] for finding in added] == ["sql.tables_are_referenced"]


@pytest.mark.parametrize("need", ["catalog", "run_results", "files"])
def test_diff_names_a_rule_that_it_cannot_run_on_both_sides(lintage, need):
    source = f"from lintage import *\n@rule(needs='{need}')\ndef mine(model: Model):\n    'Mine.'\n"
    write(".", {"lintage_rules.py": source, "lintage.toml": '[rules."lintage_rules.mine"]'})
    write_manifest(".", well_kept("orders"))
    base = keep_as_base()
    assert "'lintage_rules.mine' was skipped" in lintage("diff", base).out
    assert "'lintage_rules.mine' was skipped" in lintage("diff", base, "-f", "json").err


def test_diff_knows_a_disabled_rule_that_a_waiver_names(lintage):
    settings = '[rules.owned]\nrule = "ownership.has_owner"\nenabled = false\n'
    write(".", {"lintage.toml": settings})
    write_manifest(".", well_kept("orders"))
    base = keep_as_base()
    waivers = [{"rule": "owned", "reason": "Later."}, {"rule": "onwed", "reason": "A slip."}]
    meta = {"owner": "Ana", "lintage": {"waivers": waivers}}
    write_manifest(".", well_kept("orders", meta=meta))
    added = lintage("diff", base, "-f", "json").json["findings"]["added"]
    assert [finding["key"] for finding in added] == ["A slip."]


def test_the_app_follows_the_baseline(lintage):
    def accepted():
        return {row.accepted for row in details(session.analysis, "model.shop.orders").standards}

    write_manifest(".", [node("orders")])
    session = Session(Workspace(None), Access())
    assert accepted() == {False}
    lintage("baseline", "create")
    session.pulse(thorough=True)
    assert accepted() == {True}
    assert any(line.startswith("Baseline: ") for line in session.project.left_out)


def test_a_run_changes_neither_the_project_nor_the_settings(lintage):
    write_manifest(".", [node("orders"), node("items")])
    write(".", {"lintage.toml": "sql = true"})
    lintage("baseline", "create")
    workspace = Workspace(None)
    settings = workspace.settings
    first, second = (workspace.lint(Selection(("orders",))) for _ in range(2))
    assert first.notes == second.notes != []
    assert workspace.project.notes == []
    assert first.settings is workspace.settings is settings
    assert (first.project_threshold, settings.project_threshold) == (0, 5)


@pytest.mark.parametrize("preset", ["dbt-score", "recommended"])
def test_loads_and_layers_are_read_when_first_asked_for(preset):
    seen = []

    @rule
    def reads_a_name(model: Model):
        """Reads nothing that is put off."""
        seen.append(bool(model.origin.deferred))

    config = {"materialized": "incremental", "incremental_strategy": "append"}
    write_manifest(".", [node("fct_orders", config=config)])
    report = lint_project(preset=preset, rules=[reads_a_name], only=reads_a_name.name)
    assert seen == [True]
    [model] = report.project.models
    assert (model.layer.name, model.role, model.load.strategy) == ("marts", "fact", "append")


def test_the_rules_of_dbt_score_ask_for_no_load_or_layer():
    write_manifest(".", well_kept("orders"))
    assert lint_project(preset="dbt-score").project.origin.deferred


def test_each_project_fills_in_its_own_lazy_fields():
    write_manifest(".", [node("fct_orders")])
    first, second = Workspace(None).project, Workspace(None).project
    assert first.models[0].role == "fact"
    assert second.origin.deferred
    assert second.models[0].role == "fact"
    assert Workspace(None).project.models[0].role == "fact"


def test_a_value_given_to_a_lazy_field_is_kept():
    write_manifest(".", [node("orders")])
    model = Workspace(None).project.models[0]
    model.role = "fact"
    assert model.role == "fact"
