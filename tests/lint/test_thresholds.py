"""The edges of the gate: a score that is exactly on its threshold passes."""

import pytest

from tests.support import node, write, write_manifest

# Two standards of equal weight, so a model scores 0, 5 or 10.
RULES = """
preset = "minimal"
rules.has_tier = {field = "meta.tier", present = true, severity = "high"}
rules.has_area = {field = "meta.area", present = true, severity = "high"}
"""
META = {0: {}, 5: {"tier": 1}, 10: {"tier": 1, "area": "north"}}
TEAMS_ONLY = "fail_project_under = 0\nfail_any_item_under = 0\n"


def write_project(scores, settings=""):
    """`scores` holds the scores of each owner's models. None stands for no owner."""
    nodes = [
        node(f"{owner}_{position}", meta=META[score] | ({"owner": owner} if owner else {}))
        for owner, own_scores in scores.items()
        for position, score in enumerate(own_scores)
    ]
    write_manifest(".", nodes)
    write(".", {"lintage.toml": RULES + settings})


def failing(run):
    evaluables = run.json["evaluables"]
    return [key.removeprefix("model.shop.") for key, item in evaluables.items() if not item["pass"]]


@pytest.mark.parametrize(("threshold", "passes"), [(7.49, True), (7.5, True), (7.51, False)])
def test_the_projects_threshold(lintage, threshold, passes):
    write_project({"ana": [5, 10]})
    run = lintage("lint", "-f", "json", "--fail-project-under", threshold)
    assert (run.json["project"]["score"], run.json["project"]["pass"]) == (7.5, passes)
    assert (run.code, failing(run)) == (0 if passes else 1, [])


@pytest.mark.parametrize(
    ("threshold", "under"), [(4.99, []), (5, []), (5.01, ["ana_0"]), (10, ["ana_0"])]
)
def test_each_items_threshold(lintage, threshold, under):
    write_project({"ana": [5, 10]})
    run = lintage("lint", "-f", "json", "--fail-any-item-under", threshold)
    assert (run.code, failing(run)) == (1 if under else 0, under)


def test_both_thresholds_are_five_by_default(lintage):
    write_project({"ana": [5, 5]})
    assert lintage("lint").code == 0
    write_project({"ana": [0, 10]})
    run = lintage("lint", "-f", "json")
    assert (run.code, failing(run)) == (1, ["ana_0"])
    assert lintage("lint", "--fail-any-item-under", 0).code == 0
    write_project({"ana": [0, *[5] * 99]})
    assert lintage("lint", "--fail-any-item-under", 0).code == 1


def test_a_score_of_zero_meets_a_threshold_of_zero(lintage):
    write_project({"ana": [0]}, TEAMS_ONLY + "fail_team_under = 0")
    assert (lintage("lint").code, lintage("teams").code) == (0, 0)


@pytest.mark.parametrize("setting", ["fail_team_under", "teams.ana.fail_under"])
@pytest.mark.parametrize(("threshold", "code"), [(7.49, 0), (7.5, 0), (7.51, 1)])
def test_a_teams_threshold(lintage, setting, threshold, code):
    write_project({"ana": [5, 10], "bo": [10]}, f"{setting} = {threshold}")
    run = lintage("lint", "-f", "json")
    assert (run.code, run.json["project"]["pass"]) == (code, code == 0)
    assert lintage("teams").code == code


@pytest.mark.parametrize(("general", "own", "code"), [(8, 5, 0), (8, 0, 0), (5, 8, 1)])
def test_a_teams_own_threshold_outranks_the_general_one(lintage, general, own, code):
    settings = f"fail_team_under = {general}\nteams.ana.fail_under = {own}"
    write_project({"ana": [5], "bo": [10]}, settings)
    assert lintage("lint").code == code


def test_what_has_no_owner_is_not_held_to_the_teams_threshold(lintage):
    write_project({"ana": [10], None: [0]}, TEAMS_ONLY + "fail_team_under = 10")
    assert lintage("lint").code == 0


@pytest.mark.parametrize("flag", ["--fail-project-under", "--fail-any-item-under"])
def test_with_a_baseline_only_a_stated_threshold_holds(lintage, flag):
    write_project({"ana": [0]})
    lintage("baseline", "create")
    assert lintage("lint").code == 0
    assert lintage("lint", flag, 0.1).code == 1


@pytest.mark.parametrize(("fail_on", "code"), [("low", 1), ("medium", 1), ("high", 0)])
def test_fail_on_takes_in_its_own_severity(lintage, fail_on, code):
    write_project({"ana": [10]}, 'rules.has_size = {field = "meta.size", present = true}')
    assert lintage("lint", "--fail-on", fail_on).code == code


def test_a_critical_finding_fails_whatever_the_thresholds_and_zeroes_its_team(lintage):
    grave = 'rules.has_tier_too = {field = "meta.tier", present = true, severity = "critical"}'
    write_project({"ana": [0, 10], "bo": [10]}, TEAMS_ONLY + grave)
    run = lintage("lint", "-f", "json")
    assert (run.code, run.json["project"]["score"]) == (1, 0)
    teams = lintage("teams", "-f", "json").json["teams"]
    assert [(team["name"], team["score"]) for team in teams] == [("bo", 10), ("ana", 0)]


@pytest.mark.parametrize(("threshold", "badge"), [(7.5, "🥈"), (7.51, "🥉")])
def test_a_score_on_a_badges_threshold_earns_it(lintage, threshold, badge):
    write_project({"ana": [5, 10]}, f"badges.second.threshold = {threshold}")
    assert lintage("lint", "-f", "json").json["project"]["badge"] == badge
