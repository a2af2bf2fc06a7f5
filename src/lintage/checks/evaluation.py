"""Evaluating many checks together: one look-up of schemas, then one scan of each table."""

from collections.abc import Callable, Sequence
from datetime import datetime
from functools import cached_property

from lintage.checks.datasets import datasets_named, find_dataset
from lintage.checks.file import ChecksFile, find_named
from lintage.checks.memory import Memory
from lintage.checks.schedules import guarded_dataset, roles
from lintage.checks.sources import Found, Source
from lintage.checks.types.base import Built, Check, Plan, dataset_of, datasets_of, schedule_of
from lintage.checks.verdict import Missing, Verdict, error, failed, require_column
from lintage.checks.warehouses.tables import Gone, Table, Unreadable
from lintage.errors import LintageError
from lintage.history.store import History
from lintage.model import Dataset, Project

# Is told which table is being scanned, of how many.
Progress = Callable[[int, int], None]

# Each suggestion compares a name with all of the project's, and a whole layer may have gone.
_SUGGESTIONS = 5


class Evaluation:
    """Runs checks, and is the `Facts` that they ask."""

    def __init__(
        self,
        project: Project,
        file: ChecksFile,
        checks: Sequence[Check],
        source: Source,
        history: History,
        now: float,
    ) -> None:
        self._project = project
        self._file = file
        self._checks = checks
        self._source = source
        self._history = history
        self._memory = Memory(history, checks, now)
        self.now = now
        self._unknown = 0

    def run(self, samples: int = 0, progress: Progress | None = None) -> dict[str, Verdict]:
        """A verdict for each check, by name. What stops one does not stop the others."""
        verdicts: dict[str, Verdict] = {}
        scans: dict[Table, dict[str, Plan]] = {}
        for check in self._checks:
            try:
                outcome = check.evaluate(self, self._memory.past(check))
            except Missing as missing:
                outcome = failed(str(missing))
            except LintageError as problem:
                outcome = error(_sentence(str(problem)))
            if isinstance(outcome, Verdict):
                verdicts[check.name] = outcome
            else:
                scans.setdefault(outcome.table, {})[check.name] = outcome
        for done, (table, plans) in enumerate(scans.items()):
            if progress:
                progress(done + 1, len(scans))
            verdicts |= self._scan(table, plans, samples)
        return verdicts

    @property
    def dialect(self) -> str | None:
        return self._source.dialect

    def table(self, dataset: str) -> Table:
        resource = self._dataset(dataset)
        found = self._tables[resource]
        if isinstance(found, Gone):
            raise Missing(f"The dataset '{resource.display_name}' is gone.")
        if isinstance(found, Unreadable):
            raise LintageError(f"'{resource.display_name}' cannot be read: {found.reason}")
        return found

    def rows(self, dataset: str, *columns: str) -> tuple[Table, tuple[str, ...]]:
        table = self.table(dataset)
        self._source.warehouse  # noqa: B018 (raises where there is only a catalog)
        return table, tuple(require_column(table, name).name for name in columns)

    def builds(self, check: Check, limit: int) -> list[Built]:
        if (schedule := schedule_of(check)) is None:
            built = targets = [self._dataset(dataset_of(check) or "")]
        else:
            found = roles(self._project, find_named(self._file.schedules, schedule, "schedule"))
            built, targets = found.built, found.targets
        ends = set(targets)
        return [
            Built(dataset, dataset in ends, self._history.builds(dataset.unique_id, limit))
            for dataset in built
        ]

    def last_update(self, dataset: str) -> float | None:
        built = self._history.last_update(self._dataset(dataset).unique_id)
        try:
            altered = self._altered.get(self.table(dataset))
        except LintageError:
            if built is None:
                raise
            return built  # With a build on record, the check can be judged with no warehouse.
        return max(altered.timestamp(), built or 0) if altered else built

    def _scan(self, table: Table, plans: dict[str, Plan], samples: int) -> dict[str, Verdict]:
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

    @cached_property
    def _altered(self) -> dict[Table, datetime]:
        timed = (check for check in self._checks if "update time" in check.reads)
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
        for check in self._checks:
            for reference in datasets_of(check) if "table" in check.reads else ():
                wanted.update(dict.fromkeys(datasets_named(self._project, reference)))
        return self._source.tables(wanted)

    def _dataset(self, reference: str) -> Dataset:
        self._unknown += not datasets_named(self._project, reference)
        return find_dataset(self._project, reference, suggest=self._unknown <= _SUGGESTIONS)


def _sentence(text: str) -> str:
    return f"{text[0].upper()}{text[1:].removesuffix('.')}."
