from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lintage import Model, RuleViolation, Settings, Severity, rule
from lintage.lint.results import Evaluation
from lintage.lint.runner import Runner
from lintage.lint.score import display_score, mean_score
from lintage.model.waivers import Waivers
from lintage.testing import model, project

REPORT = SimpleNamespace(settings=Settings(), project_threshold=5, item_threshold=5)


def score(*verdicts):
    def make(number, severity, hazard, fails):
        def judge(subject: Model):
            return RuleViolation("No.") if fails else None

        made = rule(description="A rule.", severity=severity, hazard=hazard)(judge)
        return made.replace(name=str(number))

    rules = [make(number, *verdict) for number, verdict in enumerate(verdicts)]
    whole = project([model()])
    [evaluation] = Runner(whole, Settings(), Waivers(whole, [])).run(rules).values()
    return evaluation.score


verdicts = st.lists(st.tuples(st.sampled_from(Severity), st.booleans(), st.booleans()), max_size=8)


@given(verdicts, st.sampled_from(Severity), st.booleans())
def test_a_new_finding_never_raises_a_score(others, severity, hazard):
    others = [*others, (Severity.LOW, False, False)]
    assert (
        0 <= score(*others, (severity, hazard, True)) <= score(*others, (severity, hazard, False))
    )


@given(verdicts, st.sampled_from(Severity))
def test_a_passing_hazard_pads_nothing(others, severity):
    assert score(*others, (severity, True, False)) == score(*others)


@given(verdicts, st.randoms())
def test_a_score_is_in_range_whatever_the_order_of_the_rules(stated, random):
    stated = [*stated, (Severity.LOW, False, False)]
    found = score(*stated)
    assert 0 < found <= 10 or (Severity.CRITICAL, True) in [(it[0], it[2]) for it in stated]
    assert (found == 10) == (not any(fails for *_, fails in stated))
    assert score(*random.sample(stated, len(stated))) == found


@given(st.floats(0, 10))
def test_shown_and_exact_scores_are_on_the_same_side_of_each_threshold(value):
    shown = float(display_score(value, REPORT))
    assert abs(shown - value) < 0.1 + 1e-9
    assert [shown >= it for it in (5, 6, 8, 10)] == [value >= it for it in (5, 6, 8, 10)]


def test_hazards_alone_give_no_score():
    assert score((Severity.HIGH, True, True)) is None


def test_a_mean_on_a_threshold_is_exact():
    parts = [Evaluation(model(), {}, earned, 21) for earned in (1, 4, 17, 20)] * 7
    assert mean_score(parts) == 5


@pytest.mark.parametrize(
    ("value", "text"),
    [(2.667, "2.7"), (9.96, "9.9"), (7.95, "7.9"), (4.97, "4.9"), (6.97, "7.0"), (10, "10.0")],
)
def test_rounding_never_crosses_a_threshold(value, text):
    assert display_score(value, REPORT) == text
