"""A change to what a column is breaks the readers that would fail, and no others."""

import pytest

from lintage import diff_projects, trace_columns
from tests.diff.test_diff import project, short


@pytest.mark.parametrize(
    ("adapter", "broken"), [("snowflake", ["bare"]), ("postgres", ["upper"]), ("duckdb", [])]
)
def test_a_change_of_case_breaks_readers_by_the_engines_rules(tmp_path, adapter, broken):
    readers = {"bare": "select col from {a}", "upper": 'select "COL" from {a}'}
    if adapter == "snowflake":
        readers["upper"] = "select * from {a}"
    manifests = []
    for folder, name in ((tmp_path / "base", "COL"), (tmp_path, "col")):
        manifest = project(folder, {"a": f'select 1 as "{name}"', **readers})
        manifest.write_text(manifest.read_text().replace('"duckdb"', f'"{adapter}"'))
        manifests.append(manifest)
    found = diff_projects(manifests[0]).changes
    assert sorted({name for change in found for name in short(change.affects)}) == broken


def test_a_macro_quotes_names_in_the_case_that_the_warehouse_has(tmp_path):
    listed = "{{% for c in adapter.get_columns_in_relation(ref('a')) %}}\"{{{{ c.name }}}}\""
    models = {
        "a": "select 1 as id",
        "b": f"select {listed}{{{{% endfor %}}}} from {{a}}",
        "c": "select id from {b}",
    }
    manifest = project(tmp_path, models)
    manifest.write_text(manifest.read_text().replace('"duckdb"', '"snowflake"'))
    subjects = trace_columns(manifest).subjects
    assert [column.name for column in subjects["model.shop.b"].lineage.columns] == ["ID"]
    assert not subjects["model.shop.c"].lineage.faults


def changes(tmp_path, before, after, **readers):
    base = project(tmp_path / "base", {"a": before, **readers})
    project(tmp_path, {"a": after, **readers})
    return diff_projects(base).changes


def test_an_inferred_retype_breaks_only_a_reader_that_cannot_take_it(tmp_path):
    found = changes(
        tmp_path,
        "select 1 as x",
        "select 'n/a' as x",
        copies="select x from {a}",
        sums="select sum(x) as x from {copies}",
    )
    retype = next(change for change in found if change.kind == "retyped")
    assert (retype.before, retype.after, short(retype.affects)) == ("number", "text", ["sums"])


def test_another_number_is_no_retype(tmp_path):
    found = changes(tmp_path, "select 1 as x", "select 1 + 1 as x", b="select sum(x) as x from {a}")
    assert [(change.kind, change.breaking) for change in found] == [("logic", False)]


def test_a_reader_breaks_though_the_old_type_was_not_known(tmp_path):
    found = changes(tmp_path, "select f() as x", "select 'x' as x", b="select -x as x from {a}")
    assert [short(change.affects) for change in found if change.breaking] == [["b"]]


@pytest.mark.parametrize(
    ("before", "after", "reader"),
    [
        (
            "select struct_pack(city := 'x', zip := 1) as z",
            "select struct_pack(city := 'x') as z",
            "select z.FIELD from {a}",
        ),
        (
            "select 'x' as city, 1 as zip",
            "select 'x' as city",
            "select z.FIELD from (select r as z from {a} r)",
        ),
    ],
)
def test_a_lost_field_breaks_its_readers(tmp_path, before, after, reader):
    readers = {name: reader.replace("FIELD", name) for name in ("city", "zip")}
    found = changes(tmp_path, before, after, **readers)
    assert [short(change.affects) for change in found if change.breaking] == [["zip"]]


@pytest.mark.parametrize(
    ("value", "breaks"), [("1 + 1", False), ("f(1)", False), ("'n/a'", True), ("count(*)", True)]
)
def test_a_contract_is_held_to_what_is_inferred(tmp_path, value, breaks):
    columns = {"x": {"name": "x", "data_type": "int"}}
    fields = {"a": {"config": {"contract": {"enforced": True}}, "columns": columns}}
    fields["a"]["contract"] = {"enforced": True}
    base = project(tmp_path / "base", {"a": "select 1 as x"}, fields)
    project(tmp_path, {"a": f"select {value} as x"}, fields)
    assert any(change.breaking for change in diff_projects(base).changes) == breaks
