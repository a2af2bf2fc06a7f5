"""Evaluating many checks together: one look-up of schemas, then one scan of each table."""

from collections.abc import Callable, Sequence
from datetime import datetime
from functools import cached_property

from lintage.checks import builds, content
from lintage.checks import definitions as kinds
from lintage.checks.bounds import Past, hold
from lintage.checks.datasets import datasets_named, find_dataset
from lintage.checks.definitions import AnyCheck, columns_of, dataset_of
from lintage.checks.file import ChecksFile, named
from lintage.checks.memory import Memory
from lintage.checks.schedules import guarded_dataset, roles
from lintage.checks.schema import judge_column, judge_schema
from lintage.checks.sources import Found, Source
from lintage.checks.verdict import Verdict, error, failed
from lintage.checks.warehouses.tables import Gone, Table, TableColumn, Unreadable
from lintage.errors import LintageError
from lintage.model import Dataset, Project

# Is told which table is being scanned, of how many.
Progress = Callable[[int, int], None]

# Each suggestion compares a name with all of the project's, and a whole layer may have gone.
_SUGGESTIONS = 5
_FROM_BUILDS = (
    kinds.BuildStatus,
    kinds.BuildDuration,
    kinds.ScheduleStatus,
    kinds.ScheduleDuration,
)


class _Decided(Exception):
    """Ends a check's evaluation early."""

    def __init__(self, verdict: Verdict) -> None:
        self.verdict = verdict


class Evaluation:
    def __init__(
        self,
        project: Project,
        file: ChecksFile,
        checks: Sequence[AnyCheck],
        source: Source,
        memory: Memory,
        now: float,
    ) -> None:
        self._project = project
        self._file = file
        self._checks = checks
        self._source = source
        self._memory = memory
        self._now = now
        self._unknown = 0

    def run(self, samples: int = 0, progress: Progress | None = None) -> dict[str, Verdict]:
        """A verdict for each check, by name. What stops one does not stop the others."""
        verdicts: dict[str, Verdict] = {}
        scans: dict[Table, dict[str, content.Plan]] = {}
        for check in self._checks:
            try:
                outcome = self._start(check)
            except _Decided as early:
                outcome = early.verdict
            except LintageError as problem:
                outcome = error(_sentence(str(problem)))
            if isinstance(outcome, Verdict):
                verdicts[check.name] = outcome
            else:
                scans.setdefault(outcome[0], {})[check.name] = outcome[1]
        for done, (table, plans) in enumerate(scans.items()):
            if progress:
                progress(done + 1, len(scans))
            verdicts |= self._scan(table, plans, samples)
        return verdicts

    def _start(self, check: AnyCheck) -> Verdict | tuple[Table, content.Plan]:
        self._memory.require(check)
        if isinstance(check, kinds.ScheduleStatus | kinds.ScheduleDuration):
            found = roles(self._project, named(self._file.schedules, check.schedule, "schedule"))
            return self._judge_builds(check, found.built, found.targets)
        dataset = self._dataset(check.dataset)
        if isinstance(check, kinds.BuildStatus | kinds.BuildDuration):
            return self._judge_builds(check, [dataset], [dataset])
        if isinstance(check, kinds.LastUpdated):
            return self._judge_last_updated(check, dataset)

        table, engine = self._table(dataset), self._source.engine
        if isinstance(check, kinds.SchemaCheck):
            adopted = self._memory.adopted(check)
            columns = {column.name: column.type for column in table.columns}
            if not table.typed:  # Only the names can be judged.
                known = {engine.key(name): it for name, it in (check.columns | adopted).items()}
                columns = {name: known.get(engine.key(name)) for name in columns}
            return judge_schema(check, columns, adopted, engine)
        if isinstance(check, kinds.ColumnCheck):
            column = self._column(table, check.column)
            kind = column.type if table.typed else check.column_type
            return judge_column(check, column.name, kind, engine)
        past = self._memory.past(check) if isinstance(check, kinds.Measured) else Past()
        if isinstance(check, kinds.ColumnCount):
            return hold(check, "The column count", len(table.columns), past)

        self._source.warehouse  # noqa: B018 (raises where there is only a catalog)
        names = tuple(self._column(table, name).name for name in columns_of(check))
        other = None
        if isinstance(check, kinds.RelationCheck):
            there = self._table(self._dataset(check.to))
            other = there, self._column(there, check.to_column or check.column).name
        return table, content.plan(check, names, other, past, self._now)

    def _scan(
        self, table: Table, plans: dict[str, content.Plan], samples: int
    ) -> dict[str, Verdict]:
        warehouse = self._source.warehouse
        wanted = dict.fromkeys(measure for plan in plans.values() for measure in plan.measures)
        values, verdicts = warehouse.measure(table, wanted), {}
        for name, plan in plans.items():
            own = [values[measure] for measure in plan.measures]
            if unread := next((it for it in own if isinstance(it, Unreadable)), None):
                verdicts[name] = error(
                    _sentence(f"The table could not be measured: {unread.reason}")
                )
                continue
            verdict = verdicts[name] = plan.judge(*own)
            if samples and verdict.status == "failed":
                try:
                    verdict.samples = warehouse.offenders(table, plan.measures[-1], samples)
                except LintageError as problem:
                    verdict.samples = [f"(not available: {problem})"]
        return verdicts

    def _judge_builds(self, check: AnyCheck, built: list[Dataset], ends: list[Dataset]) -> Verdict:
        if not isinstance(check, kinds.Measured):
            return builds.judge_status([(it, self._memory.builds(it, 1)) for it in built])
        recent = [build for it in built for build in self._memory.builds(it, 2 * check.window)]
        return builds.judge_duration(check, recent, {dataset.unique_id for dataset in ends})

    def _judge_last_updated(self, check: kinds.LastUpdated, dataset: Dataset) -> Verdict:
        built, altered = self._memory.last_update(dataset), None
        try:
            altered = self._altered.get(self._table(dataset))
        except LintageError:
            # With a build on record, the check can be judged with no warehouse.
            if built is None:
                raise
        return builds.judge_last_updated(check, built, altered, self._memory.past(check), self._now)

    @cached_property
    def _altered(self) -> dict[Table, datetime]:
        timed = (it for it in self._checks if isinstance(it, kinds.LastUpdated))
        found = [
            self._tables.get(dataset)
            for it in timed
            if (dataset := guarded_dataset(self._project, it))
        ]
        with self._source.warehouse.reporting():
            return self._source.warehouse.last_altered(
                [it for it in found if isinstance(it, Table)]
            )

    @cached_property
    def _tables(self) -> dict[Dataset, Found]:
        wanted: dict[Dataset, None] = {}
        for check in (it for it in self._checks if not isinstance(it, _FROM_BUILDS)):
            for reference in filter(None, [dataset_of(check), getattr(check, "to", None)]):
                wanted.update(dict.fromkeys(datasets_named(self._project, reference)))
        return self._source.tables(wanted)

    def _dataset(self, reference: str) -> Dataset:
        self._unknown += not datasets_named(self._project, reference)
        return find_dataset(self._project, reference, suggest=self._unknown <= _SUGGESTIONS)

    def _table(self, dataset: Dataset) -> Table:
        found = self._tables[dataset]
        if isinstance(found, Gone):
            raise _Decided(failed(f"The dataset '{dataset.display_name}' is gone."))
        if isinstance(found, Unreadable):
            raise LintageError(f"'{dataset.display_name}' cannot be read: {found.reason}")
        return found

    def _column(self, table: Table, name: str) -> TableColumn:
        if not (column := table.column(name)):
            raise _Decided(failed(f"Column '{name}' is missing from '{table.relation.name}'."))
        return column


def _sentence(text: str) -> str:
    return f"{text[0].upper()}{text[1:].removesuffix('.')}."
