"""The grain that is traced, and that DuckDB's rows bear it out."""

import duckdb
import pytest

from lintage import trace_columns
from tests.diff.test_diff import project
from tests.lineage.test_lineage import traced

RANK = "row_number() over (partition by id order by y)"
RANKED = f"with r as (select *, {RANK} rn from a)"
GROUPED = "with g as (select id, x, sum(y) t from a group by 1, 2)"

# The query, and its grain.
KNOWN = [
    ("select id, sum(y) t from a group by id", "id"),
    ("select a.id as Key, x, sum(y) t from a group by ID, a.x", "Key x"),
    ("select sum(y) t, x + 1 v from a group by 2", "v"),
    ("select x + 1 v from a group by (x + 1)", "v"),
    ("select x + 1 v from a group by v", "v"),
    ("select id, x % 2 v, 1 k, count(*) filter (where y > 0) n from a group by all", "id v"),
    ("select id, sum(y) / count(*) t from a group by all", "id"),
    ("select * from a group by all", "id x y"),
    ("select count(*) n from a group by all", ""),
    ("select a.id, max(z) m from a join b on x = z group by a.id", "id"),
    ("select distinct id, x from a", "id x"),
    ("select distinct id, unnest([x, y]) v from a", "id v"),
    ("select distinct on (id) * from a", "id"),
    ("select distinct on (1) x v, y from a", "v"),
    (f"select * from a qualify {RANK} = 1", "id"),
    (f"select id k, {RANK} rn from a qualify x >= 0 and (1 = rn)", "k"),
    (f"{RANKED} select id k, x from r where rn = 1 and x >= 0", "k"),
    (f"{RANKED}, s as (select id k, rn n from r) select k from s where n <= 1", "k"),
    (f"{RANKED} select i from r t(i, j, k, n) where n = 1", "i"),
    ("select x from a qualify row_number() over (order by y) = 1", ""),
    ("select max(x) + 1 m, count(*) n from a", ""),
    ("with c as (select max(x) m from a) select m + 1 v from c", ""),
    (f"{GROUPED} select * from g where t > 0 order by t", "id x"),
    (f"{GROUPED} select g.* exclude (t) rename (x as v) from g", "id v"),
    (f"{GROUPED} select x id, id x from (select * from g)", "x id"),
    (f"{GROUPED} select distinct * from g", "id x"),
    (f"{GROUPED} select * from g t(i, j)", "i j"),
    (
        "with c as (select * from q qualify row_number() over (partition by u) = 1) "
        "select u from c",
        "u",
    ),
]
NOT_KNOWN = [
    "select id from a",
    "select id from a group by id, x",
    "select x % 2 x from a group by x",
    "select id, x from a group by rollup (id, x)",
    "select id, x from a group by id, cube (x)",
    "select id from a group by grouping sets ((id), ())",
    "select id, unnest([1, 1]) v from a group by id",
    "select id, generate_subscripts([1, 1], 1) v from a group by id",
    "select unnest(list(x)) v from a",
    "select 1 k from a group by all",
    "select x + sum(y) t from a group by all",
    "select sum(x) over () t from a",
    "select (select max(z) from b) m from a",
    "select distinct on (y) x from a",
    "select distinct * from q",
    "select id from a group by id union all select id from b group by id",
    "select id from a qualify rank() over (partition by id order by y) = 1",
    f"select id from a qualify {RANK} = 1 or x = 1",
    f"select id from a qualify {RANK} <= 2",
    f"select x from a qualify {RANK} = 1",
    "select id from a window w as (partition by x) qualify row_number() over w = 1",
    "select l.* from a l join a r on l.x = r.x qualify row_number() over (partition by r.id) = 1",
    f"{RANKED} select id from r",
    f"{RANKED} select id from r where x = 1",
    f"{RANKED} select r.id from r join b on x = z where rn = 1",
    f"{RANKED} select id from (select * replace (1 as rn) from r) where rn = 1",
    f"{GROUPED} select id, t from g",
    f"{GROUPED} select id, x % 2 x from g",
    f"{GROUPED} select * exclude (x) from g",
    f"{GROUPED} select * replace (0 as x) from g",
    f"{GROUPED} select 0 as x, * from g",
    f"{GROUPED} select g.id, x from g join b on x = z",
    f"{GROUPED} select id, x from g, unnest([1, 2])",
    f"{GROUPED} select * from g unpivot (v for k in (t))",
    "postgres: select id, jsonb_array_elements(max(x)) v from a group by id",
    "postgres: select id, generate_series(1, 2) v from a group by id",
    "spark: select id, explode(collect_list(x)) v from a group by id",
    "spark: select v lateral view explode(array(1, 1)) e as v",
    "mysql: select id from a group by id with rollup",
    "sqlite: select max(x, y) m from a",
]


@pytest.fixture(scope="module")
def warehouse():
    """Every mix of values, with nulls, twice over: no column is unique by luck."""
    rows = "select i, j, k from v f(i), v g(j), v h(k), range(2)"
    with duckdb.connect() as connection:
        connection.execute("create table v as from (values (0), (1), (2), (null))")
        for table in ("a(id, x, y)", "b(id, z, w)", "q(u, v, w)"):
            connection.execute(f"create table {table} as {rows}")
        yield connection


@pytest.mark.parametrize(("sql", "expected"), KNOWN)
def test_a_grain_is_found_and_is_unique(warehouse, sql, expected):
    grain = traced(sql).grain
    assert grain == tuple(expected.split())
    result = warehouse.sql(sql)
    positions = [result.columns.index(it) for it in grain]
    keys = [tuple(row[at] for at in positions) for row in result.fetchall()]
    assert 0 < len(keys) == len(set(keys))


@pytest.mark.parametrize("sql", NOT_KNOWN)
def test_no_grain_is_claimed(sql):
    lineage = traced(sql)
    assert lineage.certainty != "unknown"
    assert lineage.grain is None


@pytest.mark.parametrize(("materialized", "grain"), [("table", ("id",)), ("incremental", None)])
def test_only_a_table_that_is_rebuilt_has_its_querys_grain(tmp_path, materialized, grain):
    fields = {"b": {"config": {"materialized": materialized}}}
    project(tmp_path, {"a": "select 1 as id", "b": "select distinct id from {a}"}, fields)
    for _ in ("cold", "warm"):
        assert {it.name: it.lineage.grain for it in trace_columns().models}["b"] == grain
