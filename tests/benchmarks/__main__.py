"""Every speed target, each as a ratio taken in one run: `python -m tests.benchmarks [NAME...]`."""

import argparse
import compileall
import json
import os
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

from tests.benchmarks import sites
from tests.benchmarks.features import features
from tests.benchmarks.large_sites import archive_edits, edits
from tests.benchmarks.limits import limits, names, totals, wide
from tests.benchmarks.timing import LIFTLOG, compare, median_seconds, run
from tests.conftest import PUBLIC_DATA
from tests.projects import REPOSITORY

BUILD = [LIFTLOG, "build"]
IMPORT = "importing scipy.stats"


def import_seconds(folder):
    return median_seconds([sys.executable, "-c", "import scipy.stats"], folder, times=7)


def cold_seconds(project, times):
    return median_seconds(BUILD, project.root, lambda _: sites.forget(project), times)


def append(path, text):
    path.write_text(f"{path.read_text(encoding='utf-8')}\n{text}\n", encoding="utf-8")


def bulk(folder, options):
    for count, times, target in ((10, 3, 2), (options.reports, 1, 25)):
        project = sites.archive(folder / str(count), sites.first_tests(options.upworthy, count))
        script = [sys.executable, options.baseline, options.upworthy, "usual", "--tests", count]
        theirs = median_seconds(script, folder, times=times)
        ours = cold_seconds(project, 3)
        compare(f"{count:,} Upworthy reports, cold", ours, theirs, "the usual script", target)


def archive(folder, options):
    project = sites.archive(folder, sites.first_tests(options.upworthy, None))
    cold = run(BUILD, folder)
    ours = median_seconds(BUILD, folder)
    compare("4,873 reports, nothing changed", ours, cold.seconds, "their cold build", 100 / 3)
    members = [path for path in (project.site / "experiments/archive").iterdir() if path.is_dir()]
    sizes = [
        sum(file.stat().st_size for file in member.rglob("*") if file.is_file()) / 1000
        for member in members
        if (member / "results.json").exists()
    ]
    print(
        f"{len(sizes):,} reports: mean {statistics.mean(sizes):.1f} kB, most {max(sizes):.0f} kB;"
        f" peak memory {cold.megabytes:.0f} MB a process"
    )


def rebuilds(folder, options):
    project = sites.reports(folder, 30, options.seed)
    run(BUILD, folder)
    theirs = import_seconds(folder)
    compare("30 reports, nothing changed", median_seconds(BUILD, folder), theirs, IMPORT, 2)
    page = project.root / "content/experiments/7.md"
    ours = median_seconds(BUILD, folder, lambda attempt: append(page, f"Edit {attempt}."))
    compare("30 reports, one page's prose edited", ours, theirs, IMPORT, 1)


def serve(folder, options):
    from playwright.sync_api import sync_playwright

    project = sites.reports(folder, 30, options.seed)
    theirs = import_seconds(folder)
    with project.start("serve", "--port=0") as server, sync_playwright() as playwright:
        try:
            url = next(line for line in server.stdout if line.startswith("Serving")).split()[1]
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            page.goto(f"{url}experiments/7/")
            for kind, step in (("prose", 0), ("totals", 1)):
                seconds = []
                for attempt in range(1, 8):
                    time.sleep(1)
                    mark = f"Edit {kind} {attempt}."
                    text = f"{sites.report(options.seed + 7, step * attempt)}\n{mark}\n"
                    start = time.time()
                    project.write("content/experiments/7.md", text)
                    page.wait_for_function(
                        f"document.body?.textContent.includes({json.dumps(mark)})"
                    )
                    page.wait_for_function(f"{_LOADED} > performance.timeOrigin")
                    seconds.append(page.evaluate(_LOADED) / 1000 - start)
                work = f"save to reloaded page under `serve`, {kind} edited"
                compare(work, statistics.median(seconds), theirs, IMPORT, 2)
        finally:
            server.kill()


_LOADED = "performance.timeOrigin + performance.getEntriesByType('navigation')[0].loadEventEnd"


def articles(folder, options):
    project = sites.articles(folder, 500, options.seed)
    pelican = [sys.executable, "-m", "pelican", "content/articles", "-q", "-d", "-o", "pelican"]
    theirs = median_seconds(pelican, folder, times=3)
    compare("500 prose articles, cold", cold_seconds(project, 3), theirs, "Pelican", 1)
    page = project.root / "content/articles/7.md"
    ours = median_seconds(BUILD, folder, lambda attempt: append(page, f"Edit {attempt}."))
    compare("500 prose articles, one edited", ours, theirs, "Pelican", 3)


def scale(folder, options):
    runs, tenth = [], round(options.tests / 10)
    for count in (tenth, options.tests):
        project = sites.archive(folder / str(count), sites.simulated_tests(count, options.seed))
        runs.append(run(BUILD, project.root))
    small, large = runs
    work = f"{options.tests:,} simulated tests"
    compare(work, large.seconds, small.seconds, f"{tenth:,} of them", 1 / 11)
    print(f"{work}: peak memory {large.megabytes:.0f} MB a process")


def commands(folder, options):
    """The other ways in, which have no target but should feel as quick."""
    project = sites.reports(folder, 30, options.seed)
    run(["git", "init", "--bare", "remote.git"], folder)
    file = "content/experiments/7.md"
    draw = f"import generator as g; g.chart(g.analyze('{file}'), 'estimates').savefig('x.png')"
    calls = {
        "--help": [LIFTLOG, "--help"],
        "analyze": [LIFTLOG, "analyze", file],
        "plan": [LIFTLOG, "plan", "--rate", "3%", "--lift", "10%"],
        "check": [LIFTLOG, "check"],
        "export": [LIFTLOG, "export", "7"],
        "publish": [LIFTLOG, "publish", "--remote", "remote.git"],
        "Python: analyse and draw": [sys.executable, "-c", draw],
    }
    for name, command in calls.items():
        sites.forget(project)
        first = run(command, folder).seconds
        print(f"{name}: {first:.2f} s, then {median_seconds(command, folder, times=3):.2f} s")


def data(_folder, _options):
    print(run([sys.executable, "-m", "tests.benchmarks.big_data"], os.getcwd()).output)


def main():
    known = {
        benchmark.__name__: benchmark
        for benchmark in (
            rebuilds,
            serve,
            edits,
            archive_edits,
            articles,
            commands,
            archive,
            bulk,
            scale,
            data,
            features,
            wide,
            limits,
            names,
            totals,
        )
    }
    parser = argparse.ArgumentParser(prog="python -m tests.benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", help=f"any of {', '.join(known)}; all by default")
    parser.add_argument("--upworthy", type=Path, default=PUBLIC_DATA / "upworthy.csv")
    parser.add_argument("--baseline", type=Path, default=PUBLIC_DATA.parent / "baseline.py")
    parser.add_argument("--reports", type=int, default=1000, help="how many `bulk` builds")
    parser.add_argument("--tests", type=int, default=32487, help="how many `scale` builds")
    parser.add_argument("--metrics", type=int, default=5, help="how many `totals` has")
    parser.add_argument("--seed", type=int, default=1, help="gives other simulated inputs")
    options = parser.parse_args()
    options.upworthy, options.baseline = options.upworthy.absolute(), options.baseline.absolute()
    compileall.compile_dir(REPOSITORY / "generator", quiet=1)  # as installing it would
    needs = {"archive": [options.upworthy], "bulk": [options.upworthy, options.baseline]}
    needs["archive_edits"] = needs["archive"]
    for name in options.names or known:
        if absent := [str(path) for path in needs.get(name, ()) if not path.exists()]:
            print(f"{name}: skipped for lack of {' and '.join(absent)}")
            continue
        with tempfile.TemporaryDirectory() as folder:
            known[name](Path(folder), options)


if __name__ == "__main__":
    main()
