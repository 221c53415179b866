"""A page's prose, from Markdown to finished HTML."""

import html
import re
from collections.abc import Iterator
from functools import partial

from markupsafe import Markup
from msgspec.structs import replace

from generator.model.frozen import Frozen
from generator.model.site import Reference
from generator.pages.markdown.headings import ContentsEntry, anchor_headings
from generator.pages.markdown.links import LinkResolver
from generator.pages.markdown.markup import highlighted, markdown_html
from generator.pages.markdown.maths import Formulas
from generator.pages.markdown.maths_text import spelling_out
from generator.pages.markdown.pieces import MARKER, Piece, as_typed, at_line, lift
from generator.pages.markdown.tags import LiveTags, parse_tag, title_value
from generator.pages.page import Page
from generator.pages.report_parts import SECTIONS
from generator.problems import Problem, ProblemError, Problems

_LONGEST_UNBROKEN = 20  # symbols
_MATHS_STYLES = "static/maths.css"
_FOOTNOTE = re.compile(r"\[\^[^\]\s]+\]")
_CODE = re.compile(r"<code>.*?</code>", re.DOTALL)
_NOT_PROSE = re.compile(r"<(code|pre|script|style)\b.*?</\1>|<[^>]*>", re.DOTALL)
_LONE_IMAGE = re.compile(r"<p>(<img [^>]*>)</p>")
_BLOCK_START = re.compile(r"^(\d+(?=[.)] )|(?=[-+*] |[#>]))")
_TITLE = re.compile(r' title="([^"]*)"')
_TABLE = re.compile(r"<table\b.*?</table>", re.DOTALL)
_ONE = MARKER.pattern
# A marker as a paragraph, in running text, or within an element's attributes.
_MARKED = re.compile(rf"<p>\s*{_ONE}\s*</p>|{_ONE}|<[A-Za-z][^<>]*{_ONE}[^<>]*>")
# Browsers would break the line between a formula and its comma.
_PUNCTUATED_MATHS = re.compile(r"\(?<math>(?:(?!</math>).)*</math>[,.;:!?)]+")
_WHOLE = re.compile('<span class="whole">([^<]*)</span>')
_UNREAD = re.compile(
    r"<(script|style|sup|svg)\b.*?</\1>|</?(?:a|b|code|em|i|mark|span|strong)\b[^>]*>", re.DOTALL
)
_PARAGRAPH = re.compile(r"<p>(.*?)</p>", re.DOTALL)


class Prose(Frozen, frozen=True):
    html: Markup = Markup()
    text: str = ""  # the words alone, without code blocks, tables of results or figures
    opening: str = ""  # the first paragraph's
    captions: str = ""  # with what each figure shows, and any verdicts that stand alone
    headings: tuple[ContentsEntry, ...] = ()
    references: tuple[Reference, ...] = ()
    quoted: dict[str, int] = {}  # experiments' slugs, each with a line
    placed: frozenset[str] = frozenset()  # the report's sections that the author has put here
    image: tuple[str, str] | None = None  # the href and alt text of the first to stand alone


def render_prose(page: Page, body: str, first_line: int, experiment: str | None = None) -> Prose:
    """Renders a page's Markdown. `experiment` is the slug that a tag means when it names none."""
    if not body.strip():
        return Prose()
    writer = _ProseRenderer(page, LiveTags(page, experiment))
    marked, pieces = writer.convert(body, first_line)
    marked, headings = anchor_headings(marked, page, SECTIONS if experiment else ())
    image = _first_image(marked)
    marked = _LONE_IMAGE.sub(_captioned, marked)
    marked = _TABLE.sub(r'<div class="scroll" tabindex="0">\g<0></div>', marked)
    made = writer.make(pieces)
    writer.problems.raise_any()

    def inline(text: str) -> str:
        return MARKER.sub(lambda m: "" if pieces[int(m[1])].alone else made[int(m[1])], text)

    paragraphs = (_plain(inline(found[1])) for found in _PARAGRAPH.finditer(marked))
    return Prose(
        html=_filled(marked, pieces, made),
        text=_plain(inline(marked)),
        opening=next(filter(None, paragraphs), ""),
        captions=" ".join([*writer.captions, *(picture.alt for picture in page.pictures)]),
        quoted=writer.tags.quoted,
        headings=tuple(replace(each, text=_plain(inline(each.text))) for each in headings),
        references=tuple(writer.references),
        placed=frozenset(writer.tags.placed),
        image=image,
    )


class _ProseRenderer:
    def __init__(self, page: Page, tags: LiveTags) -> None:
        self.page = page
        self.tags = tags
        self.problems = Problems()
        self.references: list[Reference] = []
        self.captions: list[str] = []
        self.figures = 0
        self.formulas = Formulas()

    def convert(self, body: str, first_line: int) -> tuple[str, list[Piece]]:
        """Converts Markdown to HTML, with a marker where each piece is still to be filled in."""
        text, pieces = lift(body, first_line)
        with at_line(first_line):
            marked = markdown_html(text)
        links = LinkResolver(self.page, body, first_line, self.problems)
        # Only Markdown can tell an indented code block from the inside of a list.
        marked = _CODE.sub(lambda code: as_typed(code[0], pieces), marked)
        marked = links.rewrite(marked, pieces)
        self.references += links.references
        self.problems.add(*_undefined_footnotes(marked, body, first_line))
        left = set(map(int, MARKER.findall(marked)))
        blank = Piece("text", "", first_line, "")  # for those that were put back as typed
        return marked, [piece if at in left else blank for at, piece in enumerate(pieces)]

    def make(self, pieces: list[Piece]) -> list[Markup]:
        made = [Markup()] * len(pieces)
        for index, piece in enumerate(pieces):
            with self.problems.gathering(), at_line(piece.line):
                made[index] = self._make(piece)
        return made

    def _make(self, piece: Piece) -> Markup:
        match piece.kind:
            case "text":
                return Markup.escape(piece.text)
            case "tag":
                made = self.tags.render(piece, self._caption)
                if piece.alone and parse_tag(piece.text).name == "verdict":
                    self.captions.append(_plain(made))
                return made
            case "fence":
                return self._fence(piece)
            case _:
                return self._formula(piece)

    def _fence(self, piece: Piece) -> Markup:
        if not piece.closed:
            raise ProblemError(Problem("This block is never closed.", "End it with a line of ```."))
        words = re.findall(r"[\w#+-]+", piece.info.lower())
        if words in (["figure"], ["python", "figure"], ["py", "figure"]):
            self.figures += 1
            from generator.pages.markdown.figures import FigureBlock  # slow, and few pages need it

            block = FigureBlock(
                piece, partial(title_value, self.page.site_view.analysis, self.tags.experiment)
            )
            caption = self._caption(block.options.caption or "", block.line(("caption",)))
            return block.render(self.page, self.figures, caption)
        if words == ["math"]:
            return self._formula(piece)
        code = highlighted(piece.text, words[0] if words else "")
        return Markup('<pre tabindex="0"><code>{}</code></pre>').format(code)

    def _caption(self, text: str, line: int) -> Markup:
        if not text:
            return Markup()
        # A caption is one paragraph, even if it starts as a list, quotation or heading would.
        one_line = _BLOCK_START.sub(r"\1\\", " ".join(text.split()))
        marked, pieces = self.convert(one_line, line)
        filled = _filled(marked, pieces, self.make(pieces))
        self.captions.append(_plain(filled))
        return Markup(str(filled).removeprefix("<p>").removesuffix("</p>"))

    def _formula(self, piece: Piece) -> Markup:
        formula = self.formulas.mathml(piece.text, display=piece.kind != "maths")
        symbols = len(formula.striptags())
        if not symbols:  # it only defines commands
            return Markup()
        self.page.stylesheets.add(_MATHS_STYLES)
        if piece.kind == "maths":
            # MathML never wraps, so a long one must be able to scroll on a phone.
            boxed = Markup('<span class="long-formula scroll" tabindex="0">{}</span>')
            return boxed.format(formula) if symbols > _LONGEST_UNBROKEN else formula
        element = "div" if piece.alone else "span"
        return Markup('<{0} class="formula scroll" tabindex="0">{1}</{0}>').format(element, formula)


def _undefined_footnotes(marked: str, body: str, first_line: int) -> Iterator[Problem]:
    """Markdown leaves their marks as they were typed."""
    if "[^" not in marked:
        return
    for mark in dict.fromkeys(_FOOTNOTE.findall(_NOT_PROSE.sub("", marked))):
        if typed := re.search(rf"(?<![\\`]){re.escape(html.unescape(mark))}", body):
            remedy = (
                f"Add a line that starts `{typed[0]}: `; or, for plain text, write \\{typed[0]}."
            )
            line = first_line + body.count("\n", 0, typed.start())
            yield Problem(f"The footnote {typed[0]} has no text.", remedy, line=line)


def _filled(marked: str, pieces: list[Piece], made: list[Markup]) -> Markup:
    def fill(match: re.Match[str]) -> str:
        if match[3]:
            return MARKER.sub(lambda m: html.escape(_plain(made[int(m[1])])), match[0])
        index = int(match[1] or match[2])
        return f"<p>{made[index]}</p>" if match[1] and not pieces[index].alone else made[index]

    if not pieces:
        return Markup(marked)
    return Markup(
        _PUNCTUATED_MATHS.sub(r'<span class="whole">\g<0></span>', _MARKED.sub(fill, marked))
    )


def _captioned(paragraph: re.Match[str]) -> str:
    title = _TITLE.search(paragraph[1])
    caption = f"<figcaption>{title[1]}</figcaption>" if title else ""
    return f"<figure>{_TITLE.sub('', paragraph[1])}{caption}</figure>"


def _first_image(marked: str) -> tuple[str, str] | None:
    for image in _LONE_IMAGE.findall(marked):
        if own := re.search(r' src="(assets/[^"?#]+)', image):
            alt = re.search(r' alt="([^"]*)"', image)
            return own[1], html.unescape(MARKER.sub("", alt[1])) if alt else ""
    return None


def _plain(text: str) -> str:
    bare = re.sub(r"<[^>]*>", " ", _UNREAD.sub("", _WHOLE.sub(r"\1", spelling_out(text))))
    return " ".join(html.unescape(bare).split())
