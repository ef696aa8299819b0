"""The built-in model's training rows and their weights."""

from collections.abc import Collection
from pathlib import Path

import numpy as np
import pandas as pd

from baobian import CommentClassifier
from baobian.tables.parsing.labels import NEGATIVE, NEUTRAL, POSITIVE
from baobian.text import fingerprints, lexicon
from builtin.sources import SENTIMENT, corpus, written_sentences

# Corpora that share comments or a platform are left out together.
DOMAINS = (("takeaway",), ("hotel", "shopping"), ("games",), ("herbal",), ("weibo",))
SAME_PLATFORM = {"emotion": "weibo"}

_EMOTIONS = {"happy": POSITIVE, "angry": NEGATIVE, "sad": NEGATIVE, "neutral": NEUTRAL}
_SIGNS = {"+": POSITIVE, "-": NEGATIVE, "0": NEUTRAL}
_WORDS = {
    **dict.fromkeys(["praise", "praise_strong"], POSITIVE),
    **dict.fromkeys(["complaint", "complaint_strong"], NEGATIVE),
}
# Against 1 for the average corpus row. The written rows are few, but they are the short ones.
_SENTENCE_WEIGHT, _WORD_WEIGHT, _EMOTION_WEIGHT, _NEUTRAL_POST_WEIGHT = 5.0, 4.0, 0.5, 0.3
_SETTINGS = {"min_count": 3}  # keeps the file under 8 MB


def train(data: Path, without: Collection[str] = ()) -> CommentClassifier:
    """Train on the corpora but those in `without`, and on the model-written rows."""
    names = [
        name for name in (*SENTIMENT, "emotion") if SAME_PLATFORM.get(name, name) not in without
    ]
    rows = pd.concat([_balanced(corpora(data, names)), _sentences(), _words()], ignore_index=True)
    # A comment with no opinion is half of each class, which teaches the model to be unsure of it.
    neutral = rows.label == NEUTRAL
    halves = [rows[neutral].assign(label=label) for label in (POSITIVE, NEGATIVE)]
    rows = pd.concat([rows[~neutral], *(half.assign(weight=half.weight / 2) for half in halves)])
    model = CommentClassifier(settings=_SETTINGS).fit(rows.text, rows.label, rows.weight)
    model.card_ |= {"name": "builtin", "corpora": names}
    return model


def train_plainly(data: Path, without: Collection[str] = ()) -> CommentClassifier:
    """The baseline: n-grams alone, on the six sentiment corpora as they come."""
    rows = corpora(data, [name for name in SENTIMENT if name not in without])
    return CommentClassifier(settings=_SETTINGS | {"grammar": False}).fit(rows.text, rows.label)


def corpora(data: Path, names: Collection[str]) -> pd.DataFrame:
    parts = (corpus(data, name, "train")[["label", "text"]].assign(corpus=name) for name in names)
    rows = pd.concat(parts, ignore_index=True)
    rows["label"] = rows.label.where(rows.corpus != "emotion", rows.label.map(_EMOTIONS))
    rows = rows.dropna()
    return rows[~pd.Series(fingerprints(rows.text.tolist()), rows.index).duplicated()]


def recalls(model: CommentClassifier, rows: pd.DataFrame) -> dict[str, float]:
    right = pd.Series(model.predict(rows.text) == rows.label)
    return {str(label): float(share) for label, share in right.groupby(rows.label).mean().items()}


def _balanced(rows: pd.DataFrame) -> pd.DataFrame:
    """Within a corpus both classes weigh the same, and a corpus weighs the root of its size."""
    opinions = rows[rows.label != NEUTRAL]
    size = opinions.groupby("corpus").text.transform("size")
    weight = np.sqrt(size) / opinions.groupby(["corpus", "label"]).text.transform("size")
    weight = weight / weight.mean() * np.where(opinions.corpus == "emotion", _EMOTION_WEIGHT, 1)
    return rows.assign(weight=weight).fillna({"weight": _NEUTRAL_POST_WEIGHT})


def _sentences() -> pd.DataFrame:
    rows = [(_SIGNS[sign], text, _SENTENCE_WEIGHT) for sign, text in written_sentences()]
    return pd.DataFrame(rows, columns=["label", "text", "weight"])


def _words() -> pd.DataFrame:
    rows = [
        (label, word, _WORD_WEIGHT)
        for kind, label in _WORDS.items()
        for word in lexicon.words(kind)
    ]
    return pd.DataFrame(rows, columns=["label", "text", "weight"])
