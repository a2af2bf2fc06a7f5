"""No rule gives dbt's advice to another platform."""

import json
import re

import pytest

from lintage import lint_project
from lintage.lint.rules import catalogue
from tests.support import ROOT, node, shared, write, write_manifest

DBT_WORDS = re.compile(
    r"(?i)ref\(|source\(|\bdbt\b|lintage fix|contract|\btests?\b|yaml|doc block|data_type|"
    r"meta\.grain|exposure|macro|catalog|freshness|unique_key|on_schema_change|is_incremental|"
    r"\bcast\b|```sql|\bpublic\b|\bseed\b"
)
# What some rules require, and what makes others say more.
SETTINGS = {
    "code.avoids": {"pattern": "."},
    "columns.are_present": {"names": ["loaded_at"]},
    "columns.name_implies_type": {"pattern": ".", "types": ["date"]},
    "columns.type_implies_name": {"pattern": "^$", "types": ["*"]},
    "columns.use_preferred_name": {"name": "key", "instead_of": "id"},
    "cost.run_is_within_limits": {"max_seconds": 0},
    "fields.meet_requirement": {"field": "description", "present": True},
    "governance.has_contract": {"public_only": False},
    "graph.inputs_are_allowed": {"deny_kinds": ["source"]},
    "graph.is_read": {"by": ["exposure"]},
    "layout.folder_is_allowed": {"folders": ["staging"]},
    "ownership.owner_is_known": {"owners": ["Ana"]},
    "project.has_coverage": {"of": "tests"},
    "tests.columns_are_tested": {"names": ["unique"]},
}
COLUMNS = [
    {"name": "id", "type": "integer"},
    {"name": "ID", "type": "date"},
    {"name": "email", "description": "Where to write."},
]
CARELESS = {
    "sources": [{"name": "raw.people", "columns": COLUMNS}],
    "models": [
        {"name": "stg_bare", "materialization": "incremental"},
        {"name": "dim_people", "role": "dimension", "columns": COLUMNS},
        {
            "name": "merged",
            "strategy": "merge",
            "merge_key": ["nope"],
            "inputs": ["raw.people", "dim_people", "gone"],
            "columns": [{"name": "email", "description": "Other.", "parents": ["raw.people.id"]}],
        },
    ],
}


def messages(path=None, off=None):
    """By rule, what every rule says."""
    lines = []
    for name in catalogue():
        table = {"enabled": name != off, **SETTINGS.get(name, {})}
        lines += [f'rules."{name}".{key} = {json.dumps(value)}' for key, value in table.items()]
    write(".", {"every-rule.toml": "\n".join(lines)})
    report = lint_project(path, sql=True, config="every-rule.toml")
    said = {}
    for evaluation in (*report.evaluations.values(), report.overall):
        for name, result in evaluation.results.items():
            assert result.status != "ERR", result.message
            said.setdefault(name, set()).update(finding.message for finding in result.findings)
    return said


def saying(pattern, said):
    """A name in quotes is the user's own word."""
    return [
        (rule, text)
        for rule, texts in said.items()
        for text in texts
        if re.search(pattern, re.sub(r"'[^']*'", "", text))
    ]


@pytest.fixture
def careless():
    write(".", {"lintage-datasets.yml": json.dumps(CARELESS)})
    return messages()


def test_a_datasets_file_gets_none(careless):
    assert saying(DBT_WORDS, careless) == []
    assert saying(DBT_WORDS, messages(ROOT / "examples" / "adventure_works")) == []


@pytest.mark.parametrize("name", ["broken.json", "ui-defaults.sqlite3"])
def test_elevata_gets_none_and_has_no_meta(name):
    said = messages(shared("elevata", name))
    assert saying(DBT_WORDS, said) == saying(r"meta\.", said) == []


@pytest.mark.parametrize(
    ("rule", "ours", "dbts"),
    [
        ("graph.has_inputs", "List the datasets that it reads.", "Use ref() or source()."),
        ("columns.have_types", "has no type. State it.", "has no data_type. State it."),
        ("columns.descriptions_agree", "Use the same text.", "Share a doc block."),
        ("keys.grain_is_known", "State its grain.", "State meta.grain, or test the key."),
        (
            "semantics.dimension_has_key",
            "Declare its key columns.",
            "Declare or test its key columns.",
        ),
    ],
)
def test_each_platform_has_its_own_words(careless, rule, ours, dbts):
    assert any(text.endswith(ours) for text in careless[rule])
    nodes = [
        node(
            name,
            raw_code="select id from (values (1), (2)) t (id)",
            meta={"role": "dimension"},
            columns={"id": {"name": "id", "description": f"The key of {name}."}},
        )
        for name in ("a", "b")
    ]
    # Where tests exist, a dimension's missing key is otherwise left to this rule.
    said = messages(write_manifest("shop", nodes), off="keys.key_is_tested")
    assert any(text.endswith(dbts) for text in said[rule])
