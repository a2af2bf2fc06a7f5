"""Test a rule without a project.

from lintage.testing import failures, model

assert failures(names_its_team, model(meta={}))
assert not failures(names_its_team, model(meta={"team": "ops"}))
"""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, Literal, TypeVar

from msgspec.structs import replace

from lintage.api.commands import list_rules
from lintage.errors import LintageError, describe_unknown
from lintage.lint import RuleDefinition, RuleViolation
from lintage.lint.configure import with_table
from lintage.lint.results import Evaluation, Result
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
# Fields that may also be given in `config`.
_CONFIG_FIELDS = ("tags", "group", "strategy", "unique_key")


def build(kind: type[S], name: str = "example", **fields: Any) -> S:
    """Make a subject from its fields. A column may be just its name; `config` is a dict."""
    config = fields.pop("config", {})
    fields["meta"] = {**fields.get("meta", {}), **config.get("meta", {})}
    for field in _CONFIG_FIELDS:
        if field in config and field in kind.__struct_fields__:
            fields.setdefault(field, config[field])
    if kind is Model:
        fields.setdefault("materialization", config.get("materialized", "view"))
        config = {"materialized": fields["materialization"], **config}
    if issubclass(kind, Dataset):
        _gather_columns_and_tests(fields)
    fields.setdefault("unique_id", f"{kind.resource_type}.{_PACKAGE}.{name}")
    fields.setdefault("package_name", _PACKAGE)
    fields.setdefault("fqn", [_PACKAGE, name])
    origin = Origin(fields.pop("platform", None))
    origin.store_record(fields["unique_id"], {"config": config})
    subject = kind(name=name, origin=origin, **fields)
    _link(subject)
    return subject


def _gather_columns_and_tests(fields: dict[str, Any]) -> None:
    """Make a `Column` of each bare name, and move every test into `all_tests`."""
    tests = [*fields.pop("tests", ()), *fields.get("all_tests", ())]
    columns = []
    for given in fields.get("columns", ()):
        column = Column(given) if isinstance(given, str) else given
        tests += [replace(test, column_name=column.name) for test in column.tests]
        columns.append(replace(column, tests=[]))
    fields["columns"] = columns
    fields["all_tests"] = tests


def _link(subject: Subject) -> None:
    """Connect a new subject with its columns, tests and parents, as reading a project would."""
    if isinstance(subject, Dataset):
        for column in subject.columns:
            column.dataset = subject
        subject.file_tests()
    for parent in subject.parents:
        if isinstance(parent, Dataset) and isinstance(subject, Resource):
            parent.children.append(subject)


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
    linked = reachable(subjects, lambda subject: [*subject.parents, *subject.get("children", ())])
    in_order = sorted(linked, key=lambda subject: subject.unique_id)
    result = Project(
        name=_PACKAGE,
        subjects={subject.unique_id: subject for subject in in_order},
        packages=frozenset(subject.package_name for subject in linked),
    )
    apply_conventions(result, Settings(), result.folder)
    return result


def failures(
    rule: AnyRule | str, subject: Subject | Project, /, **settings: Any
) -> list[RuleViolation]:
    """The rule's findings on the subject. A rule may be given by name."""
    result = _judge(rule, subject, settings)
    return list(result.findings) if result else []


def verdict(
    rule: AnyRule | str, subject: Subject | Project, /, **settings: Any
) -> Literal["pass", "fail", "not applicable"]:
    """Whether the subject passes the rule, fails it, or is not judged by it."""
    result = _judge(rule, subject, settings)
    if result is None:
        return "not applicable"
    return "fail" if result.findings else "pass"


def _judge(
    rule: AnyRule | str, subject: Subject | Project, settings: dict[str, Any]
) -> Result | None:
    definition = with_table(_definition(rule), settings, {})
    if type(subject) in definition.possible_kinds:
        definition = definition.with_kinds((type(subject),))
    if type(subject) not in definition.signature.kinds:
        raise TypeError(f"{definition.name} does not judge a {subject.resource_type}.")
    evaluation = _evaluate(definition, subject)
    result = evaluation.results.get(definition.name) if evaluation else None
    if result and result.status == "ERR":
        raise AssertionError(f"{definition.name} raised {result.message}")
    return result


def _evaluate(definition: RuleDefinition, subject: Subject | Project) -> Evaluation | None:
    whole_project = subject if isinstance(subject, Project) else project([subject])
    selected = set() if isinstance(subject, Project) else {subject}
    waivers = read_waivers(whole_project, Settings(), selected, [], lambda: list(catalogue()))
    runner = Runner(whole_project, Settings(), waivers, selected)
    evaluations = runner.run([definition])
    return runner.overall if isinstance(subject, Project) else evaluations.get(subject.unique_id)


def _definition(rule: AnyRule | str) -> RuleDefinition:
    if not isinstance(rule, str):
        return definition_of(rule)
    rules = list_rules()
    # Reversed, so that the first rule with a name wins.
    known = {definition.name: definition for definition in reversed([*rules.offered, *rules.idle])}
    if rule not in known:
        raise LintageError(describe_unknown("rule", rule, known))
    return known[rule]
