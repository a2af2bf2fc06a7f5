"""What a schedule reads and builds, and which checks it ought to have."""

from collections.abc import Iterable, Sequence

from msgspec import Struct

from lintage.checks.datasets import datasets_named, is_in_warehouse
from lintage.checks.definitions import Schedule
from lintage.checks.types.base import Check, dataset_of, schedule_of
from lintage.errors import LintageError
from lintage.model import Dataset, Project, Source, Subject
from lintage.model.graph import reachable
from lintage.model.selection import select


class Roles(Struct):
    """An input is read and not built. A target is built, and read by nothing else that is."""

    inputs: list[Dataset]
    intermediates: list[Dataset]
    targets: list[Dataset]

    @property
    def built(self) -> list[Dataset]:
        return [*self.intermediates, *self.targets]


class Recommendation(Struct):
    """A check that a schedule lacks: on one of its datasets or, with none, on the schedule."""

    type: str
    dataset: Dataset | None = None
    settings: dict[str, str] = {}


class ScheduleView(Struct):
    schedule: Schedule
    roles: Roles
    lacks: list[Recommendation]


def roles(project: Project, schedule: Schedule) -> Roles:
    try:
        built = _buildable(select(project, schedule.targets))
        triggers = select(project, schedule.triggers) if schedule.triggers else set()
    except LintageError as error:
        raise LintageError(f"schedule '{schedule.name}': {error}") from error
    if not built:
        raise LintageError(f"schedule '{schedule.name}': its targets name nothing that is built.")
    if schedule.builds != "targets":
        above = reachable(set[Subject](built), lambda subject: subject.parents)
        if schedule.builds == "between":
            above &= reachable(triggers, project.readers.__getitem__) - triggers
        built |= _buildable(above)

    # An ephemeral model is pasted into its readers, which therefore read what it reads.
    def inlined(subject: Subject) -> Sequence[Subject]:
        return (
            subject.parents if isinstance(subject, Dataset) and not is_in_warehouse(subject) else ()
        )

    parents = {parent for dataset in built for parent in dataset.parents if parent is not dataset}
    read = {
        it for it in reachable(parents, inlined) if isinstance(it, Dataset) and is_in_warehouse(it)
    }
    return Roles(_in_order(read - built), _in_order(built & read), _in_order(built - read))


def recommendations(
    project: Project, schedule: Schedule, checks: Iterable[Check], now: float
) -> list[Recommendation]:
    present: set[tuple[str, Dataset | None]] = set()
    for check in checks:
        if schedule_of(check) == schedule.name:
            present.add((check.type, None))
        elif dataset := guarded_dataset(project, check):
            present.add((check.type, dataset))

    age = {}
    if schedule.cron:
        from lintage.checks.cron import longest_gap

        # Room for one build to be late or slow.
        age["max"] = f"{round(2 * longest_gap(schedule.cron, schedule.timezone, now) / 60) or 1}m"
    found = roles(project, schedule)
    wanted = [Recommendation("schedule_status"), Recommendation("schedule_duration")]
    wanted += [
        Recommendation("schema", it, {"allowance": "COLUMN_ADDITIONS_ALLOWED"})
        for it in found.inputs
    ]
    for target in found.targets:
        wanted += [Recommendation("schema", target), Recommendation("last_updated", target, age)]
    return [each for each in wanted if (each.type, each.dataset) not in present]


def guarded_dataset(project: Project, check: Check) -> Dataset | None:
    """None for a check on a schedule, or on a dataset that the project no longer has."""
    found = datasets_named(project, dataset_of(check) or "")
    return found[0] if len(found) == 1 else None


def _buildable(subjects: Iterable[Subject]) -> set[Dataset]:
    datasets = (it for it in subjects if isinstance(it, Dataset) and not isinstance(it, Source))
    return set(filter(is_in_warehouse, datasets))


def _in_order(datasets: Iterable[Dataset]) -> list[Dataset]:
    return sorted(datasets, key=lambda dataset: dataset.unique_id)
