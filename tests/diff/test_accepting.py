"""Accepting an intended change, and that change alone."""

import shutil
from pathlib import Path

import pytest

from lintage import diff_projects
from tests.diff.shop import FILES, IN_CENTS, ORDERS, WITHOUT_AMOUNT, branch
from tests.repository import commit, edit, git
from tests.support import write

FILE = "lintage-accepted.yml"
REASON = "Finance moves to the ledger"
ON_CHANGE = ("--fail-on", "change")


@pytest.fixture
def accept(lintage):
    def run(name, *options, reason=REASON):
        return lintage("diff", "main", "--accept", name, "--reason", reason, *options)

    return run


def merge():
    commit()
    git("branch", "-f", "main")


def test_an_accepted_break_passes_and_is_shown_in_every_format(lintage, accept):
    branch(WITHOUT_AMOUNT)
    assert lintage("diff", "main").code == 1
    assert accept("orders").code == 0
    commit()
    run = lintage("diff", "main")
    assert (run.code, run.out.splitlines()[0]) == (
        0,
        "Only what was accepted breaks. 1 change accepted.",
    )
    assert f"reason: {REASON}" in run.out
    assert f"reason: `{REASON}`" in lintage("diff", "main", "-f", "markdown").out
    change = lintage("diff", "main", "-f", "json").json["changes"][0]
    assert (change["breaking"], change["accepted"]) == (True, REASON)
    assert "revenue" in lintage("diff", "main", "-f", "selection").out


def test_a_branch_that_is_not_checked_out_brings_its_own_file(lintage, accept):
    branch(WITHOUT_AMOUNT)
    accept("orders")
    commit()
    git("checkout", "main")
    assert lintage("diff", "main", "work").code == 0
    lintage("diff", "main", "work", "--accept", "orders", "--reason", "x").refused("working tree")


def test_a_new_victim_is_not_covered_until_it_is_accepted_too(lintage, accept):
    branch(WITHOUT_AMOUNT)
    accept("orders")
    write(".", {"models/late.sql": "select amount from {{ ref('orders') }}"})
    run = lintage("diff", "main")
    assert (run.code, "now also reaches late" in run.out) == (1, True)
    assert accept("orders").code == 0
    assert Path(FILE).read_text().count("reason:") == 1


def test_another_break_of_the_same_dataset_is_not_covered(lintage, accept):
    branch({"models/orders.sql": ORDERS.replace("region, price as amount, ", "")})
    assert accept("orders.amount").code == 1
    assert accept("model.shop.orders.REGION", reason="Regions are gone").code == 0
    changes = diff_projects("main").changes
    reasons = {change.column: change.accepted for change in changes if change.breaking}
    assert reasons == {"amount": REASON, "region": "Regions are gone"}


@pytest.mark.parametrize("base", ["main", "../earlier"])
def test_a_merged_entry_never_excuses_the_same_break_again(
    lintage, accept, monkeypatch, tmp_path, base
):
    (tmp_path / "shop").mkdir()
    monkeypatch.chdir("shop")
    branch(WITHOUT_AMOUNT)
    accept("orders")
    merge()
    write(".", FILES)
    merge()
    shutil.copytree(".", "../earlier")
    write(".", WITHOUT_AMOUNT)
    edit(FILE, REASON, "A better reason")
    assert lintage("diff", base).code == 1

    write(".", {FILE: f"# Ask Ana first.\n{Path(FILE).read_text()}"})
    assert accept("orders").code == 0
    text = Path(FILE).read_text()
    assert (text.count("reason:"), text.startswith("# Ask Ana first.\n")) == (1, True)


def test_an_entry_is_tied_to_the_code_that_it_was_accepted_against(lintage, accept):
    branch(WITHOUT_AMOUNT)
    accept("orders")
    write("other", FILES | IN_CENTS)
    run = lintage("diff", "other")
    assert (run.code, "no longer the same" in run.out) == (1, True)


def test_a_change_of_data_is_accepted_for_one_expression(lintage, accept):
    branch(IN_CENTS)
    accept("orders").refused("--fail-on change")
    assert accept("orders", *ON_CHANGE).code == 0
    write(".", {"models/late.sql": "select amount from {{ ref('orders') }}"})
    assert lintage("diff", "main", *ON_CHANGE).code == 1
    Path("models/late.sql").unlink()
    assert lintage("diff", "main", *ON_CHANGE).code == 0
    edit("models/orders.sql", "100", "1000")
    assert lintage("diff", "main", *ON_CHANGE).code == 1


def test_a_change_with_no_expression_is_accepted_for_one_version_of_the_code(lintage, accept):
    code = 'def model(dbt, session):\n    return dbt.ref("orders").limit(1)\n'
    branch({"models/scored.py": code.replace("1", "2")}, {"models/scored.py": code})
    accept("scored", *ON_CHANGE)
    assert diff_projects("main").changes[0].accepted == REASON
    edit("models/scored.py", "2", "3")
    assert diff_projects("main").changes[0].accepted is None


def test_what_follows_through_a_star_is_accepted_with_its_cause(accept):
    readers = {
        "models/wide.sql": "select * from {{ ref('orders') }}",
        "models/far.sql": "select amount from {{ ref('wide') }}",
    }
    branch(WITHOUT_AMOUNT, readers)
    assert accept("orders").code == 0
    assert Path(FILE).read_text().count("reason:") == 1


@pytest.mark.parametrize("reason", ["no", "a: b # c", "one\ntwo", "Ünï `@all`", "007"])
def test_any_reason_is_kept_as_written(accept, reason):
    branch(WITHOUT_AMOUNT)
    accept("orders", reason=reason)
    assert diff_projects("main").changes[0].accepted == reason


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--accept", "orders"], "needs a reason"),
        (["--accept", "orders", "--reason", " "], "needs a reason"),
        (["--reason", "x"], "goes with --accept"),
        (["--accept", "order", "--reason", "x"], "Name one of: orders."),
    ],
)
def test_a_bad_request_writes_nothing(lintage, arguments, words):
    branch(WITHOUT_AMOUNT)
    lintage("diff", "main", *arguments).refused(words)
    assert not Path(FILE).exists()


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("version: 1", "version: 2", "Upgrade Lintage"),
        (REASON, "''", "reason is blank"),
        ("kind: removed", "kind: dropped", "dropped"),
        ("column:", "colum:", "colum"),
        ("accepted:", "accepted: [", "not valid YAML"),
    ],
)
def test_a_malformed_file_is_refused_untouched(lintage, accept, old, new, words):
    branch(WITHOUT_AMOUNT)
    accept("orders")
    edit(FILE, old, new)
    text = Path(FILE).read_text()
    lintage("diff", "main").refused(FILE, words)
    accept("orders").refused(FILE, words)
    assert Path(FILE).read_text() == text


def test_a_malformed_file_in_base_blocks_nothing(accept):
    branch(WITHOUT_AMOUNT | {FILE: ""}, {FILE: "accepted: ["})
    assert accept("orders").code == 0
