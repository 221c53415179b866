from zipfile import ZipFile

import pytest
from openpyxl import Workbook

from generator.data.summarise import summarise, summarise_collection
from generator.definition.schema import Experiment
from generator.definition.validation import validate
from generator.problems import ProblemError
from tests.data.propose.proposing import ARMS, FLAG, proposed, table


def totals(folder, files, **given):
    """Each arm's units and the deciding metric's total, as the proposed definition reads them."""
    _, keys = proposed(folder, files, **given)
    arms = summarise(validate(Experiment, keys | {"title": "T"}), folder).arms
    name = next(iter(keys["metrics"]))
    return {arm: (own.size, own.samples[name].total) for arm, own in arms.items()}


def workbook(path, **sheets):
    book = Workbook()
    book.active.append(["Notes on the export"])
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return {path.name: None}


OLD, NEW = "paid\n1\n0\n0\n", "paid\n1\n1\n0\n1\n"


def test_a_file_for_each_arm(tmp_path):
    files = {"spring_control.csv": OLD, "spring_short.csv": NEW}
    assert totals(tmp_path, files) == {"control": (3, 1), "short": (4, 3)}
    files = {"old/d.csv": OLD, "new/d.csv": NEW}
    assert totals(tmp_path, files) == {"old": (3, 1), "new": (4, 3)}


def test_files_that_name_their_own_arm(tmp_path):
    header = "Campaign,Date,Impressions,Purchases\n"
    files = {
        "1.csv": f"{header}Test Campaign,13.03.2026,900,30\nTest Campaign,14.03.2026,800,20\n",
        "2.csv": f"{header}Control Campaign,13.03.2026,950,19\nControl Campaign,14.03.2026,700,9\n",
    }
    assert totals(tmp_path, files) == {"Control Campaign": (1650, 28), "Test Campaign": (1700, 50)}


def test_files_with_the_arms_mixed_are_parts_of_one_table(tmp_path):
    files = {
        "may.csv": "group,paid\ncontrol,1\nnew,1\n",
        "june.csv": "paid,group\n0,control\n1,new",
    }
    assert totals(tmp_path, files) == {"control": (2, 1), "new": (2, 2)}


def test_files_with_different_columns_are_refused(tmp_path):
    with pytest.raises(ProblemError, match="different columns"):
        proposed(tmp_path, {"a.csv": "city,rain\nRome,1\n", "b.csv": "shop,paid\nX,1\n"})


def test_a_zip(tmp_path):
    with ZipFile(tmp_path / "one.zip", "w") as archive:
        archive.writestr("d.csv", "variant,users,orders\ncontrol,500,25\nnew,400,28\n")
    assert totals(tmp_path, {"one.zip": None}) == {"control": (500, 25), "new": (400, 28)}
    with ZipFile(tmp_path / "two.zip", "w") as archive:
        for name, text in {"x/control.csv": OLD, "x/new.csv": NEW, "README.md": "Hello"}.items():
            archive.writestr(name, text)
    assert totals(tmp_path, {"two.zip": None}) == {"control": (3, 1), "new": (4, 3)}


def test_a_sheet_for_each_arm_and_dates_with_no_year(tmp_path):
    header = ["Date", "Views", "Clicks"]
    files = workbook(
        tmp_path / "d.xlsx",
        Control=[header, ["Mar 2", 1000, 50], ["Mar 3", 900, 40], ["Mar 4", 950, 45]],
        Experiment=[header, ["Mar 2", 1100, 70], ["Mar 3", 800, 60], ["Mar 4", 990, 65]],
    )
    assert totals(tmp_path, files) == {"Control": (2850, 135), "Experiment": (2890, 195)}


def test_the_sheet_with_the_test_is_chosen_or_asked_for(tmp_path):
    test = [["variant", "users", "orders"], ["control", 500, 25], ["new", 400, 28]]
    prices = [["item", "price"], ["hat", 3.5], ["cap", 2.5]]
    assert len(totals(tmp_path, workbook(tmp_path / "d.xlsx", Prices=prices, Test=test))) == 2
    files = workbook(tmp_path / "d.xlsx", May=test, June=test)
    proposal, keys = proposed(tmp_path, files)
    assert ("data", "sheet") in proposal.questions
    assert "metrics" not in keys


@pytest.mark.parametrize(
    "text",
    [
        "Headline,Result,Count\nControl,Click,30\nControl,No click,970\nTest,Click,60\n"
        "Test,No click,840\n",
        "arm,bought,n\nControl,0,970\nControl,1,30\nTest,0,840\nTest,1,60\n",
        "completed,Control,Test\nFalse,970,840\nTrue,30,60\n",
        "Metric,Control,Test\nVisitors,1000,900\nOrders,30,60\n",
        "day,control_users,control_orders,test_users,test_orders\n"
        "2026-03-01,600,20,500,35\n2026-03-02,400,10,400,25\n",
        "Group,Users,Conversion rate\nControl,1000,3\nTest,900,6.66666666666667\n",
        "Version,Sent,Opens,Purchases,Rate\nControl,1000,300,30,3%\nTest,900,280,60,6.7%\n",
    ],
    ids=[
        "counts",
        "counts of a flag",
        "arms across",
        "metrics down",
        "paired columns",
        "rates",
        "funnel",
    ],
)
def test_layouts_of_the_same_totals(tmp_path, text):
    assert totals(tmp_path, text) == {"Control": (1000, 30), "Test": (900, pytest.approx(60))}


def test_means_with_their_spread(tmp_path):
    text = "arm,n,spend_mean,spend_sd\ncontrol,100,2.5,9.1\nnew,200,3.5,8.2\n"
    assert totals(tmp_path, text) == {"control": (100, 250), "new": (200, 700)}


def test_a_users_own_visits_are_no_size(tmp_path):
    _, keys = proposed(tmp_path, table(group=ARMS, visits=range(40, 90), converted=FLAG))
    assert "size" not in keys["data"]
    assert "converted" in keys["metrics"]


def test_totals_that_may_be_running_ones_are_asked_about(tmp_path):
    rows = [
        {"day": f"2026-03-0{day}", "variant": arm, "users": 500 * day + n, "orders": 20 * day + n}
        for day in range(1, 9)
        for n, arm in enumerate(ARMS)
    ]
    assert proposed(tmp_path, rows)[0].questions["data", "cumulative"].candidates[0].value == "true"
    found = totals(tmp_path, rows, ask=lambda question: "true")
    assert found == {"control": (4000, 160), "new": (4001, 161)}


def test_a_sparse_column_is_never_the_unit(tmp_path):
    rows = table(
        member_id=lambda n, row: None if n % 5 else f"8-{n}",
        lookup_id=lambda n, row: 1000 + n,
        group=ARMS,
        opened=FLAG,
    )
    assert proposed(tmp_path, rows)[1]["data"]["unit_id"] == "lookup_id"


@pytest.mark.parametrize("arm", [{"variant": lambda n, row: ARMS[n % 2]}, {}])
def test_a_file_of_many_tests_is_a_collection(tmp_path, arm):
    rows = table(
        60,
        test_id=lambda n, row: f"t{n // 2}",
        **arm,
        headline=lambda n, row: f"Story number {n}",
        views=range(900, 1100),
        clicks=range(20, 60),
    )
    _, keys = proposed(tmp_path, rows)
    members = summarise_collection(validate(Experiment, keys | {"title": "T"}), tmp_path)
    assert [len(member.evidence.arms) for member in members] == [2] * 30
    assert keys.get("control", keys.get("baseline")) == ("control" if arm else "first")


def test_units_assigned_in_groups(tmp_path):
    def rows(name):
        groups = {name: lambda n, row: f"g{n % 20}", "group": lambda n, row: ARMS[n % 2]}
        return table(user_id=lambda n, row: n, **groups, city=["Rome", "Oslo"], paid=FLAG)

    data = proposed(tmp_path, rows("store"))[1]["data"]
    assert (data["unit_id"], data["cluster"]) == ("user_id", "store")
    proposal, keys = proposed(tmp_path, rows("slot"))
    assert proposal.questions["data", "cluster"].candidates[0].value == "slot"
    assert "metrics" not in keys


def test_a_column_of_values_for_each_arm(tmp_path):
    text = "Control,Treatment\n1.5,2.5\n2.5,3.5\n3.5,4\n4.5,5\n"
    assert totals(tmp_path, text) == {"Control": (4, 12), "Treatment": (4, 15)}


def test_hidden_rows_are_asked_about(tmp_path):
    book = Workbook()
    for row in [["group", "paid"], *([arm, n % 2] for arm in ARMS for n in range(4))]:
        book.active.append(row)
    book.active.row_dimensions[2].hidden = True
    book.save(tmp_path / "d.xlsx")
    assert ("data", "hidden_rows") in proposed(tmp_path, {"d.xlsx": None})[0].questions
    found = totals(tmp_path, {"d.xlsx": None}, ask=lambda question: "exclude")
    assert found == {"control": (3, 2), "new": (4, 2)}


def test_ids_that_a_spreadsheet_spoilt_still_serve_where_none_repeats(tmp_path):
    rows = table(user_id=lambda n, row: f"{n}a" if n else "1.17E+97", group=ARMS, paid=FLAG)
    assert proposed(tmp_path, rows)[1]["data"]["unit_id"] == "user_id"


@pytest.mark.parametrize(
    "rows",
    [
        "group,converted,not_converted\ncontrol,300,700\nnew,360,640",
        "variant,Did not click,Clicked\ncontrol,700,300\nnew,640,360",
        "variant,successes,failures\ncontrol,300,700\nnew,360,640",
        "variant,No. of visitors,orders\ncontrol,1000,300\nnew,1000,360",
        "arm,metric,value\ncontrol,users,1000\ncontrol,orders,300\nnew,users,1000\nnew,orders,360",
        "arm,step,n\ncontrol,visit,1000\ncontrol,purchase,300\nnew,visit,1000\nnew,purchase,360",
        "arm,Recipients,Successful Deliveries,Clicks\ncontrol,1000,990,300\nnew,1000,985,360",
    ],
)
def test_the_size_is_all_of_an_arms_units_and_no_more(tmp_path, rows):
    assert totals(tmp_path, {"d.csv": rows}) == {"control": (1000, 300), "new": (1000, 360)}


def test_a_count_for_each_rating(tmp_path):
    rows = "arm,rating,count\ncontrol,1,10\ncontrol,2,20\ncontrol,3,30\nnew,1,5\nnew,2,25\nnew,3,40"
    assert totals(tmp_path, {"d.csv": rows}) == {"control": (60, 140), "new": (70, 175)}


def test_groups_that_only_a_build_notices_are_asked_about(tmp_path):
    rows = table(ref=lambda n, row: n // 2, group=lambda n, row: ARMS[n // 2 % 2], paid=FLAG)
    assert proposed(tmp_path, rows, ask=lambda question: "ref")[1]["data"]["cluster"] == "ref"


def test_a_table_of_many_columns(tmp_path):
    others = {f"v{n}": range(50) for n in range(200)}
    rows = table(user_id=lambda n, row: n, group=ARMS, paid=FLAG, **others)
    assert sum(size for size, _ in totals(tmp_path, rows).values()) == 400
