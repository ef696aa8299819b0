"""The data folder (docs/data.md), and the real comments in it that the labels point to."""

import argparse
import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import pandas as pd

from baobian.text import fingerprints

SENTIMENT = ("takeaway", "hotel", "shopping", "games", "herbal", "weibo")
OPINIONS = ("food", "laptops", "phones")
# The other two timelines only measure, as does every fifth row of these.
TRAINING_TIMELINES = ("shopping_app", "sky_children_of_the_light")
_UNLABELLED = (
    *("air_conditioners", "attractions", "bank_app", "car_forum"),
    *("earphones_forum", "online_courses", "restaurants"),
)
HELD_OUT = (
    *(f"timelines/{name}" for name in (*TRAINING_TIMELINES, "delta_force", "infinity_nikki")),
    *(f"{name}/test" for name in SENTIMENT),
)
_SOURCES = (
    *(f"{name}/train" for name in (*SENTIMENT, "emotion", "cars")),
    *(f"unlabelled/{name}" for name in _UNLABELLED),
    *HELD_OUT,
)


def arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the data folder, laid out as in docs/data.md")
    return parser


def corpus(data: Path, name: str, split: str) -> pd.DataFrame:
    return pd.read_csv(data / "corpora" / name / f"{split}.csv", dtype=str, keep_default_na=False)


def comments(data: Path, source: str) -> list[str]:
    """Return the texts of a source such as "takeaway/train" or "timelines/shopping_app"."""
    rows = corpus(data, *source.split("/"))
    if "标题" in rows:
        pairs = zip(rows["标题"], rows["内容"], strict=True)
        return [body if title in body else f"{title}。{body}" for title, body in pairs]
    return list(rows["text" if "text" in rows else "评论内容"])


def opinions(data: Path, name: str, split: str) -> list[dict]:
    lines = (data / "corpora" / "opinions" / name / f"{split}.jsonl").read_text("utf-8")
    return [json.loads(line) for line in lines.splitlines()]


def marked_at(record: dict, polarity: str) -> list[int]:
    """Return where each opinion of that polarity starts: its `opinion`, or else its `aspect`."""
    spans = [x["opinion"] or x["aspect"] for x in record["opinions"] if x["polarity"] == polarity]
    return [span[0] for span in spans if span]


def keys(texts: Sequence[str]) -> list[str]:
    """Return the fingerprints by which the labels name their comments."""
    return [f"{fingerprint:016x}" for fingerprint in fingerprints(texts).tolist()]


@cache
def comments_by_key(data: Path) -> dict[str, str]:
    texts = [text for source in _SOURCES for text in comments(data, source)]
    texts += [x["text"] for name in (*OPINIONS, "produce") for x in opinions(data, name, "train")]
    return dict(reversed(list(zip(keys(texts), texts, strict=True))))


def written_sentences() -> list[list[str]]:
    """Return the sign (+, - or 0) and text of each model-written sentence."""
    files = sorted(Path(__file__).with_name("sentences").glob("*.tsv"))
    return [line.split("\t") for file in files for line in file.read_text("utf-8").splitlines()]
