import functools

import pytest

import lintage
from lintage import NOT_APPLICABLE, Model, Project, Rule, RuleViolation, Seed, Source, rule
from lintage.testing import failures, model, project, seed, source, verdict
from tests.support import shared, well_kept, write, write_manifest


def test_a_union_takes_several_kinds_and_no_others():
    @rule
    def named(dataset: "Model | Source"):
        """Named."""
        return RuleViolation(dataset.name)

    assert failures(named, source("raw"))[0].message == "raw"
    assert named.signature.kinds == (Model, Source)
    with pytest.raises(TypeError, match="does not judge a seed"):
        failures(named, seed())


@pytest.mark.parametrize(
    ("yielded", "returned", "expected"),
    [
        ([], None, "pass"),
        ([NOT_APPLICABLE], None, "not applicable"),
        ([], NOT_APPLICABLE, "not applicable"),
        ([], RuleViolation(), "fail"),
        ([NOT_APPLICABLE, RuleViolation("a")], None, "fail"),
    ],
)
def test_generators(yielded, returned, expected):
    @rule(description="Yields.")
    def yields(subject: Model):
        yield from yielded
        return returned

    assert verdict(yields, model()) == expected


def test_settings_and_the_project_reach_a_decorated_function():
    def logged(function):
        return functools.wraps(function)(lambda *given, **named: function(*given, **named))

    @rule
    @logged
    def crowded(subject: Model, whole: Project, limit: int = 5, *, word: str = "many"):
        """Not too many."""
        return RuleViolation(word) if len(whole.models) > limit else None

    child = model("child", parents=[model("parent")])
    assert not failures(crowded, child)
    assert failures(crowded, child, limit=1, word="lots")[0].message == "lots"


def test_a_class_rule_keeps_state_for_one_run_only():
    class Counts(Rule):
        """Counts."""

        seen = 0

        def evaluate(self, subject: Model, step: int = 1):
            self.seen += step
            return RuleViolation(str(self.seen))

    assert [failures(Counts, model(), step=2)[0].message for _ in range(2)] == ["2", "2"]


def test_a_filter_must_fit_its_rule():
    @lintage.rule_filter
    def big(subject: Seed):
        return True

    with pytest.raises(TypeError, match="takes nothing that the rule judges"):

        @rule(description="Mismatched.", rule_filters=[big])
        def mismatched(subject: Model): ...


def test_a_project_rule():
    @rule
    def small(whole: Project):
        """Small."""
        return RuleViolation("Too big.") if len(whole.models) > 1 else None

    assert verdict(small, project([model("a"), model("b")])) == "fail"


def test_every_kind_of_subject_can_be_judged_and_only_resources_score():
    @rule
    def anything(subject: lintage.Subject | Project):
        """Fails."""
        return RuleViolation("No.")

    report = lintage.lint_project(shared("corpus/v12-duckdb-twin"), rules=[anything])
    scored = {it.subject.resource_type: it.score is not None for it in report.evaluations.values()}
    assert scored == {
        **dict.fromkeys(["model", "source", "seed", "snapshot", "exposure", "macro"], True),
        **dict.fromkeys(["test", "unit_test", "semantic_model", "metric"], False),
    }
    assert report.overall.results[anything.name].status == "WARN"


def test_each_project_gets_its_own_rules(tmp_path, monkeypatch):
    rules = "from lintage import *\n@rule\ndef {}(m: Model):\n  'Doc'"
    for name in ("first", "second"):
        write_manifest(tmp_path / name, well_kept("orders"))
        files = {"__init__.py": rules.format(name), "a/b.py": f"from .. import {name}"}
        write(tmp_path / name / "lintage_rules", files)
        monkeypatch.chdir(tmp_path / name)
        found = [it.name for it in lintage.lint_project().rules if "lintage_rules" in it.name]
        assert found == [f"lintage_rules.{name}"]


def test_settings_disable_reweigh_scope_and_enable(tmp_path):
    write_manifest(tmp_path, [*well_kept("a", tags=["core"]), *well_kept("b")])
    settings = """
        [tool.lintage.rules]
        "tests.has_tests" = {enabled = false}
        "docs.has_example_query" = {severity = "High", select = "tag:core"}
    """
    write(".", {"pyproject.toml": "\ufeff" + settings.replace("\n", "\r\n")})
    first, second = (it.results for it in lintage.lint_project().evaluations.values())
    assert first["docs.has_example_query"].severity == "high"
    assert not {"docs.has_example_query", "tests.has_tests"} & second.keys()
