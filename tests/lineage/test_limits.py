"""Past a limit a query or a template is refused with a reason, and the process lives."""

import gc
import subprocess
import sys
import weakref
from pathlib import Path

import pytest

from lintage.lineage.tracer import scope
from lintage.lineage.workers import Workers
from lintage.platforms.dbt.jinja.inputs import Link, Node
from tests.lineage.test_lineage import parent, traced
from tests.platforms.dbt.test_jinja import render, renderer


def nested(pattern, core, times):
    for _ in range(times):
        core = pattern.replace("@", core)
    return core


def chain(step, times):
    steps = ", ".join(f"t{at + 1} as ({step.format(f't{at}')})" for at in range(times))
    return f"with t0 as (select * from a), {steps} select * from t{times}"


RECURSIVE = "with recursive r as (select x from (@) q union all select x from r) select x from r"
REFUSED = {
    "brackets": ("select " + "(" * 5_000 + "1" + ")" * 5_000, "too deeply"),
    "negations": ("select " + "not " * 5_000 + "x", "too deeply"),
    "types": ("select x::" + "array<" * 5_000 + "int" + ">" * 5_000, "too deeply"),
    "froms": ("from " * 50_000 + "a", "too deeply"),
    "summaries": ("select 1 from " + "summarize " * 100_000 + "a", "too deeply"),
    "assignments": ("select " + "x := " * 2_000 + "1", "too deeply"),
    "casts": ("select x" + "::int" * 2_000, "too deeply"),
    "subscripts": ("select x" + "[1]" * 2_000, "too deeply"),
    "a type or a call": (f"select {nested('date(@)', 'x', 40)} from a", "too deeply"),
    "joins": ("select 1 from a" + " join a" * 30, "over 12 joins with no condition"),
    "doubling": (chain("select *, * from {}", 40), "over 20,000 columns"),
    "recursion": (nested(RECURSIVE, "select x from a", 20), "nest over 3 deep"),
    "length": ("select 1" + " " * 2_000_000, "over 2,000,000 characters"),
}
TEMPLATES = {
    "length": ("{% if 1 %}" + "x" * 500_000 + "{% endif %}", "more than 500,000 characters"),
    "steps": ("{% do fork(40) %}", "more than 3,000,000 steps"),
    "output": ("{% for _ in range(9999) %}{{ 'x' * 9999 }}{% endfor %}", "more than"),
    "value": ("{{ 'x' * 10 ** 12 }}", "more than 2,000,000 characters"),
    "depth": ("{{ forever() }}", "more than 50 deep"),
    "brackets": ("{{ " + "(" * 5_000 + "1" + ")" * 5_000 + " }}", "nests too deeply"),
}
CAPPED = """
import resource
resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
from tests.lineage.test_limits import REFUSED, TEMPLATES, render, traced
for sql, _ in REFUSED.values():
    print(traced(sql).reason)
for code, _ in TEMPLATES.values():
    print(render(code).doubt)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux holds a process to these caps")
def test_each_refusal_comes_under_caps_on_memory_and_time():
    root, command = Path(__file__).parents[2], [sys.executable, "-c", CAPPED]
    done = subprocess.run(command, cwd=root, capture_output=True, text=True, check=True)
    cases = [*REFUSED.items(), *TEMPLATES.items()]
    for (name, (_, reason)), said in zip(cases, done.stdout.splitlines(), strict=True):
        assert reason in said, name


def test_columns_are_counted_at_each_step(monkeypatch):
    monkeypatch.setattr(scope, "MAX_WORK", 100)
    assert traced(chain("select * from {}", 30)).certainty == "exact"
    assert "over 100 columns in all" in traced(chain("select * from {}", 40)).reason


@pytest.mark.parametrize(
    "sql",
    [
        nested(RECURSIVE, "select x from a", 3),
        f"select {nested('date(@)', 'x', 8)} as v from a",
        f"select {' + '.join(['x::int'] * 2_000)} as v from a",
    ],
    ids=["recursion", "calls", "casts"],
)
def test_near_a_limit_a_query_is_traced(sql):
    assert traced(sql).certainty == "exact"


def test_a_model_may_have_thousands_of_parents():
    names = [f"m{at}" for at in range(3_000)]
    code = "{% for at in range(3000) %}{{ ref('m' ~ at).name }} {% endfor %}"
    node = Node("shop", code, b"{}", tuple(Link(it, "shop", it) for it in names))
    rendered = renderer().render(node, list(map(parent, names)), parent("own"), {})
    assert (rendered.sql.split(), rendered.doubt) == (names, None)


def test_half_a_character_is_no_sql():
    assert render(r"{{ '\ud800' }}").sql is None


def test_garbage_does_not_pile_up_while_the_collector_is_paused():
    class Tree:
        def __init__(self):
            self.nodes = [[self] for _ in range(60_000)]

    gc.disable()
    try:
        with Workers(lambda _: weakref.ref(Tree())) as workers:
            trees = list(workers.map(range(3)))
        assert [it() is None for it in trees] == [True, True, False]
    finally:
        gc.enable()
