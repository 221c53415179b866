"""What a column's name suggests, where reading, the guards and `propose` all need to know."""

import re
import unicodedata

FREQUENCY = re.compile("^(count|counts|freq|frequency|n|cases|anzahl)$")  # in `words_of` a name
_BREAKS = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z])|(?<=\d)(?=\D)|(?<=\D)(?=\d)")
_GROUPS = "account|household|store|shop|branch|school|clinic|site|outlet|company|org|team|cluster"
_UNITS = (
    "user|visitor|customer|client|member|player|subscriber|patient|student|cookie|session|device"
    f"|participant|subject|unit|{_GROUPS}"
)
_GROUP_LIKE = re.compile(rf"(?i)(.*[\W_])?({_GROUPS})[\W_]?(id|key|no|number|code|name|#)?")
_ID_LIKE = re.compile(
    rf"(?i:.*(^|[\W_])(u?id|[gu]uid)|({_UNITS})[\W_]?(id|key|no|number|code|name|#)?|e-?mail)"
    r"|.*[a-z](Id|ID)"
)


def words_of(name: str) -> str:
    """'isConverted_7d' as 'is converted 7 d', without accents."""
    bare = "".join(c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
    return " ".join(_BREAKS.sub(" ", bare).lower().split())


def looks_like_id(name: str) -> bool:
    return _ID_LIKE.fullmatch(name) is not None


def looks_like_group(name: str) -> bool:
    return _GROUP_LIKE.fullmatch(name) is not None
