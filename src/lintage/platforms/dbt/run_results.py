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
_BUILDING = ("build", "run", "seed", "snapshot", "retry")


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


def read_builds(path: str, project: Project) -> list[Build]:
    """One for each dataset that the command tried to build; none if it was not a build."""
    run = Artifact(path, "run-results").open(_RunResults)
    arguments, metadata = run.args or _Arguments(), run.metadata
    if (arguments.which or arguments.command) not in _BUILDING or arguments.empty:
        return []
    failed = {it.unique_id for it in run.results if it.status in ("fail", "error")}
    builds = []
    for result in run.results:
        dataset = project.subjects.get(result.unique_id)
        if not isinstance(dataset, Dataset) or result.status == "no-op":
            continue
        moments = [
            it for each in result.timing or () for it in (each.started_at, each.completed_at) if it
        ]
        times = [_seconds(it) for it in moments or [_written(path, metadata.generated_at)]]
        status = "success" if result.status in ("reused", "warn") else result.status
        updated = status == "success"
        if updated and any(test.unique_id in failed for test in dataset.all_tests):
            status = "tests failed"
        invocation = metadata.invocation_id or str(metadata.generated_at)
        builds.append(Build(invocation, dataset.unique_id, status, updated, min(times), max(times)))
    return builds


def read_last_runs(path: str) -> dict[str, LastRun]:
    """What each node took; nothing if the command ran none against the warehouse."""
    run = Artifact(path, "run-results").open(_RunResults)
    arguments = run.args or _Arguments()
    if (arguments.which or arguments.command) not in (*_BUILDING, "test"):
        return {}
    return {
        it.unique_id: LastRun(it.execution_time, (it.adapter_response or _Response()).bytes_billed)
        for it in run.results
        if it.status != "skipped"
    }


def _written(path: str, stated: str | None) -> datetime:
    try:
        return datetime.fromisoformat(stated or "1970-01-01")
    except ValueError:
        raise LintageError(f"{path}: metadata.generated_at is not a time: '{stated}'.") from None


def _seconds(moment: datetime) -> float:
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
