"""A planned test's definition once its first data is in. Its own lines and comments all stay."""

import re
from collections.abc import Mapping

from generator.data.propose.model import Proposal, Value
from generator.data.propose.writing import data_lines, top_lines, yaml_text
from generator.definition.documents import Document
from generator.definition.schema import Experiment
from generator.names import find

# Of a proposed metric's keys, those that say how its values are stored. The plan has the rest.
_STORAGE = ("from", "column", "success", "mean", "sd", "variance", "percent", "blank", "missing")


def started(text: str, document: Document, proposal: Proposal) -> str:
    """The text, now running, with `data` and with the column of each planned metric."""
    experiment, lines = document.meta, text.splitlines()
    assert isinstance(experiment, Experiment)
    for metric in (each for each in proposal.metrics if each.planned_as):
        name = metric.planned_as or ""
        keys = {key: value for key, value in metric.keys.items() if key in _STORAGE}
        if metric.name != name and not keys.keys() & {"from", "mean"}:
            keys = {"column": metric.name} | keys
        own = experiment.metrics[name].model_dump(by_alias=True, exclude_unset=True)
        if "column" in own and not find(own["column"], [str(keys.get("column", name))]):
            continue  # these keys describe another column than the plan's
        if (number := document.lines.get(("metrics", name))) and "numerator" not in own:
            _add(lines, number - 1, name, {k: v for k, v in keys.items() if k not in own})
    added = [*top_lines(proposal, without=document.values), *data_lines(proposal)]
    lines[document.lines["status",] - 1] = "\n".join(["status: running", *added])
    return "\n".join(lines) + "\n"


def _add(lines: list[str], place: int, name: str, keys: Mapping[str, Value]) -> None:
    """Adds keys to the mapping that starts on a line, in braces or indented below it."""
    if not keys:
        return
    pairs = [f"{key}: {yaml_text(value)}" for key, value in keys.items()]
    line, below, *_ = *lines[place:], ""
    if braces := re.search(rf"""{re.escape(name)}["']?\s*:\s*\{{""", line):
        lines[place] = f"{line[: braces.end()]}{', '.join(pairs)}, {line[braces.end() :]}"
    elif indent := re.match(r" +(?=\w+:)", below):
        lines[place] += "".join(f"\n{indent[0]}{pair}" for pair in pairs)
