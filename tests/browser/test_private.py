"""A private page opens like any other for the holder of its link, and for nobody else."""

import json
import re
import shutil
import unicodedata
from io import BytesIO

import pytest
from playwright.sync_api import expect
from pypdf import PdfReader

from tests.private.projects import SECRET, link, write_pages, write_public_pages
from tests.projects import Project, snapshot, write_wide_test

CLIPBOARD = ["clipboard-read", "clipboard-write"]
REPORT = "Quokka pricing"


def built(folder, static_server, settings, more):
    project = Project(folder)
    project.write(".liftlog-secret", SECRET)
    project.url = static_server(project.site)
    project.write("content/site.yaml", f"title: Tests\nurl: {project.url}\n{settings}")
    write_public_pages(project)
    write_pages(project, more)
    project.build()
    return project


@pytest.fixture(scope="module")
def pages(tmp_path_factory, static_server):
    return built(tmp_path_factory.mktemp("pages"), static_server, "", "private: true")


@pytest.fixture(scope="module")
def site(tmp_path_factory, static_server):
    return built(tmp_path_factory.mktemp("site"), static_server, "private: true", "")


@pytest.fixture(params=["pages", "site"])
def either(request):
    return request.getfixturevalue(request.param)


def heading(page):
    return expect(page.locator("h1"))


def assert_locked(page):
    heading(page).to_have_text("This page is private")
    assert "quokka" not in re.sub(r"[\w+/]{1000,}", "", page.content()).lower()


def downloaded(page, anchor):
    with page.expect_download() as download:
        anchor.dispatch_event("click")
    return download.value.suggested_filename, download.value.path().read_bytes()


def test_a_report_opens_whole_and_tells_the_server_nothing(either, open_tab):
    tab, requests, address = open_tab(permissions=CLIPBOARD), [], link(either, "quokka-test")
    page = tab.page
    page.on("request", lambda request: requests.append(request))
    page.goto(address)
    heading(page).to_have_text(REPORT)
    page.wait_for_load_state()
    assert page.title().startswith(REPORT)
    assert page.evaluate("getComputedStyle(document.querySelector('.skip')).position") != "static"
    assert page.locator("figure.chart").count() >= 2
    assert page.evaluate("[...document.images].every((image) => image.naturalWidth)")

    name, content = downloaded(page, page.locator("a[download='results.csv']").first)
    assert (name, b"73519" in content) == ("results.csv", True)
    assert downloaded(page, page.get_by_text("a file")) == ("quokka-notes.txt", b"Quokka notes")
    assert b"<svg" in downloaded(page, page.locator("figure a[download$='.svg']").first)[1]

    assert downloaded(page, page.get_by_role("button", name="PNG").first)[1][1:4] == b"PNG"

    page.get_by_role("button", name="Copy link").first.click()
    assert page.evaluate("navigator.clipboard.readText()") == address
    assert page.evaluate("localStorage.length + sessionStorage.length") == 0
    assert tab.faults == []

    page.get_by_text("another site").click()
    sent = [(r.url, r.headers.get("referer", "")) for r in requests if r.url.startswith("http")]
    assert sent[-1] == ("https://example.org/", "")
    assert not re.search(f"(?i)quokka|{address[-64:]}", str(sent))


def test_the_file_that_a_source_reads_is_had_only_through_the_link(
    tmp_path, static_server, open_tab, monkeypatch
):
    monkeypatch.setattr("generator.pages.source._MOST_SHOWN_BYTES", 1000)
    project = Project(tmp_path)
    project.write(".liftlog-secret", SECRET)
    project.write("content/site.yaml", f"title: Tests\nurl: {static_server(project.site)}")
    write_wide_test(project, "quokka", "private: true")
    project.build()
    for path, content in snapshot(project.site).items():
        unencrypted = path.encode() + re.sub(rb"[\w+/]{1000,}", b"", content)
        assert not re.search(rb"quokka|summaries-", unencrypted), path

    page = open_tab().page
    page.goto(link(project, "quokka"))
    anchor = page.locator("code a").first
    name, content = downloaded(page, anchor)
    assert name == anchor.text_content()
    sizes = {arm: own["size"] for arm, own in json.loads(content)["arms"].items()}
    assert sizes == {"quokka 0": 300, "quokka 1": 300, "quokka 2": 300}


def test_anchors_keep_the_key_and_a_printout_does_not(either, open_tab):
    page, address = open_tab().page, link(either, "quokka-test")
    page.goto(address)
    figure = page.locator("figure.chart").last
    id, href = figure.get_attribute("id"), figure.locator("a[href*='&at=']").get_attribute("href")
    page.evaluate("document.querySelectorAll('details').forEach((each) => (each.open = true))")
    figure.locator("a[href*='&at=']").click()
    expect(page).to_have_url(f"{address}&at={id}")
    expect(page.locator(":target")).to_have_id(id)
    page.go_back()
    expect(page).to_have_url(address)

    for anchored in (href, f"{address}#{id}"):
        other = open_tab().page
        other.goto(anchored)
        expect(other.locator(f"#{id}")).to_be_in_viewport()

    pdf = page.pdf(display_header_footer=True)
    text = "".join(sheet.extract_text() for sheet in PdfReader(BytesIO(pdf)).pages)
    assert "Quokka prose" in text
    assert address[-64:] not in unicodedata.normalize("NFKC", text)  # "ff" is printed as one sign
    assert b"/URI" in pdf
    assert address[-64:].encode() not in pdf
    expect(page).to_have_url(address)


def test_no_key_or_a_changed_byte_gives_no_page(pages, open_tab, static_server, tmp_path):
    page = open_tab().page
    address, key = link(pages, "quokka-test").split("#")
    page.goto(address)
    expect(page.get_by_text("Ask its author for the link")).to_be_visible()
    assert_locked(page)
    page.goto(f"{address}#{link(pages, 'quokka-archive')[-64:]}")
    expect(page.get_by_text("could not be opened")).to_be_visible()
    assert_locked(page)
    page.goto(f"{address}#{key}")
    heading(page).to_have_text(REPORT)

    copy = shutil.copytree(pages.site, tmp_path / "site")
    file, served = copy / address.removeprefix(pages.url) / "index.html", static_server(copy)
    whole = file.read_bytes()
    bundle = re.search(rb"[\w+/]{1000,}", whole)
    for at in (bundle.start(), len(whole) // 2, bundle.end() - 1):
        file.write_bytes(whole[:at] + (b"B" if whole[at] == ord("A") else b"A") + whole[at + 1 :])
        page = open_tab().page
        page.goto(f"{address.replace(pages.url, served)}#{key}")
        expect(page.get_by_text("could not be opened")).to_be_visible()
        assert_locked(page)


def test_one_pages_link_opens_no_other(either, open_tab):
    page = open_tab().page
    for slug, words in [("quokka-é", "the test"), ("quokka-archive/quokka1", "Quokka archive")]:
        page.goto(link(either, slug))
        page.locator("main").get_by_role("link", name=words).first.click()
        assert_locked(page)


def test_a_private_page_leads_to_public_ones_and_a_collection_to_its_tests(pages, open_tab):
    tab = open_tab()
    tab.page.goto(link(pages, "quokka-test"))
    tab.page.get_by_text("an essay").click()
    expect(tab.page).to_have_url(f"{pages.url}articles/essay/index.html")
    tab.page.goto(link(pages, "quokka-archive"))
    tab.page.locator("[name=words]").fill("quokka2")
    expect(tab.page.locator("[data-page-size] tbody tr")).to_have_count(1)
    tab.page.reload()
    expect(tab.page.locator("[data-page-size] tbody tr")).to_have_count(1)
    tab.page.locator("[data-page-size] tbody a").click()
    heading(tab.page).to_contain_text("quokka2")
    assert tab.faults == []


def test_a_link_outlasts_a_rename_with_an_alias(either, open_tab):
    source = either.root / "content/experiments/quokka-test.md"
    earlier = source.rename(source.with_stem("quokka-before"))
    address = link(either, "quokka-before")
    earlier.rename(source)
    page = open_tab().page
    page.goto(address)
    heading(page).to_have_text(REPORT)


@pytest.mark.parametrize("place", ["server", "disk"])
def test_a_private_site_is_browsed_and_searched_from_one_link(site, open_tab, place):
    tab, requests, address = open_tab(permissions=CLIPBOARD), [], link(site)
    page = tab.page
    page.on("request", lambda request: requests.append(request.url))
    on_disk = address.replace(site.url, (site.site / "index.html").as_uri())
    page.goto(address if place == "server" else on_disk)
    page.get_by_role("link", name="Experiments").first.click()
    heading(page).to_have_text("Experiments")
    page.get_by_role("link", name="Search").first.click()
    page.get_by_role("searchbox").fill("quokka prose")
    page.reload()
    page.locator("#results a").click()
    heading(page).to_have_text(REPORT)
    if place == "server":
        page.get_by_role("button", name="Copy link").first.click()
        assert page.evaluate("navigator.clipboard.readText()") == link(site, "quokka-test")
        expect(page).to_have_url(link(site, "quokka-test"))
    page.go_back()
    expect(page.get_by_role("searchbox")).to_have_value("quokka prose")
    assert tab.faults == []
    assert not re.search(f"quokka|{address[-64:]}", str([url.split("#")[0] for url in requests]))


def test_what_a_reader_of_the_whole_site_can_copy_opens_one_page(site, open_tab):
    page, report = open_tab().page, link(site, "quokka-test")
    page.goto(link(site))
    to_report = page.get_by_role("link", name=REPORT).first
    expect(to_report).to_have_attribute("href", report)
    with page.context.expect_page() as opened:
        to_report.click(button="middle")
    page = opened.value
    expect(page).to_have_url(report)
    page.evaluate("location.hash = document.querySelector('figure.chart').id")
    expect(page).to_have_url(re.compile(f"{report}&at="))
    page.reload()
    page.get_by_role("link", name="Experiments").first.click()
    heading(page).to_have_text("Experiments")
