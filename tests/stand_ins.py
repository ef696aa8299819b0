"""Stages that go by a table of keywords, so that a test is quick and outlasts the shipped weights.

`analyze` here is `baobian.analyze` with `PIPELINE`. The comment model is still the real one.
"""

import re
import zlib
from collections import Counter
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd

import baobian
from baobian.analysis.issues.codebook import Entry
from baobian.analysis.issues.name_candidates import StandardNames
from baobian.analysis.issues.naming import CandidateNamer
from baobian.analysis.issues.vectors import Opinions
from baobian.analysis.opinions.classes import STANCES
from baobian.analysis.opinions.predictions import Predictions
from baobian.analysis.opinions.topics import majority
from baobian.analysis.pipeline import Pipeline
from baobian.text import normalise
from baobian.text.clauses import Clauses


class Point(NamedTuple):
    pattern: str
    kind: str | None
    name: str | None = None  # None for a bare verdict
    topic: str | None = None
    risk: str | None = None


# A clause makes the first point whose pattern it has.
POINTS = (
    Point("起火|冒烟|爆炸", "complaint", "起火", "健康与安全", "safety"),
    Point("拉肚子|过敏", "complaint", "吃完不适", "健康与安全", "health"),
    Point("头发|虫", "complaint", "有异物", "卫生", "contamination"),
    Point("12315", "complaint", risk="regulator"),
    Point("请问|怎么开|什么时候", "question", "询问"),
    Point("平板", "request", "支持平板", "功能与操作"),
    Point("夜间模式", "request", "夜间模式", "功能与操作"),
    Point("闪退|崩溃", "complaint", "闪退", "性能与稳定"),
    Point("卡顿|很卡|太卡", "complaint", "卡顿", "性能与稳定"),
    Point("登录|登不", "complaint", "登录不上", "账号与登录"),
    Point("广告", "complaint", "广告多", "广告与推送"),
    Point("慢|超时", "complaint", "配送慢", "配送物流"),
    Point("贵|涨价", "complaint", "价格贵", "价格"),
    Point("咸", "complaint", "太咸", "味道口感"),
    Point("凉", "complaint", "菜凉了", "味道口感"),
    Point("难吃", "complaint", "难吃", "味道口感"),
    Point("破|漏", "complaint", "包装破损", "包装"),
    Point("(客服|态度).*(差|不理|没人)", "complaint", "客服差", "服务态度"),
    Point("[很超真度流货]快", "praise", "配送快", "配送物流"),
    Point("好吃|味道(不错|很好)", "praise", "好吃", "味道口感"),
    Point("实惠|便宜", "praise", "实惠", "价格"),
    Point("差|垃圾|失望|再也不|烦", "complaint"),
    Point("好评|不错|满意|很好|喜欢|推荐", "praise"),
    Point("", None),
)
_WORDING = 64  # dimensions that set two wordings of one point a little apart


def point_of(text):
    return next(point for point in POINTS if re.search(point.pattern, text) or text == point.name)


class KeywordModel:
    """A `ClauseModel`. The cosine of two clauses is over 0.8 if they make the same named point."""

    def read(self, comments):
        clauses = Clauses.of(comments)
        points = list(map(point_of, clauses.texts))
        table = pd.DataFrame(
            {
                "row": clauses.rows,
                "start": clauses.spans[:, 0],
                "end": clauses.spans[:, 1],
                "text": pd.Series(clauses.texts, dtype=object),
                "kind": pd.Series([x.kind for x in points], dtype=object),
                "confidence": 0.95,
                "specific": [0.95 if x.name else 0.05 for x in points],
                "topic": pd.Series([x.topic for x in points], dtype=object),
                "risk": pd.Series([x.risk or "safety" for x in points], dtype=object),
                "risk_probability": [0.95 if x.risk else 0.0 for x in points],
            }
        )
        stances = np.zeros((len(comments), len(STANCES)))
        for row, kinds in table.groupby("row")["kind"]:
            stances[row, STANCES.index(_stance(set(kinds)))] = 1
        return Predictions(table, self.embed(clauses.texts), stances)

    def embed(self, phrases):
        vectors = np.zeros((len(phrases), len(POINTS) + _WORDING))
        for vector, text in zip(vectors, map(normalise, phrases), strict=True):
            point = point_of(text)
            vector[POINTS.index(point)] = bool(point.name)
            random = np.random.default_rng(zlib.crc32(text.encode(errors="replace")))
            vector[len(POINTS) :] = random.choice([-0.04, 0.04], _WORDING)
        return vectors


def _stance(kinds):
    if "complaint" in kinds:
        return "mixed" if "praise" in kinds else "complaint"
    return "praise" if "praise" in kinds else "neutral"


class KeywordGrouper:
    def group(self, opinions):
        return pd.factorize(np.array([point_of(x).name for x in opinions.texts], object))[0]


class KeywordNamer:
    def name(self, groups, kind, embed):
        return list(map(self._entry, groups))

    def _entry(self, group):
        ((name, _),) = Counter(point_of(text).name for text in group.texts).most_common(1)
        examples = tuple(dict.fromkeys(group.texts))[:10]
        return name and Entry(name, majority(group.table["topic"].tolist()), examples=examples)


def opinions_of(texts):
    read = KeywordModel().read(list(texts))
    return Opinions(read.clauses, read.embeddings)


def namer_of(*names):
    """Return the real namer, with these as its standard names of problems."""
    kinds, uses = np.full(len(names), "problem"), np.full(len(names), 20)
    vectors, none = KeywordModel().embed(names), np.array([])
    return CandidateNamer(StandardNames(np.array(names), kinds, uses, vectors, none, none))


PIPELINE = Pipeline(KeywordModel(), KeywordGrouper(), KeywordNamer())
_builtin = cache(baobian.load)


def analyze(table, model=None, pipeline=PIPELINE, **options):
    return baobian.analyze(table, model or _builtin(), pipeline=pipeline, **options)


# Comments for it, each list on one point.
CRASHES = ["一打开就闪退", "更新以后老是闪退", "经常闪退，烦死了", "总是闪退", "用着用着就闪退了"]
LOGIN = ["登录不上", "一直登不上去", "无法登录", "账号登录不了"]
SLOW = ["物流太慢", "快递太慢了", "送货很慢", "物流很慢", "快递好慢", "物流有点慢"]
FAST = ["物流很快", "快递很快，好评", "发货速度快", "送货很快", "物流超快", "到货很快"]
TABLET = ["希望支持平板", "建议出个平板版", "希望能支持平板电脑"]
BARE = ["垃圾", "差评", "再也不买了", "太差了", "失望"]
