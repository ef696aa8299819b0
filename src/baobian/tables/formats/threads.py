"""Comments that JSON nests: replies inside a comment, or comments inside their product."""

import logging
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain
from typing import Any

from baobian.tables.detect import names
from baobian.tables.parsing.cells import is_wording

log = logging.getLogger(__name__)

Record = dict[str, Any]

_COMMENTS = re.compile("(?:comments?|reviews?|评[论价]|留言)(?:list|列表)?")
_REPLIES = re.compile(
    "(?:sub|child|reply|子|二级)?(?:repl(?:y|ies)|comments?|回复|评论)(?:list|列表)?|children|楼中楼"
)


class Threads:
    """Gives each nested comment a row, and notes in `unread` each list that it leaves alone."""

    def __init__(self, file_name: str, unread: list[str]) -> None:
        self.file_name = file_name
        self.unread = unread

    def unfold(self, records: list[Record]) -> list[list[Record]]:
        """Return the rows of each record.

        >>> Threads("a.json", []).unfold([{"text": "太慢了", "replies": [{"text": "我的也是"}]}])
        [[{'text': '太慢了', 'replies': []}, {'text': '我的也是', 'thread_level': 2}]]
        """
        groups = list(map(_listed_comments, records))
        has_products = any(groups)
        for record, comments in zip(records, groups, strict=True):
            if not has_products or text_keys(record):
                comments.append(record)
        return [[row for one in comments for row in self._thread(one, 2)] for comments in groups]

    def _thread(self, comment: Record, reply_level: int) -> Iterator[Record]:
        lists = {
            key: replies
            for key in comment
            if nests_comments(key) and (replies := self._replies(comment, key))
        }
        yield comment | {key: [] for key in lists}
        for reply in chain.from_iterable(lists.values()):
            groups = {key: value for key, value in comment.items() if _has(key, "group")}
            placed = _with(reply, groups | {"thread_level": reply_level})
            yield from self._thread(placed, reply_level + 1)

    def _replies(self, comment: Record, key: str) -> list[Record]:
        value, own = comment[key], text_keys(comment)
        replies = _as_records(value, next(iter(own), "text"))
        # What answers a rated review, and has no rating, is the shop's or the developer's word.
        is_answer = _is_rated(comment) and not any(map(_is_rated, replies))
        if not is_answer and any(name in own for reply in replies for name in text_keys(reply)):
            return replies
        is_wrapper = isinstance(value, dict) and key not in own
        has_more = replies or (is_wrapper and any(_as_records(part) for part in value.values()))
        if has_more and key not in self.unread:
            self.unread.append(key)
            log.warning(
                "The replies under %r in %s were not read: they are unlike the comments that "
                "they answer, and may be the shop's.",
                key,
                self.file_name,
            )
        return []


@lru_cache(maxsize=4096)
def nests_comments(key: str) -> bool:
    return any(form.fullmatch(names.plain(key)) for form in (_COMMENTS, _REPLIES))


def text_keys(record: Record) -> list[str]:
    """Return the keys that hold a comment, perhaps further in, as Bilibili's content.message."""
    return [
        key
        for key, value in record.items()
        if (isinstance(value, str) or (isinstance(value, dict) and text_keys(value)))
        and _has(key, "text")
        and not _has(key, "other")
    ]


def is_product(record: Record) -> bool:
    """Whether a record names a product, a shop or the like, and lists the comments on it."""
    return bool(_listed_comments(record)) and any(_has(key, "group") for key in record)


def _listed_comments(product: Record) -> list[Record]:
    """Return the comments on what is not one itself, with its fields but its date and score."""
    if text_keys(product):
        return []
    lists = [key for key in product if nests_comments(key) and _COMMENTS.match(names.plain(key))]
    comments = [item for key in lists for item in _as_records(product[key]) if text_keys(item)]
    fields = {
        key: value
        for key, value in product.items()
        if not isinstance(value, dict | list) and not _has(key, "date", "rating")
    }
    return [_with(comment, fields) for comment in comments]


def _as_records(value: Any, text: str = "text") -> list[Record]:
    if not isinstance(value, list):
        return []
    items = [{text: item} if isinstance(item, str) and is_wording(item) else item for item in value]
    return [item for item in items if isinstance(item, dict)]


def _with(record: Record, defaults: Record) -> Record:
    return record | {key: value for key, value in defaults.items() if key not in record}


def _is_rated(record: Record) -> bool:
    return any(names.rank(key, "rating") == 0 for key in record)


def _has(key: str, *roles: str) -> bool:
    return any(names.rank(key, role) is not None for role in roles)
