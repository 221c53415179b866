"""Rebuilds the preview, drafts and all, whenever something that it reads is saved."""

import importlib
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from pathlib import Path

from generator.pipeline.options import BuildOptions, Built, ProgressCallback, work_folder
from generator.pipeline.run import build
from generator.problems import Problem, ProblemError
from generator.publish.server import PreviewServer
from generator.publish.watcher import Watcher

DEFAULT_PORT = 8000
# Loaded while the author reads, so that the first save is as quick as the rest.
_NEEDED_BY_AN_EDIT = "pipeline.pipeline analysis.experiment charts.cards drawing.svg pages.document"


def start_server(root: Path, port: int | None) -> PreviewServer:
    """Starts the server on `port`; with none, on the usual one or else any that is free."""
    folder = work_folder(root) / "preview"
    try:
        server = PreviewServer(folder, DEFAULT_PORT if port is None else port)
    except OSError as error:
        if port is not None:
            problem = Problem(f"Port {port}: {error.strerror}.", "Choose another with --port.")
            raise ProblemError(problem) from None
        server = PreviewServer(folder, 0)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server


def rebuilds(
    root: Path,
    server: PreviewServer,
    progress: Callable[[], AbstractContextManager[ProgressCallback]],
) -> Iterator[Built | tuple[Problem, ...]]:
    """Builds now and after each change, for ever. A failed build leaves the last site up."""
    options = BuildOptions(
        root, server.folder, base_url=server.url, drafts=True, encrypt=False, preview=True
    )
    watcher = Watcher(root)
    while True:
        sought: set[str] = set()
        started = time.time_ns()
        try:
            with progress() as report:
                outcome: Built | tuple[Problem, ...] = build(options, report, sought)
        except (ProblemError, OSError) as error:
            outcome = (Problem.of_system(error),) if isinstance(error, OSError) else error.problems
        if isinstance(outcome, Built):
            server.announce(reload=bool(outcome.written or outcome.removed), problems=[])
        else:
            server.announce(reload=False, problems=[str(problem) for problem in outcome])
        watcher.follow(sought, started)
        yield outcome
        for module in _NEEDED_BY_AN_EDIT.split():
            importlib.import_module(f"generator.{module}")
        watcher.wait()
