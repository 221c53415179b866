"""Tables that account for the units and the rows."""

from msgspec.structs import replace

from generator.model.summaries import EventCounts
from generator.text import numbers
from generator.text.labels import capitalised, quoted
from generator.text.tables.cells import Cell, Table, arm_cell
from generator.text.view import ResultView
from generator.text.windows import window


def traffic_table(view: ResultView) -> Table:
    result, ratio = view.result, view.result.checks.sample_ratio
    share = replace(numbers.rate, decimals=1)
    rows = [
        (
            arm_cell(view, name),
            Cell(numbers.count(arm.size)),
            Cell(share(ratio.observed.get(name, arm.size / view.size))),
            *([Cell(share(ratio.planned[name]))] if ratio.planned else []),
        )
        for name, arm in result.arms.items()
    ]
    plan = ["Assumed" if ratio.assumed_equal else "Planned"] if ratio.planned else []
    return Table("Traffic by arm", ("Arm", capitalised(view.settings.units), "Share", *plan), rows)


def rows_table(view: ResultView) -> Table | None:
    """What became of every row read; None for typed totals."""
    counts = view.result.provenance.rows
    if counts is None:
        return None
    steps = {
        "Read": counts.read,
        "Empty, or totals of other rows": -counts.skipped,
        "Filtered out": -counts.filtered,
        "With no arm or no id": -counts.no_arm,
        "Merged with another row": -counts.merged,
        "Seen in more than one arm": -counts.in_two_arms,
        "Analysed": counts.analysed,
    }
    steps |= {
        f"Of those, with no value for {view.result.metrics[name].label}": missing
        for name, missing in counts.missing.items()
    }
    for name, waiting in counts.open.items():
        metric = view.result.metrics[name]
        span = f" ({window(metric)})" * bool(metric.window)
        steps[f"Of those, with the window for {metric.label} still open{span}"] = waiting
    for name, blank in counts.partly_missing.items():
        steps[f"Blank {view.result.metrics[name].label} in a unit with other values"] = blank
    for name, log in counts.events.items():
        steps |= _log_steps(quoted(name), log, view.settings.units)
    rows = [(Cell(step), Cell(numbers.count(count))) for step, count in steps.items() if count]
    return Table("What became of the rows", ("Rows", "Number"), rows)


def _log_steps(name: str, log: EventCounts, units: str) -> dict[str, int]:
    others = log.read - log.undated - log.earlier - log.since
    return {
        f"Read from the log {name}": log.read,
        f"Of {name}, filtered out or of other {units}": -others,
        f"Of {name}, with no date": -log.undated,
        f"Of {name}, before exposure": -log.earlier,
        f"Of {name}, from exposure on": log.since,
    }
