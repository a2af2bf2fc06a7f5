"""Files from Lintage 0.1.0 still open, with nothing lost. Never regenerate them.

That release wrote `init.toml`, the baseline, the checks file (but for its comments and the year of
its snooze) and the history. It accepted the other files, which people write themselves.

The history holds seven daily runs from 3 March 2025, in which `orders` grew from 10 rows to 16 and
gained the column `channel`. On the last day a code was null: HOOK was told, and OTHER_HOOK was
down. The settings keep history for a century, so that none of this is pruned.
"""

import json
import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import pytest

from lintage import load_project
from tests.checks.shop import write_run_results
from tests.released.shop import WAREHOUSE, fill_warehouse, write_project
from tests.support import write

FILES = Path(__file__).parent / "files"
CHECKS_FILE, BASELINE = Path("lintage-checks.yml"), Path("lintage-baseline.json")
OTHER_HOOK = "/other?sig=x%2Fy"

# Each check's type and status on the last day.
LAST_DAY = {
    "orders.schema": ("schema", "passed"),
    "orders.column.amount": ("column", "passed"),
    "customers.column_count": ("column_count", "passed"),
    "orders keep coming": ("row_count", "passed"),
    "orders.freshness.placed_at": ("freshness", "passed"),
    "orders.last_updated": ("last_updated", "passed"),
    "orders.primary_key": ("primary_key", "passed"),
    "orders.null_share.code": ("null_share", "failed"),
    "orders.unique_share.customer_id": ("unique_share", "failed"),
    "orders.allowed_values.code": ("allowed_values", "passed"),
    "orders.pattern.code": ("pattern", "failed"),
    "orders.range.placed_at": ("range", "passed"),
    "orders.mean.amount": ("mean", "passed"),
    "orders.median.amount": ("median", "passed"),
    "orders.relation.customer_id": ("relation", "passed"),
    "customers.build_status": ("build_status", "passed"),
    "orders.build_duration": ("build_duration", "passed"),
    "Nightly.schedule_status": ("schedule_status", "passed"),
    "Nightly.schedule_duration": ("schedule_duration", "passed"),
    "report.row_count": ("row_count", "not_applicable"),
}


@pytest.fixture
def configured():
    write_project()
    for name in ("lintage.toml", "policy.toml", "house_rules.py"):
        shutil.copy(FILES / name, name)


@pytest.fixture
def guarded(configured, webhook, monkeypatch):
    """The project with its checks, warehouse and history, as they stood on the last day."""
    shutil.copy(FILES / CHECKS_FILE, CHECKS_FILE)
    fill_warehouse(16)
    monkeypatch.setenv("LINTAGE_WAREHOUSE", WAREHOUSE)
    Path(".lintage").mkdir()
    with closing(sqlite3.connect(".lintage/history.db")) as connection:
        connection.executescript((FILES / "history.sql").read_text())


def by_check(run):
    return {result["check"]: result for result in run.json["results"]}


def statuses(run):
    return {name: (result["type"], result["status"]) for name, result in by_check(run).items()}


def findings(run):
    return {
        (subject.rpartition(".")[2], rule, finding["column"] or finding["key"]): finding
        for subject, item in run.json["evaluables"].items()
        for rule, result in item["results"].items()
        for finding in result.get("findings", ())
    }


def test_every_result_is_still_on_record_after_another_run(guarded, lintage):
    with closing(sqlite3.connect(".lintage/history.db")) as connection:
        stored = connection.execute(
            """select name, strftime('%Y-%m-%dT%H:%M:%SZ', at, 'unixepoch'), status, severity,
            value, message, body from lintage_results join lintage_definitions on id = definition"""
        ).fetchall()
    assert len(stored) == 7 * 19
    lintage("checks", "run")
    results = lintage("checks", "history", "--limit", 100, "-f", "json").json["results"]
    assert len(results) == 8 * 19
    keys = ("check", "at", "status", "severity", "value", "message", "definition")
    shown = [[result[key] for key in keys] for result in results]
    for *facts, definition in stored:
        assert [*facts, json.loads(definition)] in shown


def test_each_check_is_read_with_all_its_settings(guarded, lintage):
    lintage("checks", "run")
    results = lintage("checks", "history", "--limit", 2, "-f", "json").json["results"]
    for name in LAST_DAY.keys() - {"report.row_count"}:
        own = [result for result in results if result["check"] == name]
        released, present = sorted(own, key=lambda result: result["at"])
        assert released["definition"].items() <= present["definition"].items()


def test_each_check_stands_where_it_stood_and_gives_the_same_verdict(guarded, lintage):
    assert len({kind for kind, _ in LAST_DAY.values()}) == 19
    assert statuses(lintage("checks", "list", "-f", "json")) == LAST_DAY
    run = lintage("checks", "run", "-f", "json")
    assert (run.code, statuses(run)) == (1, LAST_DAY)
    results = by_check(run)
    assert [name for name in results if results[name]["snoozed"]] == ["orders.pattern.code"]
    assert results["orders keep coming"]["note"] == "A fall means: the extract was cut short."


@pytest.mark.parametrize(
    ("warehouse", "check"),
    [
        ({"orders": 15}, "orders keep coming"),
        ({"orders": 100}, "orders.mean.amount"),
        ({"orders": 16, "channel": False}, "orders.schema"),
    ],
    ids=["trend", "deviations", "adopted column"],
)
def test_what_the_history_taught_a_check_still_holds(guarded, lintage, warehouse, check):
    fill_warehouse(**warehouse)
    assert by_check(lintage("checks", "run", "-f", "json"))[check]["status"] == "failed"


def test_failures_in_a_row_are_counted_on(guarded, lintage):
    check = "orders.unique_share.customer_id"
    assert by_check(lintage("checks", "list", "-f", "json"))[check]["severity"] == "moderate"
    assert by_check(lintage("checks", "run", "-f", "json"))[check]["severity"] == "critical"


def test_builds_are_remembered_and_compared_with_the_next(guarded, lintage):
    results = by_check(lintage("checks", "run", "-f", "json"))
    assert results["orders.build_duration"]["value"] == 60
    age = datetime.now(UTC) - datetime(2025, 3, 9, 8, 55, tzinfo=UTC)
    assert results["orders.last_updated"]["value"] == pytest.approx(age.total_seconds(), abs=600)

    built = dict.fromkeys(["orders", "customers", "report"], "success")
    write_run_results(built, datetime.now(UTC), seconds=61)
    slower = by_check(lintage("checks", "run", "-f", "json"))["Nightly.schedule_duration"]
    assert (slower["status"], slower["value"]) == ("failed", pytest.approx(61))


def test_only_the_waiting_alert_is_sent_and_only_once(guarded, lintage, webhook):
    lintage("checks", "run")
    [message] = webhook.take(OTHER_HOOK)
    assert message.count("orders.null_share.code") == 1
    assert "6.25%" in message
    lintage("checks", "run")
    assert webhook.received == {}

    fill_warehouse(16, missing_code=False)
    lintage("checks", "run")
    for [message] in (webhook.take(), webhook.take(OTHER_HOOK)):
        assert message.startswith("RECOVERED")
        assert "orders.null_share.code" in message


def test_recorded_scores_carry_on(guarded, lintage):
    lintage("lint", "--record")
    teams = {team["name"]: team for team in lintage("teams", "-f", "json").json["teams"]}
    *released, today = teams["Support"]["past"]
    assert released == [{"at": 1740992400, "score": 3.75}, {"at": 1741510800, "score": 3.75}]
    assert today["score"] == 3.75


def test_schedules_and_groups(guarded, lintage):
    nightly, after_orders = lintage("schedules", "list", "-f", "json").json["schedules"]
    feeders = ["model.shop.customers", "model.shop.orders"]
    assert (nightly["name"], nightly["cron"]) == ("Nightly", "30 2 * * *")
    assert (nightly["intermediates"], nightly["targets"]) == (feeders, ["model.shop.report"])
    assert (after_orders["name"], after_orders["inputs"]) == ("After orders", feeders)
    members = by_check(lintage("checks", "list", "--group", "Operations", "-f", "json"))
    assert list(members) == ["orders.null_share.code", "orders.pattern.code"]


def test_a_subscriber_to_critical_failures_hears_of_no_other(guarded, lintage, webhook):
    lintage("checks", "run")
    webhook.received.clear()
    lintage("checks", "add", "row_count", "-s", "customers", "--min", 5, "--group", "Operations")
    lintage("checks", "run")
    [message] = webhook.take()
    assert ("customers.row_count" in message, webhook.received) == (True, {})


def test_edits_keep_the_rest_of_the_checks_file(guarded, lintage):
    released = CHECKS_FILE.read_text()
    assert lintage("checks", "pause", "orders.build_duration").code == 0
    lines = CHECKS_FILE.read_text().splitlines()
    lines.remove("    paused: true")
    assert lines == released.splitlines()
    assert lintage("checks", "resume", "orders.build_duration").code == 0

    assert lintage("checks", "add", "row_count", "-s", "customers").code == 0
    assert CHECKS_FILE.read_text().startswith(f"{released}  - name: customers.row_count\n")
    assert lintage("checks", "remove", "customers.row_count").code == 0
    assert CHECKS_FILE.read_text() == released


def test_the_baseline_accepts_what_it_did_and_no_more(configured, lintage):
    shutil.copy(FILES / BASELINE, BASELINE)
    run = lintage("lint")
    assert run.code == 0
    assert [finding["accepted"] for finding in findings(run).values()] == [True] * 5
    lintage("baseline", "prune")
    assert BASELINE.read_text() == (FILES / BASELINE).read_text()

    orders = Path("models/clean/orders.sql")
    orders.write_text(orders.read_text().replace("as amount", "as total"))
    run = lintage("lint")
    new = [identity for identity, finding in findings(run).items() if not finding["accepted"]]
    assert (run.code, new) == (1, [("orders", "docs.columns_are_described", "total")])
    lintage("baseline", "prune")
    kept = [line for line in (FILES / BASELINE).read_text().splitlines() if "amount" not in line]
    assert BASELINE.read_text().splitlines() == kept


def test_settings_give_the_same_findings_scores_and_badges(configured, lintage):
    write(".", {"lintage_rules.py": "raise RuntimeError('default_namespaces is off')"})
    run = lintage("lint")
    assert set(findings(run)) == {
        ("customers", "docs.has_description", None),
        ("customers", "house_rules.has_meta", "kind"),
        ("orders", "docs.columns_are_described", "code"),
        ("orders", "docs.columns_are_described", "amount"),
        ("report", "ownership.has_owner", None),
    }
    assert not any("file" in finding for finding in findings(run).values())
    items = run.json["evaluables"] | {"project": run.json["project"]}
    assert {
        name: (round(item["score"], 2), item["badge"], item["pass"]) for name, item in items.items()
    } == {
        "model.shop.orders": (9.17, "B", True),
        "model.shop.customers": (3.75, "D", False),
        "model.shop.report": (6.67, "C", True),
        "model.extras.audit": (10, "A", True),
        "seed.shop.regions": (10, "A", True),
        "project": (7.92, "B", False),
    }
    assert (run.code, lintage("lint", "--fail-on", "critical").code) == (1, 0)
    teams = lintage("teams", "-f", "json").json["teams"]
    assert [(team["name"], team["threshold"]) for team in teams[:2]] == [
        ("Sales", 7),
        ("Support", 3),
    ]


def test_settings_give_the_same_conventions(configured):
    models = {model.name: model for model in load_project().models}
    orders, report = models["orders"], models["report"]
    assert (orders.owners, report.owners) == (["ana@example.com"], [])
    assert (orders.role, orders.grain) == ("fact", "One for each order")
    assert orders.business_key == ("id",)
    clean, published = orders.layer, report.layer
    assert (clean.name, clean.allowed) == ("clean", ("view", "table"))
    assert (clean.incremental, clean.staging) == (False, True)
    assert (published.name, published.default, published.serving) == ("published", "view", True)


def test_the_settings_that_init_wrote(lintage):
    write_project()
    shutil.copy(FILES / "init.toml", "lintage.toml")
    assert {model.name: (model.layer.name, model.owners) for model in load_project().models} == {
        "orders": ("clean", ["ana@example.com"]),
        "customers": ("clean", ["Support"]),
        "report": ("published", ["@shop/everyone"]),
    }
    results = lintage("lint", "-f", "json", "--rule", "privacy.personal_columns_are_marked").json
    [result] = results["evaluables"]["model.shop.orders"]["results"].values()
    assert result["result"] == "OK"


def test_a_datasets_file(lintage):
    path = shutil.copy(FILES / "datasets.yml", "lintage-datasets.yml")
    found = {dataset.name: dataset for dataset in load_project(path).datasets}
    source, merged, business = found["Ship"], found["rc_ship"], found["bc_ship"]
    assert (source.unique_id, source.database, source.schema) == (
        "source.harbour.Port.Ship",
        "ops",
        "port",
    )
    assert (source.owners, source.tags, source.meta) == (["Pilots"], ["hourly"], {"tier": 1})
    assert (source.description, source.business_key) == ("Each ship that has called.", ("imo",))
    assert source.increment.filter == "seen_at >= :cutoff"
    assert (source.increment.policies, found["Berth"].active) == (("prod", "test"), False)

    load, (imo, flag) = merged.load, merged.columns
    assert (load.strategy, load.merge_key, load.delete_key) == ("merge", ("imo",), ("imo",))
    assert (load.incremental_source, load.handles_deletes, load.keeps_history) == (
        source,
        True,
        True,
    )
    assert (imo.description, imo.data_type, imo.tags) == ("The hull's number.", "integer", ["key"])
    assert (imo.meta, imo.parents, flag.active) == ({"pii": False}, (source.columns[0],), False)

    assert (business.layer.name, business.layer.allowed) == ("bizcore", ("table", "view"))
    assert (business.role, business.grain) == ("dimension", "One row for each ship.")
    assert [(link.dataset.name, link.role, link.active) for link in business.inputs] == [
        ("rc_ship", "primary", True),
        ("rc_call", "enrichment", True),
        ("Berth", "audit_only", False),
    ]
    assert [(join.type, join.has_predicate) for join in business.joins] == [("left", True)]
    health = lintage("health", "-f", "json").json["datasets"].values()
    assert [(item["name"], found["rule"]) for item in health for found in item["findings"]] == [
        ("rc_call", "incremental.strategy_is_supported")
    ]
