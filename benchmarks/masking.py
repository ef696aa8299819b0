"""Masking: how many planted details it hides, how often it hides anything else, and its cost.

`details/` holds model-written phrases with their private parts in braces, all made up. Each is
planted between the clauses of a real test comment. `measuring.tsv` was written before the code,
and only measures: work on the masking with `tuning.tsv`, whose misses are listed.
"""

import random
import re
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import pandas as pd

from baobian.text.masking import mask
from baobian.text.words import Segmenter
from benchmarks.common import show
from builtin.sources import arguments, corpus

DETAILS = Path(__file__).parent / "details"
_CORPORA = ("takeaway", "hotel", "shopping", "games")
_MOBILE_PREFIX = re.compile(r"\d{3}|[〇零一幺二三四五六七八九壹贰叁肆伍陆柒捌玖]{3}")


def planted(phrases: pd.Series, comments: list[str]) -> Iterator[tuple[str, list[range]]]:
    """Yield a comment that holds each phrase, and the places of its private parts."""
    chance = random.Random(0)
    for phrase in phrases:
        comment = chance.choice(comments)
        at = chance.choice([0, *(stop.end() for stop in re.finditer("[，。！]", comment))])
        text, places = comment[:at], []
        for number, piece in enumerate(re.split("[{}]", phrase)):
            if number % 2:
                places.append(range(len(text), len(text) + len(piece)))
            text += piece
        yield text + chance.choice(["，", "，", "。", " ", ""]) + comment[at:], places


def is_hidden(text: str, places: list[range]) -> bool:
    """Whether every letter and digit is masked, but for the three that open a phone number."""
    masked = mask(text)
    for place in places:
        shown = "".join(masked[at] for at in place if masked[at].isalnum())
        if shown and not (len(place) >= 11 and _MOBILE_PREFIX.fullmatch(shown)):
            return False
    return True


def microseconds(work: Callable[[str], object], texts: list[str]) -> float:
    work(texts[0])
    started = time.process_time()
    for text in texts:
        work(text)
    return (time.process_time() - started) / len(texts) * 1e6


def main(data: Path, details: str) -> None:
    comments = [text for name in _CORPORA for text in corpus(data, name, "test")["text"][:1500]]
    rows = pd.read_csv(DETAILS / f"{details}.tsv", sep="\t")
    rows["hidden"] = [is_hidden(*each) for each in planted(rows["phrase"], comments)]
    kinds = pd.concat([rows, rows.assign(kind="all")]).groupby("kind", sort=False)["hidden"]
    show(kinds.agg(Planted="size", Masked="sum"))
    if details == "tuning":
        print(*rows["phrase"][~rows["hidden"]], sep="\n")
        return

    changed = {}
    for path in sorted((data / "corpora/timelines").glob("*.csv")):
        table = pd.read_csv(path, dtype=str, keep_default_na=False)
        texts = table.filter(["标题", "内容", "评论内容"]).agg("\n".join, axis=1)
        changed[path.stem] = {"Comments": len(texts), "Changed": (texts.map(mask) != texts).sum()}
    show(pd.DataFrame(changed).T)
    cost, peer = microseconds(mask, comments), microseconds(Segmenter().split, comments)
    print(f"{cost:.0f} µs a comment, {cost / peer:.1f} times the cost of cutting it into words")


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--details", choices=["measuring", "tuning"], default="measuring")
    main(**vars(parser.parse_args()))
