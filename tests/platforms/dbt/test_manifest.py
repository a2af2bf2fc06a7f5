import hashlib
import json
import os

import pytest

from lintage import lint_project, load_project
from tests.support import (
    CORPUS,
    PACKAGES,
    copy_example,
    generic_test,
    node,
    program,
    shared,
    well_kept,
    write,
    write_manifest,
)

PROJECT_FILE = {"dbt_project.yml": "name: shop"}


@pytest.mark.parametrize("name", CORPUS)
def test_every_corpus_set_lints(name):
    report = lint_project(shared("corpus", name), packages=PACKAGES.get(name, []))
    assert not report.errors
    assert 0 < report.score <= 10


def test_both_engines_give_the_twins_the_same_findings():
    def findings(name):
        report = lint_project(shared("corpus", name), packages=["tiktok_ads", "internal_package"])
        return {
            unique_id: {
                (rule, (finding.column or "").lower())
                for rule, result in each.results.items()
                for finding in result.findings
                if "catalog" not in finding.message  # The two catalogs come from different builds.
            }
            for unique_id, each in report.evaluations.items()
            if unique_id.startswith("model.")
        }

    core, fusion = findings("v12-duckdb-twin"), findings("fusion-duckdb-twin")
    assert len(fusion) == 38
    assert {key: core[key] for key in fusion} == fusion


@pytest.mark.parametrize("name", PACKAGES)
def test_a_project_whose_models_are_all_in_packages_names_the_option(lintage, name):
    lintage("lint", shared("corpus", name)).refused(f"--package {PACKAGES[name][0]}")


def test_the_summary_says_when_most_models_were_left_out(lintage):
    assert (
        "25 of 39 models are in packages" in lintage("lint", shared("corpus/v12-duckdb-twin")).out
    )
    assert "left out" not in lintage("lint", shared("corpus/v12-postgres-mesh")).out


def test_stubs_are_parents_and_never_judged():
    project = load_project(shared("corpus/v12-postgres-mesh"), packages=["upstream"])
    assert len(project.models) == 4
    assert any(it.package_name == "upstream" for model in project.models for it in model.parents)


def test_an_old_relationships_test_belongs_to_the_model_that_declares_it():
    models = {model.name: model for model in load_project(shared("corpus/v06-bigquery")).models}
    kinds = {name: [it.type for it in models[name].all_tests] for name in ("orders", "customers")}
    assert "relationships" in kinds["orders"]
    assert "relationships" not in kinds["customers"]


def test_an_old_manifest_names_its_root_by_hash(tmp_path):
    metadata = {"project_name": None, "project_id": hashlib.md5(b"shop").hexdigest()}
    nodes = [node("a", package="other"), node("b", raw_code=None, raw_sql="select 2")]
    [model] = load_project(write_manifest(tmp_path, nodes, 4, metadata)).models
    assert (model.name, model.raw_code) == ("b", "select 2")


def test_untidy_values(tmp_path):
    nulls = dict.fromkeys(["description", "meta", "tags", "constraints"])
    column = {"name": "Id", **nulls, "config": {"meta": {"pii": True}, "tags": "key"}}
    nodes = [
        node(
            "orders",
            parents=["model.shop.disabled"],
            original_file_path="models\\marts/orders.sql",
            meta={"limit": float("inf")},
            config={"meta": {"owner": "Ana"}, "group": None},
            columns={"Id": column},
        ),
        node("other", config={"group": "finance"}),
        generic_test("unique", "orders", '"ID"', config={"severity": "WARN"}),
        generic_test("dbt_utils.at_least_one", "orders", "undeclared"),
        generic_test("not_null", "orders", "Id", config={"enabled": False}),
        node("both", "test", parents=["model.shop.orders", "model.shop.other"], test_metadata=None),
    ]
    groups = {"group.shop.finance": {"name": "finance", "owner": {"name": None, "email": "f@x"}}}
    orders, other = load_project(write_manifest(tmp_path, nodes, groups=groups)).models
    [column] = orders.columns
    assert orders.meta == {"limit": "Infinity", "owner": "Ana"}
    assert (orders.owners, other.owners) == (["Ana"], ["f@x"])
    assert (orders.original_file_path, orders.parents) == ("models/marts/orders.sql", [])
    assert (column.description, column.meta, column.tags) == ("", {"pii": True}, ["key"])
    assert [(it.type, it.severity) for it in column.tests] == [("unique", "warn")]
    assert [it.type for it in orders.tests] == ["at_least_one", "singular"]
    assert [it.type for it in other.tests] == ["singular"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_manifest_that_a_windows_shell_saved(tmp_path, encoding):
    path = write_manifest(tmp_path, well_kept("orders"))
    path.write_text(path.read_text(), encoding=encoding)
    assert lint_project(path).score == 10


def test_the_catalog_shows_columns_that_the_yaml_omits(tmp_path):
    path = write_manifest(tmp_path, well_kept("orders"))
    columns = {name: {"name": name} for name in ("ID", "ADDRESS", "ADDRESS.CITY")}
    catalog = {
        "metadata": {"dbt_schema_version": "https://schemas.getdbt.com/dbt/catalog/v1.json"},
        "nodes": {"model.shop.orders": {"columns": columns}},
    }
    write(".", {"target/catalog.json": json.dumps(catalog)})
    [orders] = lint_project(path).evaluations.values()
    assert [it.column for it in orders.results["docs.columns_are_described"].findings] == [
        "ADDRESS"
    ]


@pytest.mark.parametrize("kind", ["catalog", "run_results"])
def test_another_artifact_is_named_for_what_it_is(lintage, kind):
    path = shared("corpus/v12-duckdb-twin", f"{kind}.json")
    lintage("lint", path).refused(f"dbt's {kind.replace('_', '-')} file")


@pytest.mark.parametrize("version", [3, 13])
def test_an_unknown_version_is_refused(lintage, tmp_path, version):
    lintage("lint", write_manifest(tmp_path, [node("a")], version)).refused(f"v{version}")


@pytest.mark.parametrize(
    ("setting", "variables", "arguments"),
    [
        ("target-path: out/target", {}, []),
        ("target-path: \"{{ env_var('OUT', 'out') }}/target\"", {}, []),
        ("target-path: wrong", {"DBT_TARGET_PATH": "out/target"}, []),
        ("", {"DBT_ENGINE_TARGET_PATH": "out/target"}, []),
        ("", {"DBT_TARGET_PATH": "wrong"}, ["--target-path", "out/target"]),
    ],
)
def test_dbts_path_settings(lintage, tmp_path, monkeypatch, setting, variables, arguments):
    """With no resource folder, the manifest is what is read."""
    write("my shop", {"dbt_project.yml": f"name: shop\n{setting}", "notes/readme.txt": ""})
    write_manifest(tmp_path / "my shop/out", well_kept("orders"))
    for name, value in {"DBT_PROJECT_DIR": "my shop", **variables}.items():
        monkeypatch.setenv(name, value)
    assert lintage("lint", *arguments).code == 0
    monkeypatch.delenv("DBT_PROJECT_DIR")
    monkeypatch.chdir("my shop/notes")
    assert lintage("lint", *arguments).code == 0


def test_a_manifest_is_read_only_when_it_is_named(lintage):
    write(".", {**PROJECT_FILE, "models/orders.sql": "select 1"})
    manifest = write_manifest(".", well_kept("orders"))
    assert lintage("lint").code == 1
    assert lintage("lint", manifest).code == lintage("lint", "--target-path", "target").code == 0


def test_a_project_with_no_manifest_and_no_dbt(lintage, monkeypatch):
    write(".", PROJECT_FILE)
    monkeypatch.setenv("PATH", "")
    lintage("lint").refused("nothing to judge")
    lintage("lint", "--target-path", "target").refused("no manifest", "dbt parse")
    lintage("lint", "-p").refused("`dbt` on PATH")


@pytest.mark.slow
def test_run_dbt_parse(lintage, tmp_path, monkeypatch):
    folder = copy_example("flights", tmp_path)
    monkeypatch.setenv("PATH", str(program("dbt").parent), prepend=os.pathsep)
    run = lintage("lint", folder, "--run-dbt-parse")
    assert run.code == 0
    write(folder, {"models/broken.sql": "{{ ref('nowhere') }}"})
    lintage("lint", folder, "--run-dbt-parse").refused("`dbt parse` failed", "nowhere")


@pytest.mark.parametrize(
    "new",
    [
        None,
        "sources: [{name: s, tables: [{name: t}]}]",
        "models: [{name: bare, columns: [{name: x}]}]",
    ],
)
def test_a_baseline_does_not_pass_yaml_that_was_added_or_removed(lintage, new):
    described = "models: [{name: a, description: One row for each thing.}]"
    write(
        ".", {**PROJECT_FILE, "models/a.sql": "", "models/bare.sql": "", "models/a.yml": described}
    )
    assert lintage("baseline", "create").code == lintage("lint").code == 0
    if new:
        write(".", {"models/new.yml": new})
    else:
        os.remove("models/a.yml")
    write_manifest(".", [*well_kept("a"), node("bare")])
    run = lintage("lint")
    assert run.code == 1
    assert "not in the baseline" in run.out


def test_sql_with_a_bom_is_traced(lintage):
    write_manifest(".", [node("a", raw_code="\ufeff{{ config(tags='x') }}\nselect 1 as id")])
    assert lintage("lineage", "-f", "json").json["datasets"]["model.shop.a"]["certainty"] == "exact"
