"""Tables and notes under the rows of units, and honest rows that look like them."""

import pytest

from tests.data.reading import counts

STATUS = "metrics: {status: {type: rate, success: paid, blank: zero}}"
ARMS = "data: {arms: {A: {path: a.%s}, B: {path: b.csv}}}\n" + STATUS
ONE_FILE = "data: {path: data.csv, variant: arm}\n" + STATUS
LEGEND = "code,meaning,owner\npaid,Bought,Web\nleft,Went away,Web\n"


def users(size, name="u{}".format):
    rows = (
        f"{name(n)},{('phone', 'desktop')[n % 2]},{('paid', 'left', 'left')[n % 3]}\n"
        for n in range(size)
    )
    return "user,device,status\n" + "".join(rows)


def person(number):
    return "".join(chr(ord("a") + int(digit)) for digit in str(number)) + " lee"


def arm_files(folder, text, suffix="csv"):
    folder.write("b.csv", users(30, "b{}".format))
    folder.write_table(f"a.{suffix}", text)
    return ARMS % suffix


@pytest.mark.parametrize("name", ["u{}".format, person], ids=["ids", "names"])
@pytest.mark.parametrize(
    "below",
    [
        LEGEND,
        "status,count,\npaid,20,\nleft,40,\n",
        "Device,paid,left\nphone,10,20\ndesktop,10,20\n",
        "Country,Region,Lead\nPeru,South,Web\nChad,North,Growth\nLaos,East,Web\n",
    ],
    ids=["legend", "summary", "pivot", "list"],
)
def test_a_table_with_no_gap_above_it_is_named(folder, name, below):
    refusal = folder.refusal(arm_files(folder, users(60, name) + below))
    assert "a.csv:62: Another table starts here" in refusal


@pytest.mark.parametrize(("suffix", "size"), [("xlsx", 60), ("csv.gz", 60), ("csv", 18_000)])
def test_it_is_found_in_any_file(folder, suffix, size):
    refusal = folder.refusal(arm_files(folder, users(size) + LEGEND, suffix))
    assert f"a.{suffix}:{size + 2}: Another table starts here" in refusal


def test_it_is_found_where_its_header_has_no_arm(folder):
    rows = users(60).replace("device", "arm") + "Page,,Owner\nOld,phone,Web\nNew,desktop,Growth\n"
    assert "data.csv:62: Another table starts here" in folder.refusal(ONE_FILE, rows)


@pytest.mark.parametrize("gap", ["", "\n"])
@pytest.mark.parametrize("name", ["u{}".format, person], ids=["ids", "names"])
def test_rare_outcomes_sorted_last_are_units(folder, name, gap):
    rare = enumerate(["refunded", "void", "withdrawn"], 60)
    rows = users(60, name) + gap + "".join(f"{name(n)},phone,{word}\n" for n, word in rare)
    assert counts(folder.read(arm_files(folder, rows)), "status")["A"] == (63, 20)


def test_footnotes_in_an_arms_own_file_are_no_units(folder):
    rows = users(60) + "u60,,\nSource: our shop\n\nLeaves out staff,,\n"
    assert counts(folder.read(arm_files(folder, rows)), "status")["A"] == (61, 20)


@pytest.mark.parametrize(
    ("rows", "size"),
    [
        (
            "user,arm,status\nal,A,paid\n\nbo,A,held\ncy,A,paid\ndi,A,paid\ned,A,paid\n\n"
            "flo,A,void\ngus,A,paid\n",
            7,
        ),
        ("user,spend,status\nal,3,paid\n\nbo,,held\ncy,11,void\n", 3),
        ("plan,status\npro,left\npro,paid\n" + "\nfree,left\npro,paid\n\nfree,paid\npro,left\n", 6),
    ],
    ids=["a new word after each gap", "a blank over a number", "blocks that start alike"],
)
def test_blank_rows_among_units_end_no_table(folder, rows, size):
    text = arm_files(folder, rows.replace(",arm,", ",page,"))
    folder.write("b.csv", rows.replace(",arm,", ",page,").split("\n\n")[0] + "\n")
    assert counts(folder.read(text), "status")["A"][0] == size


def test_first_rows_of_free_text_are_no_further_headers(folder):
    rows = "comment,status\ntoo slow,failed\nno,paid\nfine,left\ngood,paid\nwhy,left\n"
    text = arm_files(folder, rows)
    folder.write("b.csv", "comment,status\nnice,paid\nslow,left\n")
    assert counts(folder.read(text), "status")["A"] == (5, 2)


def test_first_rows_that_repeat_a_word_are_no_further_headers(folder):
    text = arm_files(folder, "status,comment\nleft,\nleft,\npaid,fine\npaid,no\npaid,no\n")
    folder.write("b.csv", "status,comment\npaid,nice\nleft,slow\n")
    assert counts(folder.read(text), "status")["A"] == (5, 3)


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_a_wider_summary_never_takes_the_place_of_an_arms_rows(folder, suffix):
    summary = "\nstatus,count,share,rank\npaid,20,33%,2\nleft,40,67%,1\n"
    refusal = folder.refusal(arm_files(folder, users(60) + summary, suffix))
    assert f"a.{suffix}:63: A second table starts here" in refusal


@pytest.mark.parametrize("row", ["Count,,60", "-----,-----,-----", "User,Device,Status"])
def test_a_lone_outcome_that_is_no_word_of_its_column_is_named(folder, row):
    text = arm_files(folder, f"{users(60)}{row}\n")
    assert "a.csv:62: " in folder.refusal(text)
    settled = text.replace("blank: zero", f"missing: ['{row.split(',')[2]}']")
    assert counts(folder.read(settled), "status")["A"] == (60, 20)


def test_a_unit_stays_if_it_only_lacks_an_amount_in_the_first_column(folder):
    text = arm_files(folder, users(60, "{}.25".format).replace("user", "before") + ",phone,paid\n")
    folder.write("b.csv", users(30, "{}.75".format).replace("user", "before"))
    assert counts(folder.read(text), "status")["A"] == (61, 21)


def test_a_unit_between_two_headers_stays(folder):
    rows = "user,device,status\nann,phone,paid\n" + users(60)
    assert counts(folder.read(arm_files(folder, rows)), "status")["A"] == (61, 21)


@pytest.mark.parametrize("gap", ["", "\n"])
@pytest.mark.parametrize("last", ["C,tv,gift\nC,tv,gift\n", "C,tv,n/a\nC,watch,n/a\nC,tv,left\n"])
def test_a_last_arm_may_be_new_in_every_column(folder, gap, last):
    rows = "arm,device,status\n" + "A,phone,paid\nB,desktop,left\nA,phone,left\n" * 90 + gap + last
    evidence = folder.read(ONE_FILE.replace("arm}", "arm, unit_id: none}"), rows)
    assert evidence.arms["C"].size == last.count("C,")
