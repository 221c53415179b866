import re

import pytest

from tests.pages.sites import CHECKOUT, ESSAY, elements, hrefs, markdown, shared, words

TEST = "content/experiments/checkout.md"
FILES = {TEST: CHECKOUT}


def test_values_follow_the_data(site):
    body = "{{ checkout: lift }} of {{checkout:events arm='Old'}}\n{{ checkout: Arm }}."
    assert words(site.essay(body, FILES)) == "+20.0% of 1,000 New."
    assert words(site.essay(body, {TEST: CHECKOUT.replace("1200", "1500")})) == "+50% of 1,000 New."


def test_a_value_is_never_read_as_markdown_html_or_a_tag(site):
    name = "<b>*x*</b> {{ lift }} $y$"
    files = {TEST: CHECKOUT.replace("New:", f'"{name}":')}
    html = site.essay('## {{ checkout: arm }}\n\n<abbr title="{{ checkout: arm }}">!</abbr>', files)
    assert words(html) == f"{name} !"
    assert elements(html, "abbr") == [{"title": name}]
    assert elements(html, "h2") == [{"id": "section"}]


def test_a_sign_stays_with_its_amount(site):
    valued = CHECKOUT.replace(
        "{type: rate}", "{type: rate, value: 5, unit: £}\naudience: {size: 50000}"
    )
    html = site.essay("Worth {{ checkout: money }}.", {"content/experiments/checkout.md": valued})
    assert 'Worth <span class="whole">+£5,000</span>.' in html  # 2 points of 50,000, at £5
    assert "Worth +£5,000." in site.text("articles/")


def test_blocks_quote_another_experiment_with_its_credit(site):
    html = site.essay(
        """\
        Before.
        {{ checkout: chart lifts caption="Up by *a fifth*" }}
        {{ checkout: table }}
        {{ checkout: verdict }}
        In short: {{ checkout: verdict }}
        """,
        FILES,
    )
    assert "<p>Before.</p>" in html
    assert "<em>a fifth</em>" in html
    assert len(elements(html, "table")) == 1
    assert not re.search(r"<p>\s*<(figure|div|aside)", html)
    assert "../../experiments/checkout/index.html" in hrefs(html)
    assert "tills" in re.search("<svg.*?</svg>", html)[0]
    page = site.text("articles/essay/")
    assert f"In short: {shared(site.text('experiments/checkout/'))['description']}" in words(html)
    assert "../../static/report.css" in [link["href"] for link in elements(page, "link")]
    assert shared(page)["og:image"] == "assets/card.png"


def test_quoting_an_unlisted_report_does_not_give_away_its_address(site):
    files = {TEST: CHECKOUT.replace("control:", "unlisted: true\ncontrol:")}
    assert "experiments/checkout" not in site.essay("{{ checkout: verdict }}", files)


def test_an_author_places_a_section_and_headings_leave_its_anchor_alone(site):
    site.build({TEST: CHECKOUT + "{{ section power }}\n\n## Method\n\nLift {{ lift }}."})
    html = site.main("experiments/checkout/")
    ids = re.findall(r' id="([^"]+)"', html)
    assert len(ids) == len(set(ids))
    assert ids.index("power") < ids.index("method-2") < ids.index("checks") < ids.index("method")
    assert "Lift +20.0%." in html


@pytest.mark.parametrize(
    ("tag", "sign"),
    [
        ("{{ checkout: lfit }}", "Did you mean 'lift'?"),
        ("{{ chekout: lift }}", "Did you mean 'checkout'?"),
        ("{{ checkout: lift metric=bougth }}", "Did you mean 'bought'?"),
        ("{{ checkout: lift arms=New }}", "Did you mean 'arm'?"),
        ("{{ checkout: chart lift }}", "Did you mean 'lifts'?"),
        ("{{ checkout: lift arm=New page }}", "cannot be read"),
        ("{{ checkout.lift }}", "Write {{ checkout: lift }}."),
        ("{{ lift }}", "which experiment"),
        ("{{ user.name }}", "backticks"),
        ("See {{ checkout: chart }} here", "line of its own"),
        ("{{ checkout: section power }}", "only in that report"),
    ],
)
def test_a_wrong_tag_is_reported_on_its_line(site, tag, sign):
    (problem,) = site.problems(files={ESSAY: markdown(f"```\ncode\n```\n\n{tag}"), **FILES})
    assert (problem.file, problem.line) == (ESSAY, 8)
    assert sign in str(problem)
