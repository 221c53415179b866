"""Lists and tables as people type them on GitHub, put the way that Python-Markdown needs them.

It wants four spaces for each level of nesting, and a blank line above a list or a table.
"""

import re

_ITEM = re.compile(r"(?:[-+*]|(?P<number>\d{1,9})[.)]) +(?=\S)")
_RULE = re.compile(r"([-*])(?: *\1){2,} *")
_RAW = re.compile(r"(^<(?:pre|script|style)\b.*?</(?:pre|script|style)>)", re.DOTALL | re.MULTILINE)
_TABLE_RULE = re.compile(r"[ >]*(?=.*\|)\|? *:?-+:? *(?:\| *:?-+:? *)*\|? *")
_MARGIN = re.compile(r"[ >]*")
_LEVEL = 4


def regular_lists(text: str) -> str:
    parts = _RAW.split(text)  # every second one is raw HTML, in which a dash starts no list
    return "".join(part if index % 2 else _regular(part) for index, part in enumerate(parts))


def _regular(text: str) -> str:
    lines: list[str] = []
    open_items: list[int] = []  # the column at which each enclosing item's text starts
    previous = ""
    item_above = False  # the paragraph above is an item's first
    typed = text.expandtabs(_LEVEL).split("\n")
    for line, following in zip(typed, [*typed[1:], ""], strict=True):
        content = line.lstrip(" ")
        indent = len(line) - len(content)
        is_header = "|" in line and _TABLE_RULE.fullmatch(following) and not _ITEM.match(content)
        if is_header and previous and (open_items or indent < _LEVEL):
            lines.append(_MARGIN.findall(line)[0].rstrip())
            previous = ""
        item = None if _RULE.fullmatch(content) else _ITEM.match(content)
        if item and previous and not open_items and item["number"] not in (None, "1"):
            item = None  # a wrapped sentence that happens to go on with "2026. Then"
        if content and (item or not previous):
            open_items = [column for column in open_items if indent >= column]
            extra = indent - (open_items[-1] if open_items else 0)
            if item and extra < _LEVEL:
                if previous and not item_above:
                    lines.append("")
                marker = f"{item['number']}. " if item["number"] else item[0]
                line = " " * (_LEVEL * len(open_items)) + marker + content[item.end() :]
                open_items.append(indent + 2)  # enough to nest, even under "1."
                item_above = True
            elif not previous:
                item_above = False
                if open_items:
                    line = " " * (_LEVEL * (len(open_items) + (extra >= _LEVEL))) + content
        elif content and open_items and indent >= open_items[-1]:
            line = " " * (_LEVEL * (len(open_items) - item_above)) + content
        lines.append(line)
        previous = content
    return "\n".join(lines)
