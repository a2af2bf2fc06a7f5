"""Test a rule without a project.

from lintage.testing import failures, model

assert failures(names_its_team, model(meta={}))
assert not failures(names_its_team, model(meta={"team": "ops"}))
"""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, Literal, TypeVar

import msgspec

from lintage.api.commands import list_rules
from lintage.errors import LintageError, describe_unknown
from lintage.lint import RuleDefinition, RuleViolation
from lintage.lint.configure import with_table
from lintage.lint.results import Result
from lintage.lint.rule import AnyRule, definition_of
from lintage.lint.rules import catalogue
from lintage.lint.runner import Runner
from lintage.lint.waivers import read_waivers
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
from lintage.settings.conventions import apply_conventions
from lintage.settings.definition import Settings

S = TypeVar("S", bound=Subject)

_PACKAGE = "example"


def build(kind: type[S], name: str = "example", **fields: Any) -> S:
    """Make a subject from its fields. A column may be just its name; `config` is a dict."""
    unique_id = f"{kind.resource_type}.{_PACKAGE}.{name}"
    config = fields.pop("config", {})
    fields["meta"] = {**fields.get("meta", {}), **config.get("meta", {})}
    for name_in_config in {"tags", "group", "strategy", "unique_key"} & set(kind.__struct_fields__):
        if name_in_config in config:
            fields.setdefault(name_in_config, config[name_in_config])
    if kind is Model:
        fields.setdefault("materialization", config.get("materialized", "view"))
        config = {"materialized": fields["materialization"], **config}
    if issubclass(kind, Dataset):
        columns = [Column(it) if isinstance(it, str) else it for it in fields.get("columns", ())]
        tests = [*fields.pop("tests", ()), *fields.get("all_tests", ())]
        for column in columns:
            tests += [msgspec.structs.replace(it, column_name=column.name) for it in column.tests]
        columns = [msgspec.structs.replace(column, tests=[]) for column in columns]
        fields |= {"columns": columns, "all_tests": tests}
    given: dict[str, Any] = {
        "unique_id": unique_id,
        "package_name": _PACKAGE,
        "fqn": [_PACKAGE, name],
        **fields,
    }
    origin = Origin(given.pop("platform", None))
    origin.keep(given["unique_id"], {"config": config})
    subject = kind(name=name, origin=origin, **given)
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
    apply_conventions(made, Settings())
    return made


def failures(
    rule: AnyRule | str, subject: Subject | Project, /, **settings: Any
) -> list[RuleViolation]:
    """The rule's findings on the subject. A rule may be given by name."""
    result = _judge(rule, subject, settings)
    return list(result.findings) if result else []


def verdict(
    rule: AnyRule | str, subject: Subject | Project, /, **settings: Any
) -> Literal["pass", "fail", "not applicable"]:
    result = _judge(rule, subject, settings)
    return "not applicable" if result is None else "fail" if result.findings else "pass"


def _judge(
    rule: AnyRule | str, subject: Subject | Project, settings: dict[str, Any]
) -> Result | None:
    definition = with_table(_definition(rule), settings, {})
    if type(subject) in definition.possible_kinds:
        definition = definition.judging((type(subject),))
    if type(subject) not in definition.signature.kinds:
        raise TypeError(f"{definition.name} does not judge a {subject.resource_type}.")
    whole = subject if isinstance(subject, Project) else project([subject])
    selected = set() if isinstance(subject, Project) else {subject}
    waivers = read_waivers(whole, Settings(), selected, [], lambda: list(catalogue()))
    runner = Runner(whole, Settings(), waivers, selected)
    evaluations, overall = runner.run([definition]), runner.overall
    evaluation = overall if isinstance(subject, Project) else evaluations.get(subject.unique_id)
    result = evaluation.results.get(definition.name) if evaluation else None
    if result and result.status == "ERR":
        raise AssertionError(f"{definition.name} raised {result.message}")
    return result


def _definition(rule: AnyRule | str) -> RuleDefinition:
    if not isinstance(rule, str):
        return definition_of(rule)
    rules = list_rules()
    known = {each.name: each for each in reversed([*rules.offered, *rules.idle])}
    if rule not in known:
        raise LintageError(describe_unknown("rule", rule, known))
    return known[rule]
