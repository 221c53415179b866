import pytest

from tests.data.reading import SHOP_METRICS, as_csv, counts, shop_events

ARCHIVE = """data: {path: data.csv, size: views}
collection: {id: test, title: headline, label: headline, date: day,
  traits: {asks: headline LIKE '%?'}}
metrics: {clicks: {type: rate}}"""
ROWS = """test,headline,day,views,clicks
058875,Why?,2014-11-20 06:23,100,9
x,Other,2014-01-02,50,1
058875,Because,2014-11-19 23:00,110,3
058875,Because,2014-11-20 06:23,120,4
X,Only one,,70,2
"""


def test_rows_become_lettered_arms_in_file_order(folder):
    first, upper, lower = folder.read(ARCHIVE, ROWS)
    assert (first.id, upper.id, lower.id) == ("058875", "X", "x")
    assert (first.title, first.date, upper.date) == ("Why?", "2014-11-19", None)
    assert counts(first.evidence, "clicks") == {"A": (100, 9), "B": (110, 3), "C": (120, 4)}
    arms = first.evidence.arms.values()
    assert [(arm.label, arm.traits["asks"]) for arm in arms] == [
        ("Why?", True),
        *[("Because", False)] * 2,
    ]


def test_a_faulty_test_does_not_stop_the_rest_or_publish_its_cell(folder):
    members = folder.read(
        ARCHIVE, ROWS + "x,Again,2014-01-02,50,me@example.com\ny,One,,,\ny,Two,,,\nz,None,,0,0\n"
    )
    assert [member.fault for member in members] == [
        None,
        None,
        "Column 'clicks' has a value that is not a number.",
        "Its rows have no numbers.",
        "Arm 'A' has no units.",
    ]


def test_a_fault_in_every_test_is_the_definitions(folder):
    swapped = ARCHIVE.replace("views", "clicks").replace("{clicks:", "{views:")
    assert "is more than the row's 'clicks'" in folder.refusal(swapped, ROWS)


def test_a_member_equals_the_same_rows_read_alone(folder):
    rows = [row | {"test": f"t{n % 2}"} for n, row in enumerate(shop_events(600))]
    rows.append(rows[0] | {"test": "t9", "spend": "much"})
    text = "segments: country\ndata: {path: data.csv, variant: arm, unit_id: user_id, date: day}"
    members = folder.read(
        f"collection: {{id: test, title: price}}\n{text}{SHOP_METRICS}", as_csv(rows)
    )
    assert [member.fault is None for member in members] == [True, True, False]
    assert (members[0].title, members[0].date) == (rows[0]["price"], "2026-03-01")
    assert members[1].evidence == folder.read(text + SHOP_METRICS, as_csv(rows[1:-1:2]))


def test_the_upworthy_archive(folder, public_data):
    members = folder.read(f"""data: {{path: {public_data("upworthy.csv")}, size: impressions}}
collection: {{id: clickability_test_id, label: headline}}
metrics: {{clicks: {{type: rate}}}}""")
    assert (len(members), sum(len(member.evidence.arms) for member in members)) == (4873, 22666)


def test_rows_with_no_test_id_are_refused_until_a_filter_leaves_them_out(folder):
    rows = ROWS + ",Lost,2014-01-02,50,1\n"
    refusal = folder.refusal(ARCHIVE, rows)
    assert "1 row has no test id in column 'test'" in refusal
    filtered = ARCHIVE.replace("size: views", """size: views, where: '"test" IS NOT NULL'""")
    assert len(folder.read(filtered, rows)) == len(folder.read(ARCHIVE, ROWS + ",,,,\n")) == 3


@pytest.mark.parametrize("cell", ["", "7", "n/a", "spring"])
def test_a_date_column_with_no_dates_is_refused(folder, cell):
    rows = f"test,headline,day,views,clicks\nt,One,{cell},100,9\nt,Two,{cell},100,8\n"
    assert "'day'" in folder.refusal(ARCHIVE, rows)
