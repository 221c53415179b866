"""How much of the machine we may use."""

import os
from collections.abc import Callable, Iterable, Sequence
from typing import Any

# Gives each task's result in order, as `map` does, but may run the tasks in other processes.
TaskMap = Callable[[Callable[[Any], Any], Sequence[Any]], Iterable[Any]]


def usable_cores() -> int:
    """In a container or under `taskset`, fewer than the machine has."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
