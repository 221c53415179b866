"""A collection's table, opened from disk."""

import pytest
from playwright.sync_api import expect

from tests.projects import COLLECTION, Project


@pytest.fixture(scope="module")
def collection(tmp_path_factory):
    """Thirty tests with ever higher lifts, an invalid one and one with a single arm."""
    rows = [
        f"t{n},{name},5000,{100 + arm * 3 * n},2025-03-{30 - n:02}"
        for n in range(30)
        for arm, name in enumerate([f"Story {n}", f"Rival{n}x"])
    ]
    rows += ["odd,Café <b>bold</b>,5000,100,", "odd,Other,9000,900,", "lone,Lonely,5000,100,"]
    project = Project(tmp_path_factory.mktemp("table"))
    project.write("content/experiments/tests.csv", "\n".join(["test,name,views,clicks,day", *rows]))
    project.write(
        "content/experiments/all.md",
        COLLECTION.replace("id: test", "id: test, title: name, label: name, date: day"),
    )
    project.build()
    return project


@pytest.fixture
def page(open_tab, collection):
    tab = open_tab(375)
    tab.page.goto((collection.site / "experiments/all/index.html").as_uri())
    yield tab.page
    assert tab.faults == []


def test_search_ignores_case_and_accents_and_leads_to_the_report(page):
    page.get_by_label("Title or id").fill("CAFE")
    expect(page.locator("td.title a")).to_have_text(["Café <b>bold</b>"])
    page.locator("td.title a").click()
    expect(page.locator("h1")).to_have_text("Café <b>bold</b>")


def test_an_export_can_be_searched_and_copies_no_path(open_tab, collection):
    for slug, file in (("all", "all.html"), ("all/t1", "one.html")):
        assert collection.invoke("export", slug, "--output", file).exit_code == 0
    tab = open_tab(permissions=["clipboard-read", "clipboard-write"])
    tab.page.goto((collection.root / "all.html").as_uri())
    tab.page.get_by_label("Title or id").fill("story 29")
    expect(tab.page.locator("td.title")).to_contain_text(["Story 29"])
    expect(tab.page.locator("td.title a")).to_have_count(0)
    expect(tab.page.locator("td.verdict")).to_have_css("border-top-width", "0px")
    tab.page.goto((collection.root / "one.html").as_uri())
    tab.page.get_by_role("button", name="Copy summary").click()
    tab.page.get_by_role("button", name="Copied").wait_for()
    title, verdict = tab.page.evaluate("navigator.clipboard.readText()").splitlines()
    assert (title, verdict[:15]) == ("Story 1", "No clear winner")
    assert tab.faults == []


def test_sorting_is_by_value_with_blanks_last(page):
    titles, by_lift = page.locator("td.title a"), page.get_by_role("button", name="Lift")
    by_lift.click()
    expect(titles.first).to_have_text("Story 29")
    by_lift.click()
    expect(titles.nth(2)).to_have_text("Story 2")
    page.get_by_role("button", name="Next").click()
    expect(page.locator(".pager span")).to_have_text("26–32 of 32")
    expect(page.locator("td.lift").last).to_be_empty()
    expect(page.get_by_role("button", name="Next")).to_be_disabled()


def test_filters_combine(page):
    page.locator("[name=verdict]").select_option(label="Not analysed")
    expect(page.locator("td.title")).to_contain_text(["Lonely"])
    expect(page.locator("tbody a")).to_have_count(0)
    page.get_by_label("Title or id").fill("story")
    expect(page.locator(".pager span")).to_have_text("No test matches.")


def test_the_script_makes_the_same_rows_as_the_template(page):
    rows = "[...document.querySelectorAll('.tests tbody td')].map(td => td.innerHTML)"
    written = page.evaluate(rows)
    page.get_by_role("button", name="Next").click()
    page.get_by_role("button", name="Previous").click()
    expect(page.locator(".pager span")).to_have_text("1–25 of 32")
    assert page.evaluate(rows) == written


def test_back_and_reload_keep_the_search_the_sort_and_the_page(page):
    page.get_by_label("Title or id").fill("story")
    page.get_by_role("button", name="Lift").click()
    page.get_by_role("button", name="Next").click()
    last = [f"Story {n}" for n in (4, 3, 2, 1, 0)]
    expect(page.locator("td.title a")).to_have_text(last)
    page.locator("td.title a").first.click()
    expect(page.locator("h1")).to_have_text("Story 4")
    for again in (page.go_back, page.reload):
        again()
        expect(page.locator("td.title a")).to_have_text(last)
        expect(page.get_by_label("Title or id")).to_have_value("story")
        expect(page.locator("th.lift")).to_have_attribute("aria-sort", "descending")


def test_an_address_gives_a_filter_and_nonsense_in_it_is_ignored(page):
    address = page.url
    page.goto(f"{address}?verdict=invalid&page=99#tests")
    expect(page.locator("td.title a")).to_have_text(["Café <b>bold</b>"])
    page.locator("[name=verdict]").select_option(label="All")
    expect(page).to_have_url(f"{address}#tests")
    page.goto(f"{address}?verdict=x&sort=constructor&page=-3")
    expect(page.locator("td.title")).to_have_count(25)


def test_the_winning_arm_is_named_and_found_with_the_count_beside_the_filter(page):
    page.get_by_label("Title or id").fill("rival29x")
    expect(page.locator("td.title .arm")).to_have_text(["Winner: Rival29x"])
    expect(page.locator("form [role=status]")).to_have_text("1 of 32 tests")
    assert page.locator("form.finder").bounding_box()["height"] < 200


def test_a_phone_can_sort_by_date(page):
    page.get_by_role("button", name="Date").click()
    expect(page.locator("td.date").first).to_have_text("1 Mar 2025")
    expect(page.locator("td.date").first).to_be_visible()


def test_site_search_finds_a_member_by_its_winner(page, collection):
    page.goto((collection.site / "search/index.html").as_uri() + "?q=rival29x")
    page.locator("#results a").click()
    expect(page.locator("h1")).to_have_text("Story 29")
