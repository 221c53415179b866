"""The process in which an author's script runs: it catches the figure, however it is left."""

import ast
import contextlib
import faulthandler
import os
import random
import sys
import traceback
import types
from pathlib import Path
from typing import Any

import matplotlib
import msgspec
import numpy as np
from matplotlib.figure import Figure

from generator.drawing.fonts import fallback_families
from generator.drawing.script_output import finished
from generator.drawing.scripts import ScriptJob, ScriptOutcome
from generator.drawing.style import use_theme
from generator.model.drawings import Drawing
from generator.problems import Problem
from generator.windows import end_children_with_this_process

_FILE = "<figure>"
_STYLE_CALLS = ("style.use", "style.context", "rcdefaults", "set_theme", "set_style", "sns.set")
_MOST_SCANNED = 2_000_000  # bytes of an input, for letters that need another font


class Catcher:
    """Keeps the last figure that the script saves or shows, as it was at that moment."""

    def __init__(self, job: ScriptJob, themed: bool) -> None:
        self.job, self.themed = job, themed
        self.drawing: Drawing | None = None
        self._folder = Path.cwd().resolve()  # on Windows it may have short names, like ANALYS~1
        self._savefig = Figure.savefig
        self._saved: list[Figure] = []

    def install(self) -> None:
        from matplotlib import pyplot  # the script's own import, a moment early

        def savefig(figure: Figure, fname: Any, **options: Any) -> None:
            self._save_as_asked(figure, fname, options)
            self.catch(figure)
            self._saved.append(figure)

        pyplot.switch_backend("agg")
        replacements = (
            (Figure, "savefig", savefig),
            (Figure, "show", lambda figure, *_, **__: self.catch(figure)),
            (pyplot, "show", lambda *_, **__: self.catch_open()),
            (matplotlib, "use", lambda *_, **__: None),  # there is no screen to open a window on
        )
        for owner, name, replacement in replacements:
            setattr(owner, name, replacement)

    def catch(self, figure: Figure) -> None:
        self.drawing = finished(figure, self.job, self.themed)

    def catch_open(self) -> None:
        """The current figure, unless the script has saved one: that is the one it meant."""
        from matplotlib import pyplot

        if pyplot.get_fignums() and pyplot.gcf().axes and not self._saved:
            self.catch(pyplot.gcf())

    def _save_as_asked(self, figure: Figure, target: Any, options: dict[str, Any]) -> None:
        """The script may read its file back, but it leaves nothing outside its folder."""
        if isinstance(target, str | os.PathLike):
            path = Path(target).resolve()
            if not path.is_relative_to(self._folder):
                return
            path.parent.mkdir(parents=True, exist_ok=True)
        self._savefig(figure, target, **options)


def run(job: ScriptJob) -> ScriptOutcome:
    try:
        tree = ast.parse(job.code, _FILE)
        catcher = Catcher(job, themed=not _sets_style(tree))
        _prepare(job, catcher.themed)
        catcher.install()
        _execute(tree)
        if catcher.drawing is None:
            catcher.catch_open()
    except BaseException as error:
        return ScriptOutcome(problem=_problem(error))
    if catcher.drawing is None:
        remedy = "Draw one with matplotlib, and end with plt.savefig(...) or plt.show()."
        return ScriptOutcome(problem=Problem("The script made no figure.", remedy))
    return ScriptOutcome(catcher.drawing)


def _sets_style(tree: ast.AST) -> bool:
    calls = (ast.unparse(node.func) for node in ast.walk(tree) if isinstance(node, ast.Call))
    return any(call.endswith(_STYLE_CALLS) for call in calls)


def _prepare(job: ScriptJob, themed: bool) -> None:
    matplotlib.rcdefaults()  # the machine's matplotlibrc has no say
    if themed:
        use_theme(job.style)
    text = job.code + job.style.source
    for file in sorted(path for path in Path.cwd().rglob("*") if path.is_file()):
        with contextlib.suppress(UnicodeDecodeError):
            text += file.read_text(encoding="utf-8") if file.stat().st_size < _MOST_SCANNED else ""
    matplotlib.rcParams["font.family"] += fallback_families(text)
    # A script that names no seed must still draw the same figure on every build.
    random.seed(0)
    np.random.seed(0)
    seeded, seeds = np.random.default_rng, np.random.SeedSequence(0)
    np.random.default_rng = lambda seed=None: seeded(seeds.spawn(1)[0] if seed is None else seed)


def _execute(tree: ast.Module) -> None:
    module = sys.modules["__main__"] = types.ModuleType("__main__")
    module.__file__ = str(Path.cwd() / "figure.py")
    sys.argv = [module.__file__]
    sys.path.insert(0, str(Path.cwd()))
    try:
        exec(compile(tree, _FILE, "exec"), vars(module))
    except SystemExit as ending:
        if ending.code:
            raise


def _problem(error: BaseException) -> Problem:
    frames = traceback.extract_tb(error.__traceback__)
    line = next((frame.lineno for frame in reversed(frames) if frame.filename == _FILE), None)
    message, remedy = " ".join(str(error).split()), "Correct the script."
    if isinstance(error, SyntaxError) and error.filename == _FILE:
        line, message = error.lineno, error.msg
    elif isinstance(error, FileNotFoundError):
        remedy = "A script sees only its declared files. Add this one to the figure's inputs."
    elif isinstance(error, ModuleNotFoundError):
        remedy = "Install that package beside liftlog, or declare your own file as an input."
    message = message.replace(f"{Path.cwd()}{os.sep}", "")[:500]
    return Problem(f"The script failed with {type(error).__name__}: {message}", remedy, line=line)


if __name__ == "__main__":
    end_children_with_this_process()
    job_file, outcome_file = map(Path, sys.argv[1:])
    job = msgspec.msgpack.decode(job_file.read_bytes(), type=ScriptJob)
    # The build enforces the limit; this ends the script even if the build has been killed.
    faulthandler.dump_traceback_later(job.seconds + 1, exit=True)
    outcome_file.write_bytes(msgspec.msgpack.encode(run(job)))
    os._exit(0)  # without waiting for any thread that the script left running
