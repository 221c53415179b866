"""How often each rule names a winner when every arm is the same."""

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.ticker import PercentFormatter
from scipy.special import ndtr

TESTS, VISITORS, RATE = 20_000, 4_000, 0.009
ARMS = np.arange(2, 11)
rng = np.random.default_rng(2026)


def chance_of_beating(clicks, other):
    """P(one rate is above another) under flat priors, by the normal approximation."""
    one, two = (clicks + 1) / (VISITORS + 2), (other + 1) / (VISITORS + 2)
    spread = np.sqrt((one * (1 - one) + two * (1 - two)) / (VISITORS + 3))
    return ndtr((one - two) / spread)


against_lowest, against_first = [], []
for arms in ARMS:
    clicks = rng.binomial(VISITORS, RATE, size=(TESTS, arms))
    best, lowest = clicks.max(axis=1), clicks.min(axis=1)
    first, best_other = clicks[:, 0], clicks[:, 1:].max(axis=1)
    against_lowest.append(np.mean(chance_of_beating(best, lowest) > 0.9))
    against_first.append(np.mean(chance_of_beating(best_other, first) > 0.9))

fig, ax = plt.subplots(layout="constrained")
for shares, label, colour, place in [
    (against_lowest, "Against the\nlowest arm", "C1", (7.1, 0.64)),
    (against_first, "Against a control\nnamed in advance", "C0", (6.5, 0.43)),
]:
    ax.plot(ARMS, shares, marker="o", markersize=4, color=colour)
    ax.text(*place, label, color=colour, fontweight="bold")
    ax.annotate(
        f"{shares[3]:.0%}",
        (ARMS[3], shares[3]),
        xytext=(-3, 7),
        textcoords="offset points",
        ha="right",
        color=colour,
        fontweight="bold",
    )
ax.set_title("Identical arms, and yet a winner")
ax.set(xlabel="Arms in the test", ylabel="Tests that name a winner", xticks=ARMS, ylim=(0, 1))
ax.yaxis.set_major_formatter(PercentFormatter(1))
fig.savefig("false-winners.png")
