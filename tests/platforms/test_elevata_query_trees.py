"""Query trees in elevata repositories that are built here."""

import pytest

from lintage import check_health
from tests.elevata import Repository, library

SELECT, AGGREGATE, WINDOW, UNION = 1, 2, 3, 4


def library_with_tree():
    """On bc_loan: a select, under an aggregate, under a window, under a union."""
    repository = library()
    add, dataset = repository.add, repository.dataset("bc_loan")
    dataset.update(query_root_id=SELECT, query_head_id=UNION)
    for kind in ("select", "aggregate", "window", "union"):
        add("query_node", target_dataset_id=dataset["id"], node_type=kind, name=f"the {kind}")
    add("query_select_node", node_id=SELECT)

    add("query_aggregate_node", node_id=AGGREGATE, input_node_id=SELECT)
    add("query_aggregate_node_group_key", aggregate_node_id=1, input_column_name="surname")
    add("query_aggregate_measure", aggregate_node_id=1, output_name="loans", function="count")

    add("query_window_node", node_id=WINDOW, input_node_id=AGGREGATE)
    add("order_by_item", order_by_id=1, input_column_name="loans")
    add("partition_by_item", partition_by_id=1, input_column_name="surname")
    over = {"window_node_id": 1, "order_by_id": 1}
    add("query_window_column", output_name="place", function="rank", partition_by_id=1, **over)
    add("query_window_column", output_name="previous", function="LAG", **over)
    add("query_window_column", output_name="unused", function="NOPE", active=False, **over)
    offset = {"ordinal_position": 2, "arg_type": "int", "int_value": 1}
    add("query_window_column_arg", window_column_id=2, **offset)
    add("query_window_column_arg", window_column_id=2, column_name="loans")
    add("query_window_column_arg", window_column_id=2, ordinal_position=3, arg_type="str")

    add("query_union_node", node_id=UNION)
    add("query_union_output_column", union_node_id=1, output_name="n")
    add("query_union_branch", union_node_id=1, input_node_id=WINDOW)
    add("query_union_branch_mapping", branch_id=1, output_column_id=1, input_column_name="place")
    return repository


def messages(path):
    return {
        health.subject.name: [finding.message for finding in health.findings]
        for health in check_health(path).datasets.values()
        if health.findings
    }


@pytest.mark.parametrize("write", [Repository.write_sqlite, Repository.write_dump])
def test_a_sound_tree_has_no_finding_in_any_release(write):
    assert messages(write(library_with_tree())) == {}
    assert messages(write(library_with_tree().as_release_1_0())) == {}


@pytest.mark.slow
def test_a_tree_is_read_from_postgres(postgres):
    repository = library_with_tree()
    repository.find("query_union_branch_mapping")["input_column_name"] = "x"
    [message] = messages(repository.write_postgres(postgres))["bc_loan"]
    assert "unknown column 'x'" in message


@pytest.mark.parametrize(
    ("table", "change", "words"),
    [
        ("query_select_node", None, "'the select' has no definition"),
        ("query_node", {"node_type": "UNION", "name": ""}, "union '#1' has no definition"),
        ("query_node", {"target_dataset_id": 1}, "another dataset"),
        ("query_aggregate_node", {"input_node_id": WINDOW}, "is in a cycle"),
        ("query_aggregate_node", {"input_node_id": None}, "has no input"),
        ("query_aggregate_node_group_key", None, "has no group key"),
        ("query_aggregate_node_group_key", {"input_column_name": "x"}, "unknown column 'x'"),
        ("query_aggregate_node_group_key", {"output_name": "Loans"}, "repeats the output"),
        ("query_aggregate_measure", None, "has no measure"),
        ("query_aggregate_measure", {"function": "SUM"}, "wrong arguments"),
        ("query_aggregate_measure", {"input_column_name": "x"}, "unknown column 'x'"),
        ("query_aggregate_measure", {"order_by_id": 2}, "empty ordering"),
        ("query_window_column", {"function": "NTILE"}, "wrong arguments"),
        ("query_window_column", {"function": "NOPE"}, "no known function"),
        ("query_window_column", {"order_by_id": None}, "no ordering"),
        ("query_window_column_arg", {"int_value": -1}, "LAG the wrong arguments"),
        ("order_by_item", None, "empty ordering"),
        ("partition_by_item", {"input_column_name": "x"}, "unknown column 'x'"),
        ("query_union_branch_mapping", None, "maps 'n' 0 times"),
        ("query_union_branch_mapping", {"input_column_name": "unused"}, "unknown column 'unused'"),
    ],
)
def test_query_trees_are_checked_from_the_head_down(table, change, words):
    """The change is to the table's first row. None deletes that row."""
    repository = library_with_tree()
    if change is None:
        del repository.rows[table][0]
    else:
        repository.rows[table][0].update(change)
    found = messages(repository.write_sqlite())
    assert list(found) == ["bc_loan"]
    assert words in found["bc_loan"][0]


def test_a_global_aggregate_needs_no_group_key():
    repository = library_with_tree()
    repository.dataset("bc_loan")["query_head_id"] = AGGREGATE
    repository.find("query_aggregate_node")["mode"] = "global"
    repository.rows["query_aggregate_node_group_key"].clear()
    assert messages(repository.write_dump()) == {}


def test_a_tree_with_no_head_is_checked_from_its_root():
    repository = library_with_tree()
    repository.dataset("bc_loan")["query_head_id"] = None
    repository.rows["query_select_node"].clear()
    [message] = messages(repository.write_dump())["bc_loan"]
    assert "has no definition" in message
