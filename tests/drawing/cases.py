"""Results to draw: the shared examples, and ones chosen to be hard on a layout."""

from functools import cache

from generator.analysis.experiment import analyze
from generator.charts.registry import BetaChart, ResultChart, available_charts
from tests import examples
from tests.examples import means, rates

LONG = "This headline goes on and on, as the headlines of that time did, until " * 3


def _named(names, **settings):
    arms = {name: (60 + 17 * (i * 5 % 7), 4000) for i, name in enumerate(names)}
    return rates(arms, **settings)


AWKWARD = {
    "japanese": lambda: _named(
        [
            "従来のボタン",
            "今すぐ購入して送料無料の特典を受け取る新しい緑色のボタン",
            "カートに入れる",
        ],
        metric={"label": "購入率"},
        title="新しい購入ボタンは売上を伸ばしたか？三つのデザインを比較した結果",
    ),
    "arabic": lambda: _named(
        ["الزر القديم", "اشترِ الآن واحصل على خصم"], title="هل نجح الزر الجديد؟"
    ),
    "emoji": lambda: _named(
        ["Plain", "Sale 🔥🔥", "👩‍👩‍👧 ❤️ 🎉", "Привет, Việt"], title="Emoji 🚀 😀"
    ),
    "markup": lambda: _named(
        ["$$", "50%_off", "<script>&amp;", "$x^2$ {{ 7*7 }}", "M 1 L 2: a; b"]
    ),
    "long": lambda: _named(
        [LONG + "one", LONG + "two", "W" * 200], metric={"label": LONG}, title=LONG, units=LONG
    ),
    "long_pair": lambda: _named([LONG + "one", "W" * 200]),
    "fifty_arms": lambda: _named([f"Arm number {i}" for i in range(50)]),
    "zero_control": lambda: rates({"Old": (0, 500), "New": (12, 500)}),
    "all_convert": lambda: rates({"Old": (500, 500), "New": (500, 500)}),
    "few_clicks": lambda: rates({"A": (1, 900), "B": (0, 910), "C": (14, 905), "D": (2, 890)}),
    "lopsided": lambda: rates(
        {"Old": (100, 53_000), "New": (640, 679)}, allocation={"Old": 53_000, "New": 679}
    ),
    "billions": lambda: rates({"Old": (10**8, 4 * 10**9), "New": (10**8 + 50_000, 4 * 10**9)}),
    "slight_mismatch": lambda: rates({"Old": (10**6, 10**8), "New": (10**6, 10**8 + 60_000)}),
    "tiny_beside_huge": lambda: rates(
        {"Old": (150_000, 5_000_000), "New": (14, 400)}, allocation="uncontrolled"
    ),
    "near_a_billion": lambda: means({"Old": (1e9, 1, 900), "New": (1e9 + 0.2, 1, 900)}),
    "no_variance": lambda: means({"Old": (5, 0, 100), "New": (5, 0, 100)}),
    "one_unit": lambda: means({"Old": (5, 2, 3), "New": (6, 0, 1)}),
    "strong_prior": lambda: rates(
        {"Old": (4, 20), "New": (8, 20)}, {"prior": {"alpha": 2, "beta": 8}}
    ),
    "one_sided_lower": lambda: rates(
        {"Old": (400, 5000), "New": (330, 5000), "Newer": (470, 5000)},
        {"label": "refunds", "better": "lower"},
        alternative="one-sided",
    ),
    "wild_arm": lambda: rates(
        {"Old": (1000, 50_000), "A": (1010, 50_000), "Wild": (19_000, 50_000)}
        | {"C": (1190, 50_000), "D": (840, 50_000)}
    ),
    "waived": lambda: rates(
        {"Old": (900, 9000), "New": (1240, 10_400)}, waive={"sample_ratio": "Bots were removed"}
    ),
    "small_gain": lambda: rates(
        {"Old": (9000, 90_000), "New": (9400, 90_000)}, {"min_effect": 0.1}
    ),
    "two_limits": lambda: rates(
        {"Old": (900, 9000), "New": (1040, 9000), "Newer": (905, 9000)},
        {"min_effect": 0.02, "guardrail": 0.01},
    ),
    "invalid_shop": lambda: examples.shop(allocation={"Old": 60, "New": 40}),
}
ALL = examples.ALL | AWKWARD

PRIMER = {"Control": (24, 36), "Treatment": (30, 35)}
BETAS = {
    "prior": BetaChart({"Prior": (2, 8)}),
    "pair": BetaChart(PRIMER),
    "more_evidence": BetaChart({"Control": (120, 180), "Treatment": (150, 175)}),
    "difference": BetaChart(PRIMER, "difference"),
    "histogram": BetaChart(PRIMER, "histogram"),
    "shapes": BetaChart({"Jeffreys": (0.5, 0.5), "Flat": (1, 1), "Sceptic": (2, 20)}),
    "same": BetaChart(dict.fromkeys(("One", "Two", "Three", LONG), (5, 5))),
    "many": BetaChart({f"Week {n}": (2 * n * n, 8 * n * n) for n in range(1, 7)}),
    "far_apart": BetaChart({LONG: (900, 100), "B": (100, 900)}, "histogram", draws=500),
}


@cache
def result(name):
    return analyze(*ALL[name]()).result


def charts(name):
    """Every chart that this case can give, for every metric."""
    found = result(name)
    return [
        ResultChart(found, chart, metric)
        for metric in found.metrics
        for chart in available_charts(found, metric)
        if metric == found.primary or chart not in ("traffic", "scorecard")
    ]
