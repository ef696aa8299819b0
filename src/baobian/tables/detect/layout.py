"""Where the table lies in a grid of cells: below its titles and header, above its footers."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import pairwise, zip_longest
from typing import Any

from baobian.tables.detect import names
from baobian.tables.parsing.cells import HAN, as_text, filled, is_figure, is_wording, share
from baobian.tables.parsing.labels import polarity

Row = Sequence[Any]

HEAD_ROWS = 200
_TITLE_ROWS = 30
_EXPORT_NOTE = re.compile(
    r"(?:(?:导出|生成|下载|统计|查询|制表|报表)(?:时间|日期|人|范围|条件|周期|账号)|数据来源"
    r"|(?:exported|generated|created)(?: on| at| by)?|source|report)\s*(?:[:：]|$)"
    r"|(?:共计?|[合总]计[:：]?)\s*\d+\s*[条行](?:记录|数据|评[论价])?\W*$|第\s*\d+\s*页\W"
    r"|单次最多导出|以上数据(?:仅供|来源|来自)",
    re.IGNORECASE,
)
_DASHES = re.compile(":?-+:?")
_UNIT = re.compile(r"[(（]?(?:元|分|星|次|个|件|%)[)）]?")
_TOTAL = re.compile(r"(?:[合总小]计|汇总|平均[值分]?|(?:grand )?totals?|sum)[:：]?", re.IGNORECASE)


def find_header(rows: Sequence[Row], expected: Collection[str] = ()) -> int | None:
    """Return the position of the header among the first non-blank rows, if there is one.

    `expected` holds column names that the user gave, which settle the matter.

    >>> find_header([["十二月评论", ""], ["评分", "评论"], ["5", "很好吃"]])
    1
    >>> find_header([["1", "太慢了"], ["5", "很好吃"]]) is None
    True
    """
    grid = [list(map(as_name, row)) for row in rows[:HEAD_ROWS]]
    counts = Counter(sum(map(bool, row)) for row in grid)
    usual = max(counts, key=lambda count: (counts[count] * count, count))
    start = next((at for at, row in enumerate(grid[:_TITLE_ROWS]) if not _is_title(row, usual)), 0)

    def familiar(at: int) -> int:
        return _familiar_names(grid[at], grid[at + 1 :], expected)

    # The first full row may only group the columns, or be a title over a single column.
    best = max(range(start, min(start + 3, len(grid))), key=familiar)
    if familiar(best) and (best == start or _may_precede_header(grid[start:best], grid[best])):
        return best
    if _stands_out(grid[start], grid[start + 1 :]):
        return start
    return next((at for at in reversed(range(start)) if familiar(at)), None)


def as_name(cell: Any) -> str:
    return as_text(cell).strip().strip("\ufeff\0")


def is_subheader(row: Row, header: Row, below: Sequence[Row]) -> bool:
    """Whether the row under a header names the parts of its merged cells, such as 口味 and 环境."""
    pairs = list(zip_longest(map(as_name, header), map(as_name, row), fillvalue=""))
    values = {as_name(cell) for other in below for cell in other}
    return (
        any(all(first) and part and not name for first, (name, part) in pairwise(pairs))
        and any(_is_text_name(part or name) for name, part in pairs)
        and not any(part and name and _is_text_name(name) for name, part in pairs)
        and all(is_wording(part) and part not in values for part in filled(row))
    )


def is_export_note(row: Row) -> bool:
    cells = filled(row)
    return 0 < len(cells) <= 2 and bool(_EXPORT_NOTE.match(cells[0]))


def is_units(row: Row, header: Row) -> bool:
    """Whether the row under a header gives its units, or rules it off with dashes."""
    cells = zip(map(as_text, row), map(as_text, header), strict=False)
    marks = [(cell.strip(), name) for cell, name in cells if cell.strip()]
    return (
        len(header) > 1
        and all(
            _DASHES.fullmatch(cell) or (_UNIT.fullmatch(cell) and names.rank(name, "text") is None)
            for cell, name in marks
        )
        and any(names.rank(name, "text") is None for _, name in marks)
    )


def is_footer(row: Row, header: Row, body: Sequence[Row]) -> bool:
    """Whether a row at the foot of a table is a total or a remark, given typical rows."""
    position, first = next((at, text) for at, cell in enumerate(row) for text in filled([cell]))
    alone = len(filled(row)) == 1
    above = filled(other[position] for other in body if position < len(other))
    if _TOTAL.fullmatch(first):
        return not alone and not any(map(is_wording, filled(row)[1:])) and first not in above
    if is_export_note(row):
        return True
    name = as_text(header[position]) if position < len(header) else ""
    if not (alone and is_wording(first) and above) or names.rank(name, "text") is not None:
        return False
    # A sentence by itself is a comment if its column holds comments, and otherwise a remark.
    return share(above, is_wording) < 0.1 or (
        bool(name) and len(first) >= 2 * max(map(len, above)) and is_categorical(above)
    )


def rejoin_comments(rows: list[Row], header: Row, separator: str) -> list[Row]:
    """Mend the rows where an unquoted separator pushed part of a comment into the next column.

    >>> rejoin_comments([["好吃", "5"], ["太慢", "凉了", "1"]], ["评论", "评分"], ",")
    [['好吃', '5'], ['太慢,凉了', '1']]
    """
    texts = [at for at, name in enumerate(header[:-1]) if _is_text_name(name)]
    if len(texts) != 1:
        return rows
    at = texts[0]
    usual = filled(row[at + 1] for row in rows if len(row) == len(header))[:HEAD_ROWS]
    known = set(usual) if is_categorical(usual) else set()

    def belongs(cell: str) -> bool:
        return not cell.strip() or cell.strip() in known or not is_wording(cell.strip())

    def mended(row: Row) -> Row:
        end = at + 1 + len(row) - len(header)
        if len(row) <= len(header) or belongs(row[at + 1]) or not belongs(row[end]):
            return row
        return [*row[:at], separator.join(row[at:end]), *row[end:]]

    return list(map(mended, rows)) if share(usual, belongs) > 0.9 else rows


def is_categorical(texts: Sequence[str]) -> bool:
    """Whether a column repeats a few values, as labels do and comments do not."""
    return max(len(set(texts)), 2) <= len(texts) / 2 or share(texts, polarity) == 1


def _is_title(row: list[str], usual: int) -> bool:
    is_short = sum(map(bool, row)) < 0.6 * usual and not _is_numbered(row)
    return is_short or (is_export_note(row) and not any(map(_is_text_name, row)))


def _is_numbered(row: list[str]) -> bool:
    """Whether a row counts its columns: 0, 1 as pandas does; 意见一, 意见二; or Q1, Q2."""
    cells = filled(row)
    question = names.PATTERNS.pattern("forms", "numbered_question")
    if len(cells) > 1 and all(map(question.match, cells)):
        return True
    if len(row) > 1 and cells == [str(number) for number in range(len(cells))]:
        return True
    return len(cells) > 1 and any(
        cells == [cells[0][:-1] + digit for digit in digits[: len(cells)]] and is_wording(cells[0])
        for digits in ("123456789", "一二三四五六七八九")
    )


def _is_text_name(cell: str) -> bool:
    return names.rank(cell, "text") in (0, 1)


def _may_precede_header(rows: list[list[str]], header: list[str]) -> bool:
    if sum(map(bool, header)) > 1:
        return True
    return all(
        re.search("评[论价]|导出|报表|数据|明细|列表|(?i:report|export)", "".join(row))
        for row in rows
    )


def _familiar_names(row: list[str], below: list[list[str]], expected: Collection[str]) -> int:
    cells = filled(row)
    if any(cell in expected for cell in cells):
        return len(cells) + 1
    count = sum(
        names.is_familiar(cell) and cell not in _column([r for r in below[:50] if r != row], at)
        for at, cell in enumerate(row)
        if cell
    )
    return count if count > sum(map(is_figure, cells)) or count > 1 else 0


def _stands_out(row: list[str], below: list[list[str]]) -> bool:
    """Whether a row of unfamiliar names differs in kind from the columns under it."""
    cells = filled(row)
    if _is_numbered(row):
        return True
    if any(is_figure(cell) or polarity(cell) or len(cell) > 120 for cell in cells):
        return False
    columns = [
        (cell, column) for at, cell in enumerate(row) if cell and (column := _column(below, at))
    ]
    if any(cell in column for cell, column in columns):
        return False
    return any(
        (is_wording(cell) and share(column, is_wording) <= 0.2)
        or (len(columns) > 1 and len(set(column)) <= len(column) / 8)
        or (len(columns) > 1 and share(column, polarity) == 1)
        for cell, column in columns
    ) or (
        all(re.fullmatch(r"[A-Za-z_][\w .]*", cell, re.ASCII) for cell in cells)
        and len(cells) > 1
        and (not below or any(share(column, HAN.search) > 0.8 for _, column in columns))
    )


def _column(rows: list[list[str]], position: int) -> list[str]:
    return [row[position] for row in rows if position < len(row) and row[position]]
