"""Figure blocks: Beta densities, and the author's own matplotlib code."""

import posixpath
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Annotated, Literal

from markupsafe import Markup
from pydantic import BeforeValidator, Field

from generator.charts.registry import BetaChart
from generator.definition.quoting import quoting_sentences
from generator.definition.scalars import Choice, Many, Positive, Schema, Size, Text
from generator.definition.validation import validate
from generator.definition.yaml_text import read_yaml
from generator.drawing.scripts import ScriptFigure
from generator.model.limits import MAX_ARMS, MAX_SCRIPT_SECONDS
from generator.pages import urls
from generator.pages.markdown.markup import highlighted
from generator.pages.markdown.pieces import Piece, at_line
from generator.pages.markdown.plain_line import plain_line
from generator.pages.page import Page
from generator.pages.source import beta_source
from generator.problems import Key, Problem, ProblemError, Problems, amending, raise_any

_OPTION_LINES = re.compile(r"(?:[ \t]*\n)*(?:#\|.*\n)*")
_MOST_DRAWS = 10_000_000
_PLAIN_KEYS = ("alt", "source", "title")  # text that is not Markdown
_OWN_KEYS = {"beta": ("show", "title", "draws", "seed"), "script": ("inputs", "seconds")}


def _pair(value: object) -> tuple[object, object]:
    if isinstance(value, dict) and value.keys() == {"alpha", "beta"}:
        return value["alpha"], value["beta"]
    if isinstance(value, list) and len(value) == 2:
        return value[0], value[1]
    raise ValueError("a Beta has two parameters.", "Write them like [24, 36].")


def _named(value: object) -> object:
    """One curve needs no name."""
    if isinstance(value, list) or (isinstance(value, dict) and value.keys() == {"alpha", "beta"}):
        alpha, beta = _pair(value)
        return {f"Beta({alpha}, {beta})": value}
    return value


Parameters = Annotated[tuple[Positive, Positive], BeforeValidator(_pair)]


class FigureOptions(Schema):
    caption: Text | None = None
    alt: Text | None = None
    source: Text | None = None
    id: Text | None = None
    beta: Annotated[
        dict[Text, Parameters], Field(max_length=MAX_ARMS), BeforeValidator(_named)
    ] = {}
    show: Choice[Literal["densities", "difference", "histogram"]] = "densities"
    title: Text | None = None
    draws: Annotated[Size, Field(ge=100, le=_MOST_DRAWS)] = 100_000
    seed: Annotated[int, Field(ge=0, lt=2**63)] = 0
    script: Text | None = None
    inputs: Many[Text] = ()
    seconds: Annotated[Positive, Field(le=MAX_SCRIPT_SECONDS)] = 60


class FigureBlock:
    """A ```figure fence of options, or a ```python figure fence with its options on #| lines."""

    def __init__(self, piece: Piece, value: Callable[[Piece], str]) -> None:
        self.code: str | None = None
        settings = piece.text
        if piece.info.lower().split() != ["figure"]:
            settings = _OPTION_LINES.findall(piece.text)[0]
            self.code = piece.text[len(settings) :]
            settings = re.sub(r"(?m)^#\| ?", "", settings)
        self.code_line = piece.line + 1 + settings.count("\n")
        settings = quoting_sentences(settings, ("caption", *_PLAIN_KEYS), piece.line + 1)
        values, self.lines = read_yaml(settings, piece.line + 1)
        self.lines[()] = piece.line
        for key in _PLAIN_KEYS:
            if isinstance(values.get(key), str):
                values[key] = plain_line(values[key], self.line((key,)), value)
        with amending(lambda problem: replace(problem, line=self.line(problem.key), key=())):
            self.options = validate(FigureOptions, values)
        raise_any(self._conflicts())

    def render(self, page: Page, number: int, caption: Markup) -> Markup:
        options, alt = self.options, self.options.alt
        id = urls.slug(options.id or "") or f"figure-{number}"
        with page.crediting(options.source or page.source):
            request, code = self._request(page)
            shown = highlighted(code, "python")
            with amending(lambda problem: self._placed(page, problem)):
                return page.figure(id, request, caption=caption, code=shown, wide=True, alt=alt)

    def _request(self, page: Page) -> tuple[BetaChart | ScriptFigure, str]:
        """What to draw, and the Python that draws it."""
        options = self.options
        if options.beta:
            beta = BetaChart(options.beta, options.show, options.title, options.draws, options.seed)
            return beta, beta_source(beta, page.style(wide=True))
        code = self._script(page)
        return ScriptFigure(code, self._inputs(page), options.seconds), code

    def line(self, key: Key) -> int:
        while key not in self.lines:
            key = key[:-1]
        return self.lines[key]

    def _problem(self, key: Key, cause: str, remedy: str) -> Problem:
        return Problem(cause, remedy, line=self.line(key))

    def _conflicts(self) -> list[Problem]:
        options = self.options
        if sum(map(bool, (options.beta, options.script, self.code and self.code.strip()))) != 1:
            remedy = "Give `beta:` or `script:` in a ```figure block, or code in ```python figure."
            return [self._problem((), "A figure needs exactly one thing to draw.", remedy)]
        other = "script" if options.beta else "beta"
        found = [
            self._problem((key,), f"'{key}' applies only to a {other} figure.", "Remove it.")
            for key in _OWN_KEYS[other]
            if key in options.model_fields_set
        ]
        if options.beta and options.show != "densities" and len(options.beta) != 2:
            cause = f"A {options.show} compares two curves, not {len(options.beta)}."
            found.append(self._problem(("show",), cause, "Give the control, then the treatment."))
        return found

    def _script(self, page: Page) -> str:
        if self.options.script is None:
            return self.code or ""
        key = ("script",)
        try:
            text = self._read(page, self.options.script, key).decode("utf-8-sig")
        except UnicodeDecodeError:
            cause = f"'{self.options.script}' is not UTF-8 text."
            raise ProblemError(self._problem(key, cause, "Save it as UTF-8.")) from None
        return re.sub(r"\r\n?", "\n", text)

    def _inputs(self, page: Page) -> dict[str, bytes]:
        """Reads the script's input files, naming each from the page and from the script."""
        declared: dict[str, bytes] = {}
        problems = Problems()
        for index, path in enumerate(self.options.inputs):
            with problems.gathering():
                name = self._found(page, posixpath.normpath(path.replace("\\", "/")))
                declared[name] = self._read(page, name, ("inputs", index))
        problems.raise_any()
        beside = posixpath.dirname(page.project_path(self.options.script or "inline"))
        return {
            posixpath.relpath(f"/{page.project_path(name)}", f"/{beside}"): content
            for name, content in declared.items()
        } | declared

    def _found(self, page: Page, name: str) -> str:
        """Looks for an input beside the page, then beside the script; gives its path."""
        beside = posixpath.join(posixpath.dirname(self.options.script or ""), name)
        for path in (name, posixpath.normpath(beside)):
            with suppress(ProblemError):
                page.site_view.read(page.project_path(path))
                return path
        return name

    def _read(self, page: Page, path: str, key: Key) -> bytes:
        with at_line(self.line(key)):
            return page.site_view.read(page.project_path(path))

    def _placed(self, page: Page, problem: Problem) -> Problem:
        """Turns a line number within a script into a place in the author's files."""
        if problem.file:
            return problem
        if script := self.options.script:
            place = page.project_path(script) + (f":{problem.line}" if problem.line else "")
            return self._problem(("script",), f"{place}: {problem.cause}", problem.remedy)
        if self.code and problem.line:
            return replace(problem, line=self.code_line + problem.line - 1)
        return problem
