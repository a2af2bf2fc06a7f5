"""Running rules over subjects.

Each rule goes through all its subjects before the next starts, so that what is the same for all of
them is looked up once.
"""

from collections.abc import Callable, Collection, Sequence
from functools import cache, partial
from operator import attrgetter
from typing import Any

from lintage.errors import BadSetting, LintageError, NamesNothing
from lintage.lint.discovery import describe_exception
from lintage.lint.needs import can_run
from lintage.lint.outcomes import to_findings
from lintage.lint.results import Evaluation, Result, summarize
from lintage.lint.rule import NOT_APPLICABLE, RuleDefinition, RuleViolation
from lintage.lint.score import STANDARD_POINTS, assign_scores, failure_points
from lintage.lint.waivers import FAMILY, Cover, read_waivers
from lintage.model import Project, Resource, Subject
from lintage.model.severity import Severity
from lintage.model.subjects import SUBJECT_KINDS
from lintage.settings.definition import Settings


def evaluate(
    project: Project,
    rules: Sequence[RuleDefinition],
    settings: Settings,
    selected: Collection[Subject] | None = None,
) -> tuple[dict[str, Evaluation], Evaluation]:
    """Judge the selected subjects, and the project itself."""
    overall = Evaluation(project, {})
    project.waivers = read_waivers(project, settings, selected)
    rules = _in_running_order(rules, project, settings)
    judged_kinds = {kind for rule in rules for kind in rule.signature.kinds}
    by_kind: dict[type, list[Evaluation]] = {
        kind: [
            Evaluation(subject, {})
            for subject in project.of_kind(kind)
            if selected is None or subject in selected
        ]
        for kind in SUBJECT_KINDS
        if kind in judged_kinds or issubclass(kind, Resource)
    }
    # What is no longer loaded cannot fail to load.
    active = cache(lambda kind: [it for it in by_kind[kind] if getattr(it.subject, "active", True)])
    for rule in rules:
        function, scope = _bind(rule, project), _scope(rule, project)
        cover = Cover(project.waivers, rule.name) if project.waivers else None
        tallied = rule.named and rule.needs in ("catalog", "run_results")
        offered: list[Evaluation] = []
        for kind in rule.signature.kinds:
            candidates = (
                [overall] if kind is Project else active(kind) if rule.health else by_kind[kind]
            )
            if scope is not None and kind is not Project:
                candidates = [each for each in candidates if each.subject in scope]
            if other := rule.defers_to:
                candidates = [each for each in candidates if not _has_failed(each, other)]
            for condition in rule.rule_filters:
                if kind in condition.kinds:
                    candidates = _filtered(rule, condition.evaluate, candidates, settings)
            _apply(rule, function, candidates, settings, cover)
            if tallied:
                offered += candidates
        if tallied:
            judged = sum(rule.name in each.results for each in offered)
            overall.unjudged += ((rule, len(offered) - judged, len(offered)),)

    evaluations: dict[str, Evaluation] = {}
    for kind, group in by_kind.items():
        if issubclass(kind, Resource):
            assign_scores(group, settings.badges)
        else:
            group = [each for each in group if each.results]
        evaluations |= {each.subject.unique_id: each for each in group}
    return evaluations, overall


def _in_running_order(
    rules: Sequence[RuleDefinition], project: Project, settings: Settings
) -> list[RuleDefinition]:
    """Those that can run. One that looks at other rules' results comes after them."""
    runnable = []
    for rule in rules:
        if not can_run(rule, project, settings):
            for waiver in project.waivers:
                waiver.fully_judged &= not waiver.names(rule.name)
        elif project.waivers or not rule.name.startswith(FAMILY):
            runnable.append(rule)
    return sorted(runnable, key=lambda it: (it.name.startswith(FAMILY), bool(it.defers_to)))


def _apply(
    rule: RuleDefinition,
    function: Callable[[Any], Any],
    evaluations: Sequence[Evaluation],
    settings: Settings,
    cover: Cover | None,
) -> None:
    name, standard = rule.name, not rule.hazard
    ok, worth = Result("OK", rule.severity, None), STANDARD_POINTS * standard
    usual = _cost(rule, rule.severity, settings)
    skipped = object() if rule.lenient else NOT_APPLICABLE

    findings: Sequence[RuleViolation] | None
    for evaluation in evaluations:
        try:
            outcome = function(evaluation.subject)
            if outcome is skipped:
                continue
            if outcome is None or outcome is NOT_APPLICABLE:
                findings = ()
            elif (
                type(outcome) is RuleViolation
                and type(outcome.message) is str
                and outcome.column is outcome.key is None
            ):
                findings = (outcome,)
            else:
                findings = to_findings(outcome)
        except (Exception, SystemExit) as error:
            _record_error(rule, evaluation, error, settings)
            continue
        if findings:
            waived: Sequence[RuleViolation] = ()
            if cover:
                findings, waived = cover.split(evaluation.subject, findings)
                if not findings:
                    # A waiver costs nothing, and earns nothing.
                    evaluation.results[name] = Result("OK", rule.severity, None, (), waived)
                    continue
            severity, earned, possible, blocking = usual
            if findings[0].severity:
                worst = max(
                    (it.severity_under(severity) for it in findings), key=attrgetter("rank")
                )
                severity, earned, possible, blocking = _cost(rule, worst, settings)
            message = findings[0].message if len(findings) == 1 else summarize(findings)
            evaluation.results[name] = Result("WARN", severity, message, findings, waived or ())
            evaluation.earned += earned
            evaluation.possible += possible
            if blocking:
                evaluation.blocking = True
                evaluation.critical |= severity is Severity.CRITICAL
        elif findings is None:
            continue
        else:
            evaluation.results[name] = ok
            evaluation.earned += worth
            evaluation.possible += worth
        if standard:
            evaluation.has_standard = True


def _has_failed(evaluation: Evaluation, rule: str) -> bool:
    return rule in evaluation.results and bool(evaluation.results[rule].findings)


def _cost(
    rule: RuleDefinition, severity: Severity, settings: Settings
) -> tuple[Severity, int, int, bool]:
    """A failure's severity, its points earned and possible, and whether it fails the run."""
    least_blocking = Severity.HIGH if rule.health else Severity.CRITICAL
    blocking = severity.rank >= min(least_blocking.rank, (settings.fail_on or least_blocking).rank)
    return severity, *failure_points(severity, rule.hazard), blocking


def _filtered(
    rule: RuleDefinition,
    applies: Callable[[Any], object],
    evaluations: Sequence[Evaluation],
    settings: Settings,
) -> list[Evaluation]:
    kept = []
    for evaluation in evaluations:
        try:
            if applies(evaluation.subject):
                kept.append(evaluation)
        except (Exception, SystemExit) as error:
            _record_error(rule, evaluation, error, settings)
    return kept


def _record_error(
    rule: RuleDefinition, evaluation: Evaluation, error: BaseException, settings: Settings
) -> None:
    if isinstance(error, BadSetting | NamesNothing):
        raise BadSetting(f"rule '{rule.name}': {error}") from error
    # Bad input that is read on first use, such as a broken catalog, is not the rule's fault.
    if isinstance(error, LintageError):
        raise error
    if settings.debug:
        import pdb
        import traceback

        traceback.print_exception(error)
        pdb.post_mortem(error.__traceback__)
    evaluation.results[rule.name] = Result("ERR", rule.severity, describe_exception(error))
    evaluation.possible += STANDARD_POINTS
    evaluation.has_standard |= not rule.hazard
    evaluation.blocking = True


def _bind(rule: RuleDefinition, project: Project) -> Callable[[Any], Any]:
    try:
        function = rule.bind()
    except (Exception, SystemExit) as error:
        cause = describe_exception(error)
        raise LintageError(f"rule '{rule.name}' could not be set up: {cause}") from error
    parameter = rule.signature.project_parameter
    return partial(function, **{parameter: project}) if parameter else function


def _scope(rule: RuleDefinition, project: Project) -> set[Subject] | None:
    if not (rule.select or rule.exclude):
        return None
    from lintage.model.selection import select

    try:
        picked = select(project, rule.select, rule.exclude)
    except LintageError as error:
        raise BadSetting(f"rule '{rule.name}': {error}") from error
    if rule.select and not any(isinstance(subject, rule.signature.kinds) for subject in picked):
        raise BadSetting(
            f"rule '{rule.name}': its selector names nothing that the rule judges. "
            "Check it, and the rule's `kinds`."
        )
    return picked
