"""The three ways that a page reaches a reader: the preview, a published branch and one file."""

import json
import os
import re
import signal
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.projects import COLLECTION, article, collection_rows, experiment
from tests.publish.remotes import Remote

FILE = "content/experiments/checkout.md"
PATIENCE = {"timeout": 30_000}
FONTS_LOADED = """document.fonts.load('1em "Liftlog Sans"').then(all => all.map(Boolean))"""


@pytest.fixture
def serve(project):
    if os.name == "nt":
        pytest.skip("Windows cannot send Ctrl-C to one process")
    servers = []

    def start():
        servers.append(project.start("serve", "--port=0"))
        return next(line for line in servers[0].stdout if line.startswith("Serving")).split()[1]

    yield start
    for server in servers:
        server.send_signal(signal.SIGINT)
        assert "Traceback" not in server.communicate(timeout=30)[1]
        assert server.returncode == 0


def test_the_preview_reloads_on_save_and_survives_a_mistake(project, serve, open_tab):
    project.write(FILE, experiment(more="draft: true", body="First words"))
    tab = open_tab()
    tab.page.goto(serve() + "experiments/checkout/")
    main, problems = tab.page.locator("main"), tab.page.locator("#liftlog-problems")
    expect(main).to_contain_text("First words")

    project.write(FILE, experiment(body="Second words"))
    expect(main).to_contain_text("Second words", **PATIENCE)

    project.write(FILE, experiment(more="<b>alhpa</b>: 1", body="Second words"))
    expect(problems).to_contain_text(f"{FILE}:10: '<b>alhpa</b>'", **PATIENCE)
    tab.page.reload()
    expect(main).to_contain_text("Second words")
    expect(problems).to_be_visible()

    project.write(FILE, experiment(body="Second words"))
    expect(problems).to_have_count(0, **PATIENCE)

    override = '{% extends "liftlog/base.html" %}{% block footer %}Our own footer{% endblock %}'
    project.write("templates/base.html", override)
    expect(tab.page.locator("body")).to_contain_text("Our own footer", **PATIENCE)
    assert tab.faults == []
    assert not project.site.exists()


def test_the_preview_starts_on_a_broken_site_and_follows_data_elsewhere(project, serve, open_tab):
    project.write("content/experiments/all.md", COLLECTION)
    project.write("../tests.csv", collection_rows(1))
    page = open_tab().page
    page.goto(serve() + "experiments/all/t0/")
    expect(page.locator("#liftlog-problems")).to_contain_text("tests.csv", **PATIENCE)
    project.write("content/experiments/all.md", COLLECTION.replace("tests.", "../../../tests."))
    expect(page.locator("main")).to_contain_text("5,000", **PATIENCE)
    project.write("../tests.csv", collection_rows(1).replace("5000", "6000"))
    expect(page.locator("main")).to_contain_text("6,000", **PATIENCE)


def test_the_preview_serves_the_site_alone_and_only_under_its_own_name(project, serve):
    address = urlsplit(serve())

    def status(path, **headers):
        connection = HTTPConnection(address.hostname, address.port, timeout=30)
        connection.request("GET", path, headers=headers)
        return connection.getresponse().status

    assert address.hostname == "127.0.0.1"
    assert status("/") == status("/static/site.css") == 200
    assert status("/../../content/site.yaml") == status("/deep/er/") == 404
    assert status("/", Host="example.org") == 403


def test_the_published_branch_works_under_a_repositorys_path(project, static_server, open_tab):
    project.write(FILE, experiment("Did it sell?"))
    remote = Remote(project.root.parent)
    remote.attach(project)
    assert project.invoke("publish").exit_code == 0
    tab = open_tab()
    tab.page.goto(static_server(remote.clone()))
    tab.page.get_by_role("link", name="Did it sell?").first.click()
    tab.page.wait_for_load_state()
    assert set(tab.page.evaluate(FONTS_LOADED)) == {True}
    card = tab.page.locator("meta[property='og:image']").get_attribute("content")
    assert card.startswith("https://acme.github.io/repo/experiments/checkout/assets/card.png?v=")
    assert tab.faults == []


@pytest.mark.parametrize("slug", ["checkout", "all/t1"])
def test_an_export_stands_alone(project, open_tab, slug):
    project.write(FILE, experiment(more="draft: true", body="See [the essay](/articles/essay/)."))
    project.write("content/experiments/all.md", COLLECTION)
    project.write("content/experiments/tests.csv", collection_rows(2))
    project.write("content/articles/broken.md", article(more="oops: 1"))
    assert project.invoke("export", slug, "--output", "../out/report.html").exit_code == 0
    (file,) = (project.root.parent / "out").iterdir()
    assert not re.search(r'(href|src)="(?!#|data:|https://)', file.read_text(encoding="utf-8"))
    tab = open_tab()
    tab.page.goto(file.as_uri())
    assert set(tab.page.evaluate(FONTS_LOADED)) == {True}
    paper = "getComputedStyle(document.body).backgroundColor"
    assert tab.page.evaluate(paper) == "rgb(255, 241, 229)"
    with tab.page.expect_download() as download:
        tab.page.locator("a[download='results.json']").first.click()
    assert json.loads(Path(download.value.path()).read_bytes())["schema"] == 1
    assert tab.faults == []
    assert not project.site.exists()
