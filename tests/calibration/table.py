"""Prints the tables of docs/calibration.md: python -m tests.calibration.table [RUNS] [FILTER]"""

import sys

from tests.calibration.scenarios import (
    AT_THE_LIMIT,
    IDENTICAL,
    PLANNED,
    guardrail_states,
    simulate,
    sized_for_power,
)

_COVERS = "arm’s interval covers | difference covers | lift covers"


def main(runs="5000", wanted=""):
    print(f"| Identical arms | false `ship` | limit | {_COVERS} |\n|---{'|--:' * 5}|")
    for scenario in IDENTICAL:
        if wanted in scenario.name:
            _row(scenario, int(runs), f"{scenario.most_false_ships:.1%}")
    print("\n| Harm at the limit | cleared | broken |\n|---|--:|--:|")
    for scenario in AT_THE_LIMIT:
        if wanted in scenario.name:
            cleared, broken = guardrail_states(scenario, int(runs))
            print(f"| {scenario.name} | {cleared:.1%} | {broken:.1%} |", flush=True)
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
