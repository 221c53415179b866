"""Reads a Markdown file into a document with checked front matter, and site.yaml into settings."""

import re
from contextlib import AbstractContextManager
from typing import Any

import msgspec

from generator.definition.design import Design, Metric
from generator.definition.rules import design_problems, experiment_problems
from generator.definition.schema import Experiment, FrontMatter, SiteSettings
from generator.definition.shared_metrics import guardrail_problems, with_shared_metrics
from generator.definition.sources import SETTINGS_FILE, SourceFile
from generator.definition.validation import validate
from generator.model.frozen import Frozen
from generator.model.site import Kind
from generator.problems import Lines, Problem, ProblemError, located, raise_any

_OPENING = re.compile(r"\s*---+[ \t]*\n")
_CLOSING = re.compile(r"^(---+|\.\.\.)[ \t]*(\n|\Z)", re.MULTILINE)
# A page's own key, and the site's default that cannot stand beside it.
_DISPLACES = {"control": "baseline", "baseline": "control", "collection": "prior_from"}


class Document(msgspec.Struct, frozen=True):
    file: str  # from the project's root, with forward slashes
    kind: Kind
    slug: str
    url: str  # from the site's root: "experiments/checkout/"
    meta: FrontMatter  # an Experiment, where that is its kind
    body: str
    body_line: int  # the file's line on which the body starts
    lines: Lines
    values: dict[str, Any] = {}  # its keys as typed, and those it inherits

    def locating(self) -> AbstractContextManager[None]:
        return located(self.file, self.lines)


class _SharedMetrics(Design):
    metrics: dict[str, Metric]  # a site may name more than one test can have


class Parsed(Frozen, frozen=True):
    """A file's YAML, read but not checked: the slow step, so the build keeps it."""

    values: dict[str, Any]
    lines: Lines
    body_start: int = 0


def parse(file: str, text: str) -> Parsed:
    from generator.definition.yaml_text import read_yaml

    with located(file, {}):
        opening = _OPENING.match(text)
        if file.lower().endswith((".yaml", ".yml")):
            return Parsed(*read_yaml(text), body_start=len(text))
        if not opening:
            remedy = "Start it with a line of `---`, then keys such as `title:`, then `---` again."
            raise ProblemError(Problem("This file has no front matter.", remedy))
        closing = _CLOSING.search(text, opening.end())
        if not closing:
            remedy = "End it with a line of `---`."
            raise ProblemError(Problem("The front matter is never closed.", remedy))
        first_line = opening[0].count("\n") + 1
        values, lines = read_yaml(text[opening.end() : closing.start()], first_line)
        return Parsed(values, lines, closing.end())


def site_settings(parsed: Parsed) -> SiteSettings:
    with located(SETTINGS_FILE, parsed.lines):
        site = validate(SiteSettings, parsed.values)
        if site.metrics:
            raise_any(design_problems(validate(_SharedMetrics, {"metrics": site.metrics})))
        raise_any(guardrail_problems(site))
    if site.defaults:
        below = {key[1:]: line for key, line in parsed.lines.items() if key[:1] == ("defaults",)}
        required = {"title": site.title, "metrics": {"any": {"type": "rate"}}}
        with located(SETTINGS_FILE, below):
            validate(Experiment, with_shared_metrics(required | site.defaults, site))
    return site


def document(source: SourceFile, parsed: Parsed, site: SiteSettings) -> Document:
    values, defaults = dict(parsed.values), site.defaults
    if not values.get("title"):
        values["title"] = re.sub(r"[-_]+", " ", source.slug).capitalize()
    meta: FrontMatter
    with located(source.file, parsed.lines):
        if source.kind == "experiment":
            unused = {_DISPLACES.get(key) for key in values}
            inherited = {key: defaults[key] for key in defaults if key not in unused}
            values = with_shared_metrics(inherited | values, site)
            if "metrics" not in values:
                _refuse_commented_metrics(source.file, source.text[: parsed.body_start])
            meta = validate(Experiment, values)
            raise_any(experiment_problems(meta))
        else:
            meta = validate(FrontMatter, values)
    if meta.private:
        meta = meta.model_copy(update={"unlisted": True})
    return Document(
        file=source.file,
        kind=source.kind,
        slug=source.slug,
        url=source.url,
        meta=meta,
        body=source.text[parsed.body_start :],
        body_line=source.text.count("\n", 0, parsed.body_start) + 1,
        lines=parsed.lines,
        values=values,
    )


def _refuse_commented_metrics(file: str, front_matter: str) -> None:
    """`liftlog new` leaves them so while it is in doubt."""
    if found := re.search(r"(?m)^# *metrics:", front_matter):
        remedy = "Settle any question in the comments, then uncomment `metrics` and those you want."
        line = front_matter.count("\n", 0, found.start()) + 1
        raise ProblemError(Problem("`metrics` is commented out.", remedy, file=file, line=line))
