"""Building small elevata repositories, as SQLite, as a dump or in PostgreSQL.

A row is a plain dict, which a test may change before it writes the repository.
"""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import psycopg

PEPPER = "hush-7391"

_DESCRIBED_COLUMN = {"ordinal_position": 0, "description": "", "datatype": "STRING"}
_OWNERSHIP = {"person_id": None, "is_primary_owner": False, "since": None, "until": None}
_AGGREGATED = {"aggregate_node_id": None, "input_column_name": "", "output_name": ""}

# Each table's columns after `id`, with the value that a new row starts with.
TABLES = {
    "system": {"short_name": ""},
    "source_dataset": {
        "source_system_id": None,
        "schema_name": None,
        "source_dataset_name": "",
        "description": "",
        "integrate": True,
        "incremental": False,
        "increment_filter": None,
        "active": True,
    },
    "source_column": {
        "source_dataset_id": None,
        "source_column_name": "",
        **_DESCRIBED_COLUMN,
        "pii_level": "none",
        "primary_key_column": False,
        "json_path": None,
    },
    "source_dataset_increment_policy": {
        "source_dataset_id": None,
        "environment": "prod",
        "increment_interval_length": 2,
        "active": True,
    },
    "target_schema": {
        "short_name": "",
        "database_name": "depot",
        "schema_name": "",
        "default_materialization_type": "table",
    },
    "target_dataset": {
        "target_schema_id": None,
        "target_dataset_name": "",
        "description": "",
        "materialization_type": None,
        "incremental_strategy": "full",
        "incremental_source_id": None,
        "handle_deletes": True,
        "historize": True,
        "biz_entity_role": None,
        "biz_grain_note": None,
        "query_root_id": None,
        "query_head_id": None,
        "manual_model": False,
        "is_system_managed": False,
        "sensitivity": "internal",
        "static_filter": None,
        "active": True,
    },
    "target_column": {
        "target_dataset_id": None,
        "target_column_name": "",
        **_DESCRIBED_COLUMN,
        "pii_level": "none",
        "system_role": "",
        "manual_expression": None,
        "surrogate_expression": None,
        "active": True,
    },
    "target_dataset_input": {
        "target_dataset_id": None,
        "source_dataset_id": None,
        "upstream_target_dataset_id": None,
        "role": "primary",
        "active": True,
    },
    "target_column_input": {
        "target_column_id": None,
        "source_column_id": None,
        "upstream_target_column_id": None,
        "ordinal_position": 1,
        "active": True,
    },
    "target_dataset_join": {
        "target_dataset_id": None,
        "left_input_id": None,
        "right_input_id": None,
        "join_type": "left",
        "join_order": 1,
    },
    "target_dataset_join_predicate": {
        "join_id": None,
        "left_expr": "",
        "right_expr": None,
        "right_expr_2": None,
    },
    "person": {"name": "", "email": ""},
    "target_dataset_ownership": {"target_dataset_id": None, **_OWNERSHIP},
    "source_dataset_ownership": {"source_dataset_id": None, **_OWNERSHIP},
    "query_node": {"target_dataset_id": None, "node_type": "select", "name": ""},
    "query_select_node": {"node_id": None},
    "query_aggregate_node": {"node_id": None, "input_node_id": None, "mode": "grouped"},
    "query_aggregate_node_group_key": _AGGREGATED,
    "query_aggregate_measure": {**_AGGREGATED, "function": "", "order_by_id": None},
    "query_union_node": {"node_id": None},
    "query_union_output_column": {"union_node_id": None, "output_name": ""},
    "query_union_branch": {"union_node_id": None, "input_node_id": None},
    "query_union_branch_mapping": {
        "branch_id": None,
        "output_column_id": None,
        "input_column_name": "",
    },
    "query_window_node": {"node_id": None, "input_node_id": None},
    "query_window_column": {
        "window_node_id": None,
        "output_name": "",
        "function": "",
        "order_by_id": None,
        "partition_by_id": None,
        "active": True,
    },
    "query_window_column_arg": {
        "window_column_id": None,
        "ordinal_position": 1,
        "arg_type": "column",
        "column_name": None,
        "int_value": None,
    },
    "order_by_item": {"order_by_id": None, "input_column_name": ""},
    "partition_by_item": {"partition_by_id": None, "input_column_name": ""},
}
_RENAMED_SINCE_1_0 = [
    "target_dataset_join",
    "target_dataset_join_predicate",
    "target_dataset_ownership",
    "source_dataset_ownership",
]


class Repository:
    """It starts with the five usual layers, and one source system."""

    def __init__(self):
        self.columns = {table: {"id": 0, **columns} for table, columns in TABLES.items()}
        self.rows = {table: [] for table in TABLES}
        self._names_in_database = {}
        self.add("system", short_name="desk")
        for name in ("raw", "stage", "rawcore", "bizcore", "serving"):
            self.add_layer(name, "view" if name in ("stage", "serving") else "table")

    def add(self, table, **values):
        assert values.keys() <= self.columns[table].keys()
        row = self.columns[table] | {"id": len(self.rows[table]) + 1} | values
        self.rows[table].append(row)
        return row

    def find(self, table, **values):
        """The one row that has these values."""
        [row] = [row for row in self.rows[table] if values.items() <= row.items()]
        return row

    def source(self, name):
        return self.find("source_dataset", source_dataset_name=name)

    def dataset(self, name):
        return self.find("target_dataset", target_dataset_name=name)

    def column(self, dataset, name):
        owner = self.dataset(dataset)["id"]
        return self.find("target_column", target_dataset_id=owner, target_column_name=name)

    def input(self, dataset, upstream):
        return self.find(
            "target_dataset_input",
            target_dataset_id=self.dataset(dataset)["id"],
            upstream_target_dataset_id=self.dataset(upstream)["id"],
        )

    def add_layer(self, name, materialization):
        values = {"schema_name": f"dw_{name}", "default_materialization_type": materialization}
        return self.add("target_schema", short_name=name, **values)

    def add_source(self, name, columns, **values):
        """Its first column is its primary key."""
        source = self.add("source_dataset", source_system_id=1, source_dataset_name=name, **values)
        for position, column in enumerate(columns, 1):
            self.add(
                "source_column",
                source_dataset_id=source["id"],
                source_column_name=column,
                ordinal_position=position,
                primary_key_column=position == 1,
            )
        return source

    def add_dataset(self, layer, name, columns=(), reads=None, key=(), **values):
        """Each of its columns is a copy of the one of that name in what it `reads`."""
        schema = self.find("target_schema", short_name=layer)["id"]
        dataset = self.add(
            "target_dataset", target_schema_id=schema, target_dataset_name=name, **values
        )
        if reads:
            self.add_input(name, reads)
        for column in columns:
            role = "business_key" if column in key else ""
            self.add_column(name, column, copied_from=reads, system_role=role)
        return dataset

    def add_input(self, dataset, upstream, **values):
        if self._is_source(upstream):
            values["source_dataset_id"] = self.source(upstream)["id"]
        else:
            values["upstream_target_dataset_id"] = self.dataset(upstream)["id"]
        owner = self.dataset(dataset)["id"]
        return self.add("target_dataset_input", target_dataset_id=owner, **values)

    def add_column(self, dataset, name, copied_from=None, **values):
        column = self.add(
            "target_column",
            target_dataset_id=self.dataset(dataset)["id"],
            target_column_name=name,
            ordinal_position=len(self.rows["target_column"]) + 1,
            **values,
        )
        if copied_from and self._is_source(copied_from):
            source = self.source(copied_from)["id"]
            parent = self.find("source_column", source_dataset_id=source, source_column_name=name)
            self.add_column_input(column, source_column_id=parent["id"])
        elif copied_from:
            parent = self.column(copied_from, name)
            self.add_column_input(column, upstream_target_column_id=parent["id"])
        return column

    def add_column_input(self, column, **values):
        return self.add("target_column_input", target_column_id=column["id"], **values)

    def add_join(self, dataset, left, right, on=None, **values):
        join = self.add(
            "target_dataset_join",
            target_dataset_id=self.dataset(dataset)["id"],
            left_input_id=self.input(dataset, left)["id"],
            right_input_id=self.input(dataset, right)["id"],
            **values,
        )
        if on:
            sides = {"left_expr": f"{left}.{on}", "right_expr": f"{right}.{on}"}
            self.add("target_dataset_join_predicate", join_id=join["id"], **sides)
        return join

    def add_owner(self, dataset, name="", email="", **values):
        values["person_id"] = self.add("person", name=name, email=email)["id"]
        if self._is_source(dataset):
            owned = self.source(dataset)["id"]
            return self.add("source_dataset_ownership", source_dataset_id=owned, **values)
        owned = self.dataset(dataset)["id"]
        return self.add("target_dataset_ownership", target_dataset_id=owned, **values)

    def drop_column(self, table, column):
        del self.columns[table][column]

    def as_release_1_0(self):
        """Undo what later releases of elevata changed."""
        self._names_in_database = {
            table: f"metadata_{table.replace('_', '')}" for table in _RENAMED_SINCE_1_0
        }
        self.drop_column("source_column", "json_path")
        self.drop_column("query_union_output_column", "output_name")
        self.columns["query_union_output_column"]["name"] = ""
        for row in self.rows["query_union_output_column"]:
            row["name"] = row["output_name"]
        for row in self.rows["target_dataset"]:
            if row["incremental_strategy"] == "historize":
                row["incremental_strategy"] = "full"
        return self

    def dump(self):
        """The objects that Django's `dumpdata` would give."""
        objects = []
        for table, columns in self.columns.items():
            for row in reversed(self.rows[table]):
                fields = {name.removesuffix("_id"): row[name] for name in columns}
                key = fields.pop("id")
                objects.append({"model": model_in_dump(table), "pk": key, "fields": fields})
        return objects

    def write_dump(self, path="metadata.json"):
        Path(path).write_text(json.dumps(self.dump()))
        return path

    def write_sqlite(self, path="metadata.sqlite3"):
        with closing(sqlite3.connect(path)) as connection, connection:
            connection.execute("begin")
            self._fill(connection, "?")
        return path

    def write_postgres(self, url):
        with psycopg.connect(url) as connection:
            self._fill(connection, "%s")
        return url

    def _fill(self, connection, placeholder):
        for table, columns in self.columns.items():
            name = self._names_in_database.get(table, table)
            declared = ", ".join(
                f'"{column}" {_sql_type(column, default)}' for column, default in columns.items()
            )
            connection.execute(f'drop table if exists "{name}"')
            connection.execute(f'create table "{name}" ({declared})')
            insert = f'insert into "{name}" values ({", ".join([placeholder] * len(columns))})'
            # Last first, so that a reader cannot rely on the order of storage.
            for row in reversed(self.rows[table]):
                connection.execute(insert, [row[column] for column in columns])

    def _is_source(self, name):
        return any(row["source_dataset_name"] == name for row in self.rows["source_dataset"])


def model_in_dump(table):
    if table == "query_aggregate_node_group_key":
        return "metadata.queryaggregategroupkey"
    return f"metadata.{table.replace('_', '')}"


def _sql_type(column, default):
    if isinstance(default, bool):
        return "boolean"
    if isinstance(default, int) or column.endswith("_id") or column == "int_value":
        return "integer"
    return "date" if column in ("since", "until") else "text"


def library():
    """A sound repository of a lending library: loans are merged, and members reloaded in full."""
    repository = Repository()
    loan, member = ["loan_no", "card_no", "due_on"], ["card_no", "surname", "phone"]
    loans = repository.add_source(
        "Loan",
        loan,
        schema_name="Lending",
        incremental=True,
        increment_filter="changed_at >= {{DELTA_CUTOFF}}",
    )
    repository.add("source_dataset_increment_policy", source_dataset_id=loans["id"])
    repository.add_source("Member", member)

    add = repository.add_dataset
    add("raw", "raw_loan", loan, "Loan", ["loan_no"], historize=False)
    add("stage", "stg_loan", loan, "raw_loan", ["loan_no"], historize=False)
    merged = {"incremental_strategy": "merge", "incremental_source_id": loans["id"]}
    add("rawcore", "rc_loan", loan, "stg_loan", ["loan_no"], **merged)
    hashing = f"sha256(loan_no || '{PEPPER}')"
    repository.add_column(
        "rc_loan", "loan_key", system_role="surrogate_key", surrogate_expression=hashing
    )
    history = {"historize": False, "handle_deletes": False, "is_system_managed": True}
    add("rawcore", "rc_loan_hist", loan, "rc_loan", incremental_strategy="historize", **history)
    add("stage", "stg_member", member, "Member", ["card_no"], historize=False)
    add("rawcore", "rc_member", member, "stg_member", ["card_no"], historize=False)

    dimension = {"biz_entity_role": "dimension", "biz_grain_note": "One row for each card."}
    add("bizcore", "bc_member", member, "rc_member", **dimension)
    fact = {"biz_entity_role": "fact", "biz_grain_note": "One row for each loan."}
    add("bizcore", "bc_loan", ["loan_no", "due_on"], "rc_loan", **fact)
    repository.add_input("bc_loan", "bc_member", role="enrichment")
    repository.add_column("bc_loan", "surname", copied_from="bc_member")
    repository.add_join("bc_loan", "rc_loan", "bc_member", on="card_no")
    add("serving", "open_loans", ["loan_no", "surname"], "bc_loan")
    return repository


def faulty_library():
    """The same, with a merge that cannot run and three datasets that lie on cycles."""
    repository = library()
    repository.dataset("rc_loan").update(materialization_type="view", incremental_source_id=None)
    for name in ("bc_cycle_a", "bc_cycle_b", "bc_cycle_self"):
        repository.add_dataset("bizcore", name, biz_entity_role="reference")
    repository.add_input("bc_cycle_a", "bc_cycle_b")
    repository.add_input("bc_cycle_b", "bc_cycle_a")
    repository.add_input("bc_cycle_self", "bc_cycle_self")
    return repository
