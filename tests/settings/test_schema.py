import re
import tomllib

import pytest
from jsonschema import Draft202012Validator

from lintage import LintageError, Settings, list_rules
from lintage.api.schemas import json_schema
from lintage.lint.rules import catalogue
from tests.support import ROOT, write

SCHEMA = json_schema("settings")
VALIDATOR = Draft202012Validator(SCHEMA)

GOOD = [
    "",
    'disabled_rules = "docs.has_description"\nfail_on = "high"\nfail_project_under = 7',
    '[rules."code.is_short"]\nmax_lines = 3\nselect = "tag:a"\nenabled = false',
    '[rules.docs.has_description]\nplaceholders = "todo"',
    'layers = [{name = "a", select = "path:a", allowed = ["view"]}]',
    'waivers = [{rule = "docs.*", reason = "Old.", expires = 2030-01-01}]',
    '[teams.finance]\nmembers = ["Ana"]\nfail_under = 6.5',
    '[rules.mine]\nfield = "meta.a"\none_of = [1, "b"]\nkinds = "source"',
    '[rules.mine]\nrule = "graph.has_inputs"\nof = "model"',
    '[badges.first]\nicon = "A"',
]
BAD = [
    "presets = 1",
    'preset = "severe"',
    'disabled_rules = ["docs.has_descripton"]',
    'fail_on = "severe"',
    "fail_project_under = 11",
    "history_days = 0",
    'extends = "https://example.invalid/policy.toml"',
    '[rules."code.is_shrt"]',
    "[rules.code.is_shrt]",
    '[rules."code.is_short"]\nmax_line = 3',
    '[rules.code.is_short]\nmax_lines = "many"',
    'layers = [{select = "path:a"}]',
    'layers = [{name = "a", allowed = "view"}]',
    'waivers = [{rule = "docs.*"}]',
    "[teams.finance]\nfail_under = -1",
    '[rules.mine]\nfield = "meta.a"\nis_one_of = [1]',
    '[rules.mine]\nrule = "graph.has_inputs"\nof = "table"',
    '[badges.fourth]\nicon = "A"',
]


def lintage_accepts(text):
    write(".", {"lintage.toml": text})
    try:
        return bool(list_rules().active)
    except LintageError:
        return False


def test_the_command_prints_a_valid_schema_that_describes_everything(lintage):
    schema = lintage("schema", "settings").json
    Draft202012Validator.check_schema(schema)
    described = [name for name, it in schema["properties"].items() if it.get("description")]
    assert described == list(Settings.__struct_fields__)
    for name, rule in catalogue().items():
        assert schema["$defs"][name]["description"] == rule.description
        assert rule.signature.defaults.keys() <= schema["$defs"][name]["properties"].keys()


@pytest.mark.parametrize("text", GOOD + BAD)
def test_the_schema_and_lintage_agree(text):
    assert VALIDATOR.is_valid(tomllib.loads(text)) == lintage_accepts(text) == (text in GOOD)


@pytest.mark.parametrize(("severity", "valid"), [("high", True), ("huge", False)])
def test_a_custom_rule_has_any_name_and_settings(severity, valid):
    table = {"severity": severity, "anything": 1}
    settings = {"disabled_rules": ["docs_rules.other"], "rules": {"acme.mine": table}}
    assert VALIDATOR.is_valid(settings) is valid


def test_the_settings_in_the_docs_are_valid():
    text = "\n".join(page.read_text() for page in (ROOT / "docs").glob("*.md"))
    blocks = list(map(tomllib.loads, re.findall(r"(?ms)^```toml\n(.*?)^```", text)))
    assert blocks
    for block in blocks:
        VALIDATOR.validate(block["tool"].get("lintage", {}) if "tool" in block else block)
