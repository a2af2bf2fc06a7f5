import json

import jsonschema
import pytest
import yaml

from lintage import check_health, lint_project, load_project
from tests.support import ROOT, write

EXAMPLE = ROOT / "examples/adventure_works/lintage-datasets.yml"
FILE = "lintage-datasets.yml"


def test_the_example_has_exactly_two_warnings(lintage):
    run = lintage("health", EXAMPLE.parent, "-f", "json")
    datasets = run.json["datasets"]
    affected = {
        (it["name"], it["layer"], it["level"]): {finding["rule"] for finding in it["findings"]}
        for it in datasets.values()
        if it["level"] != "ok"
    }
    assert sum(key.startswith("model.") for key in datasets) == 14
    assert affected == {
        ("rc_aw_salesorderheader", "rawcore", "warning"): {
            "incremental.strategy_fits_materialization",
            "incremental.deletes_have_key",
            "materialization.matches_layer_default",
        },
        ("bc_dim_customer", "bizcore", "warning"): {"semantics.dimension_has_key"},
    }
    assert (run.code, lintage("health", EXAMPLE, "--fail-on", "error").code) == (1, 0)
    assert lintage("health", EXAMPLE).out.startswith("17 datasets: 15 OK, 2 WARN, 0 ERROR\n")


def test_the_example_is_scored_with_its_owners():
    report = lint_project(EXAMPLE)
    assert report.passed
    assert {it.results["ownership.has_owner"].status for it in report.evaluations.values()} == {
        "OK"
    }


def test_the_published_schema_is_current_and_fits_the_example(lintage):
    schema = lintage("schema", "datasets").json
    assert schema == json.loads((ROOT / "docs/schemas/datasets.json").read_text())
    jsonschema.validate(yaml.safe_load(EXAMPLE.read_text()), schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"models": [{"name": "a", "stratgy": "merge"}]}, schema)


def test_as_people_type_it():
    text = """\ufeffmodels:
      - {name: 007, layer: Rawcore, materialization: TABLE, active: Yes, description: ,
         columns: [no, 2024-01-01, null]}
      - {name: Größe, inputs: 007, role: Core Entity, layer: bizcore}
    """
    write(".", {FILE: text.replace("\n", "\r\n")})
    first, second = load_project().models
    assert (first.name, first.layer.name, first.materialization) == ("007", "rawcore", "table")
    assert [column.name for column in first.columns] == ["no", "2024-01-01", "null"]
    assert (second.parents, second.role) == ([first], "core_entity")


def test_an_accent_matches_in_either_form_and_a_bare_dash_adds_nothing():
    write(".", {FILE: "models:\n- name: café\n- name: b\n  inputs:\n  - cafe\u0301\n  -\n-\n"})
    first, second = load_project().models
    assert (second.parents, second.missing_inputs) == ([first], ())


LAUGHS = "models:\n- name: a\n  meta:\n    a0: &a0 [x, x]\n" + "".join(
    f"    a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 40)
)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "empty"),
        ("models: [", "not valid YAML: line 2"),
        ("- a", "line 1: expected keys"),
        ("version: 2\nnew: thing", "version 2"),
        (
            "models:\n- name: a\n  stratgy: merge",
            "line 3: unknown key 'stratgy'. Did you mean 'strategy'?",
        ),
        ("models:\n- name: a\n  name: b", "line 3: 'name' is already set, on line 2"),
        ("models:\n- layer: raw", "line 2: 'name' is missing"),
        ("models:\n- {name: a, strategy: upsert}", "line 2: unknown value 'upsert'"),
        ("models:\n- {name: a, active: maybe}", "true or false"),
        ("models: [{name: a}, {name: A}]", "line 1: two datasets"),
        ("models:\n- name: é\n- name: e\u0301", "line 3: two datasets"),
        (
            "models:\n- name: a\n  meta: {since: 2024-13-45}",
            "line 3: this is not a valid timestamp",
        ),
        ("\nlayers: [{name: a, default: tabel}]", "line 2: layer 'a': for 'tabel', did you mean"),
        ("models:\n- name: a\n  columns: [x, x]", "line 3: 'a' lists the column 'x' twice"),
        ("models: [{name: a, layer: rawcor}]", "unknown layer 'rawcor'"),
        ("models: [{name: a, incremental_source: s}]", "model 'a': unknown source 's'"),
        ("models:\n- name: a\n  columns: {name: x, parents: b.y}", "line 3: unknown column 'b.y'"),
        ("models:\n- name: a\n  joins: {left: a, right: b}", "line 3: a join names an unknown"),
        ("models: [{name: a, meta: &m {k: *m}}]", "aliases loop"),
        ("models: " + "[" * 100_000, "nest"),
        (LAUGHS, "expand"),
    ],
    ids=lambda value: value[:30],
)
def test_a_mistake_is_named(lintage, text, words):
    write(".", {FILE: text})
    lintage("health").refused(FILE, words)


def test_an_error_fails_lint_whatever_the_score():
    write(".", {FILE: "models: [{name: a, owner: Ana, description: Fine., inputs: gone}]"})
    report = lint_project(fail_project_under=0, fail_any_item_under=0)
    assert report.failures == ["1 in ERROR health: a"]
    assert check_health().count("error") == 1
