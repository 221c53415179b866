"""A test that has not started, in the terminal."""

from rich.text import Text

from generator.model.planned import PlannedTest
from generator.text import life, planned
from generator.text.terminal import drawn, plain, print_parts


def print_planned(test: PlannedTest) -> None:
    rule = (plain(f"- {condition}") for condition in planned.deciding_rule(test))
    lock = list(map(plain, life.lock_lines(test.plan, test.settings.units, analysed=False)))
    figures = [plain(f"{f.label}: {f.value} ({f.detail})") for f in planned.key_figures(test)]
    tables = (planned.arms_table(test), planned.metrics_table(test), planned.sizes_table(test))
    print_parts(
        (
            plain(test.title, "bold"),
            Text.assemble((test.label.upper(), "bold"), plain(f"  {test.verdict.text}")),
            *([Text("\n").join(lock)] if lock else []),
            *([Text("\n").join(figures)] if figures else []),
            Text.assemble(("What to do: ", "bold"), plain(test.verdict.next_step)),
            Text("\n").join([plain("A variant ships if all of this holds:", "bold"), *rule]),
            *map(drawn, filter(None, tables)),
        )
    )
