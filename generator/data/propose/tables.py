"""How the tables in some files make one: as its parts, or with a file, sheet or column an arm."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from generator.data.parse.column_names import words_of
from generator.data.plan import ARM_COLUMN
from generator.data.propose import words
from generator.data.propose.arms import arm_candidates, control_candidates, lone_arm
from generator.data.propose.choices import (
    Ask,
    Candidate,
    KeyAnswer,
    KeyQuestion,
    choose,
    is_clear,
    ranked,
)
from generator.data.propose.logs import Exposures, exposures_among, exposures_within
from generator.data.propose.model import Given, Value
from generator.data.propose.profiles import Profile
from generator.data.propose.samples import (
    ColumnCells,
    TableSample,
    profiles_of,
    read_cells,
    samples_of,
)
from generator.data.propose.wide import wide_source
from generator.locations import shown_path
from generator.names import find, fold, listed
from generator.problems import Key, Problem, ProblemError


@dataclass
class ProfiledTable:
    source: dict[str, Value]  # the keys under `data` that give these rows
    columns: list[Profile]
    answers: dict[Key, KeyAnswer] = field(default_factory=dict)
    exposures: Exposures | None = None  # where other tables log what its units did

    @property
    def arm(self) -> Profile | None:
        """The arms' names, where no column of the file holds them."""
        named = (column for column in self.columns if column.name == ARM_COLUMN)
        return next(named) if "arms" in self.source else None


def read_table(files: Sequence[Path], folder: Path, given: Given, ask: Ask | None) -> ProfiledTable:
    answers: dict[Key, KeyAnswer] = {}
    tables = {file: samples_of(file, folder, given) for file in files}
    if exposures := _exposures([s for own in tables.values() for s in own], given):
        source = exposures.sample.source | exposures.chosen_by
        source["events"] = {log.name: log.keys for log in exposures.logs}
        source |= {"encoding": given.encoding} if given.encoding else {}
        return ProfiledTable(source, exposures.sample.columns, exposures=exposures)
    samples = [s for file, own in tables.items() for s in _chosen(file, own, given, ask, answers)]
    for sample in samples:
        if not any(sample.cells.values()):
            where = shown_path(folder / sample.path)
            raise ProblemError(Problem("The table has no rows.", "Export it again.", file=where))
    if len(samples) > 1:
        source, cells = _combined(samples, given)
        columns = profiles_of(cells)
    else:
        source, columns = samples[0].source, samples[0].columns
        if not given.variant and (wide := wide_source(columns)):
            source |= wide
            columns = profiles_of(read_cells(source, folder, given))
    if given.encoding:
        source["encoding"] = given.encoding
    source = {key: value for key, value in source.items() if ("data", key) not in answers}
    return ProfiledTable(source, columns, answers)


def _exposures(samples: list[TableSample], given: Given) -> Exposures | None:
    if not all(any(sample.cells.values()) and not sample.heading for sample in samples):
        return None
    if len(samples) == 1:
        return exposures_within(samples[0], given)
    with_arms = [sample for sample in samples if _arm_column(sample.columns, given)]
    return exposures_among(samples, with_arms, given.unit_id)


def _chosen(
    file: Path,
    samples: list[TableSample],
    given: Given,
    ask: Ask | None,
    answers: dict[Key, KeyAnswer],
) -> list[TableSample]:
    """Of the sheets in a workbook or the files in a zip, those that hold the test."""
    alike: dict[frozenset[str], list[TableSample]] = {}
    for sample in samples:
        alike.setdefault(frozenset(map(fold, sample.cells)), []).append(sample)
    groups: dict[str, list[TableSample]] = {}
    for group in alike.values():
        # Sheets cannot be stacked as files can, so each with its own arms stands alone.
        apart = group[0].sheet and not _one_for_each_arm(group, given)
        for each in [[sample] for sample in group] if apart else [group]:
            groups[" and ".join(sample.name for sample in each)] = each
    if len(groups) == 1:
        return samples
    found = ranked(_weighed(name, group, given) for name, group in groups.items())
    question = KeyQuestion(f"Which table of {file.name} holds the test?", found)
    answer = choose(question, ask, sure=is_clear(found) or found[0].points >= 0 > found[1].points)
    group = groups[answer.value]
    if answer.open and len(group) == 1 and group[0].sheet:
        answers["data", "sheet"] = answer
    elif answer.open:
        cause = f"The test could be in any of {listed(groups)}."
        remedy = "Run this in a terminal to choose one, or save it as a file of its own."
        raise ProblemError(Problem(cause, remedy, file=shown_path(file)))
    return group


def _weighed(name: str, group: list[TableSample], given: Given) -> Candidate:
    table, columns = Candidate(name), group[0].columns
    table.weigh(len(group) > 1, 3, "they have the same columns")
    table.weigh(_arm_column(columns, given), 3, "it has a column of arms")
    table.weigh(not arm_candidates(columns), -3, "no column could name arms")
    rows = len(columns[0].cells)
    table.weigh(True, min(rows, 1000) / 1000, f"it has {rows:,} rows" * (rows < 1000))
    return table


def _arm_column(columns: list[Profile], given: Given) -> str | None:
    if given.variant:
        return find(given.variant, (column.name for column in columns))
    found = arm_candidates(columns)
    return found[0].value if found and found[0].points >= 4 else None


def _one_for_each_arm(samples: Sequence[TableSample], given: Given) -> bool:
    """Whether tables are told apart by arm, and not by date or region with the arms mixed."""
    names = _arm_names(samples)
    if len(samples) < 2 or len(set(map(fold, names))) < len(names):
        return False
    tables = [sample.columns for sample in samples]
    if given.variant:
        named = [c for table in tables for c in table if fold(c.name) == fold(given.variant)]
        return bool(samples[0].sheet) and all(len(column.counts) == 1 for column in named)
    if sum(bool(words.CONTROL.search(words_of(name))) for name in names) == 1:
        return True
    return not any(_arm_column(table, given) for table in tables)


def _arm_names(samples: Sequence[TableSample]) -> list[str]:
    """What each table calls its arm, or else the part of its name that is its own."""
    lone = [lone_arm(sample.columns) for sample in samples]
    own = [column.values[0] for column in lone if column]
    if len(own) == len(samples) and len(set(own)) > 1:
        return own
    names = [sample.name for sample in samples]
    if len(set(names)) < len(names):  # like control/data.csv
        names = [os.path.basename(os.path.dirname(sample.path)) for sample in samples]
    if len(set(names)) < len(names):
        names = [f"{sample.path} {sample.sheet or ''}".strip() for sample in samples]
    parts = [name.replace("_", " ").replace("-", " ").split() for name in names]
    shared = Counter(word for each in parts for word in set(each))
    short = [" ".join(word for word in each if shared[word] < len(parts)) for each in parts]
    return (
        short
        if all(short) and not samples[0].sheet and is_clear(control_candidates(short))
        else names
    )


def _combined(samples: Sequence[TableSample], given: Given) -> tuple[dict[str, Value], ColumnCells]:
    by_fold = [{fold(name): cells for name, cells in sample.cells.items()} for sample in samples]
    shared = [name for name in samples[0].cells if all(fold(name) in own for own in by_fold)]
    if 2 * len(shared) <= max(map(len, by_fold)):
        cause = f"The tables {listed(sample.name for sample in samples)} have different columns."
        remedy = "Give one file, or one for each arm with the same columns. To join files, "
        raise ProblemError(Problem(cause, f"{remedy}see `data.tables` in docs/data.md."))
    cells = {name: [cell for own in by_fold for cell in own[fold(name)]] for name in shared}
    if _one_for_each_arm(samples, given):
        arms = dict(zip(_arm_names(samples), samples, strict=True))
        sizes = {arm: len(next(iter(sample.cells.values()))) for arm, sample in arms.items()}
        cells[ARM_COLUMN] = [arm for arm, rows in sizes.items() for _ in range(rows)]
        if len({sample.path for sample in samples}) == 1:
            sheets = {arm: {"sheet": sample.sheet or ""} for arm, sample in arms.items()}
            return {"path": samples[0].path, "arms": sheets}, cells
        return {"arms": {arm: sample.source for arm, sample in arms.items()}}, cells
    # A glob could take in files that were not named, now or later.
    tables = {f"part{n}": sample.path for n, sample in enumerate(samples, 1)}
    rows = (f"SELECT * FROM {name}" for name in tables)
    return {"tables": tables, "query": " UNION ALL BY NAME ".join(rows)}, cells
