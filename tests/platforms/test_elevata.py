"""The elevata reader, on repositories that are built here."""

import json
import sqlite3
from contextlib import closing
from datetime import date, timedelta
from pathlib import Path

import pytest

from lintage import check_health, lint_project, load_project, trace_columns
from tests.elevata import PEPPER, Repository, library
from tests.postgres import PASSWORD


@pytest.fixture(params=["sqlite", "dump", pytest.param("postgres", marks=pytest.mark.slow)])
def store(request):
    """Writes a repository to each kind of container in turn, and gives its path or URL."""
    if request.param == "postgres":
        url = request.getfixturevalue("postgres")
        return lambda repository: repository.write_postgres(url)
    return Repository.write_sqlite if request.param == "sqlite" else Repository.write_dump


def datasets(path):
    return {dataset.name: dataset for dataset in load_project(path).datasets}


def findings(path):
    """Each dataset that has health findings, with their rules and severities."""
    return {
        health.subject.name: {finding.rule: finding.severity.value for finding in health.findings}
        for health in check_health(path).datasets.values()
        if health.findings
    }


def names(named):
    return [thing.name for thing in named]


def test_a_sound_repository_is_healthy(lintage, store):
    run = lintage("health", store(library()))
    assert (run.code, run.out) == (0, "All 11 datasets are healthy.\n")


def test_datasets_and_their_columns(store):
    repository = library()
    repository.dataset("bc_member").update(description="Who may borrow.", biz_grain_note=" card ")
    repository.column("bc_member", "phone").update(
        ordinal_position=0, pii_level="personal_data", description="Mobile.", datatype="BIGINT"
    )
    repository.column("bc_member", "surname")["active"] = False
    repository.source("Member").update(description="The card index.", active=False)
    found = datasets(store(repository))

    model = found["bc_member"]
    assert model.unique_id == "model.elevata.bizcore.bc_member"
    assert (model.database, model.schema) == ("depot", "dw_bizcore")
    assert (model.description, model.role, model.grain) == ("Who may borrow.", "dimension", "card")
    assert [
        (column.name, column.data_type, column.description, column.meta, column.active)
        for column in model.columns
    ] == [
        ("phone", "BIGINT", "Mobile.", {"pii": "personal_data"}, True),
        ("card_no", "STRING", "", {}, True),
        ("surname", "STRING", "", {}, False),
    ]
    assert model.config["materialized"] == "table"
    assert model.raw["sensitivity"] == "internal"

    loan, member = found["Loan"], found["Member"]
    assert (loan.unique_id, loan.schema) == ("source.elevata.desk.Lending.Loan", "Lending")
    assert (member.unique_id, member.schema) == ("source.elevata.desk.Member", None)
    assert (loan.source_name, member.source_name) == ("Lending", "desk")
    assert (loan.active, member.active, member.description) == (True, False, "The card index.")
    assert (names(loan.columns), loan.business_key) == (
        ["loan_no", "card_no", "due_on"],
        ("loan_no",),
    )


def test_layers_take_the_repositorys_defaults_and_its_own_come_last(store):
    repository = library()
    repository.add_layer("annex", "table")["id"] = 0
    repository.add_dataset("annex", "scratch", ["loan_no"], "bc_loan")
    repository.find("target_schema", short_name="serving")["default_materialization_type"] = "table"
    repository.find("target_schema", short_name="stage")["default_materialization_type"] = ""
    path = store(repository)
    assert [(layer.name, layer.order, layer.default) for layer in load_project(path).layers] == [
        ("raw", 0, "table"),
        ("stage", 1, "view"),
        ("rawcore", 2, "table"),
        ("bizcore", 3, "table"),
        ("serving", 4, "table"),
        ("annex", None, "table"),
    ]
    assert datasets(path)["open_loans"].materialization == "table"
    assert findings(path) == {}


def test_a_datasets_own_materialization_outranks_its_layers():
    repository = library()
    repository.dataset("stg_member")["materialization_type"] = "table"
    path = repository.write_dump()
    assert datasets(path)["stg_member"].materialization == "table"
    assert findings(path) == {"stg_member": {"materialization.matches_layer_default": "low"}}


def test_the_natural_key_is_sorted_and_serves_merges_and_deletes(store):
    repository = library()
    repository.column("rc_loan", "card_no")["system_role"] = "business_key"
    found = datasets(store(repository))
    load = found["rc_loan"].load
    assert (load.strategy, load.is_incremental) == ("merge", True)
    assert load.merge_key == load.delete_key == ("card_no", "loan_no")
    assert load.incremental_source is found["Loan"]
    assert (load.handles_deletes, load.keeps_history, load.system_managed) == (True, True, False)
    load = found["rc_loan_hist"].load
    assert (load.strategy, load.incremental_source) == ("historize", None)
    assert (load.handles_deletes, load.keeps_history, load.system_managed) == (False, False, True)


@pytest.mark.parametrize("handle_deletes", [True, False])
def test_only_a_merge_that_handles_deletes_needs_a_filter(store, handle_deletes):
    repository = library()
    repository.source("Loan")["increment_filter"] = "  "
    repository.dataset("rc_loan")["handle_deletes"] = handle_deletes
    expected = {"rc_loan": {"incremental.deletes_are_scoped": "high"}} if handle_deletes else {}
    assert findings(store(repository)) == expected


@pytest.mark.parametrize("handle_deletes", [True, False])
def test_only_a_merge_that_handles_deletes_needs_a_delete_key(handle_deletes):
    repository = library()
    repository.column("rc_loan", "loan_no")["system_role"] = ""
    repository.dataset("rc_loan")["handle_deletes"] = handle_deletes
    expected = {"incremental.merge_has_key": "high"}
    if handle_deletes:
        expected["incremental.deletes_have_key"] = "high"
    assert findings(repository.write_dump()) == {"rc_loan": expected}


@pytest.mark.parametrize(
    ("change", "key"),
    [
        ({"handle_deletes": True}, "deletes"),
        ({"historize": True}, "historize"),
        ({"is_system_managed": False}, "managed"),
        ({"incremental_source_id": 1}, "source"),
    ],
)
def test_a_history_table_is_only_added_to(change, key):
    repository = library()
    repository.dataset("rc_loan_hist").update(change)
    health = check_health(repository.write_dump()).datasets["model.elevata.rawcore.rc_loan_hist"]
    assert [(finding.rule, finding.key) for finding in health.findings] == [
        ("incremental.history_is_set_up", key)
    ]


MERGED = {"incremental_strategy": "merge", "incremental_source_id": 1}
REFUSED = {"incremental.strategy_is_supported": "high"}


@pytest.mark.parametrize(
    ("name", "change", "expected"),
    [
        ("rc_loan", {"incremental_source_id": None}, {"incremental.merge_has_source": "high"}),
        ("raw_loan", MERGED, {"incremental.strategy_fits_materialization": "medium"}),
        ("raw_loan", {"incremental_strategy": ""}, None),
        ("raw_loan", {"incremental_strategy": "snapshot"}, REFUSED),
        ("raw_loan", {"incremental_strategy": "append", "incremental_source_id": 1}, REFUSED),
        (
            "raw_loan",
            {"incremental_strategy": "append", "incremental_source_id": 2},
            REFUSED | {"incremental.incremental_model_filters": "medium"},
        ),
    ],
)
def test_strategies_are_judged_by_what_elevata_does_with_them(name, change, expected):
    repository = library()
    repository.dataset(name).update(change)
    assert findings(repository.write_dump()).get(name) == expected


@pytest.mark.parametrize(
    ("materialization", "reason"), [("table", "only in rawcore"), ("view", "needs a table")]
)
def test_a_merge_that_is_ignored_says_why(materialization, reason):
    repository = library()
    repository.dataset("bc_loan").update(MERGED, materialization_type=materialization)
    assert reason in datasets(repository.write_dump())["bc_loan"].load.ignored


def test_a_model_needs_an_input():
    repository = library()
    repository.add_dataset("serving", "orphan")
    assert list(findings(repository.write_dump())["orphan"]) == ["dependencies.upstream_exists"]


def test_a_merge_needs_a_source_that_is_incremental():
    repository = library()
    repository.source("Loan")["incremental"] = False
    assert list(findings(repository.write_dump())["rc_loan"]) == [
        "dependencies.merge_source_is_incremental"
    ]


@pytest.mark.parametrize(
    ("policy", "condition", "severity"),
    [
        ({"increment_interval_length": 1}, "at > {{DELTA_CUTOFF}}", None),
        ({"increment_interval_length": 0}, "at > {{DELTA_CUTOFF}}", "high"),
        ({"increment_interval_length": None}, "at > {DELTA_CUTOFF}", "high"),
        ({"active": False}, "at > {{DELTA_CUTOFF}}", "high"),
        ({"environment": "dev"}, "at > {{DELTA_CUTOFF}}", "high"),
        ({"environment": "dev"}, "at > current_date", "medium"),
    ],
)
def test_a_filter_needs_a_policy_that_looks_back_in_production(policy, condition, severity):
    repository = library()
    repository.find("source_dataset_increment_policy").update(policy)
    repository.source("Loan")["increment_filter"] = condition
    expected = {"Loan": {"incremental.source_has_policy": severity}} if severity else {}
    assert findings(repository.write_dump()) == expected


def test_only_active_inputs_are_parents(store):
    repository = library()
    repository.add_input("bc_loan", "rc_member", role="", active=False)
    repository.add_input("bc_loan", "rc_loan", role="audit_only")
    repository.add("target_dataset_input", target_dataset_id=repository.dataset("bc_loan")["id"])
    found = datasets(store(repository))
    assert [(link.dataset.name, link.role, link.active) for link in found["bc_loan"].inputs] == [
        ("rc_loan", "primary", True),
        ("bc_member", "enrichment", True),
        ("rc_member", None, False),
        ("rc_loan", "audit_only", True),
    ]
    assert names(found["bc_loan"].parents) == ["rc_loan", "bc_member"]
    assert names(found["rc_loan"].children) == ["rc_loan_hist", "bc_loan"]
    assert names(found["Member"].children) == ["stg_member"]


def test_joins_are_in_their_stated_order_and_only_where_elevata_makes_them(store):
    repository = library()
    repository.add_input("bc_loan", "rc_member", role="enrichment")
    repository.add_join("bc_loan", "rc_loan", "rc_member", join_type="CROSS", join_order=0)
    repository.add_input("rc_loan", "stg_member", role="enrichment")
    repository.add_join("rc_loan", "stg_loan", "stg_member")
    found = datasets(store(repository))
    assert [
        (join.left.dataset.name, join.right.dataset.name, join.type, join.has_predicate)
        for join in found["bc_loan"].joins
    ] == [("rc_loan", "rc_member", "cross", False), ("rc_loan", "bc_member", "left", True)]
    assert (found["open_loans"].joins, found["rc_loan"].joins) == ([], None)


@pytest.mark.parametrize(
    ("emptied", "rule"),
    [
        (["target_dataset_join_predicate"], "semantics.joins_have_predicates"),
        (["target_dataset_join_predicate", "target_dataset_join"], "semantics.inputs_are_joined"),
    ],
)
def test_two_inputs_need_a_join_with_a_predicate(emptied, rule):
    repository = library()
    for table in emptied:
        repository.rows[table].clear()
    assert findings(repository.write_dump()) == {"bc_loan": {rule: "high"}}


def test_column_lineage_follows_active_links_in_order(lintage, store):
    repository = library()
    surname = repository.column("bc_loan", "surname")
    for name, link in [("phone", {"ordinal_position": 0}), ("card_no", {"active": False})]:
        parent = repository.column("bc_member", name)["id"]
        repository.add_column_input(surname, upstream_target_column_id=parent, **link)
    repository.add_column_input(
        repository.column("raw_loan", "due_on"), source_column_id=1, active=False
    )
    path = store(repository)
    traced = lintage("lineage", path, "-f", "json").json["datasets"]
    assert traced["model.elevata.raw.raw_loan"]["columns"]["due_on"] == {
        "type": "STRING",
        "parents": [["source.elevata.desk.Lending.Loan", "due_on"]],
    }
    assert names(datasets(path)["bc_loan"].columns[-1].parents) == ["phone", "surname"]


def test_columns_named_in_joins_filters_and_expressions_are_read():
    repository = library()

    def read_by(name):
        project = trace_columns(repository.write_dump())
        [model] = [model for model in project.models if model.name == name]
        return {column for _, column in model.lineage.reads}

    assert read_by("bc_loan") == {"loan_no", "due_on", "surname", "card_no"}
    repository.add("target_dataset_join_predicate", join_id=1, right_expr_2="bc_member.phone")
    assert read_by("bc_loan") == {"loan_no", "due_on", "surname", "card_no", "phone"}

    late = repository.add_column("open_loans", "late", manual_expression="due_on < now()")
    assert read_by("open_loans") == {"loan_no", "surname", "due_on"}
    late["active"] = False
    assert read_by("open_loans") == {"loan_no", "surname"}
    repository.dataset("open_loans")["static_filter"] = "due_on is not null"
    assert read_by("open_loans") == {"loan_no", "surname", "due_on"}


def test_a_model_written_by_hand_has_approximate_lineage():
    repository = library()
    repository.dataset("bc_loan")["manual_model"] = True
    models = trace_columns(repository.write_dump()).models
    assert [model.name for model in models if model.lineage.certainty != "exact"] == ["bc_loan"]


def test_current_owners_count_with_the_primary_one_first(store):
    def day(offset):
        return (date.today() + timedelta(days=offset)).isoformat()

    repository = library()
    repository.add_owner("bc_loan", "Starts today", since=day(0))
    repository.add_owner("bc_loan", "Ends today", until=day(0))
    repository.add_owner("bc_loan", "Has left", until=day(-1))
    repository.add_owner("bc_loan", "Not yet", since=day(1))
    repository.add_owner("bc_loan", "Primary", is_primary_owner=True)
    repository.add_owner("bc_loan", "Primary")
    repository.add_owner("bc_member")
    repository.add_owner("Loan", email="desk@example.com")
    found = datasets(store(repository))
    assert {name: dataset.owners for name, dataset in found.items() if dataset.owners} == {
        "bc_loan": ["Primary", "Starts today", "Ends today"],
        "Loan": ["desk@example.com"],
    }


def test_lint_scores_owners_who_are_current_and_skips_tests():
    repository = library()
    repository.add_owner("bc_member", "Ana")
    repository.add_owner("bc_loan", "Bo", until="2020-01-01")
    evaluations = lint_project(repository.write_sqlite()).evaluations.values()
    results = {evaluation.subject.name: evaluation.results for evaluation in evaluations}
    assert results["bc_member"]["ownership.has_owner"].status == "OK"
    assert results["bc_loan"]["ownership.has_owner"].status == "WARN"
    assert "tests.has_tests" not in results["bc_loan"]


def test_two_core_entities_on_one_key():
    repository = library()
    entity = {"biz_entity_role": "core_entity", "biz_grain_note": "One row for each card."}
    repository.dataset("bc_member").update(entity)
    repository.add_dataset("bizcore", "bc_reader", ["card_no"], "rc_member", **entity)
    health = check_health(repository.write_dump()).datasets["model.elevata.bizcore.bc_reader"]
    [rival] = health.findings
    assert "claims the same business key" in rival.message


def test_the_pepper_is_never_read(store):
    assert PEPPER in json.dumps(library().dump())
    subjects = load_project(store(library())).subjects.values()
    held = [
        (subject.items(), subject.raw, [column.items() for column in subject.columns])
        for subject in subjects
    ]
    assert "loan_key" in repr(held)
    assert PEPPER not in repr(held)


def test_release_1_0_is_read(store):
    repository = library()
    repository.add_owner("bc_loan", "Ana")
    repository.add_owner("Loan", "Bo")
    path = store(repository.as_release_1_0())
    found = datasets(path)
    assert (found["bc_loan"].owners, found["Loan"].owners) == (["Ana"], ["Bo"])
    assert found["rc_loan_hist"].load.strategy == "historize"
    assert findings(path) == {}


@pytest.mark.parametrize("sign", ["recent columns", "made by hand", "another history table"])
def test_a_full_load_named_like_a_history_table_is_not_always_one(sign):
    repository = library()
    if sign != "recent columns":
        repository.as_release_1_0()
    if sign == "another history table":
        repository.dataset("rc_member")["incremental_strategy"] = "historize"
    repository.dataset("rc_loan_hist").update(
        incremental_strategy="full", is_system_managed=sign != "made by hand"
    )
    found = findings(repository.write_dump())
    assert found["rc_loan_hist"] == {"incremental.history_name_is_earned": "low"}


def test_in_release_1_0_only_rawcore_has_history_tables():
    repository = library().as_release_1_0()
    repository.add_dataset("raw", "raw_member_hist", reads="Member", is_system_managed=True)
    assert datasets(repository.write_dump())["raw_member_hist"].load.strategy == "full"


def test_a_release_before_1_0_is_refused(lintage, store):
    repository = library()
    repository.drop_column("target_dataset", "query_root_id")
    lintage("health", store(repository)).refused("1.0 or later", "target_dataset", "query_root")


def test_a_database_that_lacks_a_table_is_refused(lintage):
    repository = library()
    del repository.columns["target_dataset_join"]
    lintage("health", repository.write_sqlite()).refused("1.0 or later", "target_dataset_join")


def test_a_row_that_refers_to_nothing_is_refused(lintage, store):
    repository = library()
    repository.dataset("rc_loan")["incremental_source_id"] = 404
    lintage("health", store(repository)).refused("id 404", "not there")


def test_a_value_of_the_wrong_type_is_named(lintage, store):
    repository = library()
    repository.dataset("rc_loan")["target_dataset_name"] = None
    lintage("health", store(repository)).refused(
        "table target_dataset", "target_dataset_name in the row with id 3"
    )


def test_a_row_of_a_dump_that_lacks_a_field_is_refused(lintage):
    objects = library().dump()
    [schema, *_] = [entry for entry in objects if entry["model"] == "metadata.targetschema"]
    del schema["fields"]["short_name"]
    Path("dump.json").write_text(json.dumps(objects))
    lintage("health", "dump.json").refused("dump.json", "target_schema", "short_name")


def test_two_rows_with_one_id_are_refused(lintage, store):
    repository = library()
    repository.add("system", id=1, short_name="twin")
    lintage("health", store(repository)).refused("table system", "two rows have the id 1")


def test_files_that_are_not_repositories(lintage):
    with closing(sqlite3.connect("other.db")) as connection:
        connection.execute("create table t (a)")
    lintage("health", "other.db").refused("not an elevata repository")
    for path in map(Path, [library().write_sqlite(), library().write_dump()]):
        path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
        lintage("health", path).refused(path.name)
    Path("empty.json").write_text("[]")
    lintage("health", "empty.json").refused("not an elevata dump")


def test_a_database_is_read_under_any_name_and_left_as_it_was(lintage, tmp_path):
    path = Path(library().write_sqlite("copy of #1?.db"))
    before = path.read_bytes()
    assert lintage("health", path).code == lintage("health", f"sqlite:///{path}").code == 0
    assert (path.read_bytes(), names(tmp_path.iterdir())) == (before, [path.name])


def test_a_url_of_another_engine_is_refused_without_its_password(lintage):
    run = lintage("health", "mysql://ana:hidden-word@/metadata")
    run.refused("postgresql://", "mysql://")
    assert "hidden-word" not in run.err


@pytest.mark.slow
@pytest.mark.parametrize("password", [PASSWORD, "wrong-word", "wrong%word"])
def test_a_password_is_never_printed(lintage, postgres, password):
    run = lintage("health", postgres.replace(PASSWORD, password))
    run.refused("127.0.0.1")
    assert password not in run.err
