"""A git ref as BASE, as --state and as PATH."""

import gc
import os
import shutil
import tempfile
from pathlib import Path

import pytest

from lintage import LintageError, diff_projects, load_project
from lintage.workspace.workspace import Workspace
from tests.repository import commit, edit, git, start
from tests.support import node, write, write_manifest

FILES = {
    ".gitignore": "target\ngenerated.sql\n",
    "dbt_project.yml": "name: shop\nprofile: shop\nvars: {column: amount}\n",
    "profiles.yml": "shop: {target: dev, outputs: {dev: {type: duckdb}, prod: {type: duckdb}}}",
    "models/a.sql": "select 1 as id, 2 as {{ var('column') }}",
    "models/b.sql": "select amount from {{ ref('a') }}",
}
WITHOUT_AMOUNT = {"models/a.sql": "select 1 as id"}


@pytest.fixture
def temporary(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("temporary")
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


@pytest.fixture
def shop(monkeypatch, temporary):
    """A project in a subfolder of its repository, on a branch that has just left main."""
    for variable in ("GITHUB_BASE_REF", "CI_MERGE_REQUEST_TARGET_BRANCH_NAME", "CI_DEFAULT_BRANCH"):
        monkeypatch.delenv(variable, raising=False)
    write("repo/my dbt", FILES)
    monkeypatch.chdir("repo")
    start()
    monkeypatch.chdir("my dbt")


def changes(*arguments, **options):
    report = diff_projects(*arguments, **options)
    return [(change.dataset.rpartition(".")[2], change.kind) for change in report.changes]


def models(ref):
    return {model.name: model.raw_code for model in load_project(ref).models}


def test_diff_compares_with_where_the_branch_left(shop, lintage):
    git("checkout", "main")
    write(".", {"models/later.sql": "select 1 as id"})
    commit()
    git("checkout", "work")
    write(".", WITHOUT_AMOUNT)
    assert changes("main") == changes() == [("a", "removed")]
    run = lintage("diff")
    assert (run.code, ", from main." in run.out) == (1, True)

    commit()
    git("checkout", "main")
    assert changes("main", "work") == [("a", "removed")]


def test_the_repository_is_left_as_it_was_and_the_copy_is_removed(shop, temporary, lintage):
    def state():
        files = [*Path("../.git").rglob("*"), *Path("models").iterdir()]
        return {path: path.stat().st_mtime_ns for path in files}

    write(".", WITHOUT_AMOUNT)
    os.utime("models/b.sql", (1, 1))
    before = state()
    project = load_project("main")
    lintage("diff")
    lintage("lint", "--changed-since", "main")
    assert state() == before
    gc.collect()
    assert len(os.listdir(temporary)) == 1
    del project
    gc.collect()
    assert os.listdir(temporary) == []


def test_each_side_has_its_own_vars_and_both_get_the_options(shop):
    edit("dbt_project.yml", "amount", "total")
    assert changes("main") == [("a", "removed"), ("a", "added")]
    assert changes("main", vars={"column": "amount"}) == []
    write(".", {"models/c.sql": "select 1 as {{ target.name }}"})
    commit()
    write(".", {"models/c.sql": "select 1 as prod"})
    assert changes("HEAD", target="prod") == []


def test_a_ref_as_state(shop, lintage):
    write(".", WITHOUT_AMOUNT | {"models/c.sql": "select 1"})
    states = load_project(state="main").states
    assert states == {"new": {"model.shop.c"}, "modified": {"model.shop.a", "model.shop.c"}}


def test_a_generic_test_is_modified_with_its_macro(shop):
    entry = "models: [{name: a, data_tests: [{positive: {name: check}}]}]"
    write(".", {"macros/t.sql": "{% test positive(model) %}1{% endtest %}", "models/y.yml": entry})
    commit()
    edit("macros/t.sql", "1", "2")
    modified = load_project(state="HEAD").states["modified"]
    assert {unique_id.split(".")[2] for unique_id in modified} == {"test_positive", "check"}


def test_a_ref_as_path_has_its_own_lines_and_the_working_trees_stored_files(
    shop, temporary, lintage
):
    write(".", {"models/y.yml": "\n\nmodels:\n  - name: a\n", "seeds/s.csv": "old\n1\n"})
    commit()
    os.remove("models/y.yml")
    write(".", {"seeds/s.csv": "new\n1\n"})
    assert lintage("baseline", "create", "HEAD").code == 0
    assert Path("lintage-baseline.json").exists()
    assert lintage("lint", "HEAD").code == 0
    run = lintage("lint", "HEAD", "--no-baseline")
    assert "models/y.yml:4" in run.out
    assert str(temporary) not in run.out + run.err
    traced = lintage("lineage", "HEAD", "-f", "json").json["datasets"]
    assert list(traced["seed.shop.s"]["columns"]) == ["old"]
    lintage("fix", "HEAD").refused("only files can be fixed")
    lintage("lint", "HEAD", "-p").refused("has no manifest")


def test_a_path_outranks_a_ref_of_the_same_name(shop):
    write("main", FILES | {"models/only.sql": "select 1"})
    assert changes("main") == [("only", "removed")]
    assert changes("heads/main") == []


@pytest.mark.parametrize("command", ["diff", "lint"])
@pytest.mark.parametrize("name", ["mian", "--output=x", "main..work", "main:models"])
def test_a_name_that_is_neither_says_so(shop, lintage, command, name):
    lintage(command, "--", name).refused("no such file or folder", "no branch or commit")


def test_a_manifest_as_the_head_of_a_ref(shop):
    manifest = write_manifest(".", [node("a", raw_code="select 1 as id, 2 as amount")])
    assert changes("main", manifest) == [("b", "removed")]
    with pytest.raises(LintageError, match="unknown target 'prd'"):
        changes("main", manifest, target="prd")


def test_a_clone_finds_the_branch_on_its_remote(shop, tmp_path, monkeypatch):
    write(".", WITHOUT_AMOUNT)
    commit()
    git("branch", "release")
    git("clone", tmp_path / "repo", tmp_path / "clone")
    monkeypatch.chdir(tmp_path / "clone/my dbt")
    assert changes("main") == [("a", "removed")]
    git("remote", "set-head", "origin", "release")
    assert changes() == []
    git("remote", "set-head", "origin", "--delete")
    assert changes() == [("a", "removed")]
    monkeypatch.setenv("GITHUB_BASE_REF", "release")
    assert changes() == []


@pytest.mark.parametrize("base", [[], ["main"]])
def test_a_shallow_clone_is_told_to_fetch_more(shop, tmp_path, monkeypatch, lintage, base):
    git("clone", "--depth=1", (tmp_path / "repo").as_uri(), tmp_path / "clone")
    monkeypatch.chdir(tmp_path / "clone/my dbt")
    git("remote", "set-head", "origin", "--delete")
    lintage("diff", *base).refused("--unshallow", "fetch-depth: 0")


def test_files_are_copied_as_a_checkout_has_them(shop):
    write(".", {".gitattributes": "*.sql export-ignore text eol=crlf\n"})
    write(".", {"models/c.sql": "select 1\r\nas id", "models/generated.sql": "select 2"})
    commit()
    assert models("HEAD") == models(None)
    assert {"c", "generated"} < models("HEAD").keys()


def test_folders_outside_the_project_and_outside_the_repository(shop):
    edit("dbt_project.yml", "vars", "model-paths: [models, ../near, ../../far]\nvars")
    write("..", {"near/n.sql": "select 1", "../far/f.sql": "select 1"})
    commit()
    write("..", {"near/n.sql": "select 2"})
    assert (models("HEAD")["n"], models("HEAD")["f"]) == ("select 1", "select 1")
    gc.collect()
    assert os.listdir("../../far") == ["f.sql"]


def test_links_lead_to_the_commits_files_and_nothing_is_written_through_one(shop, tmp_path):
    write("..", {"shared/query.txt": "select 1", "seeds/s.csv": "id\n"})
    os.symlink("../../shared/query.txt", "models/linked.sql")
    os.symlink("../seeds", "seeds")
    os.symlink("vars.yml", "vars.yml")
    (tmp_path / "outside").mkdir()
    os.symlink(tmp_path / "outside", "macros")
    commit()
    os.remove("macros")
    shutil.rmtree("../seeds")
    write(".", {"../shared/query.txt": "select 2", "macros/generated.sql": ""})
    project = load_project("HEAD")
    assert project.subjects["model.shop.linked"].raw_code == "select 1"
    assert [seed.name for seed in project.seeds] == ["s"]
    assert os.listdir(tmp_path / "outside") == []


def test_a_submodule_is_read_at_the_commit_that_the_ref_has(shop, tmp_path, monkeypatch):
    write("models/part", {"p.sql": "select 1"})
    with monkeypatch.context() as inside:
        inside.chdir("models/part")
        start()
    commit()
    write("models/part", {"p.sql": "select 2"})
    git("commit", "-am", "More", cwd="models/part")
    assert models("HEAD")["p"] == "select 1"
    shutil.rmtree("models/part")
    assert "models/part is not checked out" in load_project("HEAD").notes[-1]


def test_a_project_that_the_base_lacks_is_all_new(shop, monkeypatch, lintage):
    write("../other", FILES)
    monkeypatch.chdir("../other")
    assert changes("main") == [("a", "added"), ("b", "added")]
    assert "The project is not in main" in lintage("diff").out
    assert "2 resources changed" in lintage("lint", "--changed-since", "main").out
    lintage("lint", "main").refused("'main' has no project")


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("models/a.sql", "select {{ 1 + }}", "models/a.sql: line 1"),
        ("models/b.sql", "select 1 from {{ ref('nope') }}", "ref('nope')"),
        ("models/y.yml", "models: [", "models/y.yml"),
        ("macros/m.sql", "{% macro m( %}", "macros/m.sql"),
    ],
)
def test_a_new_mistake_fails_and_mending_it_passes(shop, lintage, name, text, cause):
    write(".", {name: text})
    run = lintage("diff", "main")
    assert (run.code, cause in run.out, "1 breaking change" in run.out) == (1, True, True)
    commit()
    assert "Already wrong before this change" in lintage("diff", "HEAD").out
    write(".", {name: FILES.get(name, "")})
    assert lintage("diff", "HEAD").code == 0


def test_a_file_that_is_still_broken_leaves_the_project_unjudged(shop, lintage):
    write(".", {"models/y.yml": "exposures: ["})
    commit()
    lintage("diff", "HEAD").refused("project.shop cannot be judged")
    assert lintage("diff", "HEAD", "--allow-unjudged", "project.shop").code == 0


def test_removing_a_model_that_is_still_read_is_one_breaking_change(shop):
    os.remove("models/a.sql")
    report = diff_projects("main")
    [change] = report.changes
    assert (change.kind, change.affects, report.exit_code) == ("removed", ["model.shop.b"], 1)


def test_what_lintage_cannot_read_stops_the_head_and_not_the_base(shop, lintage):
    write(".", {"models/c.sql": "{% for i in range(10**9) %}{{ ref('a' ~ i) }}{% endfor %}"})
    lintage("diff", "main").refused("Lintage cannot read this")
    commit()
    write(".", {"models/c.sql": "select 1 as id"})
    assert lintage("diff", "HEAD", "--allow-unjudged", "c").code == 0


def test_a_broken_commit_is_named_by_its_ref(shop, temporary, lintage):
    write(".", {"dbt_project.yml": "name: ["})
    commit()
    write(".", FILES)
    with pytest.raises(LintageError, match=r"^HEAD:my dbt/dbt_project.yml: not valid"):
        load_project("HEAD")
    run = lintage("diff", "HEAD")
    assert (run.code, "HEAD cannot be read" in run.out) == (0, True)
    assert str(temporary) not in run.out


def test_a_datasets_file_at_a_ref(lintage):
    name = "lintage-datasets.yml"
    write(".", {name: "models:\n- {name: a}\n- {name: b, inputs: [a]}\n"})
    start()
    edit(name, "- {name: a}\n", "")
    assert changes("main") == [("a", "removed")]
    assert "This removes `a`; that breaks a model." in lintage("diff", "main").out
    assert list(models("main")) == ["a", "b"]


@pytest.mark.parametrize(
    "name",
    [
        *("models/new.sql", "vars.yml", ".env", "packages.yml", "selectors.yml", "profiles.yml"),
        *("dbt_packages/kit/macros/m.sql", "../core/models/new.sql", "analyses/new.md"),
    ],
)
def test_a_watch_follows_whatever_a_reading_depends_on(shop, name):
    write(".", {"packages.yml": "packages: [{local: ../core}]"})
    write(".", {"../core/dbt_project.yml": "name: core"})
    write(".", {"dbt_packages/kit/dbt_project.yml": "name: kit"})
    watch = Workspace(None).watch
    write_manifest(".", [node("a")])
    assert not watch.has_changed(thorough=True)
    write(".", {name: "# New.\n"})
    assert watch.has_changed(thorough=True)


def test_a_watch_follows_a_manifest_that_is_read(shop):
    watch = Workspace(write_manifest(".", [node("a")])).watch
    write_manifest(".", [node("a"), node("b")])
    assert watch.has_changed(thorough=True)
