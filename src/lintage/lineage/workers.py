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
_POOL_FROM = 24
_MOST_WORKERS = 8
# How many objects may be made between collections.
_COLLECT_AFTER = 50_000

_work: Callable[[Any], Any]


class Workers(Generic[Job, Result]):
    """Forked workers inherit `work` and all that it sees, so only jobs and results are copied."""

    def __init__(self, work: Callable[[Job], Result]) -> None:
        self._work = work
        self._pool: Any = None
        self._size = min(os.cpu_count() or 1, _MOST_WORKERS)
        self._made = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)

    def map(self, jobs: Sequence[Job]) -> Iterator[Result]:
        # Forking is safe only on Linux, and only with no other thread running.
        can_fork = sys.platform == "linux" and threading.active_count() == 1 and self._size > 1
        if len(jobs) < 2 or not (self._pool or (can_fork and len(jobs) >= _POOL_FROM)):
            yield from map(self._here, jobs)
            return
        from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
        from multiprocessing import get_context

        # The first job is done here, so that the workers inherit what it imports and compiles.
        if not self._pool:
            yield self._work(jobs[0])
            jobs = jobs[1:]
            self._pool = ProcessPoolExecutor(self._size, get_context("fork"), _start, (self._work,))
        try:
            yield from self._pool.map(
                _do, jobs, chunksize=min(16, len(jobs) // (4 * self._size) + 1)
            )
        except BrokenExecutor as error:
            raise LintageError("a worker was killed, most likely for want of memory.") from error

    def _here(self, job: Job) -> Result:
        """The collector may be paused, and each job's syntax tree would then stay for good."""
        if self._made > _COLLECT_AFTER:
            gc.collect(0)
            self._made = 0
        before = gc.get_count()[0]
        result = self._work(job)
        self._made += gc.get_count()[0] - before
        return result


def _start(work: Callable[[Any], Any]) -> None:
    global _work
    _work = work
    # Syntax trees are cyclic. What was inherited is left unscanned, and so uncopied.
    gc.freeze()
    gc.set_threshold(_COLLECT_AFTER)
    gc.enable()


def _do(job: Any) -> Any:
    return _work(job)
