"""The figures of an analysis, as plain data. The page, the workbook and the JSON all show these."""

from dataclasses import asdict, dataclass
from typing import Any

from baobian.analysis.alerts import Alert
from baobian.analysis.export import Columns
from baobian.analysis.quotes import Excerpt
from baobian.analysis.rates import Rate
from baobian.explanation import Language


@dataclass(frozen=True)
class Topic:
    name: str
    count: int  # the comments that complain about it, or praise it
    share: float  # of the comments that complain about, or praise, anything
    discovered: bool
    quotes: list[str]
    examples: list[Excerpt]


@dataclass(frozen=True)
class Slice:
    """A period or a group. Its rate is the raw one, and the interval is for sampling alone."""

    name: str
    comments: int
    complaints: int
    rate: float
    low: float
    high: float
    topics: dict[str, int]  # the commonest first


@dataclass(frozen=True)
class Change:
    """The latest period beside the one before."""

    previous: Slice
    latest: Slice
    significant: bool


@dataclass(frozen=True)
class Trend:
    unit: str
    periods: list[Slice]
    change: Change | None


@dataclass(frozen=True)
class Dates:
    column: str
    first: str | None
    last: str | None
    blank: int
    unreadable: int


@dataclass(frozen=True)
class Breakdown:
    column: str
    groups: list[Slice]  # the largest, with the highest rate first
    left_out: int  # smaller groups, which are tested for alerts but not listed


@dataclass(frozen=True)
class Queue:
    """Comments to hand on: how many there are, and the first few."""

    count: int
    examples: list[Excerpt]


@dataclass(frozen=True)
class Summary:
    """What `summary.json` holds; docs/analysis.md describes each key."""

    lang: Language
    sources: list[str]
    columns: Columns
    warnings: list[str]
    rows: int
    analysed: int
    set_aside: dict[str, int]  # empty, placeholder, unknown, duplicate, advert
    pasted: list[dict[str, Any]]
    complaints: int
    complaint_rate: Rate
    unsure: int
    mixed: int  # not complaints as a whole, but with a clause that complains about a topic
    topics: list[Topic]
    unassigned: int
    unassigned_examples: list[Excerpt]
    praise_topics: list[Topic]
    dates: Dates | None
    trend: Trend | None
    breakdowns: list[Breakdown]
    alerts: list[Alert]
    urgent: Queue
    urgent_reasons: dict[str, int]
    high_rated_complaints: Queue
    low_rated_praise: Queue
    best_praise: Queue

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)
