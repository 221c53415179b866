"""The `liftlog` command: the one place where problems become exit codes.

A subcommand's module is imported only when it is asked for.
"""

import gc
import importlib
import io
import os
import sys
from typing import Any

import click

from generator.cli.console import show_problems
from generator.problems import Problem, ProblemError
from generator.version import VERSION

_COMMANDS = [
    "init", "new", "plan", "lock", "analyze", "check", "serve", "build",
    "publish", "link", "export",
]  # fmt: skip
# Other commands are in the module of their own name.
_MODULES = {"check": "build", "serve": "build", "link": "publish", "export": "publish"}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return _COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        name = {"analyse": "analyze"}.get(cmd_name, cmd_name)
        if name not in _COMMANDS:
            return None
        module = importlib.import_module(f"{__name__}.{_MODULES.get(name, name)}")
        command: click.Command = getattr(module, name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except ProblemError as error:
            show_problems(error.problems)
        except BrokenPipeError:
            raise  # click ends quietly
        except OSError as error:
            show_problems([Problem.of_system(error)])
        raise click.exceptions.Exit(1)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(VERSION, prog_name="liftlog")
def liftlog() -> None:
    """Turn A/B tests into a site of reports. Run it in the folder that holds content/."""


def main() -> None:
    if sys.getfilesystemencoding() != "utf-8":  # an ASCII locale could not name our files
        os.execv(sys.executable, [sys.executable, "-PXutf8", "-m", "generator", *sys.argv[1:]])
    for stream in (sys.stdout, sys.stderr):  # Windows gives a pipe a code page of 256 letters
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    # Our arrays are small and our workers fill the cores; BLAS threads would only compete.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports and summaries make many lasting objects and few cycles.
    gc.set_threshold(1_000_000)
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")  # the search reads every package
    try:
        liftlog(prog_name="liftlog")
    finally:
        gc.freeze()  # spares a last collection on the way out
