"""Finds and rewrites the addresses in HTML and CSS: links, images, scripts, fonts and the like."""

import html
import re
from collections.abc import Callable

ELEMENT = re.compile(
    r"<(a|audio|embed|iframe|img|link|meta|object|script|source|track|video)\s"
    r"""(?:"[^"]*"|'[^']*'|[^'">])*>""",
    re.IGNORECASE,
)
_ATTRIBUTE = re.compile(r"""(\s*)([^\s=<>]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))""")
_CANDIDATE = re.compile(r"(^|,\s*)([^\s,]+)")  # one address of a srcset
_IN_CSS = re.compile(r"""(url\(\s*["']?|@import\s*["'])([^"')]*[^"')\s])""")


def rewrite_addresses(text: str, change: Callable[[str], str | None]) -> str:
    """Replaces each address with `change(address)`, or drops its attribute where that is None."""

    def attribute(match: re.Match[str]) -> str:
        name, value = match[2].lower(), html.unescape(match[3] or match[4] or match[5] or "")
        if name not in ("href", "src", "srcset", "poster", "data"):
            return match[0]
        if name == "srcset" and "data:" not in value:
            new: str | None = _CANDIDATE.sub(lambda m: m[1] + (change(m[2]) or m[2]), value.strip())
        else:
            new = change(value.strip())
        if new == value:
            return match[0]
        return "" if new is None else f'{match[1]}{name}="{html.escape(new)}"'

    return ELEMENT.sub(lambda element: _ATTRIBUTE.sub(attribute, element[0]), text)


def rewrite_css_addresses(sheet: str, change: Callable[[str], str]) -> str:
    return _IN_CSS.sub(lambda match: match[1] + change(match[2]), sheet)
