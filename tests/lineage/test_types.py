import subprocess
import sys

import duckdb
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lintage.lineage.types import TypeChange, compare_types

OPPOSITE = {"widens": "narrows", "narrows": "widens", None: None}


def rows(table):
    return [[cell.strip() for cell in line.split("|")] for line in table.strip().splitlines()]


SYNONYMS = """
postgres   | int4                       | INTEGER
postgres   | float                      | double precision
postgres   | float(24)                  | real
postgres   | varchar(20)                | character varying( 20 )
postgres   | varchar                    | text
postgres   | numeric(10)                | decimal(10, 0)
postgres   | timestamp                  | timestamp(6) without time zone
postgres   | timestamptz(3)             | timestamp(3) with time zone
postgres   | _int4                      | integer[3][]
postgres   | char                       | bpchar(1)
redshift   | text                       | character varying(256)
vertica    | float                      | double precision
starburst  | decimal                    | decimal(38, 0)
impala     | decimal                    | decimal(10, 0)
tidb       | boolean                    | tinyint
duckdb     | float                      | real
duckdb     | varchar(5)                 | text
duckdb     | decimal                    | DECIMAL(18,3)
duckdb     | timestamp(2)               | TIMESTAMP_MS
duckdb     | struct("A" int)[]          | STRUCT(a INTEGER)[]
snowflake  | INT                        | NUMBER(38,0)
snowflake  | TEXT                       | VARCHAR(16777216)
snowflake  | REAL                       | DOUBLE
snowflake  | DATETIME                   | TIMESTAMP_NTZ(9)
snowflake  | ARRAY(INT NOT NULL)        | ARRAY(NUMBER(38,0))
bigquery   | INT64                      | INTEGER
bigquery   | FLOAT                      | FLOAT64
bigquery   | NUMERIC                    | DECIMAL(38, 9)
trino      | timestamp                  | timestamp(3)
trino      | row(a int, varchar(2))     | row("a" integer, varchar(2))
spark      | long                       | bigint
spark      | struct<a b:int>            | STRUCT<`a b`: INT NOT NULL COMMENT 'x, y'>
databricks | timestamp                  | timestamp_ltz
sqlserver  | datetime2                  | datetime2(7)
mysql      | int(11) unsigned           | integer unsigned
unheard_of | int                        | integer
unheard_of | Odd  Type((                | odd type ( (
"""

CHANGES = """
postgres   | integer          | bigint             | widens
postgres   | varchar(10)      | varchar(20)        | widens
postgres   | varchar(10)      | text               | widens
postgres   | char(3)          | varchar(3)         | widens
postgres   | numeric(10,2)    | numeric(12,4)      | widens
postgres   | numeric(10,2)    | numeric(10,4)      |
postgres   | numeric(38,2)    | numeric            | widens
postgres   | integer          | numeric(10)        | widens
postgres   | numeric(9)       | integer            | widens
postgres   | real             | float              | widens
postgres   | integer          | double precision   | widens
postgres   | bigint           | double precision   |
postgres   | numeric(4,2)     | double precision   |
postgres   | timestamp(3)     | timestamp          | widens
postgres   | date             | timestamp          | widens
postgres   | timestamp        | timestamptz        |
postgres   | json             | jsonb              |
postgres   | integer          | text               |
postgres   | integer          | integer[]          |
postgres   | "Mood"           | "mood"             |
postgres   | vector(3)        | vector(4)          |
duckdb     | float            | double             | widens
duckdb     | uinteger         | bigint             | widens
duckdb     | uinteger         | integer            |
duckdb     | timestamp        | timestamp_ns       | widens
duckdb     | int[3]           | int[]              | widens
duckdb     | int[3]           | int[4]             |
duckdb     | enum('a')        | enum('a', 'b,c')   | widens
duckdb     | enum('a', 'b')   | enum('b', 'a')     |
duckdb     | enum('a')        | enum('A')          |
duckdb     | enum('a')        | varchar            | widens
snowflake  | NUMBER(10,0)     | INT                | widens
snowflake  | TEXT             | VARCHAR(134217728) | widens
snowflake  | TIMESTAMP_LTZ    | TIMESTAMP_TZ       |
snowflake  | ARRAY            | ARRAY(INT)         |
bigquery   | NUMERIC          | BIGNUMERIC         | widens
bigquery   | DATETIME         | TIMESTAMP          |
spark      | timestamp_ntz    | timestamp          |
sqlserver  | varchar(10)      | nvarchar(max)      | widens
clickhouse | Int8             | Int16              | widens
unheard_of | odd((            | even((             |
"""


@pytest.mark.parametrize(("dialect", "one", "other"), rows(SYNONYMS))
def test_synonyms_are_the_same_type(dialect, one, other):
    assert compare_types(one, other, dialect) == compare_types(other, one, dialect) == []


@pytest.mark.parametrize(("dialect", "old", "new", "direction"), rows(CHANGES))
def test_a_real_change_has_its_direction(dialect, old, new, direction):
    direction = direction or None
    assert compare_types(old, new, dialect) == [TypeChange("", old, new, direction)]
    assert compare_types(new, old, dialect) == [TypeChange("", new, old, OPPOSITE[direction])]


@pytest.mark.parametrize(
    ("dialect", "old", "new", "expected"),
    [
        ("duckdb", "STRUCT(a INT)[]", "STRUCT(a INT8)[]", [("[].a", "INT", "INT8", "widens")]),
        (
            "bigquery",
            "STRUCT<home STRUCT<city STRING, zip INT64>>",
            "STRUCT<home STRUCT<city STRING(9), road STRING>>",
            [
                (".home.city", "STRING", "STRING(9)", "narrows"),
                (".home.zip", "INT64", None, "narrows"),
                (".home.road", None, "STRING", "widens"),
            ],
        ),
        (
            "spark",
            "map<int,array<date>>",
            "map<long,array<string>>",
            [("[key]", "int", "long", "widens"), ("[value][]", "date", "string", None)],
        ),
        (
            "trino",
            "row(a date, b date)",
            "row(b date, a date)",
            [("", "row(a date, b date)", "row(b date, a date)", None)],
        ),
        (
            "duckdb",
            'STRUCT("x"", (y" DATE)',
            'STRUCT("x"", (y" TIME)',
            [('.x", (y', "DATE", "TIME", None)],
        ),
    ],
)
def test_nested_types_are_compared_field_by_field(dialect, old, new, expected):
    assert compare_types(old, new, dialect) == [TypeChange(*each) for each in expected]


def test_very_deep_nesting_is_compared_as_text():
    old, new = ("array<" * 300 + inner + ">" * 300 for inner in ("int", "date"))
    assert compare_types(old, new, None) == [TypeChange("", old, new)]


def test_comparing_does_not_import_sqlglot():
    code = "import sys, lintage.lineage.types as t; t.compare_types('int', 'text', None); "
    done = subprocess.run([sys.executable, "-c", code + "sys.exit('sqlglot' in sys.modules)"])
    assert done.returncode == 0


SCALARS = """
int int4 int8 long short uint8 hugeint float float4 float(30) double decimal numeric(9)
decimal(18,3) text char(3) bytea blob bool date datetime timestamp(0) timestamp(4)
timestamp_ns timestamptz time uuid enum('a','b') enum('a')
"""
DUCKDB_TYPES = st.recursive(
    st.sampled_from(SCALARS.split()),
    lambda inner: st.one_of(
        st.builds("{}[]".format, inner),
        st.builds("{}[2]".format, inner),
        st.builds("map(text, {})".format, inner),
        st.builds('struct(a {}, "b, c" {})'.format, inner, inner),
    ),
    max_leaves=4,
)


@settings(derandomize=True, deadline=None, database=None, max_examples=200)
@given(DUCKDB_TYPES, DUCKDB_TYPES)
def test_duckdb_agrees_on_which_types_are_the_same(one, other):
    held = duckdb.sql(f"select typeof(null::{one}), typeof(null::{other})").fetchall()[0]
    assert compare_types(one, held[0], "duckdb") == []
    assert (compare_types(one, other, "duckdb") == []) == (held[0] == held[1])


PIECES = st.sampled_from([*"()<>[],:'\"`_- 9", "int", "struct", "map", "array", "decimal", "enum"])
ANY_TEXT = DUCKDB_TYPES | st.lists(PIECES, max_size=12).map("".join) | st.text(max_size=8)


@settings(derandomize=True, deadline=None, database=None, max_examples=300)
@given(ANY_TEXT, ANY_TEXT, st.sampled_from([None, "postgres", "duckdb", "snowflake", "other"]))
def test_going_back_undoes_each_change(old, new, dialect):
    forward = {(it.old, it.new, it.direction) for it in compare_types(old, new, dialect)}
    back = {(it.new, it.old, OPPOSITE[it.direction]) for it in compare_types(new, old, dialect)}
    assert forward == back
