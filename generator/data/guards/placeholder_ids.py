"""Notices an id such as 'anonymous' that stands for many people, who would become one unit."""

from generator.data.parse.numbers import NO_NUMBER
from generator.data.reduce.rows import Rows
from generator.data.reduce.summaries import RawSummary
from generator.data.sql import among, literal
from generator.problems import Problem, ProblemError

_WORDS = NO_NUMBER | {
    "anonymous", "anon", "(anonymous)", "anonymous user", "anonymous_user", "unknown", "(unknown)",
    "guest", "undefined", "unidentified", "(none)", "not set", "logged out", "logged_out",
    "redacted", "deleted", "[deleted]", "[object object]",
}  # fmt: skip
_CODES = {"0", "0.0", "-1", "-1.0", "00000000-0000-0000-0000-000000000000"}  # these can be real
_ROWS_LOOKED_AT = 2**20  # longer data gets a further pass only if its top rows give cause
_LEAST_ROWS = 3  # of a code
_TIMES_THE_BUSIEST = 3  # a code's rows within one arm, against those of any other unit


def refuse_placeholder_ids(rows: Rows, summaries: list[RawSummary], top_ids: list[str]) -> None:
    unit, placeholders = rows.plan.unit, _WORDS | _CODES
    shared = sum(s.counts["merged"] + s.counts["in_two_arms"] for s in summaries)
    if not (unit and shared):
        return
    is_long = shared + sum(s.counts["analysed"] for s in summaries) > _ROWS_LOOKED_AT
    if is_long and sum(text.strip().lower() in placeholders for text in top_ids) < 2:
        return
    ids = f"""SELECT test, LOWER(TRIM(arm)) AS arm, TRIM({unit.text}) AS id FROM {rows.analysed}"""
    is_placeholder = among("LOWER(id)", placeholders)
    suspects = f"""SELECT id, COUNT(*) AS row_count, COUNT(DISTINCT arm) AS arms FROM ({ids}) AS ids
        WHERE {is_placeholder} GROUP BY test, id HAVING COUNT(*) > 1 ORDER BY 2 DESC, 1 LIMIT 5"""
    busiest = f"""SELECT MAX(row_count) AS most FROM (SELECT COUNT(*) AS row_count
        FROM ({ids} LIMIT {_ROWS_LOOKED_AT}) AS ids WHERE NOT {is_placeholder} GROUP BY test, id
        ) AS units"""
    for found in list(rows.source.fetch(suspects)):
        text, count = found["id"], found["row_count"]
        if text in _CODES:
            if count < _LEAST_ROWS:
                continue
            (others,) = rows.source.fetch(busiest)
            times = 1 if found["arms"] > 1 else _TIMES_THE_BUSIEST
            if count <= times * (others["most"] or count):
                continue
        cause = f"{count:,} rows have '{text}' in column '{unit.name}', which seems to stand for "
        cause += "no id. They would count as one unit."
        where = f'TRIM(CAST("{unit.name}" AS VARCHAR)) <> {literal(text)}'
        where = f'{text} <> "{unit.name}"' if unit.kind == "float" else where
        remedy = f"Leave them out with `data.where: {where}`, or give each unit an id of its own."
        raise ProblemError(Problem(cause, remedy, ("data", "unit_id")))
