"""How much of the machine we may use."""

import os


def usable_cores() -> int:
    """In a container or under `taskset`, fewer than the machine has."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
