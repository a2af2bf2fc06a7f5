"""Predictions, held to what real dbt then does on DuckDB."""

import json
import random
import re
import shutil
import subprocess

import pytest

from lintage import diff_projects, load_project
from lintage.api import checks
from tests.checks.shop import execute
from tests.support import dbt, program, write

pytestmark = pytest.mark.slow

CLEAN = "models/clean/flight_alerts_clean.sql"


def parsed(folder, keep_as=None):
    shutil.rmtree(folder / "target", ignore_errors=True)
    dbt(folder, "parse")
    return keep_as and shutil.copyfile(folder / "target/manifest.json", folder.parent / keep_as)


def built(folder):
    """Each model's status."""
    subprocess.run([program("dbt"), "run", "--quiet"], cwd=folder, capture_output=True)
    results = json.loads((folder / "target/run_results.json").read_text())["results"]
    return {it["unique_id"]: it["status"] for it in results if it["unique_id"].startswith("model.")}


def hold_to_the_build(report, statuses):
    predicted = {it for change in report.changes for it in change.affects if it in statuses}
    failed = {unique_id for unique_id, status in statuses.items() if status == "error"}
    assert not report.unjudged
    assert failed <= predicted
    assert [it for it in predicted if statuses[it] == "success"] == []
    return failed


def test_the_example(flights, tmp_path, lintage, monkeypatch):
    folder = shutil.copytree(flights, tmp_path / "flights")
    monkeypatch.chdir(folder)
    sql, base = (folder / CLEAN).read_text(), parsed(folder, "base.json")
    write(folder, {CLEAN: sql.replace(",\n    alerts.comment", "")})
    [unread] = diff_projects(base).changes
    parsed(folder)
    assert diff_projects(base, "target/manifest.json").changes == [unread]
    # Nothing in the project reads it, but the model is public.
    assert (unread.column, unread.affects, unread.breaking) == ("comment", [], True)
    assert unread.reason.startswith("it is public")

    allowance = "COLUMN_ADDITIONS_ALLOWED"
    checks.add(
        checks.open_checks(),
        "schema",
        "flight_alerts_clean",
        severity="critical",
        allowance=allowance,
    )
    (folder / "flights.duckdb").rename(tmp_path / "away.duckdb")
    write(folder, {CLEAN: sql.replace("    priorities.priority,\n", "")})
    parsed(folder)
    run = lintage("diff", base)
    assert run.code == 1
    assert (
        "This drops `priority` from `flight_alerts_clean`; that fails a critical check, "
        "and breaks two models and a dashboard owned by `Operations`."
    ) in run.out

    (tmp_path / "away.duckdb").rename(folder / "flights.duckdb")
    assert len(hold_to_the_build(diff_projects(base), built(folder))) == 2


def test_files_are_not_modified_since_their_own_manifest(flights):
    states = load_project(flights, state=flights / "target/manifest.json").states
    assert states == {"new": set(), "modified": set()}


def test_a_failed_schema_check_names_the_columns_below(flights, monkeypatch):
    monkeypatch.chdir(shutil.copytree(flights, "flights"))
    suite = checks.open_checks()
    checks.add(suite, "schema", "flight_alerts_clean")
    execute("flights.duckdb", "alter table flight_alerts_clean drop priority")
    assert "alert_metrics_daily.high_priority_alerts" in checks.run(suite).results[0].message


# Each takes a parent, one of its columns and another; and says which columns come out.
SHAPES = [
    ("select * from {p}", None),
    ("with src as (select * from {p}) select {a}, {b} as {b}x from src", ["{a}", "{b}x"]),
    ("select {a}, 1 as one from {p} where {b} > 0", ["{a}", "one"]),
    ("select {a}, count(*) as n from {p} group by {a} having max({b}) > 0", ["{a}", "n"]),
    ("select l.{a}, r.{a} as r{a} from {p} l join {p} r using ({b})", ["{a}", "r{a}"]),
    ("select {a}, row_number() over (order by {b}) as place from {p}", ["{a}", "place"]),
    (
        "select {a}, 2 as two from {p} o where exists (select 1 from {p} i where i.{b} = o.{a})",
        ["{a}", "two"],
    ),
    ("select {a}, 3 as three from (select * exclude ({b}) from {p})", ["{a}", "three"]),
    ("select * from {p} union all select {ones}", None),
]


def generate(chance, prefix):
    """A root of six columns, and twelve models below it."""
    columns = {f"{prefix}0": [f"c{at}" for at in range(6)]}
    files = {f"{prefix}0": "select " + ", ".join(f"1 as {name}" for name in columns[f"{prefix}0"])}
    for at in range(1, 13):
        parent = chance.choice(list(columns)[:4] if at % 2 else [f"{prefix}0"])
        a, b = chance.sample(columns[parent], 2)
        sql, made = chance.choice(SHAPES)
        ones = ", ".join("1" * len(columns[parent]))
        files[f"{prefix}{at}"] = sql.format(p=f"{{{{ ref('{parent}') }}}}", a=a, b=b, ones=ones)
        made = [it.format(a=a, b=b) for it in made] if made else columns[parent]
        columns[f"{prefix}{at}"] = made if len(set(made)) == len(made) else ["x", "y"]
        if len(set(made)) < len(made):
            files[f"{prefix}{at}"] = "select 1 as x, 2 as y"
    return files


def test_generated_projects(tmp_path):
    """Eight separate graphs in one project, so that dbt has to start only twice."""
    chance, folder = random.Random(6), tmp_path / "shop"
    models = {name: sql for at in range(8) for name, sql in generate(chance, f"g{at}_").items()}
    profile = "shop: {target: dev, outputs: {dev: {type: duckdb, path: shop.duckdb}}}"
    write(folder, {"dbt_project.yml": "{name: shop, profile: shop}", "profiles.yml": profile})
    write(folder, {f"models/{name}.sql": sql for name, sql in models.items()})
    assert set(built(folder).values()) == {"success"}
    base = shutil.copyfile(folder / "target/manifest.json", tmp_path / "base.json")

    for at in range(8):
        lost, renamed = f"c{chance.randint(1, 5)}", ", 1 as other" * (at % 2)
        write(
            folder, {f"models/g{at}_0.sql": re.sub(f", 1 as {lost}", renamed, models[f"g{at}_0"])}
        )
    statuses = built(folder)
    manifest = json.loads((folder / "target/manifest.json").read_text())
    for each in manifest["nodes"].values():
        each.pop("compiled_code", None)
    write(folder, {"target/manifest.json": json.dumps(manifest)})
    failed = hold_to_the_build(diff_projects(base, folder), statuses)
    assert 10 < len(failed) < list(statuses.values()).count("success")
