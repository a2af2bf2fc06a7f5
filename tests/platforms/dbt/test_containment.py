"""While a project is read, its templates reach nothing outside it, and none runs without end."""

import io
import os
import sys
from collections.abc import Mapping
from pathlib import Path
from types import CodeType, FrameType, ModuleType

import pytest

from lintage import LintageError
from lintage.platforms.dbt.jinja.functions import FUNCTIONS
from lintage.platforms.dbt.jinja.limits import running
from lintage.platforms.dbt.jinja.sandbox import Sandbox
from lintage.platforms.dbt.parsing.engine import Engine
from lintage.platforms.dbt.parsing.facts import Facts
from tests.platforms.dbt.reading import PROFILE, read
from tests.support import write

SECRET = "hunter2hunter2"
NAMES = [
    *("model", "this", "target", "adapter", "api", "builtins", "context", "var", "env_var"),
    *("config", "ref", "source", "function", "metric", "graph", "render", "doc", "own", "shop"),
    *("dbt", "load_result", "missing", "ref('a')", "adapter.dispatch('concat', 'dbt')"),
    *("builtins.ref", "context.var", "api.Column.create('a', 'text')", "self", *FUNCTIONS),
]
# Each place where a project is read, as files in which CODE stands for a template.
PLACES = {
    "model": {"models/b.sql": "CODE"},
    "macro": {"macros/m.sql": "{% macro m() %}CODE{% endmacro %}", "models/b.sql": "{{ m() }}"},
    "naming": {"macros/m.sql": "{% macro generate_alias_name(c, node) %}CODE{% endmacro %}"},
    "hook": {"models/a.yml": 'models: [{name: a, config: {post_hook: "CODE"}}]'},
    "value": {"models/a.yml": 'models: [{name: a, meta: {a: "CODE"}}]'},
    "description": {"models/a.yml": 'models: [{name: a, description: "CODE"}]'},
    "argument": {"models/a.yml": 'models: [{name: a, tests: [{unique: {a: "CODE"}}]}]'},
    "docs block": {"models/a.md": "{% docs d %}CODE{% enddocs %}"},
    "setting": {"dbt_project.yml": 'name: shop\nprofile: shop\nmodels: {+meta: {a: "CODE"}}'},
    "var": {"vars.yml": 'vars: {v: "CODE"}', "models/b.sql": "{{ var('v') }}"},
}
ESCAPES = [
    "{% include 'private.txt' %}",
    "{% import 'private.txt' as private %}{{ private }}",
    "{% extends 'private.txt' %}",
    "{{ open('private.txt').read() }}",
    "{{ env_var.__func__.__globals__.__builtins__.open('private.txt').read() }}",
    "{{ (fromjson | attr('__globals__')).__builtins__.open('made', 'w') }}",
    "{{ '{0.__globals__[__builtins__]}'.format(fromjson) }}",
    "{{ cycler.__init__.__globals__.os.system('touch made') }}",
    "{{ modules.os.system('touch made') }}",
    "{{ var._scope._facts._invocation.environment }}",
    "{{ context['_facts'].value('env DBT_ENV_SECRET_KEY') }}",
    "{{ env_var('DBT_ENV_SECRET_KEY') }} {{ target.password }} {{ target }}",
    "{{ fromyaml('!!python/object/apply:os.system [touch made]') }}",
    "{{ write('made') }} {{ load_agate_table() }} {{ adapter.execute('select 1') }}",
]
_OUTSIDE_EVENTS = ("socket.", "subprocess.", "os.system", "os.exec", "os.posix_spawn", "os.spawn")


def placed(place, code):
    files = {"models/a.sql": "select 1", "macros/own.sql": "{% macro own() %}{% endmacro %}"}
    return files | {name: text.replace("CODE", code) for name, text in PLACES[place].items()}


@pytest.fixture(scope="module")
def listeners():
    """Python cannot remove an audit hook, so there is one, and it tells whoever is listed."""
    listed = []
    sys.addaudithook(lambda event, details: [listen(event, details) for listen in listed])
    return listed


@pytest.fixture
def reached(listeners):
    """Each use of a socket, a process or one of the two files that templates here ask for."""
    events = []

    def listen(event, details):
        is_our_file = event == "open" and str(details[0]).endswith(("private.txt", "made"))
        if is_our_file or event.startswith(_OUTSIDE_EVENTS):
            events.append(event)

    write(".", {"private.txt": SECRET})
    listeners.append(listen)
    yield events
    listeners.remove(listen)


def test_the_listener_hears_of_a_file_and_a_process(reached):
    Path("private.txt").read_text()
    os.system("true")
    assert reached == ["open", "os.system"]


@pytest.mark.parametrize("place", PLACES)
def test_a_template_reaches_no_file_process_or_secret(place, reached, monkeypatch):
    monkeypatch.setenv("DBT_ENV_SECRET_KEY", SECRET)
    profile = {"profiles.yml": PROFILE.replace("schema:", f"password: {SECRET}, schema:")}
    for escape in ESCAPES:
        # An error shows what the template got, wherever its text would be dropped.
        code = (
            f"{{% set got %}}{escape}{{% endset %}}{{{{ exceptions.raise_compiler_error(got) }}}}"
        )
        for template in (escape, code):
            project = read(placed(place, template) | profile)
            entries = project.origin.artifact.decode(dict)
            assert SECRET not in repr((entries, project.mistakes, project.failures)), template
    assert reached == []


@pytest.mark.parametrize(
    "files",
    [
        {"models/a.yml": "models: [{name: a, meta: !!python/object/apply:os.system [touch made]}]"},
        {"models/a.yml": "models: [{name: a, description: !include private.txt}]"},
        {"models/a.yml": "unit_tests: [{name: u, model: a, expect: {fixture: ../private.txt}}]"},
        {"models/b.py": "def model(dbt, session):\n    dbt.ref(open('private.txt').read())"},
    ],
)
def test_yaml_and_python_are_never_run(files, reached):
    assert read({"models/a.sql": "select 1"} | files).mistakes
    assert reached == []


def reachable_from(values, depth):
    """All that a template gets by attributes and keys, with the path to each."""
    sandbox = Sandbox()
    found = {}
    level = list(values.items())
    for _ in range(depth):
        found |= {id(value): (path, value) for path, value in level}
        level = [
            (f"{path}.{name}", sandbox.getattr(value, name))
            for path, value in level
            if not isinstance(value, str | int | float | sandbox.undefined)
            for name in (*dir(value), *(value if isinstance(value, Mapping) else ()))
        ]
        level = list(
            {id(value): (path, value) for path, value in level if id(value) not in found}.values()
        )
    return found.values()


@pytest.mark.parametrize("place", ["model", "naming", "value", "argument"])
def test_no_name_leads_to_the_interpreter_or_the_reader(place, monkeypatch):
    offered = {}
    monkeypatch.setitem(FUNCTIONS, "offer", lambda values: offered.update(enumerate(values)))
    names = [name for name in NAMES if place != "value" or name.isidentifier()]
    read(placed(place, f"{{{{ offer([{', '.join(names)}, node]) }}}}"))
    assert len(offered) == len(names) + 1

    powerful = (
        ModuleType,
        FrameType,
        CodeType,
        io.IOBase,
        type(os.environ),
        Facts,
        Engine,
        Sandbox,
    )
    with running():
        found = list(reachable_from(offered, depth=5))
    assert len(found) > 100
    assert [path for path, value in found if isinstance(value, powerful)] == []


RUNAWAYS = {
    "{% for i in range(99999) %}{% for j in range(99999) %}{% endfor %}{% endfor %}": "steps",
    "{% macro again() %}{{ again() }}{% endmacro %}{{ again() }}": "deep",
    "{{ 'x' * 10 ** 9 }}": "characters",
    "{{ 9 ** 99 ** 99 }}": "too large",
}


@pytest.mark.parametrize("place", PLACES)
def test_a_runaway_is_stopped_and_is_our_failure(place, monkeypatch):
    monkeypatch.setattr("lintage.platforms.dbt.jinja.limits.MAX_STEPS", 20_000)
    for code, reason in RUNAWAYS.items():
        if place == "docs block":
            code = code.replace("range(99999)", "'x' * 999")  # It is given no functions.
        project = read(placed(place, code))
        assert reason in " ".join(project.failures), code
        assert "model.shop.a" in project.subjects


def test_many_runaways_end_the_reading(monkeypatch):
    monkeypatch.setattr("lintage.platforms.dbt.jinja.limits.MAX_STEPS", 20_000)
    files = placed("macro", next(iter(RUNAWAYS)))
    with pytest.raises(LintageError, match="runs away"):
        read(files | {f"models/m{number}.sql": "{{ m() }}" for number in range(100)})


def alias_bomb(template):
    levels = [
        f"l{level}: &l{level} {template.replace('@', f'*l{level - 1}')}" for level in range(1, 40)
    ]
    return "\n".join(["l0: &l0 {a: 1}", *levels, "models: [{name: a, meta: {a: *l39}}]"])


SIZE = 200_000
PATHOLOGICAL = {
    "aliases": ("models/a.yml", alias_bomb("[@, @, @]")),
    "merges": ("models/a.yml", alias_bomb("{<<: [@, @, @]}")),
    "an alias of itself": ("models/a.yml", "models: &a [*a]"),
    "nested lists": ("models/a.yml", "models: " + "[" * SIZE),
    "nested mappings": ("models/a.yml", "models: " + "{a: " * SIZE),
    "nested brackets": ("models/b.sql", "{{ " + "(" * SIZE + ")" * SIZE + " }}"),
    "nested blocks": ("models/b.sql", "{% if a %}" * 5_000 + "{% endif %}" * 5_000),
    "nested Python": ("models/b.py", "a = " + "[" * SIZE),
    "a long chain": ("models/b.sql", "{{ a" + ".b" * 40_000 + " }}"),
    **{
        f"{opening!r} in {name}": (name, "{{ 1 / 0 }}" + opening * (SIZE // len(opening)) + "{%")
        for name in ("models/b.sql", "macros/m.sql", "models/a.md", "snapshots/s.sql")
        for opening in ("{{", "{%", "{#", "{{ '", "{% raw %}", "{{ {", "{{ } ", " ", "{%- if")
    },
    **{
        f"a long {word}": ("models/b.sql", f"{{% {word} {filler * SIZE} %}}")
        for word, filler in (("for", " "), ("set", "a "), ("", " "))
    },
    "a long call": ("macros/m.sql", "{% macro m() %}{{ f(" + "a" * SIZE + "( }}{% endmacro %}"),
    "unclosed macros": ("macros/m.sql", "{% macro m() %}" * (SIZE // 10)),
    "unclosed refs": (
        "models/b.sql",
        "ref(" * (SIZE // 4) + "ref( " + "'ghost " * 9 + "{{ ref('ghost') }}",
    ),
}


@pytest.mark.parametrize("case", PATHOLOGICAL)
def test_pathological_text_is_reported_and_the_rest_is_read(case):
    name, text = PATHOLOGICAL[case]
    project = read({"models/a.sql": "select 1", name: text})
    assert name in repr((project.mistakes, project.failures))
    assert "model.shop.a" in project.subjects
