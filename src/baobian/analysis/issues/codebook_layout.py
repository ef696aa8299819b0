"""Where a codebook lies in a grid of cells, under our headings or a company's own."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

from baobian.tables.detect.layout import Row, as_name, is_export_note
from baobian.tables.detect.names import plain
from baobian.tables.parsing.cells import filled, is_wording, share

HEADINGS = {
    "id": "编号",
    "topic": "类别",
    "issue": "问题",
    "description": "说明",
    "examples": "例句",
    "words": "关键词",
    "kind": "类型",
    "hidden": "隐藏",
    "origin": "出处",
    "new": "本次新增",
}
KINDS = {
    **dict.fromkeys(["problem", "issue", "complaint", "问题", "差评", "负面"], "problem"),
    **dict.fromkeys(["strength", "praise", "亮点", "优点", "好评", "正面"], "strength"),
}
# Other people's headings. A heading has the first role that it matches.
_SYNONYMS = {
    "id": ".{0,4}(编[号码]|代码)|(issue)?(id|code)",
    "examples": ".{0,4}(例句|示例|[举样]例|例子|原声)|examples?",
    "words": ".{0,2}关键[词字]|(key)?words?",
    "description": ".{0,4}(说明|描述|定义|释义)|description|definition",
    "issue": ".{0,4}([二三四2-4]级|[小子细]类|细[分项]).{0,4}|(具体|子)?问题(点|名称?)?"
    "|名称|标签(名称?)?|(issue|problem)s?(name)?|name|sub(category|topic)|l(evel)?[2-4]",
    "topic": ".{0,4}([一1]级|大类).{0,4}|.{0,2}(类[别目型]|分类|部门|模块|维度|话题)"
    "|topics?|category|department|l(evel)?1",
}
_TITLE = re.compile(
    "(清单|列表|[^外手]表|体系|名称|标签|原因|事项|(常见|客户|用户|[客投]诉)问题|list)$"
)
_TITLE_ROWS = 10


@dataclass(frozen=True)
class Layout:
    """Positions in a grid, from 0."""

    rows: Sequence[Row]
    header: int | None
    body: list[int]
    columns: dict[str, int]  # by role, a key of `HEADINGS`

    @classmethod
    def of(cls, rows: Sequence[Row], header: int | None = None) -> "Layout":
        """Find the columns of rows that are equally long, and their `header` if it is not known."""
        used = [at for at, row in enumerate(rows) if filled(row) and not is_export_note(row)]
        if header is None:
            header, used = _find_header(rows, used)
        body = [at for at in used if header is None or (at > header and rows[at] != rows[header])]
        names = [""] * len(rows[0]) if header is None else list(map(as_name, rows[header]))
        cells = [filled(rows[at][column] for at in body) for column in range(len(names))]
        return cls(rows, header, body, _find_columns(names, cells))

    def heading(self, column: int) -> str:
        return "" if self.header is None else as_name(self.rows[self.header][column])

    @property
    def familiarity(self) -> int:
        return 0 if self.header is None else _familiarity(self.rows[self.header])


def role_of(heading: str) -> str | None:
    return _our_role(heading) or _role(heading)


def _our_role(heading: str) -> str | None:
    """Ours may follow a company's, as in 表现（问题）."""
    name = plain(re.sub("^.*（(?=.*）$)", "", heading))
    return next((role for role, zh in HEADINGS.items() if name in (role, zh)), None)


def _role(heading: str) -> str | None:
    return next((role for role, x in _SYNONYMS.items() if re.fullmatch(x, plain(heading))), None)


def _familiarity(row: Row) -> int:
    return sum(bool(_our_role(cell)) + bool(_role(cell)) for cell in filled(row))


def _find_header(rows: Sequence[Row], used: list[int]) -> tuple[int | None, list[int]]:
    """Return the header, if there is one, and the rows that are left without the titles."""
    best = max(used[:_TITLE_ROWS], key=lambda at: _familiarity(rows[at]), default=None)
    if best is None or _familiarity(rows[best]) > 1:
        return best, used
    left = min(_first_column(rows[at]) for at in used)
    wide = [at for at in used if len(filled(rows[at])) > 1]
    if not wide or 2 * sum(bool(filled(rows[at][left + 1 :])) for at in used) < len(used):
        # Further down a list of names, 其他分类 is one of them.
        titles = list(takewhile(lambda at: _is_title(filled(rows[at])[0]), used[:2]))
        named = [at for at in used[:_TITLE_ROWS] if _role(filled(rows[at])[0]) == "issue"]
        return next(iter(named + titles[::-1]), None), used
    # A topic is written again below, or left blank there, and a heading is not.
    first, column = wide[0], _first_column(rows[wide[0]])
    below = [as_name(rows[at][column]) for at in used if at > first]
    is_data = not below or below[0] in ("", as_name(rows[first][column]), "2")
    return None if is_data else first, [at for at in used if at >= first]


def _first_column(row: Row) -> int:
    return next((at for at, cell in enumerate(row) if as_name(cell)), 0)


def _is_title(cell: str) -> bool:
    return bool(_role(cell) or _TITLE.search(cell))


def _find_columns(names: list[str], cells: list[list[str]]) -> dict[str, int]:
    found: dict[str, int] = {}
    for at, name in enumerate(names):
        # A company's 类型 may well hold its topics.
        is_theirs = name == "类型" and cells[at] and not KINDS.keys() & set(map(plain, cells[at]))
        if (role := _our_role(name)) and not is_theirs:
            found.setdefault(role, at)
    others = [(_role(name), at) for at, name in enumerate(names) if at not in found.values()]
    deepest = {role: at for role, at in others if role == "issue"}
    found = {role: at for role, at in reversed(others) if role} | deepest | found
    worded = [at for at, column in enumerate(cells) if share(column, is_wording) > 0.5]
    free = [at for at in worded if at not in found.values()]
    if "issue" not in found and not {"topic", "words"} <= found.keys():
        # The issues are the first column with hardly a value twice, whatever it is headed.
        spare = [at for role, at in found.items() if role in ("topic", "description")]
        sizes = {at: len(set(cells[at])) for at in sorted(free + spare)}
        if various := [at for at in sizes if sizes[at] >= 0.8 * max(sizes.values())]:
            issue = min(various, key=lambda at: at == found.get("topic"))
            found = {role: at for role, at in found.items() if at != issue} | {"issue": issue}
    if before := [at for at in worded if at < found.get("issue", 0) and at not in found.values()]:
        found.setdefault("topic", before[0])
    return found
