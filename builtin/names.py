"""Rebuild the weights by which masking tells a person's name from other words.

The names come from `corpora/entities`, which is news and Weibo, and from made-up names that are
planted in training reviews. The other words come from the same texts.
"""

import json
import random
import re
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression

from baobian.text import fingerprints
from baobian.text.masking.people import GIVEN, SURNAMES, WEIGHTS, WORDS, Words
from baobian.text.masking.spans import Span, fold
from baobian.text.words import dictionary
from builtin.sources import arguments, comments

_GAMES = {"games/train": 28_000}
_REVIEWS = {
    "shopping/train": 12_000,
    "takeaway/train": 6000,
    "hotel/train": 2000,
    "herbal/train": 3000,
    "cars/train": 3000,
    "unlabelled/air_conditioners": 2000,
    "unlabelled/attractions": 4000,
    "unlabelled/bank_app": 3000,
    "unlabelled/earphones_forum": 3000,
    "unlabelled/restaurants": 600,
}
_PLANTED = 36_000
_IN_DICTIONARY = 0.1  # the share of planted names that jieba knows
_FAMOUS = 60  # the frequency there from which a name is a public figure's
_SMALLEST_WEIGHT = 0.05
_CLEARLY_A_NAME = 0.7

_BEFORE = """
    是 和 跟 给 被 让 由 对 向 说 就是 还有 希望 结果 但是 请 帮 的 送货的 接待的 姓 找到 告诉
    收件 麻烦
"""
_AFTER = """
    态度 服务 说 的 是 很 非常 太 把 给 帮 不 没 一直 还 也 就 都 这个人 这人 人很好 送的 送货
    送餐 上门 接待 打电话 处理 负责 答应 承诺 推荐 介绍 讲解 回复 骂 让 在 和 收 你 真 特别 根本
    居然 竟然 已经 今天 昨天 来 吃了 用了 买的
"""

Example = tuple[list[str], bool]


def main(data: Path) -> None:
    chance = random.Random(0)
    games, others = _reviews(data, _GAMES, chance), _reviews(data, _REVIEWS, chance)
    reviews = games + others
    # A name in a game's review is nearly always a character's, which is to stay readable.
    texts = (*_entities(data), *_planted(reviews, chance), *((text, []) for text in games))
    labelled = [example for text, names in texts for example in _examples(text, names)]
    unlabelled = [example for text in others for example in _examples(text, [])]
    features, is_name = zip(*labelled, *unlabelled, strict=True)

    vectoriser = CountVectorizer(analyzer=_storable(labelled + unlabelled), min_df=3)
    X, y = vectoriser.fit_transform(features), np.array(is_name)
    model = LogisticRegression(C=0.5, solver="liblinear", fit_intercept=False, random_state=0)
    # Reviews hold real names that nobody marked, so the clearest are dropped and it is refitted.
    is_unmarked = model.fit(X, y).predict_proba(X)[:, 1] > _CLEARLY_A_NAME
    is_unmarked[: len(labelled)] = False
    model.fit(X[~is_unmarked], y[~is_unmarked])

    weights = zip(vectoriser.get_feature_names_out(), model.coef_[0], strict=True)
    rows = [f"{name}\t{weight:.2f}\n" for name, weight in weights if abs(weight) > _SMALLEST_WEIGHT]
    WEIGHTS.write_text("".join(rows), "utf-8")
    print(f"{len(rows):,} weights, from {y.sum():,} names among {len(y):,} candidates")


def _storable(examples: list[Example]) -> Callable[[list[str]], list[str]]:
    """Keep a whole string as a feature only if it is mostly no name, so that none is stored."""
    balance: Counter[str] = Counter()
    for features, is_name in examples:
        balance[features[1]] += -1 if is_name else 1
    return lambda features: [
        each
        for each in features
        if each.isprintable() and (not each.startswith("name=") or balance[each] >= 3)
    ]


def _examples(text: str, names: list[Span]) -> Iterator[Example]:
    words = Words(fold(text))
    for start, ends in words.candidates():
        for end in ends:
            yield words.features(start, end), (start, end) in names


def _reviews(data: Path, counts: dict[str, int], chance: random.Random) -> list[str]:
    """Draw training reviews, without those that are also in the files that only measure."""
    measuring = []
    for folder, column in (("timelines", "评论内容"), ("issues", "text")):
        for path in (data / "corpora" / folder).glob("*.csv"):
            measuring += pd.read_csv(path, dtype=str).get(column, pd.Series()).dropna().tolist()
    drawn = [
        text
        for source, count in counts.items()
        for text in chance.sample(comments(data, source), count)
    ]
    is_new = ~np.isin(fingerprints(drawn), fingerprints(measuring))
    return [text[:400] for text, new in zip(drawn, is_new, strict=True) if new]


def _entities(data: Path) -> Iterator[tuple[str, list[Span]]]:
    """Yield texts with their names, but none with a person famous enough for the dictionary."""
    for path in sorted((data / "corpora/entities").glob("*.jsonl")):
        for row in map(json.loads, path.read_text("utf-8").splitlines()):
            text = row["text"]
            names = [(a, b) for a, b, kind in row["entities"] if kind in ("name", "PER.NAM")]
            if not any(dictionary(()).has_word(text[start:end]) for start, end in names):
                yield text, names


def _planted(reviews: list[str], chance: random.Random) -> Iterator[tuple[str, list[Span]]]:
    """Yield made-up names between clauses of reviews, with and without words that point to them."""
    clauses = [each for text in reviews for each in re.findall(r"\w{2,12}", text)[:3]]
    openings = [WORDS["roles"], WORDS["introductions"], WORDS["verbs"], _BEFORE.split(), [""]]
    lookalikes = [clause for clause in clauses if clause[0] in SURNAMES]
    made_up = (_made_up_name(chance, is_unusual=False) for _ in range(200_000))
    listed = sorted(set(filter(_is_ordinary_entry, made_up)))
    for _ in range(_PLANTED):
        (kind,) = chance.choices(range(len(openings)), [8, 3, 3, 3, 4])
        opening = chance.choice(openings[kind])
        if kind < 2:
            opening += chance.choice(["", "", "", "", "", "", "是", "叫", "：", " "])
        before = chance.choice(["", chance.choice(clauses) + chance.choice("，，。 ")]) + opening
        name = _made_up_name(chance, is_unusual=chance.random() < (0.25 if kind < 2 else 0.05))
        if chance.random() < _IN_DICTIONARY:
            name = chance.choice(listed)
        endings = [["", "，", "，", "。", " ", "、"], _AFTER.split(), WORDS["titles"][:12], clauses]
        after = chance.choice(chance.choices(endings, [6, 9, 1, 4])[0])
        after += chance.choice(clauses) if after else ""
        yield before + name + after, [(len(before), len(before + name))]
        if kind < 3 and chance.random() < 0.3:
            yield before + chance.choice(lookalikes), []


def _is_ordinary_entry(name: str) -> bool:
    jieba = dictionary(())
    return jieba.tag(name, False) == [(name, "nr")] and jieba.suggest_freq(name) < _FAMOUS


def _made_up_name(chance: random.Random, is_unusual: bool) -> str:
    def by_rank(characters: str, flatness: int) -> str:
        """Draw with a chance of 1 / (rank + flatness), by inverting its distribution."""
        rank = flatness * (1 + len(characters) / flatness) ** chance.random() - flatness
        return characters[int(rank)]

    is_compound = chance.random() < 0.02
    surname = chance.choice(WORDS["compound_surnames"]) if is_compound else by_rank(SURNAMES, 6)
    given = [by_rank(GIVEN, 60) for _ in range(chance.choice([1, 2, 2]))]
    if is_unusual:
        common = bytes([chance.randint(0xB0, 0xD6), chance.randint(0xA1, 0xFE)])
        given[-1] = common.decode("gb2312")  # any of the 3,700 commonest characters
    return surname + "".join(given)


if __name__ == "__main__":
    main(arguments(__doc__).parse_args().data)
