"""The quick ways to read Jinja and YAML give what the libraries' own ways give."""

import jinja2
import pytest
import yaml
from hypothesis import example, given, settings
from hypothesis import strategies as st

from lintage.errors import LintageError
from lintage.files.yaml import outline, yaml_errors
from lintage.files.yaml_values import value_of
from lintage.platforms.dbt.jinja.compiler import Compiler
from lintage.platforms.dbt.jinja.inputs import Library, Variables
from lintage.platforms.dbt.jinja.limits import running
from lintage.platforms.dbt.jinja.macros import MacroIndex
from lintage.platforms.dbt.jinja.sandbox import Sandbox
from lintage.platforms.dbt.jinja.scope import MacroScope

JINJA = jinja2.Environment(extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"])
COMPILER = Compiler(str, Sandbox())
INDEX = MacroIndex(Library("shop", "duckdb", [], str, Variables()))
FAILED = object()


def joined(*parts):
    """A strategy for the parts one after another. A part is a text, or a strategy for one."""
    strategies = [st.just(part) if isinstance(part, str) else part for part in parts]
    return st.tuples(*strategies).map("".join)


def tag(opening, closing, *parts):
    signs = st.sampled_from(["", "", "", "-", "-", "+"])
    spaces = st.sampled_from([" ", " ", "", "\n"])
    last_sign = signs if closing != "}}" else st.sampled_from(["", "-"])
    return joined(opening, signs, spaces, *parts, spaces, last_sign, closing)


def statement(*parts):
    return tag("{%", "%}", *parts)


names = st.sampled_from(["a", "b", "a", "b", "missing", "loop", "in_it", "class", "caller"])
targets = st.sampled_from(["a", "b", "a, b", "(b, in_it)", "f"])
atoms = names | st.sampled_from(
    [
        *("1", "1.5", "007", "00", "1_0", "1e3", "-1", "true", "None", "none", "()", "{}", "é"),
        *(
            "'x'",
            '"y"',
            "''",
            "'}}'",
            "'%}'",
            "'#}'",
            "'a' 'b'",
            r"'\''",
            r"'\n'",
            "'a\nb'",
            "'\f'",
        ),
        *("a.upper()", "b.key", "b.missing", "b.0", "a[0]", "loop.index", "a ~ 1", "a | upper"),
        *("f(a, )", "f(k=1, k=2)", "f(k=1, 2)", "f(*a)", "a if b", "a, b", "a,", "not a", "b)(a"),
        *("a], [b", "a][0", "await", "f(none=1)", "a.true", "{a}", "f(a for a in b)", "(a := 1)"),
    ]
)
expressions = st.recursive(
    atoms,
    lambda inner: st.one_of(
        joined("f(", inner, ")"),
        joined("f(", inner, ",\n k=", inner, ")"),
        joined("[", inner, ", ", inner, "]"),
        joined("(", inner, st.sampled_from(["", ","]), ")"),
        joined("{'k': {'j': ", inner, "}}"),
    ),
    max_leaves=3,
)
texts = st.sampled_from(
    ["x", " ", " x ", "\n", "\r\n", " \n y\n", "\r", "'", "}}", "{ ", "-", "\xa0"]
)
simple_pieces = st.one_of(
    texts,
    texts,
    tag("{{", "}}", st.sampled_from(["a", "f(a)", "f(b)", "f(in_it)"])),
    tag("{{", "}}", expressions),
    tag("{#", "#}", st.sampled_from(["", "it's", "{{ f(1) }}", "-"])),
    statement("set ", targets, " = ", st.sampled_from(["'pq'", "[b, a]", "f(3)"])),
    statement("do f(a)"),
    joined(statement("raw"), st.sampled_from([" {{ f(2) }} ", "\n{% if "]), statement("endraw")),
)


def blocks(pieces):
    body = st.lists(pieces, max_size=3).map("".join)
    return st.one_of(
        joined(statement("if ", names), body, statement("else"), body, statement("endif")),
        joined(statement("for ", targets, " in ['pq', 'rs']"), body, statement("endfor")),
        joined(
            statement("set ", st.sampled_from(["a", "b | trim", "a | replace('x', new='y')"])),
            body,
            statement("endset"),
        ),
        joined(statement("with a = 5"), body, statement("endwith")),
        joined(statement("filter upper"), body, statement("endfilter")),
        joined(statement("macro m(a)"), body, statement("endmacro"), "{{ f(m(7)) }}"),
        joined(
            "{% macro c() %}{{ f(caller(8)) }}{% endmacro %}",
            *(statement("call(b) c()"), body, statement("endcall")),
        ),
    )


templates = st.lists(st.recursive(simple_pieces, blocks, max_leaves=5), max_size=5).map("".join)


class Scope(MacroScope):
    def __init__(self, values):
        super().__init__(INDEX, COMPILER, "shop")
        self._names |= values

    def run_without_text(self, code):
        list(self._pieces(self._outline(code, keep_text=False)))


def outcome(render):
    """The text that a template gives, and its calls to `f`."""
    calls = []

    def record(*args, **kwargs):
        calls.append(repr((args, kwargs)))
        return f"<{len(calls)}>"

    try:
        with running():
            return render({"a": "xy", "b": {"key": 1}, "f": record}), calls
    except Exception:
        return FAILED, None


@settings(max_examples=600)
@given(templates)
@example("{% set a | replace('x', new='y') %}x{% endset %}{{ f(a) }}")
@example("{{ a][0 }}")
@example("{{ b)(a }}")
@example("x {#-#} y")
def test_an_outlined_template_renders_as_jinja_does(code):
    text, calls = outcome(lambda values: JINJA.from_string(code).render(values))
    if "Reference" in repr(calls) or " at 0x" in repr((text, calls)):
        return  # An object's address differs each time.
    assert outcome(lambda values: Scope(values).render(code)) == (text, calls)
    assert outcome(lambda values: Scope(values).run_without_text(code))[1] == calls


scalars = st.sampled_from(
    [
        *(
            "x",
            "two words",
            "yes",
            "No",
            "ON",
            "y",
            "true",
            "~",
            "null",
            "",
            "é",
            "-x",
            ".x",
            "nope",
        ),
        *(
            "1",
            "-1",
            "+1",
            "010",
            "09",
            "0x1F",
            "0b11",
            "1_000",
            "1:30",
            "1.5",
            "1e3",
            "1.0e+3",
            ".inf",
        ),
        *("2024-01-31", "2024-1-31", "2024-01-31 10:00:00+02:00", "2024-13-45", "<x"),
        *(
            "'1'",
            '"yes"',
            "''",
            "'<<'",
            '"a\\nb"',
            "!!str 1",
            "!!int '1'",
            "!!float 1",
            "! 1",
        ),
        *("!!binary eA==", "!!bool maybe", "!mine x", "!!python/name:os.sep ''", "*list", "*base"),
    ]
)
keys = scalars | st.sampled_from(["a", "b", "a", "<<"])
merges = st.sampled_from(["*base", "*other", "[*other, *base]", "[*other, {c: 9}]", "[]", "*list"])


def collections(values):
    pairs = joined(keys, " : ", values) | joined("<<: ", merges)
    tags = st.sampled_from(["", "", "", "", "", "!!map ", "!!seq ", "!!set ", "!mine ", "!!str "])
    return st.one_of(
        joined(tags, "[", st.lists(values, max_size=3).map(", ".join), "]"),
        joined(tags, "{", st.lists(pairs, max_size=4).map(", ".join), "}"),
    )


documents = joined(
    "list: &list [1, no]\nbase: &base {a: 1, b: 2}\nother: &other {<<: *base, b: 3, c: 4}\nvalue: ",
    st.recursive(scalars, collections, max_leaves=6)
    | st.sampled_from(["|\n  1\n", ">-\n  a\n  b\n", "|+\n  yes\n\n"]),
)


@settings(max_examples=600)
@given(documents)
def test_yaml_values_are_the_safe_loaders(text):
    def ours():
        with yaml_errors("file", text):
            return value_of(outline("file", text))

    try:
        expected = yaml.load(text, yaml.CSafeLoader)
    except (yaml.YAMLError, ValueError, LookupError, AttributeError):
        with pytest.raises(LintageError):
            ours()
    else:
        assert repr(ours()) == repr(expected)
