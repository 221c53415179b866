"""A collection's table, opened from disk."""

import pytest
from playwright.sync_api import expect

from tests.projects import COLLECTION, Project


@pytest.fixture(scope="module")
def collection(tmp_path_factory):
    """Thirty tests with ever higher lifts, an invalid one and one with a single arm."""
    rows = [f"t{n},Story {n},5000,{100 + arm * 3 * n}" for n in range(30) for arm in (0, 1)]
    rows += ["odd,Café <b>bold</b>,5000,100", "odd,Other,9000,900", "lone,Lonely,5000,100"]
    project = Project(tmp_path_factory.mktemp("table"))
    project.write("content/experiments/tests.csv", "\n".join(["test,name,views,clicks", *rows]))
    project.write(
        "content/experiments/all.md", COLLECTION.replace("id: test", "id: test, title: name")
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
    expect(page.locator("td.title")).to_have_text(["Café <b>bold</b>"])
    page.locator("td.title a").click()
    expect(page.locator("h1")).to_have_text("Café <b>bold</b>")


def test_an_export_can_be_searched_and_copies_no_path(open_tab, collection):
    for slug, file in (("all", "all.html"), ("all/t1", "one.html")):
        assert collection.invoke("export", slug, "--output", file).exit_code == 0
    tab = open_tab(permissions=["clipboard-read", "clipboard-write"])
    tab.page.goto((collection.root / "all.html").as_uri())
    tab.page.get_by_label("Title or id").fill("story 29")
    expect(tab.page.locator("td.title")).to_have_text(["Story 29"])
    expect(tab.page.locator("td.title a")).to_have_count(0)
    expect(tab.page.locator("td.verdict")).to_have_css("border-top-width", "0px")
    tab.page.goto((collection.root / "one.html").as_uri())
    tab.page.get_by_role("button", name="Copy summary").click()
    tab.page.get_by_role("button", name="Copied").wait_for()
    title, verdict = tab.page.evaluate("navigator.clipboard.readText()").splitlines()
    assert (title, verdict[:15]) == ("Story 1", "No clear winner")
    assert tab.faults == []


def test_sorting_is_by_value_with_blanks_last(page):
    titles, by_lift = page.locator("td.title"), page.get_by_role("button", name="Lift")
    by_lift.click()
    expect(titles.first).to_have_text("Story 29")
    by_lift.click()
    expect(titles.nth(2)).to_have_text("Story 2")
    page.get_by_role("button", name="Next").click()
    expect(page.locator(".pager span")).to_have_text("26–32 of 32")
    expect(page.locator("td.lift").last).to_be_empty()
    expect(page.get_by_role("button", name="Next")).to_be_disabled()


def test_filters_combine(page):
    page.locator("select").select_option(label="Not analysed")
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
