"""The clause model's examples: people's labels, model labels, and text with none."""

import json
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from baobian.analysis.opinions.network import POLARITIES
from baobian.text import fingerprints
from baobian.text.clauses import Clauses
from benchmarks.common import SENTIMENT
from builtin.opinions.example import UNKNOWN, Example
from builtin.sources import LABELS, TRAINING_TIMELINES, comments, written_sentences

OPINIONS = ("food", "laptops", "phones")
# A label names its topic by one character. The order is that of `TOPICS`.
TOPIC_CODES = "送单质价服售包味量鲜卫身效描稳账惠广功观硬房境容衡氪社运无"
_KIND_CODES, _STANCE_CODES = "-cxpgrq", "CMPN"  # in the order of `KINDS` and `STANCES`
_POLARITY_OF_KIND = (0, 1, 1, 2, 2, 0, 0)
_LONGEST = 200  # characters; a longer comment becomes several examples
_JUDGED = ("timelines/delta_force", "timelines/infinity_nikki")


def opinions(data: Path, name: str, split: str) -> list[dict]:
    lines = (data / "corpora" / "opinions" / name / f"{split}.jsonl").read_text("utf-8")
    return [json.loads(line) for line in lines.splitlines()]


def marked_at(record: dict, polarity: str) -> list[int]:
    """Return where each opinion of that polarity starts: its `opinion`, or else its `aspect`."""
    spans = [x["opinion"] or x["aspect"] for x in record["opinions"] if x["polarity"] == polarity]
    return [span[0] for span in spans if span]


def labelled(data: Path, without: Collection[str] = ()) -> list[Example]:
    public = (one for name in OPINIONS if name not in without for one in _public(data, name))
    return [*public, *model_labelled(data, "clauses.tsv")]


def model_labelled(data: Path, file: str) -> list[Example]:
    """Read a file of `labels/`, whose format its README gives."""
    examples = []
    for line in (LABELS / file).read_text("utf-8").splitlines():
        source, row, stance, *items = line.split("\t")
        text = comments(data, source)[int(row)]
        clauses = Clauses.of([text])
        size = len(clauses)
        example = Example(source, *clauses.by_comment(), validates=int(row) % 20 == 1, text=text)
        example.stance = _STANCE_CODES.index(stance)
        example.kinds, example.topics, example.gists = [0] * size, [UNKNOWN] * size, [""] * size
        for item in items:
            start, code = item.split(" ")
            at = _clause_at(clauses, int(start))
            example.kinds[at] = _KIND_CODES.index(code[0])
            if code[1:]:
                example.topics[at], example.gists[at] = TOPIC_CODES.index(code[1]), code[2:]
        example.polarities = [_POLARITY_OF_KIND[kind] for kind in example.kinds]
        examples.append(example)
    return examples


def unlabelled(data: Path) -> list[Example]:
    """Return every training comment, and some clauses alone, as short comments are."""
    sources = {name: comments(data, f"{name}/train") for name in (*SENTIMENT, "emotion", "cars")}
    for name in TRAINING_TIMELINES:
        texts = comments(data, f"timelines/{name}")
        sources[name] = [text for row, text in enumerate(texts) if row % 5]
    sources["written"] = [text for _, text in written_sentences()]

    seen = pd.Index(fingerprints([text for name in _JUDGED for text in comments(data, name)]))
    random, examples = np.random.default_rng(0), []
    for name, texts in sources.items():
        keys = pd.Index(fingerprints(texts))
        fresh = np.flatnonzero(~keys.isin(seen) & ~keys.duplicated())
        seen = seen.append(keys)
        for clauses in Clauses.of([texts[row] for row in fresh]).by_comment():
            examples += [Example(name, clauses[part]) for part in _windows(clauses)]
            if len(clauses) > 1 and random.random() < 0.7:
                alone = clauses[random.integers(len(clauses))][:_LONGEST]
                examples.append(Example(name, [alone.rstrip(",、 ")]))
    return examples


def _public(data: Path, name: str) -> Iterator[Example]:
    for row, record in enumerate(opinions(data, name, "train")):
        clauses = Clauses.of([record["text"]])
        polarities = [0] * len(clauses)
        for texts in clauses.by_comment():
            for polarity in ("positive", "negative"):
                for start in marked_at(record, polarity):
                    polarities[_clause_at(clauses, start)] = POLARITIES.index(polarity)
            for part in _windows(texts):
                yield Example(name, texts[part], row % 10 == 0, polarities=polarities[part])


def _clause_at(clauses: Clauses, start: int) -> int:
    return min(int(np.searchsorted(clauses.spans[:, 1], start, "right")), len(clauses) - 1)


def _windows(clauses: Sequence[str]) -> Iterator[slice]:
    """Yield runs of clauses that are short enough. A clause that is too long alone is left out."""
    first = length = 0
    for at, clause in enumerate([*clauses, "." * _LONGEST]):
        if length + len(clause) > _LONGEST:
            if 0 < length <= _LONGEST:
                yield slice(first, at)
            first, length = at, 0
        length += len(clause)
