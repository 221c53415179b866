import numpy as np

from generator.stats.power import rate_power


def test_power_has_no_step_where_the_exact_test_gives_way():
    sizes = np.arange(100, 1200, 5)  # ten events an arm are expected at about 360
    steps = np.diff([rate_power(0.025, 0.006, size, size, 1.96) for size in sizes])
    assert 0 < steps.min() < steps.max() < 3 * np.median(steps)
