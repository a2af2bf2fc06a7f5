import os
import shutil
import subprocess
from pathlib import Path

import pytest

from lintage import LintageError
from lintage.workspace.selection import Selection
from lintage.workspace.workspace import Workspace
from tests.elevata import library
from tests.support import dbt, node, write, write_manifest

MODELS = """\
models:
  - name: a
    description: &words Shared.
  - name: b
    description: *words
  - name: c
    columns: [{name: id}]
"""
SOURCES = "sources:\n  - {name: raw, loader: x, tables: [{name: one}, {name: two}]}\n"
FILES = {
    ".gitignore": "target\nlogs\n",
    "dbt_project.yml": "name: shop\nmodels:\n  shop:\n    été 1:\n      +tags: [x]\n",
    "models/a.sql": "select 1",
    "models/b.sql": "select 1",
    "models/été 1/c.sql": "select 1",
    "models/m.yml": MODELS,
    "models/s.yml": SOURCES,
    "models/d.md": "{% docs used %}Old{% enddocs %}{% docs idle %}Idle{% enddocs %}",
    "tests/t.sql": "select * from {{ ref('b') }}",
}


def git(*arguments, cwd="."):
    who = ["-c", "user.name=Ana", "-c", "user.email=ana@example.com", "-c", "commit.gpgsign=false"]
    subprocess.run(["git", *who, *arguments], cwd=cwd, check=True, capture_output=True)


def commit():
    git("add", "-A")
    git("commit", "-m", "Change")


def start():
    git("init", "-b", "main")
    commit()
    git("checkout", "-b", "work")


def edit(name, old, new):
    text = Path(name).read_text()
    assert old in text
    write(".", {name: text.replace(old, new)})


def parse(**sections):
    """Stand in for dbt: a manifest of the files as they are now."""
    nodes = [
        node(
            path.stem,
            "test" if path.parts[0] == "tests" else "model",
            parents=["model.shop.b"] if "ref('b')" in path.read_text() else [],
            original_file_path=str(path),
            fqn=["shop", *path.parts[1:-1], path.stem],
            raw_code=path.read_text(),
            checksum={"checksum": "0"},
            doc_blocks=["doc.shop.used"] if path.stem == "a" else [],
        )
        for path in Path().glob("**/*.sql")
    ]
    tables = [node(it, "source", original_file_path="models/s.yml") for it in ("one", "two")]
    sources = {it["unique_id"]: it | {"source_name": "raw"} for it in tables}
    write_manifest(".", nodes, sources=sources, **sections)


def changed(ref="main", path=None, **options):
    return {it.name for it in Workspace(path, **options).select(Selection(changed_since=ref), [])}


def age_manifest():
    os.utime("target/manifest.json", (1, 1))


@pytest.fixture
def shop(monkeypatch):
    """A project in a subfolder of its repository."""
    write("my dbt", FILES)
    start()
    monkeypatch.chdir("my dbt")
    parse()


@pytest.mark.parametrize(
    ("name", "old", "new", "wanted"),
    [
        ("models/été 1/c.sql", "1", "2", "c"),
        ("models/b.sql", "1", "2", "b t"),
        ("models/m.yml", "{name: id}", "{name: id}, {name: more}", "c"),
        ("models/m.yml", "Shared.", "Other.", "a b t"),
        ("models/m.yml", "*words", "'Shared.'  # The same.", ""),
        ("models/m.yml", "  - name: c\n    columns: [{name: id}]\n", "", "c"),
        ("models/m.yml", "{name: id}]\n", "{name: id}]\n\t\n", ""),
        ("models/s.yml", "{name: two}", "{name: two, description: x}", "two"),
        ("models/s.yml", "loader: x", "loader: y", "one two"),
        ("models/d.md", "Old", "New", "a"),
        ("models/d.md", "Idle", "New", ""),
        ("dbt_project.yml", "[x]", "[y]", "c"),
        ("dbt_project.yml", "  shop:\n", "  shop:\n    materialized: table\n", "a b c t"),
        ("dbt_project.yml", "name: shop", "name: shop\nversion: '2'", ""),
        ("tests/t.sql", "*", "id", "b t"),
        ("tests/t.sql", "{{ ref('b') }}", "x", "b t"),
    ],
)
def test_an_edit_covers_what_it_touches(shop, name, old, new, wanted):
    edit(name, old, new)
    parse()
    assert changed() == set(wanted.split())


def test_committed_staged_and_untracked_changes_count_but_not_those_on_the_other_branch(shop):
    git("checkout", "main")
    edit("models/b.sql", "1", "2")
    commit()
    git("checkout", "work")
    edit("models/a.sql", "1", "2")
    commit()
    write(".", {"models/staged.sql": "select 1"})
    git("add", "models")
    write(".", {"models/new é.sql": "select 1"})
    parse()
    assert changed() == {"a", "staged", "new é"}


def test_a_moved_entry_is_unchanged_and_a_removed_test_covers_what_it_read(shop):
    git("mv", "models/m.yml", "models/n.yml")
    git("rm", "tests/t.sql")
    parse()
    assert changed() == {"b"}


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("models/a.sql", "select 2", "has changed"),
        ("models/m.yml", MODELS + "    description: New.", "has changed"),
        ("dbt_project.yml", "name: shop", "has changed"),
        ("models/new.sql", "select 1", "is not in the manifest"),
        ("macros/new.sql", "{% macro x() %}{% endmacro %}", "is not in the manifest"),
        ("models/a.sql", None, "has been removed"),
    ],
)
def test_a_change_that_the_manifest_lacks_is_refused(shop, name, text, words):
    write(".", {name: text}) if text else os.remove(name)
    age_manifest()
    with pytest.raises(LintageError, match=f"{name} {words}.*dbt parse.*--run-dbt-parse"):
        changed()


def test_an_old_manifest_with_a_new_date_is_refused(shop):
    edit("models/a.sql", "1", "2")
    os.utime("models/a.sql", (1, 1))
    with pytest.raises(LintageError, match="has changed"):
        changed()


def test_files_that_tell_dbt_nothing_new_need_no_parse(shop):
    edit("models/a.sql", "1", "2")
    parse(disabled={"model.shop.off": [node("off")]})
    unread = ["models/off.sql", "models/wip/x.sql", "models/.x.sql", "tests/fixtures/x.sql"]
    write(".", dict.fromkeys(unread, "select 1") | {".dbtignore": "/models/wip\n"})
    write(".", {"models/m.yml": f"# A comment.\n{MODELS}", "models/README.md": "Hello"})
    age_manifest()
    assert changed() == {"a"}


def test_a_local_package_is_compared_where_it_lies(shop):
    write("..", {"core/dbt_project.yml": "name: core", "core/models/p.sql": "select 0"})
    write(".", {"packages.yml": "packages: [{local: ../core}]"})
    commit()
    edit("../core/models/p.sql", "0", "1")
    write_manifest(".", [node("a"), node("p", package="core"), node("q", package="core")])
    assert changed("HEAD", packages=["core"]) == {"p"}
    edit("packages.yml", "}]", "}, {package: x/y}]")
    assert changed("HEAD", packages=["core"]) == {"p", "q"}


def test_the_number_of_processes_is_fixed(shop, monkeypatch):
    write(".", {f"models/n{at}.sql": "select 1" for at in range(50)})
    commit()
    write(".", {f"models/n{at}.sql": "select 2" for at in range(50)})
    parse()
    calls, run = [], subprocess.run
    monkeypatch.setattr(subprocess, "run", lambda *a, **k: calls.append(a) or run(*a, **k))
    assert len(changed("HEAD")) == 50
    assert len(calls) == 7


def test_a_datasets_file_goes_by_entry():
    name = "lintage-datasets.yml"
    models = "models:\n- {name: a, inputs: [S.one]}\n- {name: b}\n- {name: c}\n"
    write(".", {name: f"sources: [{{name: S.one}}, {{name: S.two}}]\n{models}"})
    start()
    assert changed() == set()
    edit(name, "{name: S.one}, {name: S.two}", "{name: S.two, description: x}")
    edit(name, "{name: b}", "{name: b, grain: x}")
    assert changed() == {"a", "b", "two"}
    edit(name, "models:", "layers: [raw]\nmodels:")
    assert changed() == {"a", "b", "c", "two"}


@pytest.mark.parametrize("name", ["007", "no", "1.10", "2024-13-45", "null"])
def test_a_dataset_keeps_a_name_that_yaml_would_take_for_something_else(name):
    write(".", {"d.yml": f"models:\n- {{name: {name}, grain: 1.10}}\n- {{name: b}}\n"})
    start()
    edit("d.yml", "grain: 1.10", "grain: 1.1")
    assert changed(path="d.yml") == {name}


def test_a_repeated_key_is_noted_and_the_last_one_counts(shop):
    edit("models/m.yml", "  - name: c\n", "  - name: c\n    columns: []\n")
    parse()
    notes = []
    assert Workspace(None).select(Selection(changed_since="main"), notes) == set()
    assert notes == [
        "models/m.yml: line 8: 'columns' is already set, on line 7. Only the last one counts.",
        "No resource changed since main.",
    ]


def test_aliases_past_the_limit_are_refused_now_and_said_nothing_before(shop):
    doubled = "".join(f"m{n + 1}: &m{n + 1} {{<<: [*m{n}, *m{n}]}}\n" for n in range(60))
    write(".", {"models/m.yml": f"{MODELS}m0: &m0 {{a: 1}}\n{doubled}"})
    with pytest.raises(LintageError, match=r"m.yml: line \d+: aliases expand"):
        changed()
    commit()
    write(".", {"models/m.yml": MODELS})
    parse()
    assert changed("HEAD") == {"a", "b", "c", "t"}


@pytest.mark.parametrize("ref", ["mian", "--output=x", "", "main..work", "^main"])
def test_an_unknown_ref_is_refused(shop, ref):
    with pytest.raises(LintageError, match="knows no branch or commit"):
        changed(ref)


def test_a_shallow_clone_is_told_to_fetch_more(shop, tmp_path):
    edit("models/a.sql", "1", "2")
    commit()
    git("clone", "--depth=1", "--no-single-branch", tmp_path.as_uri(), "clone")
    write_manifest("clone/my dbt", [node("a")])
    with pytest.raises(LintageError, match=r"no commit in common.*--unshallow"):
        changed("origin/main", "clone/my dbt")


def test_what_git_cannot_see_is_refused(shop, tmp_path, monkeypatch):
    shutil.copytree(".", "../copy")
    write("..", {".gitignore": "copy"})
    with pytest.raises(LintageError, match="git ignores"):
        changed(path="../copy")
    shutil.rmtree("../.git")
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path))
    with pytest.raises(LintageError, match="needs a git repository"):
        changed()
    monkeypatch.setenv("PATH", "")
    with pytest.raises(LintageError, match="needs `git` on PATH"):
        changed()


@pytest.mark.parametrize("kind", ["manifest", "elevata"])
def test_an_input_with_no_files_is_refused(kind):
    lone = write_manifest(".", [node("a")])
    with pytest.raises(LintageError, match="needs the files"):
        changed(path=lone if kind == "manifest" else library().write_dump())


@pytest.mark.slow
def test_with_real_dbt(flights, monkeypatch):
    monkeypatch.chdir(shutil.copytree(flights, "flights"))
    write(".", {".gitignore": "target\nlogs\n", "models/d.md": "{% docs d %}Old{% enddocs %}"})
    entry = "models: [{name: m, description: \"{{ doc('d') }}\"}]"
    write(".", {"models/m.sql": "select 1", "models/m.yml": entry})
    start()
    edit("models/d.md", "Old", "New")
    edit("seeds/airports.csv", "\n", "\r\n")
    edit("macros/minutes_between.sql", "date_diff", "datediff")
    edit("dbt_project.yml", "[hourly]", "[often]")
    edit("snapshots/_snapshots.yml", "    config:", "    meta: {a: 1}\n    config:")
    write(".", {"models/off.sql": "{{ config(enabled=false) }} select 1"})
    with pytest.raises(LintageError, match="dbt parse"):
        changed()

    dbt(".", "parse")
    # dbt's own checksums show that a file that was only touched is the one that it read.
    for name in (
        "models/d.md",
        "seeds/airports.csv",
        "dbt_project.yml",
        "snapshots/_snapshots.yml",
    ):
        os.utime(name)
    workspace = Workspace(None)
    project, found = workspace.project, workspace.select(Selection(changed_since="main"), [])
    wanted = {"m", "airports", "minutes_between", "flight_alerts_clean", project.snapshots[0].name}
    assert {it.name for it in found if not it.resource_type.endswith("test")} >= wanted
    assert not found & set(project.sources)
    clean = next(it for it in project.models if it.name == "flight_alerts_clean")
    assert found > set(clean.all_tests) > set()
