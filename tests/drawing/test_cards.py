import io

import pytest
from PIL import Image

from generator.charts import cards
from generator.charts.registry import PageCard, ReportCard
from generator.drawing import fonts, outlines
from generator.drawing.canvas import Box
from generator.model.drawings import Style
from generator.text.headline import decision_label
from tests.drawing import cases

BETTER = (0x0A, 0x66, 0x40)


@pytest.fixture
def lettering(monkeypatch):
    """Each line of the last card drawn, with its box on the card."""
    lines, picture = [], cards.picture

    def noting(parts, *rest):
        lines.clear()
        for canvas, left, top, scale in parts:
            for text in canvas.texts:
                edges = zip((left, top, left, top), text.box, strict=True)
                lines.append((text.text, Box(*(start + scale * at for start, at in edges))))
        return picture(parts, *rest)

    monkeypatch.setattr(cards, "picture", noting)
    return lines


def opened(request):
    image = Image.open(io.BytesIO(request.draw(Style()).content))
    assert image.size == (1200, 630)
    return image.convert("RGB")


def colours(image):
    return {colour for _, colour in image.getcolors()}


@pytest.mark.filterwarnings("error:Glyph")
@pytest.mark.parametrize("case", cases.ALL)
def test_a_card_has_its_words_apart_and_inside(case, lettering):
    result = cases.result(case)
    opened(ReportCard(result, cases.LONG))
    assert decision_label(result) in " ".join(t for t, _ in lettering)
    for index, (text, box) in enumerate(lettering):
        assert Box(40, 20, 1160, 615).holds(box), text
        assert not any(box.touches(other) for _, other in lettering[:index]), text


def test_a_card_tells_the_result(lettering):
    image = opened(ReportCard(cases.result("ship"), "Our blog"))
    assert " ".join(text for text, _ in lettering).startswith(
        "Our blog Did the new checkout sell more? Ship New came out 28% above Old"
    )
    assert BETTER in colours(image.crop((600, 200, 1200, 630)))


def test_a_card_carries_what_its_collection_holds_against_it(lettering):
    held = ("This win could be luck. It is one of many.", "It ran in a suspect period: June.")
    opened(ReportCard(cases.result("ship"), "Our blog", held))
    assert "This win could be luck. It ran in a suspect period." in [text for text, _ in lettering]


def test_a_card_charts_the_guardrail_that_decided(lettering):
    opened(ReportCard(cases.result("broken_guardrail"), "Our blog"))
    assert "Relative change in load time" in " ".join(text for text, _ in lettering)


@pytest.mark.parametrize(("case", "word"), [("wild_arm", "Warning"), ("waived", "Waived")])
def test_a_card_carries_a_warning_or_a_waiver(case, word, lettering):
    result = cases.result(case)
    opened(ReportCard(result, "Our blog"))
    said = " ".join(text for text, _ in lettering)
    assert f"{word}: {result.checks.flagged[0].finding}" in said
    assert "could be chance" not in said


def test_an_invalid_card_shows_the_split_and_no_winner(lettering):
    image = opened(ReportCard(cases.result("invalid"), "Our blog"))
    said = [text for text, _ in lettering]
    assert {"47.6%", "52.4%"} <= set(said)
    assert "+" not in "".join(said)
    assert BETTER not in colours(image.crop((560, 100, 1200, 630)))


def test_a_card_is_small_and_owes_nothing_to_the_one_before():
    request = ReportCard(cases.result("promising"), "Our blog")
    first = request.draw(Style()).content
    ReportCard(cases.result("japanese"), "Another").draw(Style())
    assert request.draw(Style()).content == first
    assert len(first) < 18_000


def test_a_page_card_shows_its_lead_figure():
    right = (600, 0, 1200, 630)
    plain = opened(PageCard("Primer", "On priors", "Our blog"))
    led = opened(PageCard("Primer", "On priors", "Our blog", cases.BETAS["pair"]))
    assert len(colours(plain.crop(right))) == 1
    assert len(colours(led.crop(right))) > 20


@pytest.mark.filterwarnings("error:Glyph")
@pytest.mark.parametrize("serif", [False, True])
def test_setting_text_by_pairs_matches_shaping_it_whole(serif):
    letters = "".join(filter(outlines._PLAIN.fullmatch, map(chr, range(0x2300))))
    text = f"AVATAR To office, fifty {letters}"
    paired, width = outlines._by_pairs(text, False, serif)
    assert len(paired) == len(text)
    whole = outlines._placed(text + "|", False, serif)
    assert [name for name, *_ in paired] == [name for name, *_ in whole[:-1]]
    assert width == pytest.approx(whole[-1][1], rel=0.002)


def test_letters_that_no_font_has_are_never_boxes(monkeypatch):
    monkeypatch.setattr(fonts, "system_font", lambda char, bold: None)
    assert fonts.legible("Sale 🔥🔥, 購入 and Привет") == "Sale [fire], … and Привет"
    assert fonts.legible("Sale 🔥", name_symbols=False) == "Sale "


def test_the_machines_fonts_fill_in_for_japanese():
    if fonts.system_font("購", False) is None:
        pytest.skip("this machine has no Japanese font")
    assert fonts.legible("購入率") == "購入率"
    assert len(fonts.font_files("購入率", False, False)) == 3
