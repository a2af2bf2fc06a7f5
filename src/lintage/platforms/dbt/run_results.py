"""run_results.json: what one dbt command built."""

from datetime import UTC, datetime

from msgspec import Struct

from lintage.errors import LintageError
from lintage.history.records import Build
from lintage.model import Dataset, Project
from lintage.model.origin import LastRun
from lintage.platforms.dbt.artifact import Artifact
from lintage.platforms.dbt.schema import Header

# `compile` and `docs generate` write the same file, with every model a "success".
_BUILD_COMMANDS = ("build", "run", "seed", "snapshot", "retry")


class _Timing(Struct):
    started_at: datetime | None = None
    completed_at: datetime | None = None


class _Response(Struct):
    bytes_billed: int | None = None


class _Result(Struct):
    unique_id: str
    status: str
    timing: list[_Timing] | None = None
    execution_time: float | None = None
    adapter_response: _Response | None = None


class _Arguments(Struct):
    which: str | None = None
    command: str | None = None
    empty: bool | None = None


class _RunResults(Header):
    results: list[_Result]
    args: _Arguments | None = None

    @property
    def command(self) -> str | None:
        return (self.args.which or self.args.command) if self.args else None


def read_builds(path: str, project: Project) -> list[Build]:
    """A build for each dataset that the command tried to build. Empty for other commands."""
    run = Artifact(path, "run-results").open(_RunResults)
    if run.command not in _BUILD_COMMANDS or (run.args and run.args.empty):
        return []
    invocation = run.metadata.invocation_id or str(run.metadata.generated_at)
    failed_ids = {result.unique_id for result in run.results if result.status in ("fail", "error")}
    builds = []
    for result in run.results:
        dataset = project.subjects.get(result.unique_id)
        if not isinstance(dataset, Dataset) or result.status == "no-op":
            continue
        moments = _step_moments(result) or [_generated_at(path, run.metadata.generated_at)]
        times = [_timestamp(moment) for moment in moments]
        status = "success" if result.status in ("reused", "warn") else result.status
        updated = status == "success"
        if updated and any(test.unique_id in failed_ids for test in dataset.all_tests):
            status = "tests failed"
        builds.append(Build(invocation, dataset.unique_id, status, updated, min(times), max(times)))
    return builds


def read_last_runs(path: str) -> dict[str, LastRun]:
    """The time and bytes that each node took. Empty if the command ran none in the warehouse."""
    run = Artifact(path, "run-results").open(_RunResults)
    if run.command not in (*_BUILD_COMMANDS, "test"):
        return {}
    last_runs = {}
    for result in run.results:
        if result.status != "skipped":
            response = result.adapter_response or _Response()
            last_runs[result.unique_id] = LastRun(result.execution_time, response.bytes_billed)
    return last_runs


def _step_moments(result: _Result) -> list[datetime]:
    """When each of a node's steps started and ended."""
    moments: list[datetime] = []
    for step in result.timing or ():
        moments += filter(None, (step.started_at, step.completed_at))
    return moments


def _generated_at(path: str, stated: str | None) -> datetime:
    try:
        return datetime.fromisoformat(stated or "1970-01-01")
    except ValueError:
        raise LintageError(f"{path}: metadata.generated_at is not a time: '{stated}'.") from None


def _timestamp(moment: datetime) -> float:
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
