"""A proposal as front matter, with its reasons in comments and its guesses commented out."""

import json
import re
from collections.abc import Container, Iterable, Iterator, Mapping
from typing import Any

from generator.data.propose.choices import KeyQuestion
from generator.data.propose.model import Proposal, ProposedMetric, Value
from generator.data.sql import identifier

# A build would go on without these, so while one is in doubt the metrics are commented out too.
_OPTIONAL = {("data", key) for key in ("sheet", "unit_id", "size", "cluster")}


def yaml_text(value: Value) -> str:
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{yaml_text(k)}: {yaml_text(v)}" for k, v in value.items()) + "}"
    if not isinstance(value, str):
        return f"[{', '.join(map(yaml_text, value))}]"
    plain = re.fullmatch(r"[\w./][\w./ -]*(?<! )", value) and value.lower() != "null"
    return value if plain else json.dumps(value, ensure_ascii=not value.isprintable())


def as_values(proposal: Proposal) -> dict[str, Any]:
    """The definition's keys as they would be if every guess were right."""
    values: dict[str, Any] = {"title": "Trial", "data": _source(proposal)}
    for (*section, key), answer in proposal.answers.items():
        (values.setdefault(str(section[0]), {}) if section else values)[str(key)] = answer.value
    return values | {"metrics": {m.name: m.keys for m in proposal.metrics if m.used}}


def front_matter(proposal: Proposal) -> str:
    lines = top_lines(proposal)
    if collection := [*_answers(proposal, ("collection",))]:
        lines += ["collection:", *_indented(collection)]
    lines += [*data_lines(proposal), *_metric_lines(proposal)]
    if proposal.segments:
        lines.append(f"# segments: {yaml_text(proposal.segments)}")
    return "".join(f"{line}\n" for line in lines)


def top_lines(proposal: Proposal, without: Container[str] = ()) -> list[str]:
    return [line for line in _answers(proposal, ()) if line.partition(":")[0] not in without]


def data_lines(proposal: Proposal) -> list[str]:
    return ["data:", *_indented([*_source_lines(proposal), *_answers(proposal, ("data",))])]


def _source(proposal: Proposal) -> dict[str, Value]:
    source = dict(proposal.source)
    derived = [f"{m.derived} AS {identifier(m.name)}" for m in proposal.metrics if m.derived]
    if derived:
        rows = f"({source['query']})" if "query" in source else "data"
        source["query"] = f"SELECT *, {', '.join(derived)} FROM {rows}"
    return source


def _source_lines(proposal: Proposal) -> Iterator[str]:
    for key, value in _source(proposal).items():
        if isinstance(value, Mapping):
            yield f"{key}:"
            yield from (f"  {yaml_text(name)}: {yaml_text(own)}" for name, own in value.items())
        else:
            yield f"{key}: {yaml_text(value)}"


def _answers(proposal: Proposal, section: tuple[str, ...]) -> Iterator[str]:
    for key, answer in proposal.answers.items():
        line = f"{key[-1]}: {yaml_text(answer.value)}"
        if key[:-1] == section:
            yield f"# {line}  # {_asked(answer.open)}" if answer.open else _noted(line, answer.why)
    for key, answer in proposal.offered.items():
        if key[:-1] == section:
            yield _noted(f"# {key[-1]}: {yaml_text(answer.value)}", answer.why)


def _metric_lines(proposal: Proposal) -> list[str]:
    lines = [
        "metrics:  # the first decides the verdict",
        *_indented(map(_metric, proposal.metrics)),
    ]
    if "events" in proposal.source:
        lines.append("  # For a window from exposure, give a metric `within: 7 days`, or `after`.")
    waiting = [key for key in proposal.questions if key in _OPTIONAL or key[0] == "metrics"]
    if not waiting:
        return lines
    if proposal.deciding:
        lines[0] = _noted("metrics:", f"{_asked(proposal.deciding)}. Put it first")
    else:
        lines[0] += ". Uncomment these once the question is settled"
    return [f"# {line}" for line in lines]


def _metric(metric: ProposedMetric) -> str:
    line = f"{yaml_text(metric.name)}: {yaml_text(metric.keys)}"
    line = _noted(line, _asked(metric.open) if metric.open else metric.why)
    return line if metric.used else f"# {line}"


def _asked(question: KeyQuestion) -> str:
    candidates = " or ".join(yaml_text(candidate.value) for candidate in question.candidates)
    return f"{' '.join(question.text.split())} Perhaps {candidates}"


def _noted(line: str, note: str) -> str:
    return f"{line}  # {' '.join(note.split())}" if note else line


def _indented(lines: Iterable[str]) -> list[str]:
    return [f"  {line}" for line in lines]
