"""Topic files: an analyst's own topics, and their corrections to the issues that were found.

    配送 / Delivery: 快递 物流 -送*(慢|晚) +准时 ~快递盒 "等了两个小时"
    送得太慢、迟迟不到 -> 配送慢

docs/analysis.md describes it.
"""

import itertools
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum

from baobian.analysis.opinions.topics import ALIASES
from baobian.errors import InputError
from baobian.text import normalise

MOST_GAPS = 3
MOST_SPELLINGS = 1000  # of one phrase, once its (a|b) choices are multiplied out

_BETWEEN_PHRASES = re.compile(r"[\s,、;]+")
_EXAMPLE = re.compile(r'["“「]([^"”」]+)["”」]')
_ARROW = re.compile("[-－=＝][>＞]|→")
_BETWEEN_NAMES = re.compile("[、，,；;]")
_CHOICE = re.compile(r"\(([^()]*)\)")
_PUNCTUATION = str.maketrans("：，；（）｜＊＋－～／＃【】？", ":,;()|*+-~/#[]?")


class Sign(Enum):
    """What a phrase says by itself."""

    SUBJECT = ""
    COMPLAINT = "-"
    PRAISE = "+"
    HINT = "?"
    IGNORED = "~"


@dataclass(frozen=True)
class Entry:
    phrase: str  # normalised; `*` stands for a few characters, and none for the whole topic
    sign: Sign
    topic: str
    scope: tuple[str, ...] = ()  # it applies to comments that use one of these words; or to all


@dataclass(frozen=True)
class TopicFile:
    """What a topic file says. Of two entries with the same phrase, the later one holds.

    >>> own = TopicFile.parse("会员卡 / Membership：会员卡、-(办|续)不了\\n太卡了 -> 卡顿")
    >>> [entry.phrase for entry in own.entries], own.english, own.corrections
    (['会员卡', '办不了', '续不了'], {'会员卡': 'Membership'}, {'太卡了': '卡顿'})
    """

    entries: list[Entry] = field(default_factory=list)
    examples: dict[str, str] = field(default_factory=dict)  # a sentence: its topic
    corrections: dict[str, str | None] = field(default_factory=dict)  # None hides the issue
    english: dict[str, str] = field(default_factory=dict)

    @classmethod
    def parse(cls, text: str) -> "TopicFile":
        own = cls()
        topic, scope = "", tuple[str, ...]()
        for number, written in enumerate(text.splitlines(), start=1):
            line = written.translate(_PUNCTUATION).strip()
            if not line or line.startswith("#"):
                continue
            if line.startswith("[") and line.endswith("]"):
                topic, scope = "", tuple(filter(None, map(normalise, _split(line[1:-1]))))
                continue
            examples, line = _EXAMPLE.findall(line), _EXAMPLE.sub(" ", line)
            if _ARROW.search(line):
                own.corrections.update(_corrections(written, number))
                continue
            if ":" in line:
                names, _, line = line.partition(":")
                topic, _, translation = (name.strip() for name in names.partition(" / "))
                topic = ALIASES.get(topic, topic)
                own.english.update({topic: translation} if translation else {})
            elif not written[0].isspace():
                topic = ""
            if not topic:
                raise InputError.of("line_without_topic", line=number, text=written)
            own.examples.update(dict.fromkeys(examples, topic))
            for word in _split(line):
                own.entries.extend(_entries(word, topic, scope, number))
        if not (own.entries or own.examples or own.corrections):
            raise InputError.of("empty_topic_file")
        return own


def _corrections(line: str, number: int) -> dict[str, str | None]:
    *old, new = (part.strip(' \t　"“”「」') for part in _ARROW.split(line))
    names = [name.strip(' 　"“”「」') for name in _BETWEEN_NAMES.split(old[0])]
    if len(old) > 1 or not new or not any(names):
        raise InputError.of("one_sided_arrow", line=number, text=line)
    return dict.fromkeys(filter(None, names), None if new in ("~", "～") else new)


def _split(line: str) -> list[str]:
    return [word for word in _BETWEEN_PHRASES.split(line) if word]


def _entries(word: str, topic: str, scope: tuple[str, ...], line: int) -> Iterator[Entry]:
    sign = Sign(word[0]) if word[0] in "-+?~" else Sign.SUBJECT
    if word == Sign.IGNORED.value:
        yield Entry("", sign, topic, scope)
    parts = _CHOICE.split(normalise(word.removeprefix(sign.value)))
    choices = [part.split("|") for part in parts]
    if set("(|)") & set("".join(parts[::2])):
        raise InputError.of("unpaired_brackets", line=line, word=word)
    if word.count("*") > MOST_GAPS or math.prod(map(len, choices)) > MOST_SPELLINGS:
        raise InputError.of(
            "phrase_too_wide", line=line, word=word, stars=MOST_GAPS, spellings=MOST_SPELLINGS
        )
    for spelling in itertools.product(*choices):
        if phrase := "".join(spelling).strip("*"):
            yield Entry(phrase, sign, topic, scope)
