"""Notices rows of units that are there twice, from a second paste or from a join."""

import re
from collections.abc import Iterator

from generator.data import shares
from generator.data.guards.repeated_values import repeated_values
from generator.data.parse.times import Clock, day_text
from generator.data.plan import ReadPlan
from generator.data.reduce.rows import ANALYSED, Rows
from generator.data.reduce.summaries import RawSummary
from generator.data.source import Column, Record
from generator.data.sql import any_of, identifier, indicator, literal, select
from generator.names import find
from generator.problems import Problem, raise_any

_SHEET_ROWS = 2**20  # the most that a spreadsheet holds; longer data is judged by its top rows
_TOP_ROWS = 100_000
_LEAST_PAIRS = 20  # fewer could each occur twice by chance
_MOST_COPIES = 3  # more identical rows than this are events
_MOST_TIMED_COPIES = 0.05  # of rows that have a time of day; a logger repeats the odd event
_KEEP = "If they are separate, set `data.duplicates: keep`."
_KEY = ("data",)


def refuse_copied_rows(rows: Rows, summaries: list[RawSummary]) -> None:
    if all(summary.faults for summary in summaries):
        return  # a bad cell, such as a rounded id, may be why rows are alike
    _refuse_exact_copies(rows, summaries)
    has_merged_rows = rows.plan.unit and any(summary.counts["merged"] for summary in summaries)
    if has_merged_rows and not rows.plan.size and rows.plan.data.duplicates != "keep":
        raise_any(repeated_values(rows))


def _refuse_exact_copies(rows: Rows, summaries: list[RawSummary]) -> None:
    plan = rows.plan
    if plan.size or plan.data.duplicates or not _copies_matter(plan):
        return
    units, merged = (sum(s.counts[name] for s in summaries) for name in ("analysed", "merged"))
    if plan.unit and merged:
        if _joins_files(plan):
            raise_any(_multiplied_by_join(rows))
        is_long = units + merged > _SHEET_ROWS
        if not (is_long and any(summary.rows_differ for summary in summaries)):
            raise_any(_copies_of_units(rows, is_long=is_long))
    elif not plan.unit and 2 * _LEAST_PAIRS <= units <= _SHEET_ROWS:
        raise_any(_copies_without_ids(rows, summaries))


def refuse_doubled_log(rows: Rows, clock: Clock) -> None:
    """Two events may well be alike, so only a whole date that is there twice is doubted."""
    has_even_date = any(count % 2 == 0 for count in clock.rows_by_day.values())
    if rows.plan.data.duplicates or not _copies_matter(rows.plan):
        return
    if has_even_date and clock.row_count <= _SHEET_ROWS:
        by_date = _count_copies(rows, log_date=clock.column)
        if doubled := sum(map(_is_doubled, by_date)):
            cause = f"Every row{' of some dates' * (doubled < len(by_date))} is there twice."
            remedy = f"Remove the second copy, or set `data.duplicates: drop`. {_KEEP}"
            raise_any([Problem(cause, remedy, _KEY)])


def _copies_without_ids(rows: Rows, summaries: list[RawSummary]) -> Iterator[Problem]:
    if _all_even(rows, summaries) and _is_doubled(_total(_count_copies(rows))):
        cause = "Every row is there twice, as when rows are pasted twice."
        yield Problem(cause, f"Remove the second copy. {_KEEP}", _KEY)


def _copies_matter(plan: ReadPlan) -> bool:
    """Whether a copy of a row changes the result. A unit's rate is only whether it happened."""
    return not plan.unit or not all(measure.metric.kind.is_rate for measure in plan.own_measures)


def _all_even(rows: Rows, summaries: list[RawSummary]) -> bool:
    """Whether some counts that are quick to take are even, as all are if every row has a copy."""
    arms = [arm for summary in summaries for arm in summary.arms.values()]
    if any(arm.size % 2 for arm in arms):
        return False
    value = rows.plan.name_of(rows.plan.measures[0].y)
    top = rows.source.fetch(f"SELECT {value} AS v FROM {rows.analysed} AND {value} <> 0 LIMIT 4")
    sought = any_of(f"{value} = {literal(row['v'])}" for row in list(top))
    counts = f"SELECT COUNT(*) AS row_count FROM {rows.analysed} AND {sought}"
    counts += f" GROUP BY arm, {value}"
    return all(row["row_count"] % 2 == 0 for row in list(rows.source.fetch(counts)))


def _joins_files(plan: ReadPlan) -> bool:
    return not plan.data.database and bool(re.search(r"(?i)\bJOIN\b", plan.data.query or ""))


def _copies_of_units(rows: Rows, *, is_long: bool) -> Iterator[Problem]:
    if (
        is_long
        and (top := _total(_count_copies(rows, f"LIMIT {_TOP_ROWS}")))["kinds"] > top["units"]
    ):
        return
    by_date = _count_copies(rows)
    whole = _total(by_date)
    copies = whole["row_count"] - whole["kinds"]
    if not copies:
        return
    remedy = "Set `data.duplicates: drop` to count each once."
    doubled = [date for date in by_date if _is_doubled(date)]
    if doubled:
        cause = f"Every row{' of some dates' * (len(doubled) < len(by_date))} is there twice"
        if any(date["pairs"] < date["kinds"] for date in doubled):  # some were alike before
            remedy = "Remove the second copy."
    elif _joins_files(rows.plan):  # which may leave out what tells two events apart
        return
    elif whole["kinds"] == whole["units"] and max(d["most"] for d in by_date) <= _MOST_COPIES:
        cause = (
            f"Each unit has one row, but for {copies:,} exact {'copy' if copies == 1 else 'copies'}"
        )
    elif 2 * whole["timed"] > whole["kinds"] and copies > _MOST_TIMED_COPIES * whole["row_count"]:
        cause = f"{copies:,} rows repeat another, down to its time"
    else:
        return
    yield Problem(f"{cause}, as when rows are pasted twice.", f"{remedy} {_KEEP}", _KEY)


def _count_copies(rows: Rows, limit: str = "", log_date: Column | None = None) -> list[Record]:
    """For each date, how many different rows (`kinds`) there are, and how often they occur."""
    plan, source = rows.plan, rows.source
    # A number is far quicker to hash than to write out.
    stored = [c for c in source.columns if source.session and c.kind in ("integer", "float")]
    texts = list(dict.fromkeys(column.text for column in source.columns if column not in stored))
    timed = any_of(f"CASE WHEN {t} LIKE '%:%' THEN {t} LIKE '%:__:__%' END" for t in texts)
    texts += [column.sql for column in stored]
    entry = day_text(log_date) if log_date else "moment" if plan.date and plan.unit else "0"
    # Rows can be alike only within a unit. Where units are not counted, each kind stands for one.
    unit = [plan.unit.text] if plan.unit and not log_date else texts
    cells = {"entry": entry, "timed": f"CAST({indicator(timed)} AS SMALLINT)"}
    if source.session:
        cells |= {"whose": f"HASH(test, {', '.join(unit)})", "kind": f"HASH({', '.join(texts)})"}
        whose = ["whose"]
    else:
        cells |= {"test": "test"} | {f"text{n}": text for n, text in enumerate(texts)}
        whose = ["test", *(f"text{texts.index(text)}" for text in unit)]
    analysed = select(cells, rows.analysed)
    if _joins_files(plan):  # an outer join gives a unit with no event one row, whatever else
        analysed += f" AND {any_of(f'{plan.name_of(m.y)} <> 0' for m in plan.own_measures)}"
    held, lone = source.hold(f"{analysed} {limit}"), ""
    if session := source.session:  # grouping is slow, and a unit's only row needs none
        several = session.register({"whose": shares.repeated(session, held, "whose", "TRUE")})
        lone = f"UNION ALL SELECT entry, timed, 1, 1 FROM {held} ANTI JOIN {several} USING (whose)"
        held = f"(FROM {held} SEMI JOIN {several} USING (whose))"
    kinds = f"""SELECT entry, timed, COUNT(*) AS copies,
        ROW_NUMBER() OVER (PARTITION BY {", ".join(whose)} ORDER BY COUNT(*)) AS place
        FROM {held} AS analysed GROUP BY {", ".join(cells)} {lone}"""
    return list(
        source.fetch(f"""SELECT COUNT(*) AS kinds, SUM(copies) AS row_count,
            SUM({indicator("place = 1")}) AS units, SUM({indicator("copies = 2")}) AS pairs,
            SUM(copies % 2) AS odd, SUM(timed) AS timed, MAX(copies) AS most
            FROM ({kinds}) AS kinds GROUP BY entry""")
    )


def _total(by_date: list[Record]) -> Record:
    names = ("kinds", "row_count", "units", "pairs", "odd", "timed")
    return {name: sum(int(date[name]) for date in by_date) for name in names}


def _is_doubled(counts: Record) -> bool:
    return not counts["odd"] and bool(counts["pairs"] >= max(_LEAST_PAIRS, counts["kinds"] / 2))


def _multiplied_by_join(rows: Rows) -> Iterator[Problem]:
    """Doubts a join to a table of assignments that lists a unit twice, doubling its events."""
    plan, data = rows.plan, rows.plan.data
    assert plan.unit
    if not plan.arm:
        return
    assert rows.source.session
    views = rows.source.fetch("SELECT view_name FROM duckdb_views() WHERE temporary")
    has_main = "data" in [row["view_name"] for row in views]  # a DuckDB file may have no one table
    for table in (*data.tables, *["data"] * has_main):
        names = rows.source.session.types(identifier(table))
        unit, arm = find(plan.unit.name, names), find(plan.arm.name, names)
        summed = [m.y for m in plan.own_measures if not m.metric.kind.is_rate]
        joined = [plan.name_of(y) for y in summed if not find(y.column.name, names)]
        if unit and arm and any(_repeats(rows, table, unit, value) for value in joined):
            cause = (
                f"Table '{table}' lists some units more than once, so the join repeats their rows."
            )
            remedy = f"In `data.query`, join to one row for each unit: SELECT {identifier(unit)}, "
            remedy += f"{identifier(arm)} and the min() of any time, with GROUP BY ALL. {_KEEP}"
            yield Problem(cause, remedy, ("data", "query"))


def _repeats(rows: Rows, table: str, unit: str, value: str) -> bool:
    """Whether a unit listed k times has at least k rows, and mostly the same values again."""
    assert rows.plan.unit
    listed = f"""SELECT CAST({identifier(unit)} AS VARCHAR) AS id, COUNT(*) AS times
        FROM {identifier(table)} GROUP BY 1 HAVING COUNT(*) > 1"""
    joined = f"""SELECT times, COUNT(*) AS row_count, COUNT(NULLIF({value}, 0)) AS filled,
        COUNT(DISTINCT NULLIF({value}, 0)) AS different
        FROM {rows.relation} JOIN ({listed}) AS listed ON id = {rows.plan.unit.text}
        WHERE {ANALYSED} GROUP BY test, id, times"""
    # Where the query may have merged them, a unit or two could fit by buying the same again.
    least = 3 if re.search(r"(?i)GROUP\s+BY|QUALIFY|DISTINCT", rows.plan.data.query or "") else 1
    (found,) = rows.source.fetch(f"""SELECT BOOL_AND(row_count >= times) AND COUNT(*) >= {least}
        AND 4 * COUNT(*) FILTER (filled > different) > COUNT(*) FILTER (filled > 0) AS repeats
        FROM ({joined})""")
    return bool(found["repeats"])
