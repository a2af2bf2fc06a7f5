"""An answer from the warehouse or the clock raises doubt only if the columns depend on it."""

import shutil
from pathlib import Path

import pytest

from lintage.platforms.dbt import opaque
from tests.platforms.dbt.test_tracing import FROM_A, build, macro, names, traced

ASKS = """
{% set rows = run_query('select max(qty) from ' ~ ref('a')) %}
{% if execute %}{% set values = rows.columns[0].values() %}{% set value = rows[0][0] if rows %}
{% set today = modules.datetime.date.today() %}
{% set column = adapter.get_columns_in_relation(ref('vague'))[0] %}"""
FILES = {"models/vague.sql": "select mystery() as x"}
FILES |= macro(
    "intervals()",
    """{% call statement('get_intervals_between', fetch_result=true) %}
    select datediff('day', now(), now()){% endcall %}
    {{ return(load_result('get_intervals_between')['data'][0][0]) }}""",
)


def trace(columns="id", rest=""):
    depends = "-- {{ ref('vague') }} {{ source('crm', 'people') }}\n"
    build(f"{depends}{ASKS}select {columns}{FROM_A} {rest}{{% endif %}}", FILES)
    return traced()


@pytest.mark.parametrize(
    ("columns", "rest"),
    [
        ("id", "where id > '{{ value }}'"),
        ("id", "where id > {{ values[0] }}"),
        ("id", "where id in ({{ values | join(', ') }})"),
        ("id", "{% if value is not none %} where id > '{{ value.strftime('%F') }}' {% endif %}"),
        ("id", "{% if rows and value and value > 0 %} limit {{ value }} {% endif %}"),
        ("id {% for row in rows %} || '{{ row['name'] | lower }}' {% endfor %} || '' as id", ""),
        ("id", "where id > '{{ (today - modules.datetime.timedelta(7)).isoformat() }}'"),
        ("id", "where id > 0 {% for _ in range(intervals()) %} + 1 {% endfor %}"),
        ("cast(id as {{ column.data_type }}) as id", ""),
        ("id", "{% if load_relation(source('crm', 'people')) %} limit 1 {% endif %}"),
    ],
)
def test_an_answer_that_is_only_a_value_raises_no_doubt(columns, rest):
    lineage = trace(columns, rest)
    assert (lineage.certainty, lineage.doubtful, names(lineage)) == ("exact", False, "id")
    assert (sorted(name for _, name in lineage.reads), lineage.missing) == (["id", "qty"], ())
    assert ("model.shop.a", "qty") in lineage.row_reads


@pytest.mark.parametrize(
    "columns",
    [
        "id {% for value in values %}, 1 as {{ value }} {% endfor %}",
        "id {% for row in rows %}, 1 as c{{ loop.index }} {% endfor %}",
        "{{ value }} as id",
        "identifier('{{ value }}') as id",
        "id as y{{ value.year }}",
        "id as y{{ (value or '')[:4] }}",
        "id {% for n in range(value | trim | int) %}, 1 as c{{ n }} {% endfor %}",
        "id {% for cell in rows[0] %}, 1 as more {% endfor %}",
        "id {% for name in rows.column_names %}, 1 as more {% endfor %}",
        "id {% for n in range(intervals()) %}, 1 as c{{ n }} {% endfor %}",
        "id as y{{ today.strftime('%Y') }}",
        *(
            f"id {{% if {condition} %}}, qty {{% endif %}}"
            for condition in (
                "not rows",
                "rows | length > 9",
                "value == 'wide'",
                "'wide' in values",
                "value is none",
                "value and value > 50",
                "today.weekday() == 2",
                "today.strftime('%d') | int == 15",
                "today == modules.datetime.date(2020, 5, 5)",
                "column.is_float()",
                "column.dtype | upper == 'VARIANT'",
                "load_relation(source('crm', 'people'))",
                "adapter.get_relation('w', 'main', 'stranger')",
            )
        ),
    ],
)
def test_an_answer_that_shapes_the_columns_is_doubted(columns):
    lineage = trace(columns)
    assert lineage.certainty != "exact"
    assert lineage.reason.startswith("it runs a query to write its SQL")


@pytest.mark.parametrize(
    "rest",
    [
        "where {{ value }} is not null",
        "{% if rows %} where id in (select x from {{ ref('vague') }}) {% endif %}",
        "{% do run_query('drop table t') %}",
        "{% do run_query('select * from ' ~ source('crm', 'people')) %}",
    ],
)
def test_what_may_read_other_columns_is_doubted(rest):
    assert trace(rest=rest).doubtful


def test_a_query_need_not_name_its_columns():
    profile = "shop: {target: dev, outputs: {dev: {type: snowflake, database: D, schema: S}}}"
    asks = "{% set rows = run_query('select max(qty) + 1 from ' ~ ref('a') ~ ';') %}"
    build(asks + "select id" + FROM_A + " limit {{ rows | length }}", {"profiles.yml": profile})
    assert (traced().certainty, len(traced().reads)) == ("exact", 2)


def test_each_value_is_tried_alone_before_any_together():
    tests = "{% if value == 0 and value < 5 %}{% endif %}"
    more = "{% for row in run_query('select 1 as n') %} or '{{ row.n }}{{ row.m }}' {% endfor %}"
    assert trace(rest=tests + "where true" + more).certainty == "exact"


def test_a_model_too_large_to_try_every_answer_keeps_its_doubt(monkeypatch):
    monkeypatch.setattr(opaque, "_MAX_CHARACTERS", 100)
    assert trace(rest="where id > '{{ value }}'").doubtful


def test_a_parent_model_exists_though_its_columns_are_not_known():
    files = {"models/open.sql": "select * from {{ source('crm', 'people') }}"}
    asks = "{% if load_relation(ref('open')) %}, 1 as more {% endif %}"
    build(f"select id {asks}{FROM_A}", files)
    assert (traced().certainty, names(traced())) == ("exact", "id more")


def test_a_made_up_type_is_not_reported():
    lineage = trace("cast(id as {{ column.data_type }}) as id, cast(qty as date) as day")
    assert [column.type for column in lineage.columns] == [None, "DATE"]


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [("b", "max(qty)", "min(qty)"), ("b", "|| 'x'", "|| 'y'"), ("a", "2 as qty", "3 as qty")],
)
def test_an_edit_that_reaches_a_model_through_a_query_changes_its_data(
    lintage, tmp_path_factory, file, old, new
):
    trace("id {% for row in rows %} || 'x' {% endfor %} || '' as id")
    base = shutil.copytree(".", tmp_path_factory.mktemp("base") / "shop")
    path = Path(f"models/{file}.sql")
    path.write_text(path.read_text().replace(old, new))
    changes = lintage("diff", str(base), "-f", "json").json["changes"]
    touched = {name for change in changes for name in (change["dataset"], *change["carriers"])}
    assert "model.shop.b" in touched
