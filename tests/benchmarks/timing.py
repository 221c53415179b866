"""Whole processes timed, and the lines that report them."""

import os
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

LIFTLOG = str(Path(sys.executable).with_name("liftlog"))


@dataclass(frozen=True)
class Run:
    seconds: float
    megabytes: float  # the peak of its largest process
    output: str
    cpu_seconds: float


def run(command, folder):
    start = time.perf_counter()
    with subprocess.Popen(
        list(map(str, command)), cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    ) as process:
        output = process.stdout.read().decode()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{command} failed:\n{output}")
    seconds, cpu_seconds = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
    return Run(seconds, usage.ru_maxrss / 1024, output, cpu_seconds)


def median_seconds(command, folder, before=lambda attempt: None, times=5):
    seconds = []
    for attempt in range(times):
        before(attempt)
        seconds.append(run(command, folder).seconds)
    return statistics.median(seconds)


def compare(work, ours, theirs, against, at_least):
    """One row of the table: how many times faster we are, and whether that meets the target."""
    ratio = theirs / ours
    verdict = "met" if ratio >= at_least else "MISSED"
    print(
        f"| {work} | {ours:.2f} s | {against}, {theirs:.2f} s | {ratio:.3g}x "
        f"| {at_least:.3g}x, {verdict} |",
        flush=True,
    )
