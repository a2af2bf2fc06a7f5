"""Test a rule without a project.

from lintage.testing import failures, model

assert failures(names_its_team, model(meta={}))
assert not failures(names_its_team, model(meta={"team": "ops"}))
"""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, Literal, TypeVar

from lintage.api.rule_set import list_rules
from lintage.config.owners import assign_owners
from lintage.config.settings import Settings
from lintage.errors import LintageError, unknown
from lintage.lint import Rule, RuleDefinition, RuleViolation
from lintage.lint.configure import with_table
from lintage.lint.results import Result
from lintage.lint.runner import evaluate
from lintage.model import (
    Column,
    Dataset,
    Duration,
    Exposure,
    Freshness,
    Macro,
    Model,
    Origin,
    Project,
    Resource,
    Seed,
    Snapshot,
    Source,
    Subject,
    Test,
)
from lintage.model.graph import reachable

S = TypeVar("S", bound=Subject)
AnyRule = RuleDefinition | type[Rule] | str

_PACKAGE = "example"


def build(kind: type[S], name: str = "example", **fields: Any) -> S:
    """Make a subject from its fields. A column may be just its name; `config` is a dict."""
    unique_id = f"{kind.resource_type}.{_PACKAGE}.{name}"
    config = fields.pop("config", {})
    if kind is Model:
        fields.setdefault("materialization", config.get("materialized", "view"))
        config = {"materialized": fields["materialization"], **config}
    if issubclass(kind, Dataset):
        columns = [Column(it) if isinstance(it, str) else it for it in fields.get("columns", ())]
        fields |= {"columns": columns, "all_tests": list(fields.pop("tests", ()))}
    given: dict[str, Any] = {
        "unique_id": unique_id,
        "package_name": _PACKAGE,
        "fqn": [_PACKAGE, name],
        **fields,
    }
    subject = kind(name=name, origin=Origin({given["unique_id"]: {"config": config}}), **given)
    if isinstance(subject, Dataset):
        for column in subject.columns:
            column.dataset = subject
        subject.file_tests()
    for parent in subject.parents:
        if isinstance(parent, Dataset) and isinstance(subject, Resource):
            parent.children.append(subject)
    return subject


model: Callable[..., Model] = partial(build, Model, raw_code="select 1", language="sql")
source: Callable[..., Source] = partial(build, Source, freshness=Freshness(Duration(), Duration()))
seed: Callable[..., Seed] = partial(build, Seed)
snapshot: Callable[..., Snapshot] = partial(build, Snapshot)
exposure: Callable[..., Exposure] = partial(build, Exposure)
macro: Callable[..., Macro] = partial(build, Macro)


def data_test(type: str, column: str | None = None, **kwargs: Any) -> Test:
    return build(Test, f"{type}_{column}", type=type, column_name=column, kwargs=kwargs)


def project(subjects: Iterable[Subject]) -> Project:
    """A project of these subjects and all that is linked to them."""
    linked = reachable(subjects, lambda it: [*it.parents, *it.get("children", ())])
    by_id = {it.unique_id: it for it in sorted(linked, key=lambda it: it.unique_id)}
    made = Project(
        name=_PACKAGE, subjects=by_id, packages=frozenset(it.package_name for it in linked)
    )
    assign_owners(made, Settings().owner_keys)
    return made


def failures(rule: AnyRule, subject: Subject | Project, /, **settings: Any) -> list[RuleViolation]:
    """The rule's findings on the subject. A rule may be given by name."""
    result = _judge(rule, subject, settings)
    return list(result.findings) if result else []


def verdict(
    rule: AnyRule, subject: Subject | Project, /, **settings: Any
) -> Literal["pass", "fail", "not applicable"]:
    result = _judge(rule, subject, settings)
    return "not applicable" if result is None else "fail" if result.findings else "pass"


def _judge(rule: AnyRule, subject: Subject | Project, settings: dict[str, Any]) -> Result | None:
    definition = with_table(_definition(rule), settings, {})
    if type(subject) not in definition.signature.kinds:
        raise TypeError(f"{definition.name} does not judge a {subject.resource_type}.")
    whole = subject if isinstance(subject, Project) else project([subject])
    selected = set() if isinstance(subject, Project) else {subject}
    evaluations, overall = evaluate(whole, [definition], Settings(), selected)
    evaluation = overall if isinstance(subject, Project) else evaluations.get(subject.unique_id)
    result = evaluation.results.get(definition.name) if evaluation else None
    if result and result.status == "ERR":
        raise AssertionError(f"{definition.name} raised {result.message}")
    return result


def _definition(rule: AnyRule) -> RuleDefinition:
    if not isinstance(rule, str):
        return rule if isinstance(rule, RuleDefinition) else rule.define()
    rules = list_rules()
    known = {each.name: each for each in reversed([*rules.offered, *rules.idle])}
    if rule not in known:
        raise LintageError(unknown("rule", rule, known))
    return known[rule]
