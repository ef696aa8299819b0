"""How well `baobian analyze` finds topics and spikes, and how fast it is."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import psutil

from baobian.analysis import analyze
from baobian.analysis.alerts import find_spikes
from baobian.analysis.periods import Periods
from benchmarks.common import arguments, character_svm, corpus, show

REVIEWS = ("takeaway", "hotel", "shopping", "games", "herbal")
ROWS, DRAWS = 3000, 200
# Our topics, and the columns of the restaurant reviews that mean the same.
ASPECTS = {
    "taste": (["味道口感", "新鲜度"], ["dish_taste"]),
    "portion": (["分量大小"], ["dish_portion"]),
    "price": (["价格", "优惠促销"], ["price_level", "price_cost_effective", "price_discount"]),
    "service": (["服务态度"], ["service_waiters_attitude"]),
    "waiting": (["排队等候"], ["service_wait_time", "service_serving_speed"]),
    "hygiene": (["卫生"], ["environment_cleaness"]),
    "surroundings": (
        ["店内环境"],
        ["environment_decoration", "environment_noise", "environment_space"],
    ),
    "location": (
        ["位置与交通"],
        ["location_traffic", "location_easy_to_find", "service_parking_convenience"],
    ),
}
Row = dict[str, Any]


def topics(data: Path) -> Iterator[Row]:
    for name in REVIEWS:
        summary = analyze(corpus(data, name, "test")[["text"]]).summary
        yield {
            "corpus": name,
            "complaints": summary.complaints,
            "no topic %": 100 * summary.unassigned / summary.complaints,
            "largest topic %": 100 * summary.topics[0].share,
            "discovered": " ".join(topic.name for topic in summary.topics if topic.discovered),
        }


def assignments(data: Path) -> Iterator[Row]:
    """Draw 50 complaint topics from each corpus, for a reader to judge."""
    for name in REVIEWS:
        reading = analyze(corpus(data, name, "test")[["text"]]).reading
        drawn = reading.opinions[reading.opinions["complains"]].sample(50, random_state=2)
        for topic, clause in zip(drawn["topic"], drawn["clause"], strict=True):
            yield {"corpus": name, "topic": topic, "clause": reading.clauses.texts[clause]}


def aspects(data: Path) -> Iterator[Row]:
    reviews = pd.read_csv(data / "corpora" / "aspects" / "restaurants.csv")
    reading = analyze(reviews[["text"]]).reading
    nothing = np.zeros(len(reviews), bool)
    for side, label in (("complaint", -1), ("praise", 1)):
        marks = reading.marks(complains=label < 0)
        tables = {
            aspect: np.array(
                [
                    np.any([marks.get(topic, nothing) for topic in ours], axis=0),
                    (reviews[theirs] == label).any(axis=1),
                    reviews[theirs].isin([label, 0]).any(axis=1),
                ]
            )
            for aspect, (ours, theirs) in ASPECTS.items()
        }
        tables["all"] = np.hstack([*tables.values()])
        for aspect, (found, true, or_neutral) in tables.items():
            yield {
                "aspect": f"{side}: {aspect}",
                "labelled": true.sum(),
                "precision %": 100 * true[found].mean(),
                "allowing neutral %": 100 * or_neutral[found].mean(),
                "recall %": 100 * found[true].mean(),
            }


def spikes(data: Path) -> Iterator[Row]:
    """Deal random dates over 26 weeks; then double one week with complaints from the others."""
    for name in REVIEWS:
        result = analyze(corpus(data, name, "test")[["text"]].head(ROWS))
        complaints, marks = result.verdicts.complaints, result.reading.marks(complains=True)
        random, monday = np.random.default_rng(0), np.datetime64("2026-01-05", "s")
        alarms = found = 0
        for _ in range(DRAWS):
            days = random.integers(26 * 7, size=len(complaints))
            dates = monday + days.astype("m8[D]")
            alarms += bool(find_spikes(dates, Periods.of(dates, "week"), complaints, marks))
            moved = random.choice(np.flatnonzero(complaints), len(dates) // 26, replace=False)
            days[moved] = 70 + days[moved] % 7
            dates = monday + days.astype("m8[D]")
            alerts = find_spikes(dates, Periods.of(dates, "week"), complaints, marks)
            found += any("2026-03-16" <= alert.name <= "2026-03-22" for alert in alerts)
        yield {"corpus": name, "any alert %": 100 * alarms / DRAWS, "found %": 100 * found / DRAWS}


def speed(data: Path) -> Iterator[Row]:
    """Run the command on 100,000 distinct comments with dates, shops and ratings."""
    pool = pd.concat(corpus(data, name, "train")[["text", "label"]] for name in REVIEWS)
    rows = pool.drop_duplicates("text").sample(100_000, random_state=0)
    peer = character_svm().fit(rows["text"][:20_000], rows["label"][:20_000])
    started = time.process_time()
    peer.predict(rows["text"])
    peer_seconds = time.process_time() - started

    random = np.random.default_rng(0)
    export = {
        "评论": rows["text"],
        "评分": np.where(rows["label"] == "negative", 1, 5),
        "日期": np.datetime64("2026-01-01", "s") + random.integers(300 * 86400, size=len(rows)),
        "店铺": [f"{shop}号店" for shop in random.integers(50, size=len(rows))],
    }
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        pd.DataFrame(export).to_csv(folder / "in.csv", index=False)
        command = [sys.executable, "-m", "baobian", "analyze", folder / "in.csv", "-o", folder]
        process = psutil.Popen(command, stdout=subprocess.DEVNULL)
        seconds = peak = 0.0
        while process.status() != psutil.STATUS_ZOMBIE:
            seconds, peak = sum(process.cpu_times()[:2]), max(peak, process.memory_info().rss)
            time.sleep(0.05)
        process.wait()
        yield {
            "rows": json.loads((folder / "summary.json").read_text("utf-8"))["rows"],
            "CPU s": seconds,
            "peer's CPU s": peer_seconds,
            "ratio": seconds / peer_seconds,
            "peak MB": peak / 1e6,
            "report MB": (folder / "report.html").stat().st_size / 1e6,
        }


def main() -> None:
    parts: dict[str, Any] = {
        part.__name__: part for part in (topics, assignments, aspects, spikes, speed)
    }
    parser = arguments(__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    options = parser.parse_args()
    for name in options.only:
        table = pd.DataFrame(parts[name](options.data))
        show(table.set_index(table.columns[0]), decimals=1)


if __name__ == "__main__":
    main()
