"""People's names. A logistic regression judges each string that starts with a surname.

Short forms, such as 李师傅 and 客服小美, are found by rule. `builtin/names.py` does the training.
"""

import re
import tomllib
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import accumulate
from pathlib import Path

from baobian.text.masking.spans import HAN, Span
from baobian.text.words import dictionary

WEIGHTS = Path(__file__).with_name("name_weights.tsv")

# In log odds. A missed name costs more than a hidden word, above all where a person is expected.
_THRESHOLD, _THRESHOLD_AFTER_ROLE = -0.5, -2.5
_COMMON = 30  # a frequency in jieba's dictionary

_LISTS = tomllib.loads(Path(__file__).with_name("words.toml").read_text("utf-8"))
WORDS: dict[str, list[str]] = {name: words.split() for name, words in _LISTS.items()}
SURNAMES, GIVEN = "".join(WORDS["surnames"]), "".join(dict.fromkeys("".join(WORDS["given"])))
_SURNAME_TIERS = {name: (rank // 25).bit_length() for rank, name in enumerate(SURNAMES)}
_GIVEN_TIERS = {name: str(1 + (rank > 200)) for rank, name in enumerate(GIVEN)}
_CUES = {word: kind for kind in ("verbs", "roles", "introductions") for word in WORDS[kind]}


def _any_of(*kinds: str) -> str:
    words = (word for kind in kinds for word in WORDS[kind])
    return f"(?:{'|'.join(sorted(words, key=len, reverse=True))})"


_ANY_SURNAME = f"(?:{_any_of('compound_surnames')}|[{SURNAMES}])"
_SURNAME = re.compile(_ANY_SURNAME)
_NAME = re.compile(f"{_ANY_SURNAME}[{HAN}]{{1,2}}")
_CUE = re.compile(
    f'({_any_of("verbs", "roles", "introductions")})(?:叫做?|[是为]|写的是)?[ :(“"【]{{0,2}}'
)
_TITLE = re.compile(_any_of("titles"))
_TRADE = re.compile(_any_of("trades"))
_BRAND = re.compile(_any_of("brands"))
_PIECE = re.compile(r".{1,2000}(?:\W|$)|.{1,2000}", re.DOTALL)  # bounds the segmenter's memory

# These common surnames are also everyday words: 效率高师傅也好 names nobody.
_ALSO_WORDS = frozenset("高于向常方任万安文施孔钱毛白段温严夏付")
_PLAIN_SURNAMES = "".join(name for name in SURNAMES[:125] if name not in _ALSO_WORDS)
_FAMILIAR = re.compile(f"[小老][{_PLAIN_SURNAMES}](?<![小老][黄金龙牛叶石马熊田程江陆史])")
_AFTER_ROLE = re.compile(
    rf"[小老阿][{_PLAIN_SURNAMES}{GIVEN}](?<!小[心时学家生子大成长中])(?<!老[大家公实是子人有])"
    rf"|([{GIVEN}])\1(?<!天天|一一|时时|常常|明明|刚刚|大大|小小|宝宝|真真|实实|连连|有有|笑笑|先先|安安|本本|方方)"
)
_FOREIGN = re.compile(
    rf"[{HAN}]{{2,5}}·[{HAN}]{{2,5}}"
    r"|(?!(?:app|vip|bug|very|nice|good|check[a-z]*|[a-z]{2,}(?:ing|tion|ice))(?![a-z]))"
    r"(?=[a-z]{0,2}[aeiouy])[a-z]{3,10}(?: [a-z]{2,10})?(?![a-z\d])"
)
_ONLY_SURNAME = re.compile(rf"(姓(?<![百同贵]姓){_ANY_SURNAME})")
_IN_A_FORM = re.compile(rf"(?:姓名|[收寄][件货]人|联系人) ?: ?([{HAN}]{{2,5}})(?![{HAN}])")
_MENTION = re.compile(
    r"@(?<![a-z\d]@)(?!\w{0,12}(?:官方|客服|店|所有人|策划))"
    r"([\w\-]{2,16}(?=[ :@])|[\w\-]{2,8}(?![\w\-.]))"
)


def find(text: str) -> Iterator[Span]:
    """Yield the names in a folded text."""
    for piece in _PIECE.finditer(text):
        words = Words(piece[0])
        # A name that is known in one place is known wherever it stands.
        found = [each.span() for name in set(words.names()) for each in re.finditer(name, piece[0])]
        for start, end in (*found, *words.short_forms()):
            yield piece.start() + start, piece.start() + end


def could_be_name(text: str) -> bool:
    return bool(_NAME.fullmatch(text)) and not _TRADE.search(text, 1)


def is_word(text: str) -> bool:
    """Whether the dictionary has it, and not as one of its many ordinary people's names."""
    jieba = dictionary(())
    return bool(jieba.has_word(text) and (len(text) == 2 or jieba.suggest_freq(text) >= _COMMON))


class Words:
    """A text cut into jieba's dictionary words, in which a name is mostly single characters."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._jieba = dictionary(())
        self._tagged: list[tuple[str, str]] = [
            ("^", "^"),
            *self._jieba.tag(text, False),
            ("$", "$"),
        ]
        starts = accumulate((len(word) for word, _ in self._tagged[1:-1]), initial=0)
        self._index = {start: index for index, start in enumerate(starts, 1)}
        self._cues = {cue.end(): _CUES[cue[1]] for cue in _CUE.finditer(text)}

    def expects_person(self, start: int) -> bool:
        return self._cues.get(start) in ("roles", "introductions")

    def names(self) -> Iterator[str]:
        """Yield the full names. Only the likeliest reading of one may end inside a word."""
        weights = _weights()
        for start, ends in self.candidates():
            is_expected = self.expects_person(start)
            scores = {
                end: sum(weights.get(each, 0.0) for each in self.features(start, end))
                for end in ends
                if is_expected or could_be_name(self.text[start:end])
            }
            for end, score in scores.items():
                is_likely = score > (_THRESHOLD_AFTER_ROLE if is_expected else _THRESHOLD)
                if is_likely and (end in self._index or score == max(scores.values())):
                    yield self.text[start:end]

    def candidates(self) -> Iterator[tuple[int, Iterable[int]]]:
        """Yield where a full name may start, and where it may then end."""
        text = self.text
        for surname in _SURNAME.finditer(text):
            start = surname.start()
            if start not in self._cues:
                if start not in self._index:
                    continue
                word, tag = self._tagged[self._index[start]]
                is_word = len(word) > len(surname[0]) and not tag.startswith("nr")
                if is_word and not (len(word) == 2 and word[1] in _GIVEN_TIERS):
                    continue
            if name := _NAME.match(text, start):
                ends = range(surname.end() + 1, name.end() + 1)
                if self.expects_person(start):
                    yield start, ends
                elif not _BRAND.match(text, start):
                    yield start, [end for end in ends if not self._is_trade(end)]

    def features(self, start: int, end: int) -> list[str]:
        """Describe a candidate by its characters, the words it is cut into, and its context."""
        text, name = self.text, self.text[start:end]
        given = name[2:] if name[:2] in WORDS["compound_surnames"] and len(name) > 2 else name[1:]
        tiers = "".join(_GIVEN_TIERS.get(character, "0") for character in given)
        tier = _SURNAME_TIERS[name[0]] if len(name) == len(given) + 1 else "compound"
        first, last = self._word_at(start), self._word_at(end - 1)
        inner = self._tagged[first : last + 1]
        fit = f"{start in self._index:d}{end in self._index:d}"
        shape = "".join(str(min(len(word), 4)) for word, _ in inner) + "/" + fit
        before, after = self._tagged[first - 1], self._tagged[last + 1]
        cue = self._cues.get(start, "none")
        follows = "title" if _TITLE.match(text, end) else after[1]
        next_tier = _GIVEN_TIERS.get(text[end : end + 1], "0")
        features = [
            "bias",
            f"name={name}",
            f"opening={name[:2]}",
            f"surname={name[0]}",
            f"given={given[0]}",
            f"last={given[-1]}",
            f"tiers={tier} {tiers}",
            f"shape={shape} {tiers}",
            f"first_word={inner[0][1]} {shape}",
            f"last_word={inner[-1][1]} {shape}",
            f"cue={cue} {tiers}",
            f"cue_tier={cue} {tier}",
            f"cue_shape={cue} {shape}",
            f"before={before[0]}",
            f"tag_before={before[1]}",
            f"after={after[0]}",
            f"tag_after={follows} {fit}",
            f"tags_around={before[1]} {follows}",
            f"next={next_tier} {len(after[0]) == 1:d} {len(given)}",
        ]
        if len(inner[-1][0]) > 1:
            features.append(f"ending={inner[-1][0]}")
        if len(inner) == 1:  # the dictionary has ordinary people's names too, but as rare words
            fame = self._jieba.suggest_freq(inner[0][0]).bit_length()
            features.append(f"fame={fame} {inner[0][1] == 'nr':d} {len(name)}")
        return features

    def short_forms(self) -> Iterator[Span]:
        """Yield surnames with their titles, familiar and foreign names, and @mentions."""
        text, bounds = self.text, self._index
        for title in _TITLE.finditer(text):
            if name_and_title := self._with_surname(*title.span()):
                yield name_and_title
        for familiar in _FAMILIAR.finditer(text):
            start, end = familiar.span()
            if start in bounds and end in bounds and text[start - 1 : start] not in ("一", "两"):
                yield start, end
        for start in filter(self.expects_person, self._cues):
            name = _AFTER_ROLE.match(text, start) or _FOREIGN.match(text, start)
            if name and name.end() in bounds:
                yield name.span()
        for pattern in (_ONLY_SURNAME, _IN_A_FORM, _MENTION):
            yield from (name.span(1) for name in pattern.finditer(text))

    def _with_surname(self, start: int, end: int) -> Span | None:
        text, bounds = self.text, self._index
        if start > 1 and text[start - 2 : start] in WORDS["compound_surnames"]:
            return start - 2, end
        at = start - 1
        if at not in bounds or text[at] not in _SURNAME_TIERS or _BRAND.match(text, at):
            return None
        is_plain = text[at] in _PLAIN_SURNAMES
        if end - start == 1:  # 总 and 工 open many words
            is_name = is_plain and end in bounds and self._tagged[bounds[at]][1] not in ("n", "v")
        else:
            opens_clause = at in self._cues or not text[at - 1 : at].isalpha()
            is_name = is_plain or opens_clause or text[at - 1] in "的位个和给是"
        return (at, end) if is_name and not self._is_trade(end) else None

    def _is_trade(self, end: int) -> bool:
        trade = _TRADE.match(self.text, end)
        return bool(trade and trade.end() in self._index)

    def _word_at(self, position: int) -> int:
        while position not in self._index:
            position -= 1
        return self._index[position]


@cache
def _weights() -> dict[str, float]:
    rows = (line.split("\t") for line in WEIGHTS.read_text("utf-8").split("\n") if line)
    return {feature: float(weight) for feature, weight in rows}
