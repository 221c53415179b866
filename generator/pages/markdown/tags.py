"""Live tags: `{{ lift }}`, `{{ cookie-cats: chart lifts metric=retention_1 }}` and the like."""

import re
from collections.abc import Callable

from markupsafe import Markup

from generator.definition.schema import Experiment
from generator.model.collection import Overview
from generator.model.frozen import Frozen
from generator.model.planned import PlannedTest
from generator.model.reports import Report
from generator.names import find, nearest, suggest
from generator.pages import report_blocks as blocks
from generator.pages.markdown.markup import keeping_signs
from generator.pages.markdown.pieces import BLOCK_TAGS, Piece
from generator.pages.outline import INDEXES
from generator.pages.page import Page
from generator.pages.report_parts import SECTIONS
from generator.problems import Problem, ProblemError, raise_any
from generator.text.values import NAMES, chosen, value

_SLUG = re.compile(r"([^\s:=\"']+):\s*")
# A quotation mark closes a value only before another option or the end, so a caption may hold some.
_END = r"(?=\s+\w+\s*=|\s*$)"
_WORD = re.compile(
    rf"""\s*(?:(\w+)\s*=\s*)?(?:"(.*?)"{_END}|'(.*?)'{_END}|“(.*?)”{_END}|([^\s"'“=]+))""",
    re.DOTALL,
)
_AS_TEXT = "To show braces as text, put them in `backticks` or write \\{{."
_REPORT_STYLES = "static/report.css"
_OPTIONS = {
    "chart": ("metric", "segment", "caption"),
    "table": ("metric",),
    "section": (),
    "verdict": (),
}


class Tag(Frozen, frozen=True):
    slug: str | None
    name: str
    subject: str | None  # which chart, table or section
    options: dict[str, str]


def parse_tag(text: str) -> Tag:
    named = _SLUG.match(text)
    at = named.end() if named else 0
    words, options = [], {}
    while word := _WORD.match(text, at):
        given = " ".join(next(part for part in word.groups()[1:] if part is not None).split())
        given = given.replace('\\"', '"')
        if word[1]:
            options[word[1].lower()] = given
        else:
            words.append(given)
        at = word.end()
    takes_subject = bool(words) and words[0].lower() in ("chart", "section", "table")
    if at < len(text) or not 1 <= len(words) <= 1 + takes_subject:
        remedy = f'Write it like {{{{ my-test: lift arm="New page" }}}}. {_AS_TEXT}'
        raise _refusal(f"The tag {{{{ {text[:60]} }}}} cannot be read.", remedy)
    subject = words[1] if len(words) > 1 else None
    return Tag(named[1] if named else None, words[0].lower(), subject, options)


class LiveTags:
    """The live tags of one page. `experiment` is its own slug, if it is one."""

    def __init__(self, page: Page, experiment: str | None) -> None:
        self.page = page
        self.experiment = experiment
        self.placed: set[str] = set()
        self.quoted: dict[str, int] = {}  # each experiment's slug, with the first line to quote it

    def render(self, piece: Piece, inline: Callable[[str, int], Markup]) -> Markup:
        """Gives the value or block that a tag asks for. `inline` renders a caption's Markdown."""
        tag = parse_tag(piece.text)
        _check(tag, piece.alone)
        slug = _slug(tag, self.experiment)
        analysis = self.page.site_view.analysis(slug)
        self.quoted.setdefault(slug, piece.line)
        caption = inline(tag.options.get("caption", ""), piece.line)
        if not piece.alone:
            return keeping_signs(Markup.escape(_value(tag, analysis)))
        design = self.page.site_view.design(slug)
        assert isinstance(design, Experiment)
        # Another experiment's chart keeps that experiment's credit.
        with self.page.crediting(design.source or self.page.theme.site.source or ""):
            if isinstance(analysis, Overview):
                return self._of_collection(tag, analysis, caption)
            if not isinstance(analysis, PlannedTest):
                return self._of_report(tag, slug, design, analysis, caption)
            if tag.name == "verdict":
                return Markup('<p class="panel">{}</p>').format(analysis.verdict.text)
            if (tag.name, tag.subject) != ("chart", "power") or not analysis.power_curve:
                raise _not_of_plan(tag)
            from generator.pages.planned import power_chart  # which few builds need

            return power_chart(self.page, design, analysis, caption, wide=True)

    def _of_report(
        self, tag: Tag, slug: str, design: Experiment, report: Report, caption: Markup
    ) -> Markup:
        page, metric = self.page, tag.options.get("metric")
        if tag.name == "chart":
            name, segment = tag.subject or "lifts", tag.options.get("segment")
            return blocks.render_chart(
                page, design, report, name, metric, segment, caption, wide=True
            )
        if slug != self.experiment:
            page.stylesheets.add(_REPORT_STYLES)
        if tag.name == "table":
            return blocks.render_table(page, report, tag.subject, metric)
        if tag.name == "verdict":
            # The address of an unlisted report is the author's to give away.
            is_linked = slug != self.experiment and not design.unlisted
            link = f"{INDEXES['experiment'].url}{slug}/" if is_linked else None
            return blocks.render_verdict(page, report, link)
        if slug != self.experiment:
            remedy = "Quote its verdict, a table or a chart instead."
            raise _refusal("A report's section can be placed only in that report.", remedy)
        name = chosen(tag.subject or "", SECTIONS, "section")
        if name in self.placed:
            raise _refusal(f"The section '{name}' is placed twice.", "Keep one of them.")
        self.placed.add(name)
        return blocks.render_section(page, name, design, report)

    def _of_collection(self, tag: Tag, overview: Overview, caption: Markup) -> Markup:
        if tag.name == "verdict":
            return Markup('<p class="panel">{}</p>').format(overview.text)
        if tag.name != "chart":
            raise _not_of_collection(tag)
        from generator.charts.overview import overview_charts
        from generator.pages.collection.overview import render_chart

        name = chosen(tag.subject or "verdicts", overview_charts(overview), "chart")
        return render_chart(self.page, overview, name, caption)


def title_value(
    analysis: Callable[[str], Report | PlannedTest | Overview], experiment: str | None, piece: Piece
) -> str:
    """The value of a tag in a title. One like no value of ours is text: "Hi {{ customer }}"."""
    if not (_SLUG.match(piece.text) or nearest(piece.text.split()[0], (*BLOCK_TAGS, *NAMES))):
        return piece.typed
    tag = parse_tag(piece.text)
    _check(tag, alone=False)
    return _value(tag, analysis(_slug(tag, experiment)))


def _slug(tag: Tag, experiment: str | None) -> str:
    if slug := tag.slug or experiment:
        return slug
    remedy = f"Put its file's name first: {{{{ my-test: {tag.name} }}}}. {_AS_TEXT}"
    raise _refusal("This tag does not say which experiment it is about.", remedy)


def _check(tag: Tag, alone: bool) -> None:
    known = (*BLOCK_TAGS, *NAMES)
    if not find(tag.name.replace("-", "_"), known):
        slug, _, name = tag.name.rpartition(".")
        meant = f"Write {{{{ {slug}: {name} }}}}." if name in known else suggest(tag.name, known)
        remedy = f"{meant} {_AS_TEXT}"
        raise _refusal(f"There is no value or block '{tag.name}'.", remedy)
    if tag.name in BLOCK_TAGS and tag.name not in NAMES and not alone:
        raise _refusal(f"A {tag.name} cannot stand within a line.", "Give it a line of its own.")
    allowed = _OPTIONS.get(tag.name, ("metric", "arm"))
    raise_any(
        Problem(f"'{tag.name}' has no option '{option}'.", suggest(option, allowed))
        for option in tag.options
        if option not in allowed
    )


def _value(tag: Tag, analysis: Report | PlannedTest | Overview) -> str:
    if isinstance(analysis, PlannedTest):
        if tag.name != "verdict":
            raise _not_of_plan(tag)
        return analysis.verdict.text
    if isinstance(analysis, Report):
        return value(analysis.result, tag.name, tag.options.get("metric"), tag.options.get("arm"))
    if tag.name != "verdict":
        raise _not_of_collection(tag)
    return analysis.text


def _not_of_plan(tag: Tag) -> ProblemError:
    cause = f"This test is only planned, so it has no such {tag.name} yet."
    return _refusal(cause, "Quote its verdict or, if it has a `plan`, its power chart.")


def _not_of_collection(tag: Tag) -> ProblemError:
    cause = f"This is a collection of tests, which has no one '{tag.name}'."
    return _refusal(cause, "Quote its verdict or one of its charts.")


def _refusal(cause: str, remedy: str) -> ProblemError:
    return ProblemError(Problem(cause, remedy))
