"""From a project and its rules to a scored report. The gate then says whether that passes."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from lintage.lint.needs import lacking, unmet
from lintage.lint.results import Evaluation, Report
from lintage.lint.rule import RuleDefinition
from lintage.lint.runner import Runner
from lintage.lint.score import badge_for, counted_in_score, mean_score
from lintage.lint.waivers import read_waivers
from lintage.model import Project, Subject
from lintage.platforms.reader import Reader
from lintage.settings.loading import LoadedSettings


def judge(
    reader: Reader,
    project: Project,
    loaded: LoadedSettings,
    rules: Sequence[RuleDefinition],
    skipped: Sequence[RuleDefinition],
    known_rules: Callable[[], list[str]],
    selected: set[Subject] | None,
) -> Report:
    """`skipped` are the rules that are on and cannot run. A waiver may name any `known_rules`."""
    settings = loaded.settings
    waivers = read_waivers(project, settings, selected, skipped, known_rules)
    runner = Runner(project, settings, waivers, selected)
    evaluations, overall = runner.run(rules), runner.overall

    everything = [*evaluations.values(), overall]
    counted = counted_in_score(everything, settings)
    has_critical = any(evaluation.critical for evaluation in everything)
    overall.score = 0.0 if has_critical else mean_score(counted)
    if overall.score is not None:
        overall.badge = badge_for(overall.score, settings.badges)

    report = Report(
        project=project,
        reader=reader,
        settings=settings,
        settings_file=loaded.file.path if loaded.file else None,
        rules=list(rules),
        skipped=list(skipped),
        evaluations=evaluations,
        overall=overall,
        counted=counted,
        project_threshold=settings.project_threshold,
        item_threshold=settings.item_threshold,
        errors=[*unmet(skipped), *_rule_errors(everything)],
        waived=_count_waived(everything) if waivers.all else 0,
        whole=selected is None,
    )
    for coverage in runner.coverage:
        if coverage.skipped:
            said = report.errors if coverage.skipped == coverage.total else report.notes
            said.append(lacking(coverage))
    return report


def _count_waived(evaluations: Iterable[Evaluation]) -> int:
    results = (result for evaluation in evaluations for result in evaluation.results.values())
    return sum(len(result.waived) for result in results)


def _rule_errors(evaluations: Iterable[Evaluation]) -> list[str]:
    """One message for each rule that raised, however often it did."""
    first: dict[str, str] = {}
    times = Counter[str]()
    for evaluation in evaluations:
        for name, result in evaluation.results.items() if evaluation.has_error else ():
            if result.status == "ERR":
                first.setdefault(name, f"on {evaluation.subject.display_name}: {result.message}")
                times[name] += 1
    return [
        f"rule '{name}' could not run {cause}"
        + (f", nor on {times[name] - 1} more" if times[name] > 1 else "")
        for name, cause in first.items()
    ]
