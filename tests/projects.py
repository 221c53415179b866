"""A project folder for tests to write to and build."""

import os
import shutil
import subprocess
import sys
from contextlib import chdir
from pathlib import Path

import pytest
from click.testing import CliRunner

from generator.cli import liftlog
from generator.pipeline.options import BuildOptions
from generator.pipeline.run import build
from generator.problems import ProblemError

REPOSITORY = Path(__file__).parent.parent
COMMAND = [sys.executable, "-m", "generator"]


def program(name, *other_names):
    """A program's path. Without it a test skips, except in CI, which must run every test."""
    if not (found := next(filter(None, map(shutil.which, (name, *other_names))), None)):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"{name} is not installed")
    return found


def experiment(title="Checkout", sales=372, more="", body=""):
    return f"""---
title: {title}
date: 2026-03-04
control: Old
variants:
  Old: {{size: 12040, sales: 301}}
  New: {{size: 11987, sales: {sales}}}
metrics:
  sales: {{type: rate}}
{more}
---
{body}
"""


def article(title="Essay", more="", body="Some words."):
    return f"---\ntitle: {title}\ndate: 2026-02-01\n{more}\n---\n{body}\n"


COLLECTION = """---
title: Headlines
baseline: first
data: {path: tests.csv, size: views}
collection: {id: test}
metrics:
  clicks: {type: rate}
---
"""


def collection_rows(count, bonus=0):
    """Two arms a test; `bonus` adds clicks to the first test alone."""
    rows = (
        f"t{test},5000,{100 + arm * (test * 7 % 40 + bonus * (test == 0))}\n"
        for test in range(count)
        for arm in (0, 1)
    )
    return "test,views,clicks\n" + "".join(rows)


def write_wide_test(project, slug, more=""):
    """Three arms and six metrics, by date and by segment. Each arm's name has the slug."""
    rows = (
        f"{slug} {n % 3},2026-03-0{1 + n % 7},{'xy'[n % 2]},"
        + ",".join(str(n * n % (11 + 2 * m) if m % 2 else int(n % (11 + m) < 3)) for m in range(6))
        for n in range(900)
    )
    project.write(
        f"content/experiments/{slug}.csv", "\n".join(["arm,day,place,m0,m1,m2,m3,m4,m5", *rows])
    )
    metrics = ", ".join(f"m{m}: {{type: {'mean' if m % 2 else 'rate'}}}" for m in range(6))
    keys = f"""title: Wide
control: {slug} 0
data: {{path: {slug}.csv, variant: arm, date: day}}
segments: [place]
metrics: {{{metrics}}}
{more}"""
    project.write(f"content/experiments/{slug}.md", f"---\n{keys}\n---\n")


def snapshot(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


class Project:
    def __init__(self, root):
        self.root = root
        self.site = root / "site"
        self.write("content/site.yaml", "title: Tests\n")

    def write(self, file, content):
        path = self.root / file
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def build(self, **options):
        return build(BuildOptions(self.root, **{"output": self.site, "jobs": 1} | options))

    def problems(self, **options):
        with pytest.raises(ProblemError) as caught:
            self.build(**options)
        return caught.value.problems

    def page(self, url):
        return (self.site / url / "index.html").read_text(encoding="utf-8")

    def invoke(self, *arguments):
        """The command, in this process."""
        with chdir(self.root):
            return CliRunner().invoke(liftlog, arguments, catch_exceptions=False)

    def start(self, *arguments, env=None, command=COMMAND, **popen):
        """The command, in a process of its own."""
        return subprocess.Popen(
            [*command, *arguments],
            cwd=self.root,
            env=os.environ | {"PYTHONPATH": str(REPOSITORY)} | (env or {}),
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            **popen,
        )

    def run(self, *arguments, **keywords):
        with self.start(*arguments, **keywords) as process:
            try:
                output, errors = process.communicate(timeout=120)
            finally:
                process.kill()
        return subprocess.CompletedProcess(arguments, process.returncode, output, errors)


def patched(setup):
    """The command, with some Python run before it."""
    return [sys.executable, "-c", f"{setup}\nfrom generator.cli import main\nmain()"]
