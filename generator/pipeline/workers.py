"""Runs many tasks, in other processes when there is enough work to repay starting them."""

import gc
import math
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import chain, count, islice
from typing import Any, TypeVar

from generator.cores import TaskMap, usable_cores
from generator.model.frozen import Frozen
from generator.pipeline.options import ProgressCallback, no_progress
from generator.problems import Problem, ProblemError

T = TypeVar("T")
R = TypeVar("R")

TRIAL_SECONDS = 0.05
WORTHWHILE_SECONDS = 0.6
_SPAWN_COST = 4  # times a fork's, since a spawned worker imports everything again
_BATCH_SECONDS = 0.1
_TURN_SECONDS = 0.0002
_TRIAL_TASKS = 3
_TASKS_TIMED = 15
_MOST_JOBS = 61  # Windows refuses a larger pool
_TASKS_BETWEEN_SWEEPS = 100

_work: Callable[[Any], Any]  # in a worker process: sent once, not with every batch
_tasks_done = count(1)


class Workers(Frozen, frozen=True):
    jobs: int | None = 1
    progress: ProgressCallback = no_progress

    def map(self, what: str, work: Callable[[T], R], tasks: Sequence[T]) -> list[R]:
        """Results in the order of `tasks`. `work` and the tasks must pickle."""
        results = []
        for result in _results(self.jobs, _repays_start, work, tasks):
            results.append(result)
            self.progress(what, len(results), len(tasks))
        return results

    @property
    def within_a_task(self) -> TaskMap:
        """For the parts of one task, such as a test's metrics. Only the results must pickle."""
        return partial(_under_way, self.jobs)


def _under_way(jobs: int | None, work: Callable[[T], R], tasks: Sequence[T]) -> Iterator[R]:
    """Does the first task and starts any workers, which carry on while the caller is elsewhere."""
    results = _results(jobs, _repays_fork, work, tasks)
    return chain([*islice(results, 1)], results)


def _results(
    most_jobs: int | None,
    repays: Callable[[list[float], float], bool],
    work: Callable[[T], R],
    tasks: Sequence[T],
) -> Iterator[R]:
    """`repays` is given the time of each task so far, and the time that the rest would take."""
    jobs = min(most_jobs or usable_cores(), _MOST_JOBS)
    times: list[float] = []
    for done, task in enumerate(tasks, 1):
        start = time.perf_counter()
        result = _perform(work, task)
        times.append(time.perf_counter() - start)
        # The median, since the first tasks also pay for imports.
        recent = sorted(times[-_TASKS_TIMED:])
        each, left = recent[len(recent) // 2], len(tasks) - done
        if min(jobs, left) > 1 and each * left >= WORTHWHILE_SECONDS and repays(times, each * left):
            batch = min(math.ceil(_BATCH_SECONDS / each), math.ceil(left / jobs))
            with _in_processes(work, tasks[done:], min(jobs, left), batch) as rest:
                yield result
                yield from rest
            return
        yield result


def _start_method() -> str:
    import multiprocessing

    # A fork copies the locks that other threads hold, and never sees them released.
    return "spawn" if threading.active_count() > 1 else multiprocessing.get_start_method()


def _repays_start(times: list[float], seconds: float) -> bool:
    if len(times) < _TRIAL_TASKS or sum(times) < TRIAL_SECONDS:
        return False
    return _start_method() == "fork" or seconds >= _SPAWN_COST * WORTHWHILE_SECONDS


def _repays_fork(times: list[float], seconds: float) -> bool:
    """The parts of a task import nothing more, so the first is trial enough.

    A worker has a second thread, so it never starts workers of its own.
    """
    return _start_method() == "fork"


@contextmanager
def _in_processes(
    work: Callable[[T], R], tasks: Sequence[T], jobs: int, batch: int
) -> Iterator[Iterator[R]]:
    import multiprocessing
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    context = multiprocessing.get_context(_start_method())
    pool = ProcessPoolExecutor(jobs, context, initializer=_start, initargs=(work,))
    # A large result comes in thousands of pieces, and each waits for its turn if we are busy.
    usual_turn = sys.getswitchinterval()
    sys.setswitchinterval(_TURN_SECONDS)
    gc.freeze()  # a sweep, here or in a worker, would copy all the memory that they share
    try:
        yield pool.map(_run, tasks, chunksize=batch)
    except BrokenProcessPool:
        cause = "A worker process died, perhaps for lack of memory. The site is as it was."
        raise ProblemError(Problem(cause, "Build again; --jobs 1 needs least memory.")) from None
    finally:
        gc.unfreeze()
        sys.setswitchinterval(usual_turn)
        pool.shutdown(cancel_futures=True)


def _start(work: Callable[[Any], Any]) -> None:
    global _work
    _work = work
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C ends
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    """An orphan would hold the build's lock for ever."""
    import multiprocessing

    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _run(task: Any) -> Any:
    return _perform(_work, task)


def _perform(work: Callable[[T], R], task: T) -> R:
    # A template's macros keep its whole page in a cycle, of too few objects to start a sweep.
    if next(_tasks_done) % _TASKS_BETWEEN_SWEEPS == 0:
        gc.collect(0)
    return work(task)
