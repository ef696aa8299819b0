"""A customer's own words: a cell without its replies, quotations, tags, headings and markup."""

import html
import re
from collections.abc import Callable, Sequence
from functools import cache
from itertools import pairwise

from baobian.tables.platform_wording import ForeignRule, foreign_rules, pattern
from baobian.text.joining import join_columns
from baobian.text.placeholders import is_placeholder

_ENTITY = re.compile(r"&(?:amp;)*(?:[a-zA-Z]{2,8}|#\d{1,7}|#[xX][0-9a-fA-F]{1,6});")
_LONGEST_FILLER = 64
_LONGEST_NAME = 10  # in Chinese characters
_HAN = re.compile("[\u3400-\u9fff]")

_Gap = str | Callable[[re.Match[str]], str]


def own_words(columns: Sequence[Sequence[str]]) -> list[str]:
    """Return what the customer wrote in each row, with a line for each part that says something.

    Args:
        columns: The cells of one or more columns, such as a title, a comment and a follow-up.

    >>> own_words([["打不开", "太坑", ""], ["闪退<br>开发者回复：感谢支持", "如题", "暂无"]])
    ['打不开\\n闪退', '太坑', '']
    """
    parts = [_own_cells(cells) for cells in columns]
    for earlier, later in pairwise(parts):
        # A shop that demands a title often gets the comment's first words.
        earlier[:] = ["" if b.startswith(a) else a for a, b in zip(earlier, later, strict=True)]
    return join_columns(parts)


def blank_foreign(text: str) -> str:
    """Return `text` with spaces in place of its foreign parts, so that positions stay valid.

    >>> blank_foreign("口感味道：太咸//@小王:好吃")
    '     太咸        '
    """
    if not _signs().search(text):
        return text
    text = _ENTITY.sub(lambda found: _unescaped(found).ljust(len(found[0])), text)
    return _replace_foreign(text, lambda rule: _spaces)


def holds_reply(text: str) -> bool:
    """Whether the shop or the developer has answered within the cell."""
    rules = [rule for rule in foreign_rules() if rule.kind == "reply"]
    return any(rule.applies_to(text) and rule.pattern.search(text) for rule in rules)


def says_nothing(text: str) -> bool:
    """Whether a text is only a non-answer, a notice of deletion, or the names of friends.

    >>> [says_nothing(text) for text in ("(跳过)", "本楼已被删除", "@晚风 @阿岚", "没有发货")]
    [True, True, True, False]
    """
    if text.lstrip().startswith(("@", "＠")):
        return _only_mentions(text)
    return len(text) <= _LONGEST_FILLER and bool(pattern("filler", "words").fullmatch(text))


def _own_cells(cells: Sequence[str]) -> list[str]:
    signs = _signs().search
    texts = [_cut_foreign(cell) if signs(cell) else cell for cell in cells]
    silent = [row for row, text in enumerate(texts) if says_nothing(text)]
    # The filler that a model knows by itself stays, so that it gets the status `placeholder`.
    for row, known in zip(silent, is_placeholder(texts[row] for row in silent), strict=True):
        if not known:
            texts[row] = ""
    return texts


def _cut_foreign(cell: str) -> str:
    text = _ENTITY.sub(_unescaped, cell) if "&" in cell else cell
    cut = _replace_foreign(text, lambda rule: "" if rule.kind == "emphasis" else "\n")
    return text if cut == text else "\n".join(filter(None, map(str.strip, cut.split("\n"))))


def _replace_foreign(text: str, gap: Callable[[ForeignRule], _Gap]) -> str:
    for rule in foreign_rules():
        if rule.applies_to(text):
            text = rule.pattern.sub(gap(rule), text)
    return text


def _spaces(found: re.Match[str]) -> str:
    return " " * len(found[0])


def _unescaped(entity: re.Match[str]) -> str:
    """Read an entity, even one that was escaped twice, as in &amp;hellip;."""
    return html.unescape("&" + entity[0][1:].replace("amp;", "", entity[0].count(";") - 1))


@cache
def _signs() -> re.Pattern[str]:
    return re.compile("|".join(["&", *(rule.signs.pattern for rule in foreign_rules())]))


def _only_mentions(text: str) -> bool:
    return bool(
        pattern("filler", "mentions").fullmatch(text)
        and all(len(_HAN.findall(name)) <= _LONGEST_NAME for name in re.split("[@＠]", text))
        and not pattern("complaint", "words").search(text)
    )
