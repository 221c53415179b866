"""One prose edit in a large site, by `build` and under `serve`."""

import statistics
import sys
import time

from tests.benchmarks import sites
from tests.benchmarks.timing import LIFTLOG, compare, run

BUILD = [LIFTLOG, "build"]
IMPORT = [sys.executable, "-c", "import scipy.stats"]
TARGET = 1 / 0.6
EDITS = 7


def edits(folder, options):
    project = sites.reports(folder, 1000, options.seed)
    time_edits(project, "1,000 separate tests", {"7": "one test's"})


def archive_edits(folder, options):
    project = sites.archive(folder, sites.first_tests(options.upworthy, None))
    project.write("content/experiments/7.md", sites.report(options.seed))
    time_edits(project, "4,873 reports", {"7": "another test's", "archive": "the overview's"})


def time_edits(project, site, pages):
    """Each edit is followed by an import, so that both meet the machine in the same state."""

    def edit(slug):
        with (project.root / f"content/experiments/{slug}.md").open("a", encoding="utf-8") as file:
            file.write("\nOne more line.\n")

    def report(work, timed, slug):
        pairs = [(timed(slug), run(IMPORT, project.root).seconds) for _ in range(EDITS)]
        ours, theirs = map(statistics.median, zip(*pairs, strict=True))
        compare(work, ours, theirs, "importing scipy.stats", TARGET)

    def built(slug):
        edit(slug)
        return run(BUILD, project.root).seconds

    def served(slug):
        start = time.perf_counter()
        edit(slug)
        next(line for line in server.stdout if line.startswith("Built"))
        return time.perf_counter() - start

    run(BUILD, project.root)
    for slug, whose in pages.items():
        report(f"{site}, {whose} prose edited", built, slug)
    with project.start("serve", "--port=0", env={"PYTHONUNBUFFERED": "1"}) as server:
        try:
            next(line for line in server.stdout if line.startswith("Serving"))
            for slug, whose in pages.items():
                report(f"{site}, {whose} prose edited under `serve`", served, slug)
        finally:
            server.kill()
