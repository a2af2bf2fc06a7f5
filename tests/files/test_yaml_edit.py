"""An edit to a list of named entries changes only what it must."""

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from lintage.files.yaml_edit import edit_list

A, B = {"name": "a"}, {"name": "b"}


def edited(text, new):
    old = yaml.safe_load(text).get("items") or []
    result = edit_list(text, "items", [old] if isinstance(old, dict) else old, new)
    assert (yaml.safe_load(result)["items"] or []) == new
    return result


@pytest.mark.parametrize(
    ("before", "new", "after"),
    [
        # Where there is no list in lines yet.
        ("x: 1\n", [A], "x: 1\n\nitems:\n  - name: a\n"),
        ("items: []  # none\n", [A], "items:  # none\n  - name: a\n"),
        ("items:\n  name: a  # one\n", [A, B], "items:\n- name: a  # one\n- name: b\n"),
        ("items:\n name: a\n", [A, B], "items:\n-\n name: a\n- name: b\n"),
        ("items: [{name: a}]  # all\n", [B], "items: [{name: b}]  # all\n"),
        # In brackets.
        (
            "items:\n- {x: 1,  # why\n   name: a}\n",
            [A | {"x": 2, "z": True}],
            "items:\n- {x: 2,  # why\n   name: a, z: true}\n",
        ),
        ("items:\n- {x: 1,  # why\n   name: a}\n", [A], "items:\n- {# why\n   name: a}\n"),
        ("items:\n- {x: 1, name: a, y: 2, z: 3}\n", [A], "items:\n- {name: a}\n"),
        (
            "items:\n- name: a\n  x: {p: 1,  # why\n      q: 2}\n",
            [A | {"x": {"p": 1, "r": 3}}],
            "items:\n- name: a\n  x: {p: 1, r: 3,  # why\n      }\n",
        ),
        # In lines.
        ("items:\n- x: 1\n  # who\n  name: a\n", [A], "items:\n  # who\n- name: a\n"),
        (
            "items:\n- name: a\n  x:  # why\n  - 1\n  # next\n",
            [A | {"x": [1, 2]}],
            "items:\n- name: a\n  x: [1, 2]  # why\n  # next\n",
        ),
        (
            "items:\n- name: a\n  x: |\n    # text\n",
            [A | {"x": "5%"}],
            "items:\n- name: a\n  x: 5%\n",
        ),
        (
            "items:\n- name: a\n  x:\n    # P\n    p: 1\n    # Q\n    q: 2  # two\n",
            [A | {"x": {"r": 0, "q": 3, "p": 1}}],
            "items:\n- name: a\n  x:\n    r: 0\n    # Q\n    q: 3  # two\n    # P\n    p: 1\n",
        ),
        # An entry that is commented out is not the comment of the next.
        (
            "items:\n# - name: old\n#   x: 1\n- name: a\n- name: b\n",
            [B],
            "items:\n# - name: old\n#   x: 1\n- name: b\n",
        ),
        # Anchors and aliases.
        (
            "items: &all\n  - &a\n    name: a\n",
            [A | {"x": 1}, B],
            "items: &all\n  - &a\n    name: a\n    x: 1\n  - name: b\n",
        ),
        (
            "g: &g [1]\nitems:\n- {name: a, x: *g}\n- name: b\n  x: *g  # same\n",
            [A | {"x": [1], "z": 2}, B | {"x": [2]}],
            "g: &g [1]\nitems:\n- {name: a, x: *g, z: 2}\n- name: b\n  x: [2]  # same\n",
        ),
    ],
)
def test_only_what_changed_is_rewritten(before, new, after):
    assert edited(before, new) == after


texts = st.sampled_from(["x", "no", "007", "a, b", "a: b", "two\nlines\n", "some long words " * 4])
fields = st.fixed_dictionaries(
    {},
    optional={
        "note": texts,
        "max": st.integers(0, 2) | st.just(0.5),
        "values": st.lists(texts, max_size=2),
        "columns": st.dictionaries(st.sampled_from("pqrs"), texts | st.none()),
        "people": st.lists(st.fixed_dictionaries({"id": texts}), max_size=2),
    },
)


@st.composite
def entries(draw, names):
    found = [{"name": name} | draw(fields) for name in names if draw(st.booleans())]
    return [dict(draw(st.permutations(list(entry.items())))) for entry in found]


@settings(max_examples=300)
@given(entries("abc"), entries("abc"), st.sampled_from([True, False, None]), st.integers(20, 99))
def test_any_list_becomes_any_other(old, new, in_brackets, width):
    known = {entry["name"] for entry in old}
    new.sort(key=lambda entry: entry["name"] not in known)
    data = {"items": old, "last": 1}
    text = yaml.safe_dump(data, default_flow_style=in_brackets, width=width, sort_keys=False)
    result = yaml.safe_load(edited(text, new))
    for found, wanted in zip(result["items"] or [], new, strict=True):
        assert list(found.get("columns", ())) == list(wanted.get("columns", ()))
