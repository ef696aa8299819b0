"""Rebuild `builtin-stance`: a comment model that learns the stances that `analyze` gives."""

from pathlib import Path

import pandas as pd
from baobian.analysis.opinions.network import STANCES

import baobian
from baobian.classifier.model import BUILTIN_STANCE
from builtin.opinions.corpora import model_labelled
from builtin.sources import SENTIMENT, arguments, comments, written_sentences

_CORPORA = (*SENTIMENT, "emotion", "cars")
_MOST_ROWS = 12_000  # of each source
_LABEL_WEIGHT = 3.0  # of a comment that was read and labelled, against one that `analyze` labels


def train(data: Path) -> baobian.CommentClassifier:
    examples = [one for one in model_labelled(data, "clauses.tsv") if not one.validates]
    labelled = [(example.text, STANCES[example.stance], _LABEL_WEIGHT) for example in examples]
    parts = [pd.DataFrame(labelled, columns=["text", "stance", "weight"])]
    sources = [comments(data, f"{name}/train") for name in _CORPORA]
    for texts in (*sources, [text for _, text in written_sentences()]):
        sample = pd.Series(texts).sample(frac=1, random_state=0)[:_MOST_ROWS].tolist()
        parts.append(baobian.analyze(sample).comments[["text", "stance"]].assign(weight=1.0))
    rows = pd.concat(parts).dropna().drop_duplicates("text")
    # Balanced, or the two rare stances would seldom be named.
    weights = rows["weight"] / rows.groupby("stance")["weight"].transform("sum")
    model = baobian.CommentClassifier(settings={"min_count": 6})
    model.fit(rows["text"], rows["stance"], weights / weights.mean())
    model.card_ |= {"name": "builtin-stance", "corpora": list(_CORPORA)}
    return model


if __name__ == "__main__":
    train(arguments(__doc__).parse_args().data).save(BUILTIN_STANCE)
    print(f"Wrote {BUILTIN_STANCE}: {BUILTIN_STANCE.stat().st_size:,} bytes")
