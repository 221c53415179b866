"""Runs an author's matplotlib script in a process and a folder of its own."""

import contextlib
import io
import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path, PurePath
from typing import TYPE_CHECKING

import msgspec

from generator.drawing.requests import Request
from generator.model.drawings import Drawing, Style
from generator.model.frozen import Frozen
from generator.problems import Problem, ProblemError
from generator.text import numbers

if TYPE_CHECKING:
    from PIL.Image import Image

_HOST = (sys.executable, "-P", "-m", "generator.drawing.script_host")
# What would otherwise let the machine into the picture.
_ENVIRONMENT = {
    "MPLBACKEND": "agg",
    "PYTHONDONTWRITEBYTECODE": "1",
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "TZ": "UTC",
}


class ScriptJob(Frozen, frozen=True):
    code: str
    style: Style
    seconds: float
    extension: str | None  # None: SVG, unless that would be very large


class ScriptOutcome(Frozen, frozen=True):
    drawing: Drawing | None = None
    problem: Problem | None = None


class ScriptFigure(Request, frozen=True):
    """An author's matplotlib code. A problem with it carries the line within `code`."""

    code: str
    inputs: dict[str, bytes] = {}  # by the path that the code opens
    seconds: float = 60

    def draw(self, style: Style, extension: str | None = None) -> Drawing:
        with tempfile.TemporaryDirectory(prefix="liftlog-", ignore_cleanup_errors=True) as scratch:
            job, outcome = Path(scratch, "job"), Path(scratch, "outcome")
            task = ScriptJob(self.code, style, self.seconds, extension)
            job.write_bytes(msgspec.msgpack.encode(task))
            folder = _write_inputs(Path(scratch, "work"), self.inputs)
            status = _run([*_HOST, str(job), str(outcome)], folder, self.seconds)
            if not outcome.exists():
                cause = f"The script's process ended with status {status} and no figure."
                raise ProblemError(Problem(cause, "Run the script by itself to see why."))
            answer = msgspec.msgpack.decode(outcome.read_bytes(), type=ScriptOutcome)
        if answer.problem:
            raise ProblemError(answer.problem)
        assert answer.drawing
        return answer.drawing

    def thumbnail(self, style: Style, width: int, height: int) -> "Image":
        from PIL import Image, ImageOps

        drawn = Image.open(io.BytesIO(self.draw(style, "png").content))
        return ImageOps.contain(drawn.convert("RGBA"), (width, height))


def _write_inputs(root: Path, inputs: dict[str, bytes]) -> Path:
    """Makes the script's folder, so deep in `root` that an input like ../data.csv stays inside."""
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
