"""One report at the limits of docs/safety.md."""

from generator.model import limits as most
from tests.benchmarks.tables import document, write_table
from tests.benchmarks.timing import LIFTLOG, run
from tests.projects import Project

REPORT = "experiments/wide"
_FIRST_DAY = "DATE '2004-03-01'"


def wide(folder, options):
    """The most arms and metrics, four weeks of dates, and a column of the most segments."""
    columns, keys = _test(segment_columns=1, days=28)
    _build(folder, "50 arms, 50 metrics, 100 segments", 100_000, columns, keys, options.seed)


def limits(folder, options):
    """Every limit on a test of units at once, with the rows to publish nearly every segment."""
    rows, days = 150_000, most.MAX_WINDOW_DAYS
    columns, keys = _test(most.MAX_SEGMENT_COLUMNS, days)
    covariates = {f"before{n}": f"amount(i, {200 + n})" for n in range(most.MAX_COVARIATES)}
    for metric in keys["metrics"].values():
        metric["covariate"] = list(covariates)
    window = {"within": f"{days} days", "lookback": f"{days} days"}
    keys["metrics"]["m1"] = {"type": "mean", "from": "orders", "column": "paid"} | window
    log = {"path": "orders.csv", "date": "ordered"}
    keys["data"] |= {"unit_id": "user_id", "events": {"orders": log}}
    orders = {
        "user_id": f"pick(i, 2, {rows})",
        "ordered": f"{_FIRST_DAY} + pick(i, 3, {3 * days}) - {days}",
        "paid": "amount(i, 4)",
    }
    write_table(folder / "content/experiments/orders.csv", 5 * rows, orders, options.seed)
    columns |= covariates | {"user_id": "i"}
    _build(folder, "Every limit at once", rows, columns, keys, options.seed)


def totals(folder, options):
    """The most rows of totals, as fifty arms by day and segment."""
    arms, values = most.MAX_ARMS, most.MAX_SEGMENT_VALUES
    columns = {
        "arm": f"if(i % {arms} = 0, 'control', 'arm ' || i % {arms})",
        "place": f"'place ' || i // {arms} % {values}",
        "day": f"{_FIRST_DAY} + (i // {arms * values})::INT",
        "users": "950 + pick(i, 0, 100)",
    }
    rates = {f"m{n}": f"65 + pick(i, {1 + n}, 30)" for n in range(options.metrics)}
    keys = {
        "title": "Totals",
        "data": {"path": "wide.csv", "variant": "arm", "date": "day", "size": "users"},
        "segments": ["place"],
        "metrics": {name: {"type": "rate"} for name in rates},
    }
    work = f"Totals of {len(rates)} metrics"
    _build(folder, work, most.MAX_TOTAL_ROWS, columns | rates, keys, options.seed)


def names(folder, options):
    """Nearly the most distinct names and dates, as a moment of its own for each pair of units."""
    columns = {
        "arm": "if(i % 2 = 0, 'control', 'new')",
        "seconds": "i // 2",
        "bought": "(pick(i, 0, 10) = 0)::INT",
    }
    keys = {
        "title": "Names",
        "data": {"path": "wide.csv", "variant": "arm", "date": "seconds"},
        "metrics": {"bought": {"type": "rate"}},
    }
    moments = most.MAX_DISTINCT - 2  # the arms have two of the names
    _build(folder, f"{moments:,} distinct times", 2 * moments, columns, keys, options.seed)


def _test(segment_columns, days):
    arm = f"pick(i, 0, {most.MAX_ARMS})"
    columns = {
        "arm": f"if({arm} = 0, 'control', 'arm ' || {arm})",
        "day": f"{_FIRST_DAY} + pick(i, 1, {days})",
    }
    segments = {
        f"place{n}": f"'place ' || pick(i, {10 + n}, {most.MAX_SEGMENT_VALUES})"
        for n in range(segment_columns)
    }
    metrics = {}
    for n in range(most.MAX_METRICS):
        amount = f"amount(i, {100 + n})"
        columns[f"m{n}"] = amount if n % 2 else f"({amount} > 24)::INT"
        metrics[f"m{n}"] = {"type": "mean" if n % 2 else "rate"}
    data = {"path": "wide.csv", "variant": "arm", "date": "day"}
    keys = {"title": "Wide", "data": data, "segments": list(segments), "metrics": metrics}
    return columns | segments, keys


def _build(folder, work, rows, columns, keys, seed):
    project = Project(folder)
    definition = project.write(f"content/{REPORT}.md", document(keys))
    write_table(definition.with_suffix(".csv"), rows, columns, seed)
    built = run([LIFTLOG, "build"], folder)
    files = {name: project.site / REPORT / name for name in ("index.html", "results.json")}
    sizes = ", ".join(f"{name} {file.stat().st_size / 1e6:.1f} MB" for name, file in files.items())
    effects = files["results.json"].read_bytes().count(b'"outcome"')
    print(
        f"{work}, {rows:,} rows: {built.seconds:.1f} s ({built.cpu_seconds:.1f} s of CPU), "
        f"peak memory {built.megabytes:.0f} MB; {effects:,} comparisons; {sizes}",
        flush=True,
    )
