"""What is known of a parent while a model is rendered and traced."""

from msgspec import Struct

# What dbt puts before the name of an ephemeral model, which it pastes in as a CTE.
EPHEMERAL = "__dbt__cte__"


class Parent(Struct, frozen=True):
    """With `complete`, these are all of its columns, in order. Otherwise they are some, or none."""

    unique_id: str
    database: str | None
    schema: str | None
    identifier: str
    # As dbt writes it into SQL. An ephemeral model has none.
    relation_name: str | None
    columns: tuple[tuple[str, str | None], ...]
    complete: bool


class Rendered(Struct, frozen=True):
    """`doubt` says why the SQL may differ from dbt's or, where there is no SQL, why not."""

    sql: str | None
    doubt: str | None = None
