import os
import sys

import pytest

from lintage import Settings, list_rules
from lintage.settings.loading import load_settings
from lintage.workspace.workspace import Workspace
from tests.support import well_kept, write, write_manifest

RULE = '''
from lintage import Model, RuleViolation, rule

@rule
def is_blessed(model: Model):
    """The platform team has seen it."""
    return RuleViolation("Not blessed.")
'''


def settings(files):
    write(".", files)
    return load_settings(None, None, None).settings


def active():
    return {rule.name: rule for rule in list_rules().active}


def test_tables_merge_some_lists_add_up_and_the_rest_is_replaced():
    policy = """
        history_days = 5
        sql = true
        owner_keys = ["team"]
        packages = "a"
        disabled_rules = ["docs.has_description"]
        badges.first = {icon = "A", threshold = 9.5}
        waivers = [{rule = "docs.*", reason = "far"}]
        rules.code.is_short = {max_lines = 10, severity = "high"}
    """
    own = """
        extends = "shared/policy.toml"
        history_days = 6
        owner_keys = ["squad"]
        packages = ["b", "a"]
        disabled_rules = "tests.has_tests"
        badges.first.icon = "B"
        waivers = [{rule = "docs.*", reason = "near"}]
        rules."code.is_short".max_lines = 20
    """
    merged = settings({"shared/policy.toml": policy, "lintage.toml": own})
    assert (merged.history_days, merged.sql, merged.owner_keys) == (6, True, ("squad",))
    assert merged.packages == ("a", "b")
    assert merged.disabled_rules == ("docs.has_description", "tests.has_tests")
    assert (merged.badges[0].icon, merged.badges[0].threshold) == ("B", 9.5)
    assert [it.reason for it in merged.waivers] == ["far", "near"]
    assert merged.rules == {"code.is_short": {"max_lines": 20, "severity": "high"}}


def test_a_policy_reached_twice_counts_once_and_paths_follow_the_file_that_names_them():
    merged = settings(
        {
            "org/lintage.toml": 'history_days = 1\nwaivers = [{rule = "docs.*", reason = "r"}]',
            "teams/a.toml": 'extends = "../org"\nhistory_days = 2\nshow = "all"',
            "teams/pyproject.toml": '[tool.lintage]\nextends = "../org"\nshow = "summary"',
            "lintage.toml": 'extends = ["teams/a.toml", "teams/pyproject.toml"]',
        }
    )
    assert (merged.history_days, merged.show, len(merged.waivers)) == (2, "summary", 1)


@pytest.mark.parametrize(
    "off", ['disabled_rules = ["code.is_short"]', "rules.code.is_short.enabled = false"]
)
@pytest.mark.parametrize(("own", "on"), [("enabled = true", True), ("max_lines = 3", False)])
def test_only_enabled_turns_a_rule_back_on(off, own, on):
    write(
        ".", {"p.toml": off, "lintage.toml": f'extends = "p.toml"\n[rules."code.is_short"]\n{own}'}
    )
    assert ("code.is_short" in active()) is on


def test_a_package_is_found_without_being_run(monkeypatch):
    monkeypatch.syspath_prepend(os.path.abspath("site"))
    merged = settings(
        {
            "site/acme_policy/__init__.py": "raise SystemExit",
            "site/acme_policy/lintage.toml": "history_days = 7",
            "site/acme_policy/strict/lintage.toml": 'extends = "acme-policy"\nsql = true',
            "lintage.toml": 'extends = "acme_policy.strict"',
        }
    )
    assert (merged.history_days, merged.sql) == (7, True)
    assert "acme_policy" not in sys.modules


def test_rules_beside_a_policy_run_and_both_are_watched():
    policy = {"org/p.toml": 'rule_namespaces = "org_rules"', "org/org_rules.py": RULE}
    write(".", policy | {"lintage.toml": 'extends = "org/p.toml"'})
    assert "org_rules.is_blessed" in active()
    write_manifest(".", well_kept("orders"))
    watched = Workspace(None).watched_files()
    assert set(map(os.path.abspath, policy)) <= set(map(os.path.abspath, watched))


def test_settings_made_in_python_extend_too():
    write(".", {"p.toml": "history_days = 7\nshow = 'all'"})
    given = Settings(extends=("p.toml",), show="summary")
    merged = load_settings(None, None, given).settings
    assert (merged.history_days, merged.show) == (7, "summary")


@pytest.mark.parametrize(
    ("policy", "own", "words"),
    [
        ('extends = "lintage.toml"', "", ["circle: lintage.toml -> p.toml -> lintage.toml"]),
        ('extends = "./p.toml"', "", ["error: p.toml", "circle"]),
        ('extends = "gone.toml"', "", ["error: p.toml", "no file gone.toml"]),
        ('extends = ""', "", ["error: p.toml", "no file"]),
        ('extends = "no_such_policy"', "", ["error: p.toml", "no such package"]),
        ('extends = "json"', "", ["error: p.toml", "holds no lintage.toml"]),
        ('extends = "https://example.invalid/p.toml"', "", ["error: p.toml", "no URL"]),
        ("extends = 3", "", ["error: p.toml", "'extends' cannot be 3"]),
        ("= 1", "", ["error: p.toml", "not valid TOML"]),
        ("history_days = 'x'", "history_days = 3", ["error: p.toml", "history_days"]),
        ("waivers = 1", "waivers = []", ["error: p.toml", "waivers"]),
        ("", "packages = 1", ["error: lintage.toml", "packages"]),
        ("disabled_rules = 'docs.nope'", "", ["error: p.toml", "unknown rule"]),
        ("disabled_rules = 'code.is_short'", "disabled_rules = 'x'", ["error: lintage.toml"]),
        (
            "rules.code.is_short.max_line = 1",
            "rules.code.is_short.max_lines = 1",
            ["error: p.toml", "unknown setting 'max_line'"],
        ),
        ("layers = [{name = 'a', default = 'veiw'}]", "", ["error: p.toml", "layer 'a'"]),
    ],
)
def test_errors_name_the_file_at_fault(lintage, policy, own, words):
    write_manifest(".", well_kept("orders"))
    write(".", {"p.toml": policy, "lintage.toml": f'extends = "p.toml"\n{own}'})
    lintage("lint").refused(*words)
