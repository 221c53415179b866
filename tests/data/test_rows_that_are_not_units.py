"""Count tables, placeholder ids and rates per mille, and their innocent look-alikes."""

import re

import pyarrow
import pytest

from generator.problems import ProblemError
from tests.data.reading import counts

DEFINITION = "data:\n  path: data.csv\n  variant: arm\n  %s\nmetrics: {won: {%s}}"
RATE = "type: rate"


@pytest.mark.parametrize(("no", "yes"), [("0", "1"), ("no", "yes")])
@pytest.mark.parametrize("name", ["count", "Besucher"])
def test_a_count_table_needs_its_size(folder, no, yes, name):
    table = f"arm,won,{name}\nA,{no},1160\nA,{yes},40\nB,{no},1145\nB,{yes},55\n"
    assert f"`data.size: {name}`" in folder.refusal(DEFINITION % ("", RATE), table)
    evidence = folder.read(DEFINITION % (f"size: {name}", f"{RATE}, success: '{yes}'"))
    assert counts(evidence, "won") == {"A": (1200, 40), "B": (1200, 55)}
    evidence = folder.read(DEFINITION % ("unit_id: none", RATE))
    assert counts(evidence, "won") == {"A": (2, 1), "B": (2, 1)}


@pytest.mark.parametrize(
    ("kind", "table"),
    [
        ("rate", "arm,won,n,share\nA,0,90,90%\nA,1,10,10%\nB,0,80,80%\nB,1,20,20%\n"),
        ("rate", 'arm,won,n\nA,0,"1,160"\nA,1,40\nB,0,"1,200"\n'),
        ("mean", "arm,won,n\nA,1,5\nA,2,9\nA,3,30\nB,1,4\nB,2,12\nB,3,28\n"),
        (
            "rate",
            "arm,os,won,n\n"
            + "".join(f"{a},{o},{w},{50 - 41 * w}\n" for a in "AB" for o in "xy" for w in (0, 1)),
        ),
    ],
)
def test_other_count_tables(folder, kind, table):
    assert "counted its units" in folder.refusal(DEFINITION % ("", f"type: {kind}"), table)


@pytest.mark.parametrize(
    "table",
    [
        "arm,won,count\n" + "".join(f"{'AB'[n % 2]},{n % 3 % 2},{n * 7}\n" for n in range(8)),
        "name,arm,won,count\n" + "".join(f"u{n},{'AB'[n % 2]},{n // 2 % 2},9\n" for n in range(8)),
    ],
)
def test_units_with_a_count_of_their_own_get_no_question(folder, table):
    assert folder.read(DEFINITION % ("", RATE), table).arms["A"].size == 4


def users(placeholder, arms):
    known = "".join(f"{n},{'AB'[n % 2]},{int(n < 5)}\n" for n in range(1, 21))
    return f"user,arm,won\n{known}" + "".join(f"{placeholder},{arm},0\n" for arm in arms)


@pytest.mark.parametrize("arms", ["AAAAAA", "ABAB"])
@pytest.mark.parametrize("placeholder", ["anonymous", "Unknown", "GUEST", "0", "-1"])
def test_a_placeholder_id_is_not_one_unit(folder, placeholder, arms):
    message = folder.refusal(DEFINITION % ("unit_id: user", RATE), users(placeholder, arms))
    assert f"{len(arms)} rows have '{placeholder}'" in message
    where = re.search("`data.(where: .*?)`", message)[1]
    evidence = folder.read(DEFINITION % (f"unit_id: user\n  {where}", RATE))
    assert counts(evidence, "won") == {"A": (10, 2), "B": (10, 2)}


def test_a_real_unit_may_have_the_id_zero(folder):
    log = "user,arm,won,step\n" + "".join(
        f"{n},{'AB'[n % 2]},{int(n == step)},{step}\n" for n in range(10) for step in range(4)
    )
    evidence = folder.read(DEFINITION % ("unit_id: user", RATE), log)
    assert counts(evidence, "won") == {"A": (5, 2), "B": (5, 2)}


@pytest.mark.parametrize("header", ["CTR (‰)", "CTR per mille"])
def test_a_rate_per_mille(folder, header):
    table = f"arm,n,{header}\nA,100000,0.5\nB,100000,0.8\n"
    evidence = folder.read(DEFINITION % ("size: n", f"{RATE}, mean: {header}"), table)
    assert counts(evidence, "won") == {"A": (100000, 50), "B": (100000, 80)}
    as_events = DEFINITION % ("size: n", f"{RATE}, column: {header}")
    assert "per mille" in folder.refusal(as_events, f"arm,n,{header}\nA,9000,5\nB,9000,8\n")


def test_a_placeholder_among_ids_stored_as_floats(folder):
    ids = [*range(1, 21), *[0] * 6]
    arms = ["AB"[n % 2] for n in ids]
    frame = pyarrow.table({"user": list(map(float, ids)), "arm": arms, "won": [n < 5 for n in ids]})
    with pytest.raises(ProblemError, match="6 rows have '0'") as caught:
        folder.read(DEFINITION % ("unit_id: user", RATE), frame=frame)
    where = re.search("`data.(where: .*?)`", caught.value.problems[0].remedy)[1]
    evidence = folder.read(DEFINITION % (f"unit_id: user\n  {where}", RATE), frame=frame)
    assert counts(evidence, "won") == {"A": (10, 2), "B": (10, 2)}
