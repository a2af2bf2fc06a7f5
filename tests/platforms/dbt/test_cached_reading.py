"""The cache of what each file gave changes no answer, and keeps no secret."""

import errno
import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from lintage import LintageError, load_project
from lintage.platforms.dbt.jinja import limits
from lintage.platforms.dbt.parsing.steps import Steps
from tests.platforms.dbt.reading import PROFILE, read
from tests.support import write
from tools.generator import macros
from tools.generator.project import generate

CACHE = Path(".lintage")
SECRET = "hunter2hunter2"
RUNAWAY = "{% for i in range(99999) %}{% for j in range(99999) %}{% endfor %}{% endfor %}"
SEED_FOR_PROD = """seeds: [{name: by_target, config: {enabled: "{{ target.name == 'prod' }}"}}]"""
# A word in a file, and what an edit may turn it into.
REWORDINGS = [
    *(("daily", "weekly"), ("Ana", "Di"), ("north", "west"), ("marked", "noted")),
    *(("cents", "pence"), ("shared", "common"), ("Shared", "Changed"), ("status", "state")),
    *(("warn", "error"), ("false", "true"), ("table", "view"), ("overridden", "moved")),
    *(("ref(", "rfe("), ("tags:", "tags: 1\n#"), ("{{ audit", "{{ unknown"), ("'made'", "1 / 0")),
]


def answer(**options):
    """All that a reading of the working folder gives."""
    try:
        project = load_project(".", packages=["kit"], **options)
    except LintageError as error:
        return str(error)
    entries = project.origin.artifact.decode(dict)
    return entries, project.mistakes, project.failures, project.notes


def cold_answer(**options):
    """The cache is left as it was."""
    CACHE.mkdir(exist_ok=True)
    aside = CACHE.rename("aside")
    try:
        return answer(**options)
    finally:
        shutil.rmtree(CACHE, ignore_errors=True)
        aside.rename(CACHE)


def cache_files():
    return sorted(path for path in (CACHE / "cache").rglob("*") if path.is_file())


def small(files):
    kit = {"dbt_packages/kit/dbt_project.yml": "name: kit", "dbt_packages/kit/seeds/k.csv": "id"}
    read(kit | {"models/a.sql": "1"} | files)


class Developer:
    """Makes random changes to a generated project, and to how it is read."""

    def __init__(self, seed, monkeypatch):
        self.options = {}
        self._random = random.Random(seed)
        self._monkeypatch = monkeypatch
        self._files = generate(seed, models=3).files
        self._branches = [dict(self._files)]
        write(".", self._files)

    def change(self):
        edits = [self._reword] * 4 + [self._shift, self._cut, self._rename, self._delete]
        edits += [self._override, self._switch_branch, self._read_otherwise]
        before = dict(self._files)
        self._random.choice(edits)()
        for name in before.keys() - self._files.keys():
            os.remove(name)
        write(".", dict(self._files.items() - before.items()))

    def _some_file(self, word=""):
        """Each kind of file is as likely as any other, however few there are."""
        by_kind = {}
        for name, text in self._files.items():
            if word in text and name != "profiles.yml":
                kind = name.rpartition(".")[2], "macros" in name, "dbt_project" in name
                by_kind.setdefault(kind, []).append(name)
        kinds = list(by_kind.values()) or [["selectors.yml"]]
        return self._random.choice(self._random.choice(kinds))

    def _some_resource(self):
        names = [name for name in self._files if "/" in name and "dbt_project" not in name]
        return self._random.choice(names)

    def _reword(self):
        old, new = self._random.choice(REWORDINGS)
        name = self._some_file(old)
        if name != "dbt_project.yml" or "\n" not in new:
            self._files[name] = self._files[name].replace(old, new)

    def _shift(self):
        name = self._some_file()
        self._files[name] = "\n\n" + self._files[name]

    def _cut(self):
        name = self._some_resource()
        self._files[name] = self._files[name][: self._random.randint(0, len(self._files[name]))]

    def _rename(self):
        path = Path(self._some_resource())
        moved = [path.with_stem(f"{path.stem}_x"), path.parent / "staging" / path.name]
        self._files[self._random.choice(moved).as_posix()] = self._files.pop(path.as_posix())

    def _delete(self):
        del self._files[self._some_resource()]

    def _override(self):
        folder = self._random.choice(["macros", "dbt_packages/kit/macros"])
        number, variants = self._random.choice(list(enumerate(macros.OPTIONAL)))
        self._files[f"{folder}/overrides/override_{number}.sql"] = self._random.choice(variants)

    def _switch_branch(self):
        self._branches.append(self._files)
        self._files = dict(self._random.choice(self._branches))

    def _read_otherwise(self):
        choose = self._random.choice
        self.options |= choose(
            [
                {"target": choose(["dev", "prod"])},
                {"vars": choose([{}, {"region": "south"}, {"wide": True}])},
                {},
            ]
        )
        name = choose(["SHOP_MODE", "SHOP_DATABASE"])
        if name in os.environ and choose([True, False]):
            self._monkeypatch.delenv(name)
        else:
            self._monkeypatch.setenv(name, choose(["loud", "other", ""]))


@pytest.mark.parametrize("seed", range(4))
def test_after_any_changes_the_cached_answer_is_the_cold_one(seed, monkeypatch):
    developer = Developer(seed, monkeypatch)
    answers = [answer()]
    for _ in range(8):
        for _ in range(3):
            developer.change()
            cached = answer(**developer.options)
        assert cached == cold_answer(**developer.options)
        answers.append(cached)
    assert len({repr(given) for given in answers if not isinstance(given, str)}) > 4


@pytest.mark.parametrize(
    ("files", "edit"),
    [
        (
            {"models/a.sql": "{{ later() }}"},
            {"macros/m.sql": "{% macro later() %}{{ ref('x') }}{% endmacro %}"},
        ),
        (
            {"models/a.yml": """models: [{name: a, description: "{{ doc('d') }}"}]"""},
            {"models/d.md": "{% docs d %}Text.{% enddocs %}"},
        ),
        (
            {
                "models/a.yml": "unit_tests: [{name: u, model: a, expect: {fixture: f}}]",
                "tests/fixtures/f.csv": "id\n1",
            },
            {"tests/fixtures/f.csv": "key\n1"},
        ),
        (
            {"dbt_packages/kit/models/s.yml": "sources: [{name: raw, tables: [{name: t}]}]"},
            {"models/s.yml": "sources: [{name: raw, overrides: kit, schema: moved}]"},
        ),
        ({"models/a.sql": "{{ config(tags=var('v', 'a')) }}"}, {"vars.yml": "vars: {v: b}"}),
        ({"models/a.sql": "{{ config(tags=env_var('V', 'a')) }}"}, {".env": "V=b"}),
        ({}, {"profiles.yml": PROFILE.replace("sandbox", "other")}),
        (
            {"dbt_project.yml": "name: shop\nmodels: {+tags: 1}"},
            {"dbt_project.yml": "name: shop\n# A line further down.\nmodels: {+tags: 1}"},
        ),
    ],
)
def test_an_edit_reaches_the_files_that_read_it(files, edit):
    small(files)
    before = answer()
    write(".", edit)
    assert before != answer() == cold_answer()


@pytest.fixture
def read_afresh(monkeypatch):
    """The paths of the files that the cache lacked. Too few are read to start a pool."""
    paths = []
    read_file, read_query = Steps.read_file, Steps.read_query

    def recording_file(steps, file, text):
        paths.append(file.path)
        return read_file(steps, file, text)

    def recording_query(steps, query):
        paths.append(query.file.path)
        return read_query(steps, query)

    monkeypatch.setattr(Steps, "read_file", recording_file)
    monkeypatch.setattr(Steps, "read_query", recording_query)
    return paths


@pytest.mark.parametrize(
    ("file", "old", "new", "expected"),
    [
        ("models/a.sql", "1", "1", []),
        ("models/a.sql", "1", "2", ["models/a.sql"]),
        ("models/b.yml", "Text", "Words", ["models/b.yml"]),
        ("models/b.yml", "daily", "weekly", ["models/b.yml", "models/b.sql"]),
        ("macros/m.sql", "used_text", "other", ["macros/m.sql", "models/b.sql"]),
        ("macros/m.sql", "idle_text", "other", ["macros/m.sql"]),
    ],
)
def test_an_edit_reads_again_only_what_it_changes(read_afresh, file, old, new, expected):
    code = "{% macro used() %}used_text{% endmacro %}{% macro idle() %}idle_text{% endmacro %}"
    small(
        {
            "macros/m.sql": code,
            "models/b.sql": "{{ used() }} {{ ref('a') }}",
            "models/b.yml": "models: [{name: b, description: Text, config: {tags: daily}}]",
        }
    )
    read_afresh.clear()
    write(".", {file: Path(file).read_text().replace(old, new)})
    answer()
    assert read_afresh == expected


def test_the_cache_serves_a_fresh_checkout_elsewhere(read_afresh, monkeypatch, tmp_path_factory):
    generate(0, models=3).write(Path())
    expected = answer()
    elsewhere = tmp_path_factory.mktemp("elsewhere") / "shop"
    shutil.copytree(".", elsewhere, symlinks=True, copy_function=shutil.copyfile)
    monkeypatch.chdir(elsewhere)
    read_afresh.clear()
    assert answer() == expected
    assert read_afresh == []


def test_templates_that_run_away_count_alike_with_a_cache(monkeypatch):
    monkeypatch.setattr(limits, "MAX_STEPS", 10_000)
    small({"models/b.sql": RUNAWAY, "models/c.sql": RUNAWAY})
    write(".", {"models/d.sql": RUNAWAY})
    assert "runs away" in cold_answer()
    assert answer() == cold_answer()


def test_a_timeout_is_not_kept(monkeypatch):
    monkeypatch.setattr(limits, "MAX_SECONDS", 0)
    small({"models/a.sql": "{% do modules.re.match('(a|a)+b', 'a' * 16) %}"})
    assert load_project(".").failures
    monkeypatch.setattr(limits, "MAX_SECONDS", 60)
    assert not load_project(".").failures


def truncate(paths, chance):
    for path in paths:
        os.truncate(path, chance.randrange(path.stat().st_size))


def flip_bits(paths, chance):
    for path in paths:
        data = bytearray(path.read_bytes())
        data[chance.randrange(len(data))] ^= 1 << chance.randrange(8)
        path.write_bytes(data)


def swap(paths, chance):
    contents = [path.read_bytes() for path in paths]
    chance.shuffle(contents)
    for path, data in zip(paths, contents, strict=True):
        path.write_bytes(data)


def put_folders_for_files(paths, chance):
    for path in paths:
        path.unlink()
        path.mkdir()


def put_a_file_for_the_folder(paths, chance):
    shutil.rmtree(CACHE)
    CACHE.write_text("in the way")


@pytest.mark.parametrize(
    "damage", [truncate, flip_bits, swap, put_folders_for_files, put_a_file_for_the_folder]
)
def test_a_damaged_cache_changes_nothing(damage):
    generate(1, models=3).write(Path())
    expected = answer()
    damage(cache_files(), random.Random(0))
    assert answer() == expected
    assert answer() == expected


def test_a_cache_that_cannot_be_written_changes_nothing(monkeypatch):
    def refuse(*arguments, **options):
        raise OSError(errno.EROFS, "Read-only file system")

    small({})
    write(".", {"models/a.sql": "{{ config(tags='edited') }}"})
    expected = cold_answer()
    stored = {path: path.read_bytes() for path in cache_files()}
    monkeypatch.setattr(os, "replace", refuse)  # Permissions would not stop the superuser.
    assert answer() == expected
    assert {path: path.read_bytes() for path in cache_files()} == stored


def test_processes_that_share_a_cache_each_get_their_own_answer():
    def start(target):
        command = [sys.executable, "-m", "lintage", "lint", "-f", "json", "--target", target]
        return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)

    generate(2, models=3).write(Path())
    write(".", {"seeds/by_target.csv": "id", "seeds/by_target.yml": SEED_FOR_PROD})
    alone = {}
    for target in ("dev", "prod"):
        alone[target] = start(target).communicate()[0]
        shutil.rmtree(CACHE)
    assert alone["dev"] != alone["prod"]
    together = [(target, start(target)) for target in ("dev", "prod", "dev", "prod")]
    for target, process in together:
        assert process.communicate()[0] == alone[target]
    assert answer(target="prod") == cold_answer(target="prod")


SOURCE = "sources: [{name: raw, tables: [{name: t}]}]"
# VALUE stands for an expression that gives the secret.
FLOWS = {
    "config": {"models/a.sql": "{{ config(alias=VALUE) }}"},
    "macro": {
        "macros/m.sql": "{% macro m() %}{{ config(tags=VALUE) }}{% endmacro %}",
        "models/a.sql": "{{ m() }}",
        "models/b.sql": "{{ m() }}",
    },
    "naming macro": {
        "macros/m.sql": "{% macro generate_schema_name(c, n) %}{{ VALUE }}{% endmacro %}",
        "models/b.sql": "1",
    },
    "dbt_project.yml": {
        "dbt_project.yml": 'name: shop\nprofile: shop\ntests: {+tags: "{{ VALUE }}"}',
        "tests/b.sql": "1",
        "tests/c.sql": "1",
    },
    "description": {"models/a.yml": 'models: [{name: a, description: "{{ VALUE }}"}]'},
    "a test's YAML": {
        "tests/t.sql": "1",
        "tests/t.yml": 'data_tests: [{name: t, config: {meta: {a: "{{ VALUE }}"}}}]',
    },
    "a generic test": {
        "models/a.yml": 'models: [{name: a, tests: [{unique: {where: "{{ VALUE }}"}}]}]'
    },
    "an override": {
        "dbt_packages/kit/models/s.yml": SOURCE.replace("raw,", "raw, database: lake,"),
        "models/s.yml": 'sources: [{name: raw, overrides: kit, schema: "{{ VALUE }}"}]',
    },
    "an error": {"tests/t.sql": "{{ exceptions.raise_compiler_error(VALUE) }}"},
    "a ref": {"models/b.sql": "{{ ref(VALUE) }}"},
    "a var's name": {"models/a.yml": 'models: [{name: a, meta: {a: "{{ var(VALUE) }}"}}]'},
    "a variable's name": {"tests/t.sql": "{{ env_var(VALUE) }}"},
    "a docs block's name": {"models/a.yml": 'models: [{name: a, description: "{{ doc(VALUE) }}"}]'},
    "a macro's name": {"tests/t.sql": "{{ config(tags=VALUE) }}{{ context.get(VALUE) }}"},
}


@pytest.mark.parametrize("value", ["env_var('HIDDEN')", "var('hidden')", "target.schema"])
@pytest.mark.parametrize("flow", FLOWS)
def test_no_value_from_outside_the_files_is_stored(flow, value, monkeypatch):
    files = {name: text.replace("VALUE", value) for name, text in FLOWS[flow].items()}
    options = {}
    if value.startswith("env_var"):
        monkeypatch.setenv("HIDDEN", SECRET)
    elif value.startswith("var"):
        options["vars"] = {"hidden": SECRET}
    else:
        files["profiles.yml"] = PROFILE.replace("sandbox", SECRET)
    small(files)
    assert SECRET in repr(answer(**options))
    assert cache_files()
    for path in cache_files():
        assert SECRET.encode() not in path.read_bytes()
