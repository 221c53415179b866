"""MathML as one line of plain text, for summaries, contents, titles, cards and search."""

import html
import re
import unicodedata
from xml.etree.ElementTree import Element, fromstring

_MATHS = re.compile(r"<math\b.*?</math>", re.DOTALL)
_RAISED = dict(zip("0123456789+−n′″‴∗*∘†", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁿ′″‴**°†", strict=True))
_LOWERED = dict(zip("0123456789", "₀₁₂₃₄₅₆₇₈₉", strict=True))
_ACCENTS = dict(
    zip("ˆ^¯‾\u0332˜~˙¨ˇ˘´`→", "\u0302\u0302\u0304\u0304\u0304\u0303\u0303\u0307\u0308"
        "\u030c\u0306\u0301\u0300\u20d7", strict=True)
)  # fmt: skip
_WIDE_ACCENTS = {"\u0302": "hat", "\u0303": "tilde", "\u0304": "bar", "\u20d7": "vec"}
_SPACED = set("=≠<>≤≥≈∼≃≅≡∝≪≫≔∈∉⊂⊆∪∩→←↔⇒⇐⇔⟹⟺↦∣+−±∓×÷⋅")
_SIGNS = set("+−±∓")
_FUNCTION = "\u2061"  # MathML's mark between a function's name and its argument
_INVISIBLE = re.compile("[\u200b\u2062-\u2064\ufe00-\ufe0f]")
_ONE_TERM = re.compile(r"[\d.,]+%?|[^\W\d_][\u0300-\u036f]*(?:_\w|[⁰¹²³⁴-₉′])*|\S|\([^()]*\)")


def spelling_out(text: str) -> str:
    """HTML with each formula as text: "1/2 of 10⁶", where its bare symbols read "12 of 106"."""
    return _MATHS.sub(lambda formula: html.escape(_spelt(formula[0]), quote=False), text)


def _spelt(mathml: str) -> str:
    try:
        line = _linear(fromstring(mathml.replace("&ApplyFunction;", _FUNCTION)))
    except SyntaxError:  # an author's own, which need not be XML
        return html.unescape(re.sub(r"<[^>]*>", " ", mathml))
    line = re.sub(rf"\s*{_FUNCTION}\s*(?=[(\[])", "", line).replace(_FUNCTION, " ")
    return re.sub(r"(?<=[(\[]) | (?=[)\],;])", "", " ".join(line.split()))


def _linear(element: Element) -> str:
    parts = [_linear(child) for child in element]
    match element.tag, parts:
        case "mi" | "mn" | "mo" | "mtext", _:
            symbols = _INVISIBLE.sub("", "".join(element.itertext()))
            # Bold and script letters are characters of their own, which few fonts have.
            return re.sub("[\U0001d400-\U0001d7ff]", _unstyled, symbols)
        case "mspace", _:
            return " " if "width" in element.attrib else ""
        case "mphantom" | "annotation", _:
            return ""
        case "mfrac", [above, below] if element.get("linethickness", "1").startswith("0"):
            return f"{above} choose {below}"
        case "mfrac", [above, below]:
            return f"{_grouped(above)}/{_grouped(below)}"
        case "msqrt", _:
            return f"√{_grouped(_row(element, parts))}"
        case "mroot", [base, index]:
            return f"{_grouped(base)}^(1/{_grouped(index)})"
        case "mover", [base, mark] if mark in _ACCENTS or unicodedata.combining(mark[:1] or " "):
            accent = _ACCENTS.get(mark, mark)
            return base + accent if len(base) == 1 else f"{_WIDE_ACCENTS.get(accent, '')}({base})"
        case "munder" | "mover", [base, _] if {"accent", "accentunder"} & element.attrib.keys():
            return base
        case "msub" | "munder", [base, below]:
            return base + _script(below, _LOWERED, "_")
        case "msup" | "mover", [base, above]:
            base = _grouped(base) if element[0].tag in ("mfrac", "msqrt") else base
            return base + _script(above, _RAISED, "^")
        case "msubsup" | "munderover", [base, below, above]:
            scripts = _script(below, _LOWERED, "_"), _script(above, _RAISED, "^")
            # χ²_k, since χ_k² would square the k.
            is_raised_first = scripts[0].startswith("_") and not scripts[1].startswith("^")
            return base + "".join(reversed(scripts) if is_raised_first else scripts)
        case "mtable", _:
            return "; ".join(filter(None, parts))
        case "mtr", _:
            return " ".join(parts).strip()
    return _row(element, parts)


def _row(element: Element, parts: list[str]) -> str:
    """Spaces operators, and brackets what would otherwise run into its neighbour."""
    line = ""
    for at, (child, part) in enumerate(zip(element, parts, strict=True)):
        after = "".join(parts[at + 1 :]).lstrip()[:1]
        is_followed = after not in _SPACED and after not in ")],;.}" + _FUNCTION
        if child.tag == "mo" and part in _SPACED:
            before = line.rstrip()[-1:]
            is_sign = part in _SIGNS and (before in _SPACED or before in "([{,")
            part = part if is_sign else f" {part} "
        elif (
            child.tag == "mo"
            and part in ",;"
            and not re.match(r"\d{3}\b", "".join(parts[at + 1 :]))
        ):
            part += " "
        elif child.tag == "mfrac" and len(parts) > 1 and "linethickness" not in child.attrib:
            is_joined = is_followed or line[-1:].isalnum() or line.endswith("/")
            part = f"({part})" if is_joined else part
        elif child.tag == "msqrt" or (child.tag != "mtext" and re.search(r"[_^]", part)):
            part += " " * (is_followed and after not in "(/")
        line += part
    return line


def _script(text: str, letters: dict[str, str], mark: str) -> str:
    text = re.sub(r" (?=\W)|(?<=\W) ", "", text).strip()
    if all(letter in letters for letter in text):
        return "".join(letters[letter] for letter in text)
    is_bare = re.fullmatch(r"[\d.]+|." if mark == "^" else r"[^\W_]+|.", text)
    return mark + (text if is_bare else f"({text})")


def _grouped(text: str) -> str:
    text = text.strip()
    return text if _ONE_TERM.fullmatch(text) else f"({text})"


def _unstyled(letter: re.Match[str]) -> str:
    return unicodedata.normalize("NFKC", letter[0])
