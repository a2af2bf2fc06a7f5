"""A mistake in the settings is refused with its file and line."""

import pytest

from lintage import load_project
from tests.support import well_kept, write, write_manifest

# `<` marks the line at fault. The lines around it hold the same words.
HEAD = "# 'hihg' and show\npackages = [\n  'shop',\n]\n"
RULES = "[rules.'docs.has_description']\nseverity = 'high'\n"
WAIVER = "[[waivers]]\nrule = 'docs.*'\nreason = '''Later,\n[or] = never'''\n"


@pytest.fixture(autouse=True)
def manifest(isolated):
    write_manifest(".", well_kept("orders"))


@pytest.mark.parametrize("file", ["lintage.toml", "policy.toml"])
@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Show = 'all' <", "Did you mean 'show'?"),
        ("show = 'everything' <", "unknown show mode"),
        ("show = all <", "Text needs quotes"),
        ("show =\xa0'all' <", "no-break space"),
        ("sql = true\nsql = false <", "already set"),
        ("sql = 'yes' <", "Expected `bool`"),
        ('format = "..\\policy" <', "Windows path"),
        ("history_days = 0 <", "at least 1"),
        (f"history_days = {'9' * 5000} <", "too long"),
        ("fail_any_item_under = 5\nfail_project_under = 50 <", "from 0 to 10"),
        ("disabled_rules = [\n'code.is_short',\n'code.is_shrot', <\n]", "unknown rule"),
        (f"{RULES}[rules.code.is_shrot] <", "unknown rule"),
        (f"{RULES}[rules.code.is_short]\nseverity = 'hihg' <", "unknown severity"),
        (f"{RULES}[rules.code.is_short]\nmax_lines = '5' <", "Expected `int`"),
        (f"{RULES}show = 'all' <", "top-level setting"),
        ("[rules.'code.is_short']\n[rules.code.is_short] <", "two tables"),
        ("[teams.a]\nfail_under = 1\n[teams.b]\nfail_under = 11 <", "from 0 to 10"),
        ("[teams.a]\nfail_under = 1\n[teams.b]\nfail_under = 'x' <", "Expected `float"),
        (f"{WAIVER}[[waivers]]\nrule = 'code.*' <", "has no reason"),
        ("[badges.second]\nthreshold = 1 <", "descend"),
        (f"{WAIVER}expires = 2030-01-01\n{WAIVER}expires = 'soon' <", "YYYY-MM-DD"),
        ("[[layers]]\nname = 'a'\n[[layers]]\nname = 'b'\nselect = 'orders tag:no' <", "nothing"),
    ],
    ids=lambda it: it[-24:],
)
def test_the_line_is_named(lintage, file, text, cause):
    text = HEAD + text
    line = text.count("\n", 0, text.index(" <")) + 1
    saved = "\ufeff" + text.replace(" <", "").replace("\n", "\r\n")
    write(".", {"lintage.toml": "extends = './policy.toml'", file: saved})
    lintage("lint").refused(f"error: {file}: ", f"line {line}: ", cause)


def test_other_tools_tables_are_not_blamed(lintage):
    write(".", {"pyproject.toml": "[tool.other]\nstrict = 1\n[tool.lintage]\nstrict = 1"})
    lintage("lint").refused("pyproject.toml: line 4: unknown setting 'strict'")


def test_two_spellings_of_the_table_are_refused(lintage):
    write(".", {"pyproject.toml": "[tool.lintage]\nsql = false\n[tool.Lintage]"})
    lintage("lint").refused("pyproject.toml: line 3: 'Lintage' is already set")


def test_a_policy_may_be_named_by_a_windows_path():
    write_manifest(".", well_kept("orders", meta={"team": "Ops"}))
    write(".", {"lintage.toml": r"extends = 'a [b]\p.toml'", "a [b]/p.toml": "owner_keys = 'team'"})
    assert load_project().models[0].owners == ["Ops"]
