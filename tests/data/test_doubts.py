"""Files that read without fault but could mislead, and their innocent look-alikes."""

import pytest
from openpyxl import Workbook

from tests.data.reading import counts

LOG = "user,arm,event,paid\n" + "".join(
    f"{user},A,view,\n" + f"{user},A,buy,6\n" * (user < 3) for user in range(10)
)
UNITS = "data: {path: data.csv, variant: arm, unit_id: user}\nmetrics: {paid: {%s}}"
TOTALS = "data: {path: data.csv, variant: arm, size: n%s}\nmetrics: {won: {type: rate}}"
PLAIN, DATED = TOTALS % "", TOTALS % ", date: day"


def units(*values):
    return "user,arm,paid\n" + "".join(f"{n},A,{value}\n" for n, value in enumerate(values))


@pytest.mark.parametrize(
    ("kind", "content", "as_zero", "as_missing"),
    [
        ("mean", LOG, (10, 18), (3, 18)),
        ("mean", units(5, 7, "", "", ""), (5, 12), (2, 12)),
        ("mean", units(5, 7, 6, "", ""), (5, 18), (3, 18)),
        ("rate", units(*["yes"] * 9, ""), (10, 9), (9, 9)),
    ],
)
def test_blanks_that_may_be_zeros_are_asked_about(folder, kind, content, as_zero, as_missing):
    assert "`blank: zero`" in folder.refusal(UNITS % f"type: {kind}", content)
    assert counts(folder.read(UNITS % f"type: {kind}, blank: zero"), "paid") == {"A": as_zero}
    assert counts(folder.read(UNITS % f"type: {kind}, blank: missing"), "paid") == {"A": as_missing}


@pytest.mark.parametrize(
    ("metric", "content", "expected"),
    [
        ("type: mean", units(5, 7, 9, ""), (3, 21)),
        ("type: mean", units(5, 0, "", "", ""), (2, 5)),
        ("type: rate", units(1, 0, "", "", ""), (2, 1)),
        ("type: mean, per_unit: mean", LOG, (3, 18)),
    ],
)
def test_other_blanks_are_missing(folder, metric, content, expected):
    assert counts(folder.read(UNITS % metric, content), "paid") == {"A": expected}


def test_blanks_that_gather_in_one_arm_are_asked_about(folder):
    def rows(arm, blanks):
        return f"{arm},1\n" * 20 + f"{arm},0\n" * (180 - blanks) + f"{arm},\n" * blanks

    text = "data: {path: data.csv, variant: arm}\nmetrics: {y: {type: rate%s}}"
    uneven = "arm,y\n" + rows("A", 10) + rows("B", 60)
    assert "60 of 200 units in arm 'B'" in folder.refusal(text % "", uneven)
    assert counts(folder.read(text % ", blank: zero"), "y") == {"A": (200, 20), "B": (200, 20)}
    assert counts(folder.read(text % ", blank: missing"), "y") == {"A": (190, 20), "B": (140, 20)}
    even = folder.read(text % "", "arm,y\n" + rows("A", 50) + rows("B", 60))
    assert counts(even, "y") == {"A": (150, 20), "B": (140, 20)}


def test_an_outer_join_does_not_lose_the_units_with_no_event(folder):
    folder.write("all.csv", "user,arm\n" + "".join(f"{user},A\n" for user in range(11)))
    text = """data:
  tables: {a: all.csv, e: data.csv}
  query: SELECT a.*, event FROM a LEFT JOIN e USING (user)
  variant: arm
  unit_id: user
metrics: {event: {type: rate, success: buy%s}}"""
    assert "1 of 11 units" in folder.refusal(text % "", LOG)
    assert counts(folder.read(text % ", blank: zero"), "event") == {"A": (11, 3)}


def test_zeros_for_blanks_fill_totals_and_make_no_arm_of_a_footnote(folder):
    text = PLAIN.replace("rate", "rate, blank: zero")
    found = folder.read(text, "arm,n,won,os\nA,10,2,x\nA,20,,y\nSee notes,,,\n")
    assert counts(found, "won") == {"A": (30, 2)}
    text = "data: {path: data.csv, variant: arm}\nmetrics: {y: {type: mean, blank: zero}}"
    assert counts(folder.read(text, "arm,y\nA,4\nA,\nSee notes,\n"), "y") == {"A": (2, 4)}


def test_the_remedy_for_a_segment_that_changes_can_be_pasted(folder):
    text = """segments: device
metrics: {y: {type: rate}}
data:
  path: data.csv
  variant: arm
  unit_id: user
  date: at
  """
    rows = "user,arm,at,device,y\n1,A,2026-03-01T09:00:00Z,web,0\n"
    rows += "1,A,2026-03-01T10:00:00+02:00,ios,1\n"
    query = folder.refusal(text, rows).partition("`data`: ")[2]
    assert list(folder.read(text + query).segments["device"]) == ["ios"]


@pytest.mark.parametrize(
    ("text", "content", "cause"),
    [
        (PLAIN, "arm,Goal,n,won\nA,cart,90,9\nB,cart,80,8\nA,buy,90,3\nB,buy,80,2", "each 'Goal'"),
        (DATED, "arm,day,n,won\n" + "A,1,90,9\nB,1,80,8\n" * 2 + "A,2,70,1\nB,2,60,2", "twice"),
        (PLAIN, "arm,n,won\nA,9,1\nB,8,2\nA,5,1\nB,4,1\nA,14,2\nB,12,3", "largest"),
        (PLAIN, "arm,os,n,won\nA,x,9,1\nB,x,8,2\nA,y,5,1\nB,y,4,1\nA,z,14,2\nB,z,12,3", "sum of"),
        (PLAIN, "arm,n,won\nA,900,0\nA,100,1\nB,870,0\nB,130,1", "no and yes"),
        (PLAIN, "arm,n,won\nA,100,9\nB,100,8\nOverall,198,17", "about the sum"),
    ],
)
def test_totals_that_would_be_miscounted_are_refused(folder, text, content, cause):
    assert cause in folder.refusal(text, content)


@pytest.mark.parametrize(
    ("text", "content"),
    [
        (DATED, "arm,day,os,n,won\nA,1,x,50,5\nB,1,x,50,4\nA,1,y,50,5\nB,1,y,50,4"),
        (DATED, "arm,day,n,won\nA,Day 1,50,5\nB,Day 1,50,4\nA,Day 2,50,5\nB,Day 2,50,4"),
        (DATED, "arm,day,n,won\nA,2026-01,50,5\nB,2026-01,50,4\nA,2026-02,50,5\nB,2026-02,50,4"),
        (PLAIN, "arm,n,won\nA,100,10\nB,100,8\nAverage,100,9"),
        (PLAIN, "arm,os,n,won\nA,x,60,4\nA,y,40,6\nA,All devices,100,10\nB,x,100,8"),
    ],
)
def test_totals_that_add_up(folder, text, content):
    assert counts(folder.read(text, content), "won") == {"A": (100, 10), "B": (100, 8)}


def test_a_workbook_with_decimal_commas_typed_as_text(folder):
    book = Workbook()
    for row in (["arm", "y", "z"], ["A", "1,25", 1.125], ["A", "2,5", 2]):
        book.active.append(row)
    book.save(folder.path / "a.xlsx")
    found = folder.read(
        "data: {path: a.xlsx, variant: arm}\nmetrics: {y: {type: mean}, z: {type: mean}}"
    )
    assert (counts(found, "y"), counts(found, "z")) == ({"A": (2, 3.75)}, {"A": (2, 3.125)})


def test_a_fault_is_placed_in_its_own_arms_row(folder):
    assert "Row 3, column 'won' has 'x' for arm 'B'" in folder.refusal(
        PLAIN, "arm,n,won\nA,9,x\nB,9,x"
    )
