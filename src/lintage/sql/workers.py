"""Spreading pure, slow work over the cores."""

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

_work: Callable[[Any], Any]


class Workers(Generic[Job, Result]):
    """Forked workers inherit `work` and all that it sees, so only jobs and results are copied."""

    def __init__(self, work: Callable[[Job], Result]) -> None:
        self._work = work
        self._pool: Any = None
        self._size = min(os.cpu_count() or 1, _MOST_WORKERS)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)

    def map(self, jobs: Sequence[Job]) -> Iterator[Result]:
        # Forking is safe only on Linux, and only with no other thread running.
        can_fork = sys.platform == "linux" and threading.active_count() == 1 and self._size > 1
        if len(jobs) < 2 or not (self._pool or (can_fork and len(jobs) >= _POOL_FROM)):
            yield from map(self._work, jobs)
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


def _start(work: Callable[[Any], Any]) -> None:
    import gc

    global _work
    _work = work
    # Syntax trees are cyclic. What was inherited is left unscanned, and so uncopied.
    gc.freeze()
    gc.set_threshold(50_000)
    gc.enable()


def _do(job: Any) -> Any:
    return _work(job)
