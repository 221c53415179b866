"""Prints the tables of docs/calibration.md: python -m tests.calibration.table [RUNS] [FILTER]"""

import sys

from tests.calibration.scenarios import IDENTICAL, PLANNED, simulate, sized_for_power

_COVERS = "arm’s interval covers | difference covers | lift covers"


def main(runs="5000", wanted=""):
    print(f"| Identical arms | false `ship` | limit | {_COVERS} |\n|---{'|--:' * 5}|")
    for scenario in IDENTICAL:
        if wanted in scenario.name:
            _row(scenario, int(runs), f"{scenario.most_false_ships:.1%}")
    print(f"\n| Planned for 80% power | `ship` | an arm | {_COVERS} |\n|---{'|--:' * 5}|")
    for pilot in PLANNED:
        if wanted in pilot.name:
            scenario = sized_for_power(pilot)
            _row(scenario, int(runs), f"{scenario.sizes[0]:,}")


def _row(scenario, runs, note):
    ship, *covers = (f"{share:.1%}" for share in simulate(scenario, runs).values())
    print("|", " | ".join((scenario.name, ship, note, *covers)), "|", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
