"""Rebuild `builtin-stance`: a comment model that learns the stances that `analyze` gives."""

from pathlib import Path

import pandas as pd

import baobian
from baobian.classifier.model import BUILTIN_STANCE
from builtin.clauses.examples import STANCE_NAMES, readings, written
from builtin.sources import SENTIMENT, arguments, comments, written_sentences

_CORPORA = (*SENTIMENT, "emotion", "cars")
_LABEL_WEIGHT = 3.0  # of a comment that was read and labelled, against one that `analyze` labels


def train(data: Path, sample: int) -> baobian.CommentClassifier:
    """Learn from the labels, and from `sample` comments of each source that `analyze` labels."""
    read = [*readings(data, "exports"), *readings(data, "general"), *written()]
    labelled = [
        (x.text, STANCE_NAMES[x.stance]) for each in read for x in each.examples if x.stance
    ]
    parts = [pd.DataFrame(labelled, columns=["text", "stance"]).assign(weight=_LABEL_WEIGHT)]
    sources = [comments(data, f"{name}/train") for name in _CORPORA]
    for texts in (*sources, [text for _, text in written_sentences()]):
        drawn = pd.Series(texts).sample(frac=1, random_state=0)[:sample].tolist()
        found = baobian.analyze(drawn, discover=False).comments
        parts.append(found[["text", "stance"]].assign(weight=1.0))
    rows = pd.concat(parts).dropna().drop_duplicates("text")
    # Balanced, or the two rare stances would seldom be named.
    weights = rows["weight"] / rows.groupby("stance")["weight"].transform("sum")
    model = baobian.CommentClassifier(settings={"min_count": 6})
    model.fit(rows["text"], rows["stance"], weights / weights.mean())
    model.card_ |= {"name": "builtin-stance", "corpora": list(_CORPORA)}
    return model


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--sample", type=int, default=600, help="comments to analyse, per source")
    given = parser.parse_args()
    train(given.data, given.sample).save(BUILTIN_STANCE)
    print(f"Wrote {BUILTIN_STANCE}: {BUILTIN_STANCE.stat().st_size:,} bytes")
