"""The stand-ins for dbt's own macros."""

import duckdb
import psycopg
import pytest
import sqlglot

from lintage import load_project, trace_columns
from lintage.lineage.inputs import Parent
from lintage.platforms.dbt.jinja.builtin import builtin_macros
from lintage.platforms.dbt.jinja.builtin.spellings import EXPRESSIONS, WORDS
from lintage.platforms.dbt.jinja.facts import Facts
from lintage.platforms.dbt.jinja.inputs import Library, Node, Variables
from lintage.platforms.dbt.jinja.renderer import Renderer
from tests.support import dbt, write

# The sqlglot dialect of each adapter.
DIALECTS = {
    **{name: name for name in ("duckdb", "postgres", "redshift", "snowflake", "bigquery")},
    **{name: name for name in ("spark", "databricks", "trino", "athena", "fabric")},
    "sqlserver": "tsql",
}
PARTS = ("year", "quarter", "month", "week", "day", "hour", "minute", "second", "millisecond")
TYPES = ("string", "float", "numeric", "bigint", "int")

# The rows cross the end of a year, of a week and of a second, forwards and backwards.
EVENTS = """
select id, label, flag, cast(began as timestamp) as began, cast(ended as timestamp) as ended
from (values
    (1, 'a-b-c', true, '2023-12-31 23:59:59.900', '2024-01-01 00:00:00.100'),
    (2, 'de-f', false, '2024-02-29 12:30:00', '2021-07-04 01:02:03'),
    (3, 'de-f', true, '2024-03-09 08:00:00', '2024-03-10 07:00:00'),
    (4, null, null, '1969-05-15 10:10:10', null)
) as listed(id, label, flag, began, ended)
"""

# Each call, and the columns of `events` that its value is made from.
SCALARS = {
    **{f"cast('id', dbt.type_{name}())": "id" for name in TYPES},
    "cast('began', dbt.type_timestamp())": "began",
    "cast('flag', dbt.type_boolean())": "flag",
    "safe_cast(field='id', type=dbt.type_string())": "id",
    "cast_bool_to_text('flag')": "flag",
    "concat(['label', dbt.string_literal('+'), dbt.cast('id', dbt.type_string())])": "id label",
    "concat(['label'])": "label",
    "hash('label')": "label",
    "length('label')": "label",
    """position("'-'", 'label')""": "label",
    """replace('label', "'-'", "'+'")""": "label",
    "right('label', 'id - 1')": "id label",
    """split_part('label', "'-'", 2)""": "label",
    """split_part(string_text='label', delimiter_text="'-'", part_number=-1)""": "label",
    """string_literal(dbt.escape_single_quotes("it's so"))""": "",
    "date(2024, 2, 9)": "",
    **{f"date_trunc('{part}', 'began')": "began" for part in PARTS[:-1]},
    **{f"dateadd('{part}', 'id - 2', 'began')": "began id" for part in PARTS},
    **{f"datediff('began', 'ended', '{part}')": "began ended" for part in PARTS},
    **{f"last_day('began', '{part}')": "began" for part in PARTS[:3]},
    "array_construct(['id', 7])": "id",
    "array_construct()": "",
    "array_append(dbt.array_construct([7]), 'id')": "id",
    "array_concat(dbt.array_construct(['id']), dbt.array_construct([8, 9]))": "id",
    "equals('id', 2)": "id",
}
AGGREGATES = {
    "any_value('id - id')": "id",
    "bool_or('flag')": "flag",
    "listagg('label')": "label",
    """listagg('label', "'|'", 'order by label desc')""": "label",
    """listagg('label', "'|'", order_by_clause='order by label', limit_num=2)""": "label",
}
CLOCKS = (
    "current_timestamp()",
    "current_timestamp_backcompat()",
    "current_timestamp_in_utc_backcompat()",
)
STATEMENTS = (
    "select id from events {{ dbt.except() }} select 2",
    "select id from events {{- dbt.intersect() -}} select 2",
    "{{ dbt.generate_series(1) }}",
    "{{ dbt.generate_series(11) }}",
    "{{ dbt.date_spine('day', dbt.date(2024, 2, 27), dbt.date(2024, 3, 2)) }}",
    "{{ dbt.date_spine('month', dbt.date(2023, 11, 15), dbt.date(2024, 3, 2)) }}",
    "{{ test_unique('events', 'label') }}",
    "{{ test_not_null(get_where_subquery('events'), 'label') }}",
    "{{ test_accepted_values('events', 'label', ['a-b-c', 'x']) }}",
    "{{ test_accepted_values('events', 'id', [1, 2], quote=false) }}",
    "{{ test_relationships('events', 'id + 1', to='events', field='id') }}",
    "select {{ get_quoted_csv(['id', 'label']) }} from events",
    *(f"select {{{{ get_powers_of_two({bound}) }}}} as result" for bound in (1, 2, 3, 64, 65)),
)
QUERIES = (
    *(f"select id, {{{{ dbt.{call} }}}} as result from events" for call in SCALARS),
    *(f"select {{{{ dbt.{call} }}}} as result from events" for call in AGGREGATES),
    # The time differs between two runs, and its type does not.
    *(f"select {{{{ dbt.{call} }}}} as result where 1 = 0" for call in CLOCKS),
    *STATEMENTS,
)


def render(code, adapter, macros=None):
    macros = macros or builtin_macros()
    renderer = Renderer(Facts(Library("shop", adapter, macros, macros.__getitem__, Variables({}))))
    this = Parent("model.shop.own", "db", "main", "own", None, (), False)
    rendered = renderer.render(Node("shop", code, b"{}", ()), [], this, {})
    assert rendered.sql is not None, rendered
    return rendered.sql


def write_project(folder, files, adapter="duckdb"):
    output = f"{{type: {adapter}, path: shop.duckdb, schema: main}}"
    settings = {
        "dbt_project.yml": "name: shop\nprofile: shop\n",
        "profiles.yml": f"shop: {{target: dev, outputs: {{dev: {output}}}}}\n",
    }
    write(folder, settings | files)
    return folder


def typed_rows(connection, sql):
    cursor = connection.execute(sql)
    columns = [(column[0], str(column[1])) for column in cursor.description]
    return columns, sorted(cursor.fetchall(), key=repr)


@pytest.fixture(scope="module")
def from_dbt(tmp_path_factory):
    """Each query's columns and rows on DuckDB, with the SQL that real dbt writes for it."""
    models = {f"models/q{number}.sql": query for number, query in enumerate(QUERIES)}
    folder = write_project(tmp_path_factory.mktemp("dbt"), models)
    dbt(folder, "compile")
    with duckdb.connect() as connection:
        connection.execute(f"create table events as {EVENTS}")
        return {
            query: typed_rows(connection, (folder / "target/compiled/shop" / path).read_text())
            for path, query in models.items()
        }


def test_the_queries_call_every_spelled_macro():
    names = [signature.partition("(")[0] for signature in WORDS | EXPRESSIONS]
    assert [name for name in names if f"dbt.{name}(" not in "".join(QUERIES)] == []


@pytest.mark.slow
def test_duckdb_gives_the_rows_and_types_that_it_gives_for_dbt(from_dbt):
    with duckdb.connect() as connection:
        connection.execute(f"create table events as {EVENTS}")
        ours = {query: typed_rows(connection, render(query, "duckdb")) for query in QUERIES}
    assert ours == from_dbt


@pytest.mark.slow
def test_postgres_gives_the_rows_that_duckdb_gives_for_dbt(from_dbt, postgres):
    with psycopg.connect(postgres, autocommit=True) as connection:
        connection.execute(f"create table events as {EVENTS}")
        for query, (_, expected) in from_dbt.items():
            rows = connection.execute(render(query, "postgres")).fetchall()
            assert len(rows) == len(expected), query
            assert [row for row in expected if row not in rows] == [], query


@pytest.mark.parametrize("adapter", DIALECTS)
def test_the_sql_is_in_the_engines_dialect(adapter):
    for query in QUERIES:
        parsed = sqlglot.parse_one(render(query, adapter), DIALECTS[adapter])
        assert isinstance(parsed, sqlglot.exp.Query), query


@pytest.mark.parametrize("adapter", DIALECTS)
def test_columns_are_traced_through_each_call(tmp_path, adapter):
    calls = SCALARS | AGGREGATES
    columns = ", ".join(f"{{{{ dbt.{call} }}}} as c{number}" for number, call in enumerate(calls))
    files = {
        "models/events.sql": "select 1 as id, 'a' as label, 1 as flag, 1 as began, 1 as ended",
        "models/calls.sql": f"select {columns} from {{{{ ref('events') }}}}",
    }
    project = trace_columns(write_project(tmp_path, files, adapter))
    lineage = project.subjects["model.shop.calls"].lineage
    assert (lineage.certainty, lineage.reason) == ("exact", None)
    parents = [" ".join(sorted(name for _, name in column.parents)) for column in lineage.columns]
    assert dict(zip(calls, parents, strict=True)) == calls


def test_a_date_spine_is_traced_without_asking_the_warehouse(tmp_path):
    spine = "{{ dbt.date_spine('day', dbt.date(2024, 1, 1), 'current_date') }}"
    project = trace_columns(write_project(tmp_path, {"models/days.sql": spine}, "snowflake"))
    lineage = project.subjects["model.shop.days"].lineage
    assert (lineage.certainty, [column.name for column in lineage.columns]) == (
        "exact",
        ["date_day"],
    )
    assert lineage.cross_joins + lineage.explicit_cross_joins == ()


@pytest.mark.parametrize(
    ("override", "adapter", "expected"),
    [
        ("default__dateadd", "snowflake", "ours"),
        ("default__dateadd", "bigquery", "ours"),
        ("snowflake__dateadd", "snowflake", "ours"),
        ("postgres__dateadd", "redshift", "ours"),
        ("bigquery__dateadd", "snowflake", "dateadd(day, 1, began)"),
    ],
)
def test_a_projects_version_wins_the_dispatch(override, adapter, expected):
    ours = {f"macro.shop.{override}": f"{{% macro {override}(a, b, c) %}}ours{{% endmacro %}}"}
    code = "{{ dbt.dateadd(interval=1, datepart='day', from_date_or_timestamp='began') }}"
    assert render(code, adapter, builtin_macros() | ours).strip() == expected


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("{{ should_full_refresh() }} {{ should_store_failures() }}", "False False"),
        ("{{ load_relation(this) }} {{ load_cached_relation(this) }}", "None None"),
        ("{{ make_temp_relation(this) }}", '"db"."main"."own__dbt_tmp"'),
        ("{{ get_or_create_relation('db', 'main', 'own', 'table')[0] }}", "False"),
        ("{{ get_columns_in_relation(this) }} {{ get_columns_in_query('select 1') }}", "[] []"),
        ("{{ get_intervals_between('a', 'b', 'day') }}", "1"),
        ("{{ create_table_as(true, 't', 'select 1') }}", "create temporary table t as select 1"),
        ("{{ create_view_as('v', 'select 1') }}", "create view v as select 1"),
        ("{{ create_schema(this) }}{{ drop_schema(this) }}{{ truncate_relation(this) }}", ""),
        ("{{ drop_relation(this) }}{{ drop_relation_if_exists(this) }}", ""),
        ("{% call set_sql_header(config) %}set x = 1;{% endcall %}", ""),
        (
            "{% call noop_statement('n', 'done') %}x{% endcall %}{{ load_result('n').response }}",
            "done",
        ),
    ],
)
def test_macros_that_work_with_the_warehouse(code, expected):
    assert render(code, "postgres").strip() == expected


def test_hook_helpers_say_whether_a_hook_is_in_the_transaction(tmp_path):
    hooks = "pre_hook=[before_begin('a'), in_transaction('b')], post_hook=after_commit('c')"
    folder = write_project(tmp_path, {"models/hooked.sql": f"{{{{ config({hooks}) }}}} select 1"})
    config = load_project(folder).subjects["model.shop.hooked"].config
    stated = [
        (hook["sql"], hook["transaction"]) for hook in config["pre-hook"] + config["post-hook"]
    ]
    assert stated == [("a", False), ("b", True), ("c", False)]


@pytest.mark.parametrize(("adapter", "database"), [("spark", None), ("databricks", "other")])
def test_only_an_engine_with_catalogs_takes_a_database(tmp_path, adapter, database):
    folder = write_project(tmp_path, {"models/m.sql": "{{ config(database='other') }}"}, adapter)
    assert load_project(folder).subjects["model.shop.m"].database == database


def test_a_project_named_after_an_adapter_is_given_no_macros(tmp_path):
    files = {"dbt_project.yml": "name: dbt_bigquery\nprofile: shop\n", "models/m.sql": "select 1"}
    assert list(load_project(write_project(tmp_path, files)).subjects) == ["model.dbt_bigquery.m"]
