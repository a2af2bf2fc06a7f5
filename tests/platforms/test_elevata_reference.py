"""The elevata reader, on repositories that elevata itself wrote."""

import csv
import json
import shutil
import sqlite3
from contextlib import closing

import psycopg
import pytest

from lintage import check_health, load_project
from tests.elevata import TABLES
from tests.support import shared

# A phrase of each planted fault, and the rule and words that report it. The first match counts.
REASONS = {
    "merge strategy on a dataset overridden": ("strategy_fits_materialization", "view"),
    "handle_deletes is on and no column": ("deletes_have_key", "delete key"),
    "although the layer default": ("matches_layer_default", "table"),
    "dimension with no business key": ("dimension_has_key", "business key"),
    "increment polic": ("source_has_policy", "'prod'"),
    "merge with no incremental_source": ("merge_has_source", "incremental source"),
    "merge with no business key": ("merge_has_key", "no key"),
    "key column is inactive": ("merge_key_columns_exist", "inactive"),
    "no delete SQL": ("deletes_are_scoped", "no increment filter"),
    "append strategy on a stage": ("strategy_fits_materialization", "append"),
    "snapshot strategy and an incremental_source": ("load_fits_layer", "incremental source"),
    "merge strategy on a serving": ("serving_does_not_merge", "serving"),
    "materialized as a table": ("serving_is_not_stored", "table"),
    "copies its view": ("business_is_not_staged", "stage"),
    "append load on top": ("append_reads_only_new_rows", "rc_aw_department"),
    "no biz_entity_role": ("has_known_role", "no role"),
    "not one of the four": ("has_known_role", "unknown"),
    "set on a dataset outside": ("role_is_in_business_layer", "bizcore"),
    "no grain note": ("core_entity_has_grain", "no grain"),
    "no key column to hold": ("core_entity_has_grain", "no business key"),
    "no primary input": ("enrichment_has_primary", "primary"),
    "inner-joined": ("enrichment_keeps_primary_rows", "inner"),
    "primary input is a fact": ("dimension_is_not_built_from_fact", "bc_fact_sales"),
    "not one of the inputs": ("columns_come_from_inputs", "not an input"),
    "is not incremental": ("merge_source_is_incremental", "not incremental"),
    "is an external_passthrough": ("merge_upstream_is_loaded", "passthrough"),
    "overridden to external_passthrough": ("matches_layer_default", "passthrough"),
    "reads bc_cycle_b": ("has_no_cycle", "bc_cycle_a -> bc_cycle_b -> bc_cycle_a"),
    "reads bc_cycle_a": ("has_no_cycle", "bc_cycle_b -> bc_cycle_a -> bc_cycle_b"),
    "reads itself": ("has_no_cycle", "bc_cycle_self -> bc_cycle_self"),
    "input link is inactive": ("upstream_exists", "inactive"),
    " is inactive": ("upstream_is_active", "inactive"),
    "no input at all": ("upstream_exists", "no input"),
    "against the layer order": ("follows_layer_order", "serving"),
    "outside rawcore": ("history_is_set_up", "rawcore"),
    "does not end in _hist": ("history_is_set_up", "_hist"),
    "itself set to historize": ("history_is_set_up", "itself"),
    "handle_deletes on a history": ("history_is_set_up", "deletes"),
    "not system-managed": ("history_is_set_up", "system-managed"),
    "incremental_source set on a history": ("history_is_set_up", "incremental source"),
    "name ends in _hist": ("history_name_is_earned", "full"),
    "and no join": ("inputs_are_joined", "no join between"),
    "with no predicate": ("joins_have_predicates", "no predicate"),
    "cross join": ("joins_have_predicates", "cross"),
    "not yet joined": ("inputs_are_joined", "not yet joined"),
    "is in no join": ("inputs_are_joined", "is in no join"),
    "quote characters": ("serving_names_are_safe", "quote"),
    "a space": ("serving_names_are_safe", "space"),
    "is blank": ("serving_names_are_safe", "blank"),
    "a tab": ("serving_names_are_safe", "tab"),
    "backticks": ("serving_names_are_safe", "backtick"),
    "repeats another": ("serving_names_are_safe", "repeats"),
    "over 127": ("serving_names_are_short", "127"),
    "over 63": ("serving_names_are_short", "63"),
    "query tree on a rawcore": ("query_tree_is_in_place", "rawcore"),
    "no measure": ("query_tree_is_complete", "no measure"),
}


def copy_to_postgres(path, url):
    types = {"bool": "boolean", "integer": "bigint", "bigint": "bigint", "date": "date"}
    with closing(sqlite3.connect(path)) as source, psycopg.connect(url) as target:
        for (table,) in source.execute("select name from sqlite_master where type = 'table'"):
            columns = [
                f'"{name}" {types.get((kind.lower().split() or [""])[0], "text")}'
                for _, name, kind, *_ in source.execute(f'pragma table_info("{table}")')
            ]
            target.execute(f'create table "{table}" ({", ".join(columns)})')
            with target.cursor().copy(f'copy "{table}" from stdin') as copy:
                for row in source.execute(f'select * from "{table}" order by 1 desc'):
                    copy.write_row(row)
    return url


def edited(name, script):
    path = shutil.copyfile(shared("elevata", f"{name}.sqlite3"), "copy of #1?.db")
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)
    return path


def findings(path):
    datasets = check_health(path).datasets.values()
    return {it.subject.display_name: it.findings for it in datasets if it.findings}


@pytest.mark.parametrize(
    "container", ["sqlite3", "json", pytest.param("url", marks=pytest.mark.slow)]
)
def test_every_planted_fault_is_found_for_its_reason(container, request):
    if container == "url":
        path = copy_to_postgres(edited("broken", ""), request.getfixturevalue("postgres"))
    else:
        path = shared("elevata", f"broken.{container}")
    health = {it.subject.display_name: it for it in check_health(path).datasets.values()}
    with shared("elevata/faults.tsv").open() as file:
        faults = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    assert len(faults) == 62
    for fault in faults:
        found = health[fault["dataset"].removeprefix("source:")]
        rule, words = next(it for key, it in REASONS.items() if key in fault["planted_fault"])
        assert any(it.rule.endswith(f".{rule}") and words in it.message for it in found.findings), (
            fault
        )
        assert fault["elevata_level"] != "error" or found.level == "error", fault
    planted = {fault["dataset"].removeprefix("source:") for fault in faults}
    others = {name for name, it in health.items() if it.findings} - planted
    assert others == {"raw_aw_address", "rc_aw_salesorderheader_hist"}  # Each reads a faulty one.
    assert repr(findings(path)) == repr(findings(shared("elevata/broken.sqlite3")))


@pytest.mark.parametrize("name", ["healthy.sqlite3", "healthy.json", "ui-defaults.sqlite3"])
def test_sound_repositories_have_no_finding(lintage, name):
    run = lintage("health", shared("elevata", name))
    assert (run.code, run.out) == (0, "All 47 datasets are healthy.\n")


@pytest.mark.parametrize("container", ["sqlite3", "json"])
def test_the_pepper_is_never_read(container):
    dump = json.loads(shared("elevata/healthy.json").read_text())
    expressions = {row["fields"].get("surrogate_expression") for row in dump} - {None, ""}
    subjects = load_project(shared("elevata", f"healthy.{container}")).subjects.values()
    held = repr([(it.items(), it.raw, [c.items() for c in it.columns]) for it in subjects])
    assert expressions
    assert not any(repr(expression)[1:-1] in held for expression in expressions)


def test_elevata_1_0_is_read_and_older_is_refused(lintage):
    as_in_1_0 = """
        alter table target_dataset_join rename to metadata_targetdatasetjoin;
        alter table target_dataset_join_predicate rename to metadata_targetdatasetjoinpredicate;
        alter table target_dataset_ownership rename to metadata_targetdatasetownership;
        alter table source_dataset_ownership rename to metadata_sourcedatasetownership;
        alter table source_column drop json_path;
        alter table query_union_output_column rename output_name to name;
        update target_dataset set incremental_strategy = 'full'
            where incremental_strategy = 'historize';
    """
    assert findings(edited("healthy", as_in_1_0)) == {}
    older = "alter table target_dataset rename query_root_id to other"
    lintage("health", edited("healthy", older)).refused("1.0 or later")


def test_the_builder_writes_only_columns_that_elevata_has():
    with closing(sqlite3.connect(edited("healthy", ""))) as connection:
        for table, columns in TABLES.items():
            real = {name for _, name, *_ in connection.execute(f'pragma table_info("{table}")')}
            assert columns.keys() <= real, table
