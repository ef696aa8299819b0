"""How well `baobian analyze` names issues and finds incidents."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import baobian
from baobian.analysis.statistics.bursts import find_bursts
from baobian.analysis.statistics.tally import Tally
from baobian.report.findings import Narrator
from benchmarks.common import REVIEWS, show
from benchmarks.issues import measuring
from builtin.sources import arguments, corpus

SHUFFLES = 100
# Model-written: one problem in five wordings, each of which is planted in five settings.
PLANTED = (
    "积分突然被清零了",
    "攒的积分全没了",
    "账户里的积分不见了",
    "积分莫名其妙消失了",
    "积分怎么变成零了",
)
SETTINGS = ("{}", "{}，太坑了", "今天一看，{}", "{}，差评", "老顾客了，{}，失望")
Row = dict[str, Any]


def largest(data: Path) -> Iterator[Row]:
    """List each export's findings and its largest issues, for a reader to judge."""
    for export in measuring(data):
        result = baobian.analyze(export.texts)
        for finding in Narrator(result.summary).findings():
            yield {"file": export.name, "what": finding.headline, "evidence": finding.detail}
        for issue in result.summary.issues[:10]:
            members = result.opinions[result.opinions["issue_id"] == issue.id]
            drawn = members.drop_duplicates("row").sample(frac=1, random_state=0)[:10]
            spans = drawn[["row", "start", "end"]].to_numpy()
            said = " / ".join(_marked(export.texts[row], *span) for row, *span in spans)
            yield {"file": export.name, "what": f"{issue.name} ({issue.count})", "evidence": said}


def _marked(text: str, start: int, end: int) -> str:
    around = f"{text[max(start - 15, 0) : start]}【{text[start:end]}】{text[end : end + 15]}"
    return " ".join(around.split())


def planted(data: Path) -> Iterator[Row]:
    """Hide 25 comments on one problem in three of 180 days, among 5,000."""
    burst = [setting.format(wording) for wording in PLANTED for setting in SETTINGS]
    for seed, name in enumerate(REVIEWS):
        texts = corpus(data, name, "train")["text"].sample(5000 - len(burst), random_state=0)
        random = np.random.default_rng(seed)
        days = np.append(random.integers(180, size=len(texts)), 100 + np.arange(len(burst)) % 3)
        export = {"评论": [*texts, *burst], "日期": np.datetime64("2026-01-01") + days}
        incidents = baobian.analyze(pd.DataFrame(export)).summary.incidents
        told = [f"{x.first} to {x.last}: {x.issues[:1]}, {x.count}" for x in incidents]
        yield {"corpus": name, "incidents (planted: 04-11 to 04-13)": "; ".join(told)}


def shuffled(data: Path) -> Iterator[Row]:
    for path in _timelines(data):
        result = baobian.analyze(path)
        tally = Tally(result.export, result.comments, result.opinions)
        dated = ~np.isnat(tally.dates)
        days, random = tally.dates[dated].astype("M8[D]").astype(int), np.random.default_rng(0)
        marks = tally.complaints[dated], {name: x[dated] for name, x in tally.issues.items()}
        alarms = sum(bool(find_bursts(random.permutation(days), *marks)) for _ in range(SHUFFLES))
        yield {"file": path.stem, "runs with an incident %": 100 * alarms / SHUFFLES}


def _timelines(data: Path) -> list[Path]:
    return sorted((data / "corpora" / "timelines").glob("*.csv"))


def main() -> None:
    parts = {part.__name__: part for part in (largest, planted, shuffled)}
    parser = arguments(__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    options = parser.parse_args()
    for name in options.only:
        table = pd.DataFrame(parts[name](options.data))
        show(table.set_index(table.columns[0]), decimals=1)


if __name__ == "__main__":
    main()
