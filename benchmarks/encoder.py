"""Accuracy and speed with an encoder, with its cascade, and without either.

    python -m benchmarks.encoder DATA [--corpus tickets] [--encoder NAME]

It needs the encoder extra. Embedding the four corpora takes about half an hour on one core.
"""

import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

import baobian
from baobian._utils.memo import embedding_once
from baobian.base.algorithm import CommentBatch
from benchmarks.common import show
from builtin.sources import arguments, corpus

MINILM = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
CORPORA = ("tickets", "emotion", "takeaway", "weibo")
SHARES = {"Cascade": 0.3, "Encoder": 1.0}
TIMED_CHARACTERS = 25_000


def calibration_error(probabilities: np.ndarray, is_right: np.ndarray) -> float:
    confidence = probabilities.max(axis=1)
    gaps = np.bincount((confidence * 10).astype(int), confidence - is_right)
    return float(np.abs(gaps).sum() / len(is_right))


@embedding_once()
def accuracy(models: dict[str, baobian.CommentClassifier], test: pd.DataFrame) -> dict[str, float]:
    texts, truth = test.text.tolist(), test.label.to_numpy()
    row = {name: 100 * model.score(texts, truth) for name, model in models.items()}
    row["Gain kept"] = (row["Cascade"] - row["Default"]) / (row["Encoder"] - row["Default"] or 1)
    model, cascade = models["Cascade"], models["Cascade"].model_
    first = cascade.first_stage_.score(CommentBatch(texts)).probabilities
    probabilities, is_right = model.predict_proba(texts), model.predict(texts) == truth
    asked = (probabilities != first).any(axis=1)
    return row | {
        "Asked": asked.mean(),
        "ECE, asked": calibration_error(probabilities[asked], is_right[asked]),
        "ECE, others": calibration_error(probabilities[~asked], is_right[~asked]),
    }


def speed(models: dict[str, baobian.CommentClassifier], test: pd.DataFrame) -> dict[str, float]:
    """Return the encoder's own rows a second, and each model's as a multiple of that."""
    from sentence_transformers import SentenceTransformer

    shuffled = test.text.sample(frac=1, random_state=0)
    texts = shuffled[shuffled.str.len().cumsum() <= TIMED_CHARACTERS].tolist()

    def rate(work: Callable[[list[str]], object]) -> float:
        work(texts[:8])
        started = time.process_time()
        work(texts)
        return len(texts) / (time.process_time() - started)

    (folder,) = models["Encoder"].find_encoder().values()
    own = rate(SentenceTransformer(str(folder)).encode)
    return {"Encoder alone, rows/s": own} | {
        f"{name}, times that": rate(model.predict) / own for name, model in models.items()
    }


@embedding_once()
def train(data: Path, name: str, encoder: str) -> dict[str, baobian.CommentClassifier]:
    rows = corpus(data, name, "train")
    models = {"Default": baobian.CommentClassifier()} | {
        title: baobian.CommentClassifier(encoder=encoder, encoder_share=share)
        for title, share in SHARES.items()
    }
    return {title: model.fit(rows.text, rows.label) for title, model in models.items()}


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--corpus", action="append", choices=CORPORA)
    parser.add_argument("--encoder", default=MINILM)
    options = parser.parse_args()
    tables: dict[Callable, dict] = {accuracy: {}, speed: {}}
    for name in options.corpus or CORPORA:
        models = train(options.data, name, options.encoder)
        for measure, table in tables.items():
            table[name] = measure(models, corpus(options.data, name, "test"))
    for table in tables.values():
        show(pd.DataFrame(table).T)


if __name__ == "__main__":
    main()
