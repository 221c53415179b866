"""Made-up tables, and what is proposed for them."""

import random

from generator.data.propose.model import Given
from generator.data.propose.proposal import propose
from generator.data.propose.writing import front_matter
from generator.definition.yaml_text import read_yaml
from tests.data.reading import as_csv


def table(size=400, **columns):
    """Rows whose cells are drawn from a list, or made by a function of the row so far."""
    draw = random.Random(1)
    rows = []
    for n in range(size):
        rows.append(row := {})
        for name, cells in columns.items():
            row[name] = cells(n, row) if callable(cells) else draw.choice(cells)
    return rows


def proposed(folder, files, ask=None, **given):
    """The proposal for one table or for several by name, and the keys that a build would see."""
    for name, rows in (files if isinstance(files, dict) else {"d.csv": files}).items():
        if rows is not None:
            text = rows if isinstance(rows, str) else as_csv(rows)
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_text(text, encoding="utf-8")
    names = files if isinstance(files, dict) else ["d.csv"]
    proposal = propose([folder / name for name in names], folder, Given(**given), ask)
    assert not proposal.problems
    return proposal, read_yaml(front_matter(proposal))[0]


ARMS = ["control", "new"]
FLAG = [0, 0, 1]
AMOUNTS = [n * 1.37 for n in range(1, 90)]
