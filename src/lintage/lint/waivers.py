"""Setting aside the findings that waivers cover."""

from collections.abc import Callable, Collection, Sequence

from lintage.lint.rule import RuleDefinition, RuleViolation
from lintage.model import Dataset, Project, Subject, normalize_name
from lintage.model.waivers import META_KEY, Waiver, Waivers
from lintage.settings.definition import Settings

# The rules that judge waivers. They run last, and cannot be waived.
FAMILY = "waivers."


def read_waivers(
    project: Project,
    settings: Settings,
    selected: Collection[Subject] | None,
    skipped: Sequence[RuleDefinition],
    known_rules: Callable[[], list[str]],
) -> Waivers:
    judged = [subject for group in project.judged.values() for subject in group]
    on_subjects = [(it, it) for it in judged if META_KEY in it.meta]
    on_columns = [
        (dataset, column)
        for dataset in judged
        if isinstance(dataset, Dataset)
        for column in dataset.columns
        if column.meta and META_KEY in column.meta
    ]
    if not (settings.waivers or on_subjects or on_columns):
        return Waivers(project, [])
    from lintage.settings.waivers import from_meta, from_settings

    waivers = list(from_settings(project, settings.waivers))
    for subject, holder in (*on_subjects, *on_columns):
        waivers += from_meta(subject, holder)
    left_out = set() if selected is None else set(judged).difference(selected)
    for waiver in waivers:
        covered = left_out if waiver.subjects is None else waiver.subjects
        waiver.fully_judged = left_out.isdisjoint(covered) and not any(
            waiver.names(rule.name) for rule in skipped
        )
    return Waivers(project, waivers, known_rules)


class Cover:
    """The waivers that apply to one rule."""

    def __init__(self, waivers: Sequence[Waiver], rule: str) -> None:
        self._general: list[Waiver] = []
        self._held: dict[object, list[Waiver]] = {}
        for waiver in waivers:
            if waiver.names(rule) and not waiver.expired and not rule.startswith(FAMILY):
                waiver.rule_ran = True
                if waiver.holder:
                    self._held.setdefault(waiver.holder, []).append(waiver)
                else:
                    self._general.append(waiver)

    def split(
        self, subject: Subject | Project, findings: Sequence[RuleViolation]
    ) -> tuple[list[RuleViolation], list[RuleViolation]]:
        """The findings that count, and those that are waived."""
        waivers = [it for it in self._general if it.subjects is None or subject in it.subjects]
        waivers += self._held.get(subject, ())
        counted: list[RuleViolation] = []
        waived: list[RuleViolation] = []
        for finding in findings:
            column = finding.column and normalize_name(finding.column)
            covering = [it for it in waivers if it.covers(column, finding.key)]
            for waiver in covering:
                waiver.used = True
            (waived if covering else counted).append(finding)
        return counted, waived
