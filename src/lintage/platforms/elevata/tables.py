"""The tables and columns that are read. Nothing else is fetched.

That leaves out `surrogate_expression`, which holds the hashing pepper, and Django's users.
"""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar, TypeVar

from msgspec import Struct


class Row(Struct, array_like=True, gc=False):
    table: ClassVar[str]

    id: int


R = TypeVar("R", bound=Row)
# Gives a table's rows, each with its values in the order of the struct's fields.
Fetch = Callable[[type[Row]], Sequence[Sequence[Any]]]
# Columns that had another name in elevata 1.0.
OLD_COLUMNS = {"output_name": "name"}


class System(Row):
    table = "system"
    short_name: str


class Schema(Row):
    table = "target_schema"
    short_name: str
    database_name: str | None
    schema_name: str | None
    default_materialization_type: str | None


class SourceDataset(Row):
    table = "source_dataset"
    source_system_id: int
    schema_name: str | None
    source_dataset_name: str
    description: str | None
    integrate: bool
    incremental: bool
    increment_filter: str | None
    active: bool


class SourceColumn(Row):
    table = "source_column"
    source_dataset_id: int
    source_column_name: str
    ordinal_position: int
    description: str | None
    datatype: str | None
    pii_level: str | None
    primary_key_column: bool


class JsonPath(Row):
    table = "source_column"
    json_path: str | None


class Policy(Row):
    table = "source_dataset_increment_policy"
    source_dataset_id: int
    environment: str
    increment_interval_length: int | None
    active: bool


class TargetDataset(Row):
    table = "target_dataset"
    target_schema_id: int
    target_dataset_name: str
    description: str | None
    materialization_type: str | None
    incremental_strategy: str | None
    incremental_source_id: int | None
    handle_deletes: bool
    historize: bool
    biz_entity_role: str | None
    biz_grain_note: str | None
    query_root_id: int | None
    query_head_id: int | None
    manual_model: bool
    is_system_managed: bool
    sensitivity: str | None
    static_filter: str | None
    active: bool


class TargetColumn(Row):
    table = "target_column"
    target_dataset_id: int
    target_column_name: str
    ordinal_position: int
    description: str | None
    datatype: str | None
    pii_level: str | None
    system_role: str | None
    manual_expression: str | None
    active: bool


class DatasetInput(Row):
    table = "target_dataset_input"
    target_dataset_id: int
    source_dataset_id: int | None
    upstream_target_dataset_id: int | None
    role: str | None
    active: bool


class ColumnInput(Row):
    table = "target_column_input"
    target_column_id: int
    source_column_id: int | None
    upstream_target_column_id: int | None
    ordinal_position: int
    active: bool


class Join(Row):
    table = "target_dataset_join"
    target_dataset_id: int
    left_input_id: int
    right_input_id: int
    join_type: str
    join_order: int


class JoinPredicate(Row):
    table = "target_dataset_join_predicate"
    join_id: int
    left_expr: str | None
    right_expr: str | None
    right_expr_2: str | None


class Person(Row):
    table = "person"
    name: str | None
    email: str | None


class Ownership(Row):
    person_id: int
    is_primary_owner: bool
    since: Any
    until: Any


class TargetOwnership(Ownership):
    table = "target_dataset_ownership"
    target_dataset_id: int


class SourceOwnership(Ownership):
    table = "source_dataset_ownership"
    source_dataset_id: int
