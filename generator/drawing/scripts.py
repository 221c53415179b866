"""Runs an author's matplotlib script in a process and a folder of its own."""

import contextlib
import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path, PurePath

import msgspec

from generator.model.drawings import Drawing, ScriptFigure, Style
from generator.model.frozen import Frozen
from generator.problems import Problem, ProblemError
from generator.text import numbers

# What would otherwise let the machine into the picture.
_ENVIRONMENT = {
    "MPLBACKEND": "agg",
    "PYTHONDONTWRITEBYTECODE": "1",
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "TZ": "UTC",
}


class Job(Frozen, frozen=True):
    code: str
    style: Style
    seconds: float
    extension: str | None  # None: SVG, unless that would be very large


class Outcome(Frozen, frozen=True):
    drawing: Drawing | None = None
    problem: Problem | None = None


def run_script(script: ScriptFigure, style: Style, extension: str | None = None) -> Drawing:
    with tempfile.TemporaryDirectory(prefix="liftlog-", ignore_cleanup_errors=True) as scratch:
        job, outcome = Path(scratch, "job"), Path(scratch, "outcome")
        job.write_bytes(msgspec.msgpack.encode(Job(script.code, style, script.seconds, extension)))
        folder = _furnish(Path(scratch, "work"), script.inputs)
        host = [sys.executable, "-P", "-m", "generator.drawing.script_host", str(job), str(outcome)]
        status = _run(host, folder, script.seconds)
        if not outcome.exists():
            cause = f"The script's process ended with status {status} and no figure."
            raise ProblemError(Problem(cause, "Run the script by itself to see why."))
        answer = msgspec.msgpack.decode(outcome.read_bytes(), type=Outcome)
    if answer.problem:
        raise ProblemError(answer.problem)
    assert answer.drawing
    return answer.drawing


def _furnish(root: Path, inputs: dict[str, bytes]) -> Path:
    """The script's folder, deep enough in `root` that an input such as ../data.csv stays inside."""
    for name in inputs:
        if PurePath(name).anchor:
            cause = f"The script's input '{name}' is an absolute path."
            raise ProblemError(Problem(cause, "Write it relative to the page, in both places."))
    depth = max((PurePath(name).parts.count("..") for name in inputs), default=0)
    folder = root.joinpath(*["_"] * depth)
    folder.mkdir(parents=True)
    for name, content in inputs.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def _run(command: list[str], folder: Path, seconds: float) -> int:
    process = subprocess.Popen(
        command,
        cwd=folder,
        env=os.environ | _ENVIRONMENT,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    try:
        return process.wait(seconds)
    except subprocess.TimeoutExpired:
        cause = f"The script did not finish within {numbers.exact(seconds)} s."
        remedy = "Do the slow work beforehand and declare its result as an input, or allow longer."
        raise ProblemError(Problem(cause, remedy)) from None
    finally:  # also after Ctrl-C, and for whatever the script itself started
        if sys.platform == "win32":
            process.kill()
        else:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
        process.wait()
