import pytest

from lintage import LintageError
from lintage.files.yaml import compose, load
from lintage.files.yaml_nodes import pairs_of, value_at


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a:\n\tb: 1", "line 2: it is indented with a tab"),
        ("a:\r\n  b: 1\r\n\tc: 2", "line 3: it is indented with a tab"),
        ("a:\xa01\nb: 2", "line 2: .*no-break space"),
        ('a: 1\nb: "C:\\models"', "line 2: .*Windows path"),
        ('a: "C:\\Users"', "line 1: .*Windows path"),
        ("a: Note: this", "line 1: .*quote text that holds ': '"),
        ("a: {{ doc('a') }}", "line 1: .*Quote text that starts with '{{'"),
        ("a: @ana", "line 1: .*Quote text that starts with '@'"),
        ("a: *.sql", r"line 1: .*Quote text that starts with '\*'"),
        ("a: 'open\nb: 1\nc: 2", "line 3: .*from line 1"),
        ("a: 1\n---\nb: 2", "line 2: a second document"),
        ("é: é\nb: \0", "line 2: control characters"),
        ("a:\n  b: 2024-13-45", "line 2: this is not a valid timestamp"),
        ("a: !!bool maybe", "line 1: this is not a valid bool"),
        ("a: !!timestamp soon", "line 1: this is not a valid timestamp"),
        ("a: !!int ''", "line 1: this is not a valid int"),
        ("a:\n- b: 1\n  'b': 2", "line 3: 'b' is already set, on line 2"),
        ("a: &a [*a]", "line 1: aliases loop"),
    ],
)
def test_a_mistake_has_its_line_and_cause(text, message):
    with pytest.raises(LintageError, match=f"^f.yml: .*{message}"):
        load("f.yml", text)


def test_a_key_may_take_the_place_of_a_merged_one():
    text = "a: &a {x: 1, y: 1}\nb: &b {<<: *a, x: 2}\nc: {<<: *b, y: 007}"
    assert load("f.yml", text)["c"] == {"x": 2, "y": 7}
    assert load("f.yml", text, typed=False)["c"] == {"x": "2", "y": "007"}


@pytest.mark.parametrize(
    "mapping", ["{x: 1, x: 2}", "{x: 0, <<: *a}", "{<<: [*b, *c]}", "{<<: [*c, *b], y: 0}"]
)
def test_nodes_say_what_the_loaded_data_says(mapping):
    text = f"a: &a {{x: 1, y: 1}}\nb: &b {{<<: *a, y: 2}}\nc: &c {{x: 3}}\nd: {mapping}"
    root, data = compose("f.yml", text), load("f.yml", text, notes=[], typed=False)["d"]
    assert {key: node.value for key, node in pairs_of(value_at(root, "d")).items()} == data
    assert {key: value_at(root, "d", key).value for key in data} == data
