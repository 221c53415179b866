"""Line breaks that a browser would make, and that would change what a figure says."""

import re

from markupsafe import Markup

_SIGNED_MONEY = re.compile(r"[+−][$£¥\u20a0-\u20c0][\d,.]*\d")
_TAG_OR_SOURCE = re.compile(r"(<pre.*?</pre>|<[^>]*>)", re.DOTALL)


def keeping_signs(markup: Markup) -> Markup:
    """A break after the sign of "−£4" would turn a loss into a gain."""
    if not _SIGNED_MONEY.search(markup):
        return markup
    pieces = _TAG_OR_SOURCE.split(str(markup))
    pieces[::2] = (_SIGNED_MONEY.sub(r'<span class="whole">\g<0></span>', p) for p in pieces[::2])
    return Markup("".join(pieces))
