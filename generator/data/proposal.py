"""A first definition for a data file: which columns look like the arm, the unit and the metrics."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from generator.content.schema import Data, Experiment
from generator.data import numbers
from generator.data.clusters import looks_like_id
from generator.data.dates import looks_like_date
from generator.data.drafts import natural
from generator.data.local import read_files
from generator.data.plan import Needs
from generator.data.source import SOURCE, Source
from generator.data.vocabulary import TOTAL_LABEL, tidied
from generator.model.limits import MAX_ARMS
from generator.names import find, fold, listed
from generator.problems import Problem, ProblemError

_ARM = re.compile(r"variant|variation|\barm\b|group|version|treatment|bucket|condition|\bcell\b")
_SIZE = re.compile(r"\b(size|n|users|visitors|impressions|sessions|sent|recipients|units|visits)\b")
_BEFORE = re.compile(r"\b(pre|prior|before|previous|age|year|week|month|hour|index|row|zip)\b")
_MOST_METRICS = 8

TYPED_TOTALS = """\
# Replace these made-up totals with yours, then remove `draft`.
draft: true
control: Old
variants:
  Old: {size: 1000, conversions: 50}
  New: {size: 1000, conversions: 50}
metrics:  # the first decides the verdict
  conversions: {type: rate}
"""


@dataclass(frozen=True)
class _Profile:
    name: str
    texts: list[str]  # from the top rows, missing values left out
    distinct: list[str]  # from all rows; empty where there are too many for arms

    @property
    def words(self) -> str:
        return re.sub(r"[\W_]+", " ", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", self.name)).lower()

    @property
    def is_flag(self) -> bool:
        return bool(self.texts) and all(map(numbers.is_yes_or_no, self.distinct or self.texts))

    @property
    def is_number(self) -> bool:
        read = (numbers.POINT.reads(text) or numbers.COMMA.reads(text) for text in self.texts)
        return bool(self.texts) and all(read) and not looks_like_id(self.name)

    @property
    def whole_numbers(self) -> list[int]:
        """Empty unless every value is one."""
        whole = all(re.fullmatch(r"\d+|\d{1,3}(\D\d{3})+", text) for text in self.texts)
        return [int(re.sub(r"\D", "", text)) for text in self.texts] if whole else []


def propose(file: Path, path: str) -> str:
    """Front matter for a file, which the definition calls `path`."""
    data = Data(path=file.name)
    bare = Experiment.model_construct(title="", metrics={}, data=data)
    columns = read_files(bare, data, file.parent, Needs(frozenset(), frozenset(), True), _profiles)
    arm = max((c for c in columns if len(c.distinct) > 1), key=_fit_as_arm, default=None)
    if arm is None:
        cause = f"No column looks like the arm: none has from 2 to {MAX_ARMS} different values."
        remedy = "If each arm has its own file, leave out --data and list them under `data.arms`."
        raise ProblemError(Problem(cause, remedy, file=str(file)))
    return "".join(f"{line}\n" for line in _lines(path, arm, [c for c in columns if c != arm]))


def yaml_text(text: str) -> str:
    plain = re.fullmatch(r"[\w./][\w./ -]*(?<! )", text) and text.lower() != "null"
    return text if plain else json.dumps(text, ensure_ascii=False)


def _profiles(source: Source) -> list[_Profile]:
    found = []
    for column, head in source.head(source.columns).items():
        texts = [text.strip() for text in head if fold(text) not in numbers.NO_NUMBER]
        texts = [text for text in texts if not re.match(TOTAL_LABEL, fold(text))]
        names: dict[str, str] = {}
        if len(set(texts)) <= MAX_ARMS:
            listing = f"SELECT DISTINCT {column.text} AS text FROM {SOURCE} WHERE text <> ''"
            for row in source.fetch(f"{listing} ORDER BY 1 LIMIT {2 * MAX_ARMS}"):
                name = fold(row["text"])
                if name not in numbers.ABSENT and not re.match(TOTAL_LABEL, name):
                    names.setdefault(name, tidied(row["text"]))
        distinct = sorted(names.values(), key=natural) if len(names) <= MAX_ARMS else []
        found.append(_Profile(column.name, texts, distinct))
    return found


def _fit_as_arm(column: _Profile) -> tuple[bool, bool, bool, int]:
    worded = not (column.is_number or column.is_flag or any(map(looks_like_date, column.distinct)))
    has_control = bool(find("control", column.distinct))
    return has_control, bool(_ARM.search(column.words)), worded, -len(column.distinct)


def _lines(path: str, arm: _Profile, others: list[_Profile]) -> Iterator[str]:
    control = find("control", arm.distinct)
    choices = f"one of {listed(arm.distinct)}"
    yield (
        f"control: {yaml_text(control)}"
        if control
        else f"# control: {yaml_text(arm.distinct[0])}  # name it: {choices}"
    )
    yield "data:"
    yield f"  path: {yaml_text(path)}"
    yield f"  variant: {yaml_text(arm.name)}  # the column that names the arm"
    sizes = [
        c for c in others if _SIZE.search(c.words) and sum(c.whole_numbers) >= 30 * len(c.texts) > 0
    ]
    ids = [c for c in others if looks_like_id(c.name) and len(set(c.texts)) > 2 * len(arm.distinct)]
    size = sizes[0] if sizes and not ids else None
    if size:
        yield f"  size: {yaml_text(size.name)}  # each row is a total over this many units"
    elif ids:
        unit = min(ids, key=lambda c: not re.search("user|visitor|customer", c.words))
        yield f"  unit_id: {yaml_text(unit.name)}  # rows with the same id are one unit"
    dated = [
        c for c in others if c.texts and not c.is_number and all(map(looks_like_date, c.texts))
    ]
    for column in dated[:1]:
        yield f"  date: {yaml_text(column.name)}  # adds the result over time"
    yield "metrics:  # the first decides the verdict; remove those you do not need"
    metrics = list(_metrics([c for c in others if c != size], size))[:_MOST_METRICS]
    yield from (f"  {yaml_text(name)}: {{type: {kind}}}" for name, kind in metrics)
    if not metrics:
        yield "  # outcome: {type: rate, success: [bought]}  # name the outcome's column"
    groups = [
        c
        for c in others
        if len(c.distinct) > 1 and not (c.is_number or c.is_flag or c in dated + ids)
    ]
    if groups:
        yield f"# segments: [{', '.join(yaml_text(column.name) for column in groups)}]"


def _metrics(columns: list[_Profile], size: _Profile | None) -> Iterator[tuple[str, str]]:
    outcomes = [column for column in columns if not _BEFORE.search(column.words)]
    if size:
        for column in outcomes:
            if (
                column.is_number
                and column.whole_numbers
                and sum(column.whole_numbers) <= sum(size.whole_numbers)
            ):
                yield column.name, "rate"
        return
    yield from ((column.name, "rate") for column in outcomes if column.is_flag)
    yield from ((c.name, "mean") for c in outcomes if c.is_number and not c.is_flag)
