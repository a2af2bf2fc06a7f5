"""Running rules over subjects."""

from collections.abc import Callable, Collection, Generator, Iterable, Iterator, Sequence
from functools import partial
from typing import Any

from msgspec import Struct

from lintage.config.settings import Settings
from lintage.errors import LintageError
from lintage.lint.discovery import describe_exception
from lintage.lint.results import Evaluation, Result, summarize
from lintage.lint.rule import NOT_APPLICABLE, RuleDefinition, RuleViolation
from lintage.lint.score import STANDARD_POINTS, badge_for, failure_points
from lintage.model import Project, Resource, Subject
from lintage.model.project import JUDGED_KINDS
from lintage.model.severity import Severity
from lintage.model.subjects import SUBJECT_KINDS


class _Failure(Struct, gc=False):
    """What a rule's failure does to a subject."""

    severity: Severity
    earned: int
    possible: int
    standard: bool
    critical: bool
    blocking: bool


# A tuple, since unpacking one is the quickest way into the inner loop.
_Step = tuple[str, Callable[[Any], Any], Result, int, _Failure]


def evaluate(
    project: Project,
    rules: Sequence[RuleDefinition],
    settings: Settings,
    selected: Collection[Subject] | None = None,
) -> tuple[dict[str, Evaluation], Evaluation]:
    """Judge the selected subjects, then the project itself."""
    plan: dict[type, list[_Step]] = {kind: [] for kind in JUDGED_KINDS}
    for rule in rules:
        for kind, step in _steps(rule, project, settings):
            plan[kind].append(step)

    evaluations = {}
    for kind in SUBJECT_KINDS:
        steps, scored = plan[kind], issubclass(kind, Resource)
        for subject in project.of_kind(kind) if steps or scored else ():
            if selected is None or subject in selected:
                evaluation = judge(subject, steps, settings, scored)
                if scored or evaluation.results:
                    evaluations[subject.unique_id] = evaluation
    return evaluations, judge(project, plan[Project], settings, scored=False)


def judge(
    subject: Subject | Project, steps: Iterable[_Step], settings: Settings, scored: bool
) -> Evaluation:
    results: dict[str, Result] = {}
    passed = earned = possible = 0
    standard = critical = blocking = False
    for name, function, ok, worth, failure in steps:
        try:
            outcome = function(subject)
            if outcome is NOT_APPLICABLE:
                continue
            if outcome is None:
                findings: Sequence[RuleViolation] | None = ()
            elif type(outcome) is RuleViolation and type(outcome.message) is str:
                findings = (outcome,)
            else:
                findings = to_findings(outcome)
        except LintageError:
            # Bad input read on first use, such as a broken catalog, is not the rule's fault.
            raise
        except (Exception, SystemExit) as error:
            results[name] = _rule_error(error, failure.severity, settings.debug)
            possible += STANDARD_POINTS
            standard, blocking = standard or failure.standard, True
            continue
        if findings:
            message = findings[0].message if len(findings) == 1 else summarize(findings)
            results[name] = Result("WARN", failure.severity, message, findings)
            earned += failure.earned
            possible += failure.possible
            standard = standard or failure.standard
            if failure.blocking:
                critical, blocking = critical or failure.critical, True
        elif findings is not None:
            results[name] = ok
            passed += worth

    earned, possible = earned + passed, possible + passed
    if not (scored and (passed or standard or critical)):
        return Evaluation(subject, results, 0, 0, critical, blocking)
    score = 0.0 if critical else 10 * earned / possible
    badge = badge_for(score, settings.badges)
    return Evaluation(subject, results, earned, possible, critical, blocking, score, badge)


def to_findings(outcome: object) -> list[RuleViolation] | None:
    """Whatever a rule returned, as its findings; None where it had nothing to judge."""
    if isinstance(outcome, list | tuple):
        items = outcome
    elif isinstance(outcome, Generator):
        items = list(_with_returned(outcome))
    else:
        items = list(outcome) if isinstance(outcome, Iterator) else [outcome]
    findings, applicable = [], True
    for item in items:
        if isinstance(item, RuleViolation):
            findings.append(item if type(item.message) is str else _as_text(item))
        elif item is NOT_APPLICABLE:
            applicable = False
        elif item is not None:
            raise TypeError(f"a rule returns a RuleViolation or None, not {item!r}")
    return findings if findings or applicable else None


def _with_returned(generator: Generator[object, None, object]) -> Iterator[object]:
    """A violation that a generator returns, rather than yields, must not be lost."""
    yield (yield from generator)


def _as_text(violation: RuleViolation) -> RuleViolation:
    message = None if violation.message is None else str(violation.message)
    return RuleViolation(message, violation.column, violation.key)


def _rule_error(error: BaseException, severity: Severity, debug: bool) -> Result:
    if debug:
        import pdb
        import traceback

        traceback.print_exception(error)
        pdb.post_mortem(error.__traceback__)
    return Result("ERR", severity, describe_exception(error))


def _steps(
    rule: RuleDefinition, project: Project, settings: Settings
) -> Iterator[tuple[type, _Step]]:
    try:
        function = rule.bind()
    except (Exception, SystemExit) as error:
        cause = describe_exception(error)
        raise LintageError(f"rule '{rule.name}' could not be set up: {cause}") from error
    if parameter := rule.signature.project_parameter:
        function = partial(function, **{parameter: project})

    rank = rule.severity.rank
    blocking_from = Severity.HIGH if rule.health else Severity.CRITICAL
    failure = _Failure(
        rule.severity,
        *failure_points(rule.severity, rule.hazard),
        standard=not rule.hazard,
        critical=rule.severity is Severity.CRITICAL,
        blocking=rank >= min(blocking_from.rank, (settings.fail_on or blocking_from).rank),
    )
    ok, worth = Result("OK", rule.severity, None), 0 if rule.hazard else STANDARD_POINTS
    scope = _scope(rule, project)
    for kind in rule.signature.kinds:
        guarded = function
        for each in rule.rule_filters:
            if kind in each.kinds:
                guarded = _guarded(each.evaluate, guarded)
        if scope is not None and kind is not Project:
            guarded = _guarded(scope.__contains__, guarded)
        yield kind, (rule.name, guarded, ok, worth, failure)


def _guarded(applies: Callable[[Any], object], function: Callable[[Any], Any]) -> Any:
    return lambda subject: function(subject) if applies(subject) else NOT_APPLICABLE


def _scope(rule: RuleDefinition, project: Project) -> set[Subject] | None:
    if not (rule.select or rule.exclude):
        return None
    from lintage.model.selection import select

    try:
        return select(project, rule.select, rule.exclude)
    except LintageError as error:
        raise LintageError(f"rule '{rule.name}': {error}") from error
