"""Interprets the distinct names and dates in Python, so that the SQL need only look them up."""

import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from generator.data.parse.dates import Moment, day_of, midnight, read_dates
from generator.data.parse.ids import without_point
from generator.data.parse.numbers import ABSENT, NO_NUMBER
from generator.data.parse.times import day_text
from generator.data.plan import Field, ReadPlan
from generator.data.source import Column, Source
from generator.data.sql import among, select
from generator.model.limits import MAX_ARMS, MAX_DISTINCT, MAX_SEGMENT_VALUES, MAX_TESTS
from generator.names import fold, listed, nearest, suggest
from generator.notation import is_number
from generator.problems import Key, Problem, ProblemError, Problems, raise_any

UNREADABLE_DAY = -1
# Labels of a row that adds up other rows, in lower case.
TOTAL_LABEL = (
    "^((grand |sub-?)?total(s|e|es)?|total g[eé]n[eé]ral|(ins)?gesamt(ergebnis|summe)?|summe"
    "|totaal|итого|合計|合计|总计|총계)( ?[:(].*)? *$"
)
_INVISIBLE = re.compile("\x1b\\[[0-9;]*m|[\x00-\x08\x0e-\x1b\x7f\u200b\ufeff]")
Spellings = Counter[str]  # rows by text


@dataclass
class Vocabulary:
    # For each column, the texts that stand for another text, or for none ("").
    respelt: dict[Column, dict[str, str]] = field(default_factory=dict)
    total_labels: set[str] = field(default_factory=set)  # in the arm's column
    has_respelt_tests: bool = False  # one test's id is written both as 1 and as 1.0
    kept: str = "kept = 1"  # SQL for the rows that `data.where` and `data.keep` leave
    outcomes: dict[Field, tuple[set[str], set[str]]] = field(default_factory=dict)  # won, missing
    outcome_rows: dict[Column, Spellings] = field(default_factory=dict)
    moments: dict[Column, list[Moment]] = field(default_factory=dict)  # in order
    ranks: dict[Column, dict[str, int]] = field(default_factory=dict)  # each text's moment
    kept_rows: int = 0  # or 0, if they were not counted
    combinations: int = 1  # the most that the values of the segment and stratum columns can have

    def learn_arms(self, plan: ReadPlan, source: Source, spellings: Spellings) -> bool:
        """Records the arms' other spellings and total labels, and tells whether there are any."""
        assert plan.arm
        named = set(map(fold, plan.named_arms))
        self.respelt[plan.arm] = respelt = _respell(spellings, ABSENT - named)
        # A definition's `1` names an arm written 1.0. If it names both, they are two arms.
        for text in spellings:
            own = [name for name in plan.named_arms if _name_key(name) == _name_key(text)]
            if own and is_number(text):
                respelt[text] = text.strip() if text.strip() in own else own[0]
                if respelt[text] == text:
                    del respelt[text]
        if not plan.size:
            self.total_labels = {
                text
                for text, rows in spellings.items()
                if re.match(f"{TOTAL_LABEL}|.* total$", fold(text)) and fold(text) not in named
                if rows <= source.sheets
            }
        if not plan.test:
            # Totals are counted again once their total rows and footnotes are gone.
            refuse_many(spellings, MAX_ARMS, plan.arm, ("data", "variant"), spare=MAX_ARMS + 9)
        return bool(respelt or self.total_labels)


def is_total_label(text: str) -> bool:
    return re.match(TOTAL_LABEL, fold(text)) is not None


def tidied(text: str) -> str:
    """A name for display, without invisible characters or extra spaces."""
    return unicodedata.normalize("NFC", " ".join(_INVISIBLE.sub("", text).split()))


def date_text(plan: ReadPlan, column: Column) -> str:
    """SQL for a date's text: its day alone, except for running totals, which may be hourly."""
    if plan.data.events and column == plan.date:
        return day_text(column)
    return column.text if plan.data.cumulative and column == plan.date else day_of(column.text)


def read_vocabulary(plan: ReadPlan, source: Source) -> Vocabulary:
    vocabulary = Vocabulary(kept=_kept(plan, source))
    outcomes = [field for field in plan.fields if field.success]
    dated = [column for column in (plan.date, plan.started) if column]
    named = [plan.arm, plan.test, *plan.segments.values(), *plan.strata]
    named += [field.column for field in outcomes]
    texts = {column.text: column for column in named if column}
    texts |= {date_text(plan, column): column for column in dated}
    found = _distinct(source, texts, vocabulary.kept)
    vocabulary.kept_rows = max((own.total() for own in found.values()), default=0)
    groupings = (*plan.segments.values(), *plan.strata)
    vocabulary.combinations = math.prod(len(found[column.text]) for column in groupings)
    problems = Problems()
    if plan.arm:
        with problems.gathering():
            vocabulary.learn_arms(plan, source, found[plan.arm.text])
    if plan.test and len(found[plan.test.text]) > MAX_TESTS:
        problems.add(too_many(plan.test, MAX_TESTS, ("collection", "id")))
    tests = found[plan.test.text] if plan.test else Counter()
    vocabulary.has_respelt_tests = len(set(map(without_point, tests))) < len(tests)
    for number, column in enumerate(plan.segments.values()):
        vocabulary.respelt.setdefault(column, _respell(found[column.text], ABSENT, ignoring="."))
        with problems.gathering():
            refuse_many(found[column.text], MAX_SEGMENT_VALUES, column, ("segments", number))
    for column in plan.strata:
        vocabulary.respelt.setdefault(column, _respell(found[column.text], ABSENT, ignoring="."))
    for outcome in outcomes:
        vocabulary.outcome_rows[outcome.column] = found[outcome.column.text]
        with problems.gathering():
            vocabulary.outcomes[outcome] = _outcomes(outcome, found[outcome.column.text])
    for column in dated:
        with problems.gathering():
            _learn_dates(vocabulary, plan, column, found[date_text(plan, column)])
    problems.raise_any()
    return vocabulary


def refuse_many(texts: Iterable[str], limit: int, column: Column, key: Key, spare: int = 0) -> None:
    if len(set(map(fold, texts)) - ABSENT) > limit + spare:
        raise ProblemError(too_many(column, limit, key))


def too_many(column: Column, limit: int, key: Key) -> Problem:
    cause = f"Column '{column.name}' has more than {limit:,} different values, which is the limit."
    if key == ("data", "variant"):
        remedy = "Name the column that holds the arm. A user's id belongs in `data.unit_id`."
    else:
        remedy = "Check that it is the right column, or group its values in `data.query`."
    return Problem(cause, remedy, key)


def _distinct(source: Source, texts: dict[str, Column], condition: str) -> dict[str, Spellings]:
    """The distinct values of several expressions, from one pass."""
    if not texts:
        return {}
    names = {f"v{number}": text for number, text in enumerate(texts)}
    cells = select({name: f"COALESCE({text}, '')" for name, text in names.items()}, source.relation)
    rows = source.fetch(f"""SELECT {", ".join(names)}, COUNT(*) AS row_count
        FROM ({cells} WHERE {condition}) AS cells
        GROUP BY GROUPING SETS ({", ".join(f"({name})" for name in names)})
        LIMIT {MAX_DISTINCT + 1}""")
    found: dict[str, Spellings] = {text: Counter() for text in texts}
    for row in rows:
        for name, text in names.items():
            if row[name] is not None:
                found[text][row[name]] = row["row_count"]
    if sum(map(len, found.values())) > MAX_DISTINCT:
        widest = texts[max(found, key=lambda text: len(found[text]))]
        raise ProblemError(too_many(widest, MAX_DISTINCT, ("data",)))
    return found


def _name_key(text: str) -> str:
    """What all spellings of one name share."""
    return without_point(fold(unicodedata.normalize("NFKC", tidied(text))))


def _respell(spellings: Spellings, absent: frozenset[str], ignoring: str = "") -> dict[str, str]:
    """Maps each rarer spelling of a name to the commonest, or among equals to the neatest."""
    by_name = defaultdict(list)
    for text in filter(None, spellings):
        by_name[_name_key(text).rstrip(ignoring)].append(text)
    respelt: dict[str, str] = {}
    for name, texts in by_name.items():
        usual = min(texts, key=lambda text: (-spellings[text], text.isupper(), len(text), text))
        usual = "" if name in absent else usual
        respelt |= {text: usual for text in texts if text != usual}
    return respelt


def _kept(plan: ReadPlan, source: Source) -> str:
    found = _distinct(source, {column.text: column for column in plan.keep.values()}, "TRUE")
    problems, conditions = [], [Vocabulary.kept]
    for name, column in plan.keep.items():
        present = {text: _name_key(text) for text in sorted(filter(None, found[column.text]))}
        wanted = {_name_key(value): value for value in plan.data.keep[name]}
        for missed in sorted(wanted.keys() - present.values()):
            cause = f"No row has '{wanted[missed]}' in column '{column.name}'."
            problems.append(Problem(cause, suggest(missed, present), ("data", "keep", name)))
        conditions.append(among(column.text, (text for text in present if present[text] in wanted)))
    raise_any(problems)
    return " AND ".join(conditions)


def _outcomes(outcome: Field, spellings: Spellings) -> tuple[set[str], set[str]]:
    wanted = {_name_key(value): value for value in outcome.success}
    won = {text for text in spellings if _name_key(text) in wanted}
    codes = ABSENT | {"na", *map(_name_key, outcome.missing)}
    missing = {text for text in spellings if _name_key(text) in codes} - won
    others = sorted(spellings.keys() - won - missing)
    for missed in sorted(wanted.keys() - set(map(_name_key, won))):
        # One other value throughout is a test in which nobody succeeded.
        if nearest(missed, others) or (not won and len(set(map(fold, others))) > 1):
            cause = f"No row has '{wanted[missed]}' in column '{outcome.column.name}'."
            remedy = f"Choose `success` from {listed(others)}."
            raise ProblemError(Problem(cause, remedy, (*outcome.key[:-1], "success")))
    return won, missing


def _learn_dates(vocabulary: Vocabulary, plan: ReadPlan, column: Column, texts: Spellings) -> None:
    read = read_dates(texts, column.name, plan.data.date_format, plan.data.year)
    if not plan.data.cumulative:
        read = {text: midnight(moment) for text, moment in read.items()}
    vocabulary.moments[column] = moments = sorted(set(read.values()))
    rank = {moment: number for number, moment in enumerate(moments)}
    vocabulary.ranks[column] = {
        text: rank[read[text]] if text in read else UNREADABLE_DAY
        for text in sorted(texts)
        if text.strip().lower() not in NO_NUMBER
    }
