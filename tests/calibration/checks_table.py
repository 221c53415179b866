"""Prints the checks' tables: python -m tests.calibration.checks_table [RUNS] [FILTER]"""

import sys

from tests.calibration.faults import DESIGNS, FAULTS, SOUND
from tests.calibration.windows import WITH_EFFECT, WITHOUT_EFFECT

TABLES = {
    "No effect, and this fault | unchecked `ship` | liftlog’s `ship` | caught": (
        FAULTS,
        lambda found: (found["unchecked"], found["ship"], found["flagged"]),
    ),
    "A sound test with an effect | `invalid` | any warning or failure | unchecked power | power": (
        SOUND,
        lambda found: (found["invalid"], found["flagged"], found["unchecked"], found["ship"]),
    ),
    "No effect, in this design | false `ship` | difference covers | `invalid`": (
        DESIGNS,
        lambda found: (found["ship"], 1 - found["misses"], found["invalid"]),
    ),
    "Events, with no effect | false `ship` | difference covers | any warning or failure": (
        WITHOUT_EFFECT,
        lambda found: (found["ship"], 1 - found["misses"], found["flagged"]),
    ),
    "Events, with an effect | power | any warning or failure": (
        WITH_EFFECT,
        lambda found: (found["ship"], found["flagged"]),
    ),
}


def main(runs="2000", wanted=""):
    for heading, (simulations, shares) in TABLES.items():
        print(f"\n| {heading} |\n|---{'|--:' * heading.count('|')}|")
        for each in simulations:
            if wanted in f"{heading} {each.name}":
                cells = (f"{share:.1%}" for share in shares(each.run(int(runs))))
                print("|", " | ".join((each.name, *cells)), "|", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
