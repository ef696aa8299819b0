"""Reading a stored topic file as a codebook. docs/codebook.md describes both.

配送 / Delivery: 快递 物流 -送*(慢|晚) "等了两个小时"
送得太慢、迟迟不到 -> 配送慢
"""

import re
from dataclasses import replace

from baobian.analysis.issues.codebook import Codebook, Entry
from baobian.analysis.issues.words import PUNCTUATION, is_scope, parse_words
from baobian.analysis.opinions.predictions import ClauseModel
from baobian.errors import InputError

_EXAMPLE = re.compile(r'["“「]([^"”」]+)["”」]')
_ARROW = re.compile("[-－=＝][>＞]|→")
_BETWEEN_NAMES = re.compile("[、，,；;]")
# What the first release called some of the general topics.
_RENAMED_TOPICS = {
    "错发漏发": "订单与库存",
    "身体不适": "健康与安全",
    "与宣传不符": "宣传与真伪",
    "故障与卡顿": "性能与稳定",
    "广告与打扰": "广告与推送",
    "外观与手感": "外观与视听",
    "位置与交通": "位置与环境",
    "玩法与内容": "内容与玩法",
    "匹配与队友": "匹配与平衡",
    "氪金": "付费与抽卡",
    "外挂与玩家环境": "社区环境",
    "运营与策划": "运营",
}


def with_topic_file(codebook: Codebook, text: str, model: ClauseModel) -> Codebook:
    """Add an entry for each topic's block of lines, and one for each issue that is corrected.

    The file does not say whether a corrected issue is a strength, so `model` reads its name.
    """
    topics, corrections = parse_topic_file(text)
    clauses = model.read(list(corrections)).clauses
    praised = set(clauses["row"][clauses["kind"] == "praise"])
    issues = [
        Entry(new or old, None, "", (old,), "", "strength" if at in praised else "problem", not new)
        for at, (old, new) in enumerate(corrections.items())
    ]
    # An earlier run's codebook already holds what the file said then.
    known = {(x.issue or x.topic, x.words, x.examples) for x in codebook.entries}
    entries = [*topics, *(replace(entry, origin="drafted") for entry in issues)]
    return codebook.add(
        x for x in entries if (x.issue or x.topic, x.words, x.examples) not in known
    )


def parse_topic_file(text: str) -> tuple[list[Entry], dict[str, str | None]]:
    topics: list[Entry] = []
    corrections: dict[str, str | None] = {}
    scope, is_open = "", False
    for number, written in enumerate(text.splitlines(), start=1):
        line = written.translate(PUNCTUATION).strip()
        if not line or line.startswith("#"):
            continue
        if is_scope(line):
            scope, is_open = line, False
            continue
        examples, line = _EXAMPLE.findall(line), _EXAMPLE.sub(" ", line)
        if _ARROW.search(line):
            corrections |= _corrections(written, number)
            continue
        if ":" in line:
            heading, _, line = line.partition(":")
            name, slash, english = (part.strip() for part in heading.partition(" / "))
            topic = _RENAMED_TOPICS.get(name, name) + (slash and f" / {english}")
            topics.append(Entry(None, topic, words=scope))
            is_open = bool(name)
        elif not written[0].isspace():
            is_open = False
        if not is_open:
            raise InputError.of("line_without_topic", line=number, text=written)
        parse_words(line, file=None, line=number)
        words = f"{topics[-1].words}\n{line.strip()}".strip()
        topics[-1] = replace(topics[-1], words=words, examples=(*topics[-1].examples, *examples))
    topics = [entry for entry in topics if entry.examples or parse_words(entry.words)]
    if not (topics or corrections):
        raise InputError.of("empty_topic_file")
    return topics, corrections


def _corrections(line: str, number: int) -> dict[str, str | None]:
    """Return each old name's new one, or None to hide it."""
    *old, new = (part.strip(' \t　"“”「」') for part in _ARROW.split(line))
    names = [name.strip(' 　"“”「」') for name in _BETWEEN_NAMES.split(old[0])]
    if len(old) > 1 or not new or not any(names):
        raise InputError.of("one_sided_arrow", line=number, text=line)
    return dict.fromkeys(filter(None, names), None if new in ("~", "～") else new)
