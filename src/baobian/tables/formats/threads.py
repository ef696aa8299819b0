"""Comments that JSON nests: replies inside a comment, or comments inside their product."""

import logging
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain
from typing import Any

from baobian.tables.batch import Batch
from baobian.tables.detect import names
from baobian.tables.parsing.cells import as_list, is_wording

log = logging.getLogger(__name__)

Record = dict[str, Any]

_COMMENTS = re.compile(
    "(?:hot|top|all|user|热门|全部)?(?:comments?|reviews?|messages|pushes|评[论价]|留言|推文|[回跟]帖|消息)"
    "(?:list|列表)?"
)
_REPLIES = re.compile(
    "(?:sub|child|reply|子|二级)?(?:repl(?:y|ies)|comments?|回复|评论)(?:list|列表)?|children|楼中楼"
)
_SEARCHED = 200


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

    def unfold_cells(self, rows: Batch) -> Batch:
        """Do the same for a table whose cells list comments, as a frame's or a CSV file's may."""
        heads = rows.take(range(min(len(rows), _SEARCHED)))
        nesting = [
            name
            for name in rows.columns
            if name not in self.unread
            and any(cell and nests_comments(name, cell) for cell in map(as_list, heads.cells(name)))
        ]
        if not nesting:
            return rows
        columns = {name: rows.cells(name) for name in rows.columns}
        columns |= {name: list(map(as_list, columns[name])) for name in nesting}
        cells = zip(*columns.values(), strict=True)
        threads = self.unfold([dict(zip(columns, row, strict=True)) for row in cells])
        records = list(chain.from_iterable(threads))
        return Batch(
            {key: [each.get(key) for each in records] for key in dict.fromkeys(chain(*records))},
            [number for number, own in zip(rows.numbers, threads, strict=True) for _ in own],
        )

    def _thread(self, comment: Record, reply_level: int) -> Iterator[Record]:
        lists = {
            key: replies
            for key in comment
            if nests_comments(key, comment[key]) and (replies := self._replies(comment, key))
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
        # Under a post, those who sign their replies are its readers, whatever their keys.
        if own and not _is_rated(comment) and any(map(_is_signed, replies[:1])):
            return [_keyed_like(comment, reply) for reply in replies]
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


def nests_comments(key: str, value: Any) -> bool:
    """Whether a key is named for comments, or lists texts that each have a writer."""
    if not isinstance(value, dict | list):
        return False
    return _names_comments(key) or any(map(_is_signed, _as_records(value)[:1]))


def has_threads(records: list[Record]) -> bool:
    """Whether any record nests comments. Only the first few are searched under other names."""
    named = list(filter(_names_comments, set(chain.from_iterable(records))))
    return any(nests_comments(key, record.get(key)) for key in named for record in records) or any(
        nests_comments(*item) for record in records[:_SEARCHED] for item in record.items()
    )


@lru_cache(maxsize=4096)
def _names_comments(key: str) -> bool:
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
    lists = [key for key, value in product.items() if nests_comments(key, value)]
    lists = [key for key in lists if _COMMENTS.match(names.plain(key)) or not _names_comments(key)]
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


def _is_signed(record: Record) -> bool:
    return bool(text_keys(record)) and any(_has(key, "writer") for key in record)


def _keyed_like(post: Record, reply: Record) -> Record:
    """Give a reply's text, date and writer the post's keys, so that each makes one column."""

    def keys(record: Record) -> list[list[str]]:
        scalars = [key for key, value in record.items() if not isinstance(value, dict | list)]
        dates = [key for key in scalars if _has(key, "date") and not _has(key, "others_date")]
        return [text_keys(record), dates, [key for key in scalars if _has(key, "writer")]]

    pairs = zip(keys(reply), keys(post), strict=True)
    renamed = {own[0]: its[0] for own, its in pairs if own and its and its[0] not in reply}
    return {renamed.get(key, key): value for key, value in reply.items()}


def _with(record: Record, defaults: Record) -> Record:
    return record | {key: value for key, value in defaults.items() if key not in record}


def _is_rated(record: Record) -> bool:
    return any(names.rank(key, "rating") == 0 for key in record)


def _has(key: str, *roles: str) -> bool:
    return any(names.rank(key, role) is not None for role in roles)
