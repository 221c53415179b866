"""Prints the tables of margins, many arms and trends:

python -m tests.calibration.questions_table [RUNS] [FILTER]
"""

import sys

from tests.calibration import questions, trends
from tests.calibration.scenarios import sized_for_power


def _at_the_margin(scenario, runs):
    found = questions.decisions(scenario, runs)
    return f"{found['ship']:.1%}", f"{found['keep-control']:.1%}"


def _level(pilot, runs):
    scenario = sized_for_power(pilot)
    return f"{questions.decisions(scenario, runs)['ship']:.1%}", f"{scenario.sizes[0]:,}"


def _no_control(scenario, runs):
    kept, arms = questions.contenders(scenario, runs)
    return f"{kept:.1%}", f"{arms:.1f}"


def _by_entry(simulation, runs):
    return (f"{share:.1%}" for share in trends.by_entry(simulation, runs))


def _since_exposure(weeks, runs):
    return (f"{share:.1%}" for share in trends.since_exposure(weeks, runs))


TABLES = {
    "Harm at the margin | false `ship` | `keep-control`": (questions.AT_THE_MARGIN, _at_the_margin),
    "Level arms, planned for 80% | `ship` | an arm": (questions.LEVEL, _level),
    "No control | best arm kept | arms kept": (questions.NO_CONTROL, _no_control),
    "By date of entry | trend found | tested": (trends.BY_ENTRY, _by_entry),
    "By time since exposure | trend found | tested": (trends.SINCE_EXPOSURE, _since_exposure),
}


def main(runs="2000", wanted=""):
    for heading, (scenarios, cells) in TABLES.items():
        print(f"\n| {heading} |\n|---{'|--:' * heading.count('|')}|")
        for each in scenarios:
            if wanted in f"{heading} {each.name}":
                print("|", " | ".join((each.name, *cells(each, int(runs)))), "|", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
