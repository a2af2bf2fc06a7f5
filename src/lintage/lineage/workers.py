"""Spreading pure, slow work over the cores."""

import gc
import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Generic, Self, TypeVar

from lintage.errors import LintageError

Job = TypeVar("Job")
Result = TypeVar("Result")

# Less work than this is done before a pool would have started.
_MIN_JOBS_FOR_POOL = 24
_MAX_WORKERS = 8
_MAX_CHUNK = 16
_CHUNKS_PER_WORKER = 4
# How many objects may be made between collections.
_COLLECT_AFTER = 50_000

# Set in each worker process.
_work: Callable[[Any], Any]


class Workers(Generic[Job, Result]):
    """Runs one function over many jobs, in a pool of processes where that is faster.

    Forked workers inherit `work` and all that it sees, so only jobs and results are copied.
    """

    def __init__(self, work: Callable[[Job], Result]) -> None:
        self._work = work
        self._pool: Any = None
        self._size = min(os.cpu_count() or 1, _MAX_WORKERS)
        self._new_objects = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)

    def map(self, jobs: Sequence[Job]) -> Iterator[Result]:
        if not self._should_use_pool(len(jobs)):
            yield from map(self._run_here, jobs)
            return
        from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
        from multiprocessing import get_context

        # The first job is done here, so that the workers inherit what it imports and compiles.
        if not self._pool:
            yield self._work(jobs[0])
            jobs = jobs[1:]
            self._pool = ProcessPoolExecutor(
                self._size, get_context("fork"), _start_worker, (self._work,)
            )
        chunk_size = min(_MAX_CHUNK, len(jobs) // (_CHUNKS_PER_WORKER * self._size) + 1)
        try:
            yield from self._pool.map(_run_in_worker, jobs, chunksize=chunk_size)
        except BrokenExecutor as error:
            raise LintageError(
                "a worker was killed, most likely because memory ran out. Free some and try again."
            ) from error

    def _should_use_pool(self, job_count: int) -> bool:
        if self._pool:
            return job_count > 1
        # Forking is safe only on Linux, and only with no other thread running.
        can_fork = sys.platform == "linux" and threading.active_count() == 1
        return can_fork and self._size > 1 and job_count >= _MIN_JOBS_FOR_POOL

    def _run_here(self, job: Job) -> Result:
        # The collector may be paused, and each job's syntax tree would then stay for good.
        if self._new_objects > _COLLECT_AFTER:
            gc.collect(0)
            self._new_objects = 0
        before = gc.get_count()[0]
        result = self._work(job)
        self._new_objects += gc.get_count()[0] - before
        return result


def _start_worker(work: Callable[[Any], Any]) -> None:
    global _work
    _work = work
    # Syntax trees are cyclic. What was inherited is left unscanned, and so uncopied.
    gc.freeze()
    gc.set_threshold(_COLLECT_AFTER)
    gc.enable()


def _run_in_worker(job: Any) -> Any:
    return _work(job)
