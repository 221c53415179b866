"""Nothing of a private page is in the clear, and its link lasts."""

import hmac
import re
from urllib.request import urlopen

import pytest
from cryptography.exceptions import InvalidTag

from tests.private.projects import (
    OTHER_SECRET,
    SECRET,
    decrypted,
    encrypted,
    link,
    write_pages,
    write_public_pages,
)
from tests.projects import article, experiment, snapshot

URL = "https://example.org/tests/"
SETTINGS = f"title: Tests\nurl: {URL}\n"


def telling(files):
    """Searches every name and byte. Base64 spells a short word by chance, so it is decoded."""
    for path, content in files.items():
        if b'id="bundle"' in content:
            content = re.sub(rb"[\w+/]{1000,}", b"", content) + encrypted(content)
        if re.search(rb"(?i)quokka|73,519|73519|2031-07|July 2031", path.encode() + content):
            yield path


def opened(project, *arguments):
    address, key = link(project, *arguments).removeprefix(URL).split("#")
    return (project.site / address / "index.html").read_bytes(), key


def test_private_pages_change_no_public_byte(project):
    project.write("content/site.yaml", SETTINGS)
    write_public_pages(project)
    project.build()
    without = snapshot(project.site)
    write_pages(project, more="")
    project.build()
    assert len(list(telling(snapshot(project.site)))) > 20
    write_pages(project)
    project.build()
    files = snapshot(project.site)
    assert list(telling(files)) == []
    assert [path for path in project.site.rglob("*") if "quokka" in path.name] == []
    changed = {path for path in files if files[path] != without.get(path)}
    assert {path for path in changed if not path.startswith("p/")} == {".liftlog-manifest.json"}


def test_a_private_site_shows_nothing(project):
    project.write("content/site.yaml", "title: Quokka\ndescription: Quokka\nprivate: true")
    project.write("templates/static/quokka-logo.svg", "<svg>Quokka</svg>")
    write_public_pages(project)
    write_pages(project, more="")
    project.build()
    files = snapshot(project.site)
    assert list(telling(files)) == []
    assert {path for path in files if not re.fullmatch("p/[0-9a-f]{20}/index.html", path)} == {
        *("index.html", "404.html", "p/private.js", "p/secret-id.txt", ".liftlog-manifest.json")
    }


@pytest.mark.parametrize("whole_site", [False, True])
def test_a_link_opens_its_page_and_no_other(project, whole_site):
    project.write("content/site.yaml", SETTINGS + f"private: {whole_site}")
    for slug in "ab":
        more = "" if whole_site else "private: true"
        project.write(f"content/experiments/{slug}.md", experiment(f"Test {slug}", more=more))
    project.build()
    (a, a_key), (b, b_key) = opened(project, "a"), opened(project, "b")
    header, files = decrypted(a, a_key)
    assert b"Test a" in files["index.html"]
    assert b"12040" in files["results.csv"]
    assert list(header["keys"]) == ["static/"] * whole_site
    assert b_key.encode() not in b"".join(files.values())
    with pytest.raises(InvalidTag):
        decrypted(b, a_key)


def test_links_last_and_builds_repeat(project, monkeypatch):
    def hkdf(key, info):  # RFC 5869, for one block
        return hmac.digest(hmac.digest(bytes(32), key, "sha256"), info + b"\1", "sha256")

    project.write("content/site.yaml", SETTINGS)
    project.write("content/articles/memo.md", article("One", "private: true"))
    key = hkdf(SECRET.encode(), b"liftlog 1 root articles/memo/")
    expected = f"{URL}p/{hkdf(key, b'liftlog 1 address')[:10].hex()}/#{key.hex()}"
    assert link(project, "memo") == expected
    project.build()
    first, _ = opened(project, "memo")
    project.write("content/articles/memo.md", article("Two", "private: true"))
    assert project.build().written == 1
    second, _ = opened(project, "memo")
    assert b"Two" in decrypted(second, key.hex())[1]["index.html"]
    assert encrypted(first)[:12] != encrypted(second)[:12]
    project.build(output=project.root / "clean", cache=False)
    assert snapshot(project.root / "clean") == snapshot(project.site)

    kept = snapshot(project.root)
    for secret in (SECRET.encode(), key.hex().encode(), key):
        assert [path for path in kept if secret in kept[path]] == []

    monkeypatch.setenv("LIFTLOG_SECRET", OTHER_SECRET)
    assert "every private link differs" in project.invoke("build").stderr
    assert link(project, "memo") != expected
    assert second not in snapshot(project.site).values()


def test_a_damaged_output_is_mended_and_a_page_can_turn_public(project):
    project.write("content/articles/memo.md", article("Memo", "private: true"))
    project.build()
    whole = snapshot(project.site)
    next(project.site.glob("p/*/index.html")).write_text("damaged")
    project.build()
    assert snapshot(project.site) == whole
    project.write("content/articles/memo.md", article("Memo"))
    project.build()
    assert "Memo" in project.page("articles")
    assert not (project.site / "p").exists()


def test_link_prints_the_link_and_nothing_else(project):
    write_public_pages(project)
    assert link(project, "essay") == (project.site / "articles/essay/index.html").as_uri()
    project.write("content/site.yaml", SETTINGS)
    assert link(project) == URL
    assert link(project, "content/experiments/checkout.md") == f"{URL}experiments/checkout/"
    project.write("content/articles/soon.md", article(more="draft: true"))
    assert "draft" in project.invoke("link", "soon").stderr
    assert "Did you mean 'essay'" in project.invoke("link", "esay").stderr
    assert "no test 'x'" in project.invoke("link", "checkout/x").stderr
    project.write("content/site.yaml", SETTINGS + "private: true")
    assert re.fullmatch(f"{URL}#[0-9a-f]{{64}}", link(project))


def test_the_preview_is_readable(project):
    project.write("content/articles/memo.md", article("Quokka", "private: true"))
    with project.start("serve", "--port=0") as server:
        try:
            line = next(line for line in server.stdout if "not encrypted" in line)
            assert b"Quokka" in urlopen(line.split()[-1]).read()
        finally:
            server.kill()


def test_an_export_is_readable_and_needs_no_secret(project, monkeypatch):
    monkeypatch.delenv("LIFTLOG_SECRET")
    write_public_pages(project)
    write_pages(project)
    assert project.invoke("export", "quokka-test").exit_code == 0
    assert b"Quokka prose" in (project.root / "quokka-test.html").read_bytes()
    assert project.invoke("check").exit_code == 0
    assert not (project.root / ".liftlog-secret").exists()
