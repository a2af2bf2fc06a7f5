"""The verdict on each edited model, what carries a change of data, and how both are shown."""

import pytest

from lintage import diff_projects
from tests.diff.shop import FILES, IN_CENTS, ORDERS, SOURCES, WITHOUT_AMOUNT, branch

ORDERS_ID = "model.shop.orders"
FROM_ORDERS = "from {{ ref('orders') }}"
INCREMENTAL = "{{ config(materialized='incremental') }}"
PYTHON = 'def model(dbt, session):\n    return dbt.ref("orders")\n'


def names(ids):
    return [unique_id.rpartition(".")[2] for unique_id in ids]


@pytest.mark.parametrize(
    ("sql", "verdict"),
    [
        (f"-- Why.\n{ORDERS.replace(', ', ',  ')}", "harmless"),
        (f"with renamed as ({ORDERS}) select * from renamed", "harmless"),
        (ORDERS.replace("price", "price * 100"), "changes data"),
        (f"{ORDERS} where price > 0", "changes data"),
        (ORDERS.replace("note", "note, 1 as more"), "changes structure"),
        (ORDERS.replace(", note", ""), "changes structure"),
        (ORDERS.replace("price as amount, ", ""), "breaking"),
    ],
)
def test_verdicts(lintage, sql, verdict):
    branch({"models/orders.sql": sql})
    run = lintage("diff", "main", "-f", "json")
    assert run.json["verdicts"][ORDERS_ID] == verdict
    assert run.code == int(verdict == "breaking")
    fails_on_change = verdict in ("breaking", "changes data")
    assert lintage("diff", "main", "--fail-on", "change").code == int(fails_on_change)


@pytest.mark.parametrize(
    ("reader", "carriers"),
    [
        (f"select id {FROM_ORDERS}", []),
        (f"select id, amount + 1 as more {FROM_ORDERS}", ["reader"]),
        (f"select * {FROM_ORDERS}", ["reader"]),
        (f"select id {FROM_ORDERS} where amount > 1", ["below", "reader"]),
        (f"select id {FROM_ORDERS} join (select 1 as n) as t on n = amount", ["below", "reader"]),
        (
            f"{INCREMENTAL} select id, amount {FROM_ORDERS} {{% if is_incremental() %}}"
            " where amount > (select max(amount) from {{ this }}) {% endif %}",
            ["below", "reader"],
        ),
    ],
)
def test_a_column_is_carried_by_what_reads_it(reader, carriers):
    below = "select id from {{ ref('reader') }}"
    branch(IN_CENTS, {"models/reader.sql": reader, "models/below.sql": below})
    [change] = diff_projects("main").changes
    assert (change.kind, change.column, change.breaking) == ("logic", "amount", False)
    assert names(change.carriers) == ["board", *carriers, "revenue"]


def test_a_reader_carries_what_it_reads_on_the_given_target():
    sql = f"select id {FROM_ORDERS} {{% if target.name == 'prod' %}} where amount {{% endif %}}"
    branch(IN_CENTS, {"models/reader.sql": sql})
    [change] = diff_projects("main", target="prod").changes
    assert names(change.carriers) == ["board", "reader", "revenue"]


def test_a_snapshot_and_a_python_model_carry_a_column_to_all_their_rows():
    snapshot = (
        "{% snapshot history %} {{ config(unique_key='id', strategy='check', check_cols='all') }}"
        f" select id, amount {FROM_ORDERS} {{% endsnapshot %}}"
    )
    readers = {
        "snapshots/history.sql": snapshot,
        "models/versions.sql": "select id from {{ ref('history') }}",
        "models/scored.py": PYTHON,
        "models/top.sql": "select id from {{ ref('scored') }}",
    }
    branch(IN_CENTS, readers)
    [change] = diff_projects("main").changes
    assert names(change.carriers) == ["board", "revenue", "scored", "top", "versions", "history"]


def test_an_edit_that_only_another_target_sees_changes_data():
    sql = ORDERS + " {% if target.name == 'prod' %} where id > 1 {% endif %}"
    branch({"models/orders.sql": sql.replace("> 1", "> 2")}, {"models/orders.sql": sql})
    [change] = diff_projects("main").changes
    assert (change.kind, names(change.carriers)) == ("rows", ["board", "regions", "revenue"])
    assert "another target" in change.reason


@pytest.mark.parametrize(
    ("code", "verdict"),
    [(f"# Why.\n{PYTHON}", "harmless"), (PYTHON.replace('")', '").limit(1)'), "changes data")],
)
def test_an_edit_to_a_python_model(code, verdict):
    branch({"models/scored.py": code}, {"models/scored.py": PYTHON})
    assert diff_projects("main").verdicts == {"model.shop.scored": verdict}


def test_a_change_of_data_shows_its_expressions_and_then_what_carries_it(lintage):
    branch(IN_CENTS, {"models/orders.sql": ORDERS.replace("price", "price + 1")})
    lines = [line.strip() for line in lintage("diff", "main").out.splitlines()]
    assert lines[0] == "Nothing breaks. Data may change in 1 dataset, and 2 more downstream."
    assert lines[2:10] == [
        "Changes data (1)",
        "This changes how `amount` is worked out in `orders`; "
        "that reaches a dashboard and a model.",
        "before: `price + 1`",
        "after:  `price * 100`",
        "dashboard: `board`",
        "column: `revenue.total`",
        "model: `revenue`",
        "owner: `Finance`",
    ]


def test_a_long_expression_is_shown_where_it_differs(lintage):
    long = ORDERS.replace("price", f"concat('{'x' * 170}', 'old', price, '{'y' * 300}')")
    branch({"models/orders.sql": long.replace("'old'", "'new'")}, {"models/orders.sql": long})
    out = lintage("diff", "main").out
    assert "'old'" in out
    assert "'new'" in out
    assert max(map(len, out.splitlines())) < 200


def test_repetition_is_folded(lintage):
    added = ", ".join(f"{number} as c{number}" for number in range(8))
    edits = {
        "models/orders.sql": ORDERS.replace("note", f"note, {added}"),
        "models/one.sql": "select 1 as id",
        "models/two.sql": "select 2 as id",
        **{
            name: f"-- Why.\n{FILES[name]}" for name in ("models/revenue.sql", "models/regions.sql")
        },
    }
    branch(edits, {"models/everything.sql": f"select * {FROM_ORDERS}"})
    out = lintage("diff", "main").out
    lines = [line.strip() for line in out.splitlines()]
    assert "This adds `c0`, `c1`, `c2`, `c3`, `c4` and 3 more to `orders`." in lines
    assert "This adds `one` and `two`." in lines
    assert "`regions` and `revenue`" in lines
    assert "docs.has_description (2): `one` and `two`" in lines
    assert "to `everything`" not in out


def test_all_the_faults_of_one_query_are_one_break(lintage):
    branch({"models/late.sql": f"select one, two, three {FROM_ORDERS}"})
    out = lintage("diff", "main").out
    assert out.startswith("1 breaking change.")
    assert (out.count("unable to run"), "it has 2 more faults" in out) == (1, True)


def test_an_expression_stays_text(lintage):
    branch({"models/orders.sql": ORDERS.replace("price", "concat(price, '`@all <b>\x1b[2J')")})
    assert "\x1b" not in lintage("diff", "main").out
    assert (
        "`` CONCAT(price, '`@all <b>\\x1b[2J') ``" in lintage("diff", "main", "-f", "markdown").out
    )


def test_json_has_the_documented_keys(lintage):
    branch(WITHOUT_AMOUNT)
    document = lintage("diff", "main", "-f", "json").json
    assert document.keys() >= {"changes", "unjudged", "reasons", "findings", "score", "verdicts"}
    assert document["changes"][0].keys() >= {
        *("dataset", "column", "kind", "before", "after", "breaking", "affects", "blocks"),
        *("checks", "inherited", "carriers", "carried_columns", "reason", "accepted"),
    }


def test_a_source_whose_yaml_is_broken_is_not_called_removed():
    branch({"models/sources.yml": f"{SOURCES}["})
    report = diff_projects("main")
    [change] = report.changes
    assert (change.kind, report.exit_code) == ("query", 1)
    assert change.after.startswith("models/sources.yml: line")


def test_a_key_whose_yaml_is_broken_is_not_called_changed():
    tested = (
        "models:\n  - name: orders\n    columns: [{name: id, data_tests: [unique, not_null]}]\n"
    )
    branch({"models/orders.yml": f"{tested}["}, {"models/orders.yml": tested})
    assert [change.kind for change in diff_projects("main").changes] == ["query"]
