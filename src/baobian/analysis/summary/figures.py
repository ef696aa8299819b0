"""The figures of an analysis, as plain data. The page, the workbook and the JSON all show these."""

from dataclasses import asdict, dataclass, field
from typing import Any

from baobian._utils import notebook
from baobian.analysis.ingest.export import Columns
from baobian.analysis.statistics.alerts import Alert
from baobian.analysis.statistics.rates import Rate
from baobian.analysis.summary.quotes import Excerpt
from baobian.explanation import Language


@dataclass(frozen=True)
class Stars:
    rated: int
    mean: float
    low_share: float  # with two stars or fewer


@dataclass(frozen=True)
class Topic:
    name: str
    count: int  # the comments that complain about it, or praise it
    share: float  # of the comments that complain about, or praise, anything
    quotes: list[str]
    examples: list[Excerpt]


@dataclass(frozen=True)
class Issue:
    """One specific thing that several customers complain of, praise or ask for."""

    id: str
    name: str
    description: str
    is_new: bool  # drafted in this run
    topic: str | None
    count: int  # of comments
    asking: int  # those among them that make a request
    complaints: int  # those among them that are complaints as a whole
    things: dict[str, int]  # what they name, where that tells something
    share: float  # of all that were analysed
    quotes: list[str]
    examples: list[Excerpt]
    stars: float | None  # the mean rating of its comments
    star_cost: float | None  # how far that is below the other comments'
    likes: int | None
    since: str | None = None  # the first day of its surest incident
    is_own: bool = False  # written by the analyst, and so listed even with no comments


@dataclass(frozen=True)
class Incident:
    """A run of days when complaints, one issue or one thing rose by more than chance."""

    id: str  # from the day on which it first showed, so it stays as the export grows
    first: str
    last: str
    issue: str | None  # what `count` counts; None for all complaints, or for a `thing`
    count: int
    comments: int
    baseline: float  # the share of comments that `count` would have been before
    volume: float  # comments a day, as a multiple of those before
    p_value: float
    issues: list[str]  # those that rose, by most first
    issue_counts: list[int]
    version: str | None
    group: str | None
    quotes: list[str]
    examples: list[Excerpt]
    thing: str | None  # if given, `count` is of the comments with a problem that name it
    things: dict[str, int]  # others that burst among the counted comments


@dataclass(frozen=True)
class Latest:
    """The issues of the latest file, beside those of the files before it."""

    source: str
    new: list[str]
    growing: list[str]
    gone: list[str]


@dataclass(frozen=True)
class Contrast:
    """An issue or a strength on the two sides of a comparison; or, with no name, complaints."""

    id: str | None
    name: str | None
    state: str | None  # new, growing, falling or gone; better or worse; None if it may be noise
    p_value: float  # before correction
    count: int
    share: float
    quotes: list[str]  # only beside a `state`
    other_count: int
    other_share: float
    other_quotes: list[str]


@dataclass(frozen=True)
class Scope:
    """The comments on one side of a comparison."""

    sources: list[str]
    first: str | None
    last: str | None
    comments: int


@dataclass(frozen=True)
class CohortComparison:
    """The comments that a report is on, beside earlier ones or a rival's."""

    ours: Scope
    other: Scope
    is_tested: bool  # whether there are enough of the others
    complaints: Contrast
    issues: list[Contrast]  # first those with a `state`, by how much they differ
    strengths: list[Contrast]

    def named(self, state: str) -> list[str]:
        """Return the issues that are in a state."""
        return [str(issue.name) for issue in self.issues if issue.state == state]


@dataclass(frozen=True)
class Slice:
    """A period or a group. The interval is for sampling alone."""

    name: str
    comments: int
    complaints: int
    rate: float
    low: float
    high: float
    topics: dict[str, int]  # complained of, the commonest first
    praise_topics: dict[str, int]
    stars: float | None
    issues: dict[str, int]  # for a group, only the file's largest


@dataclass(frozen=True)
class Change:
    """The latest period beside the one before."""

    previous: Slice
    latest: Slice
    significant: bool  # never of a partial period
    partial: bool  # the export covers only part of one of the two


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
    standouts: list[Alert]  # the issues that a group has more than the others; `topic` names each


@dataclass(frozen=True)
class Queue:
    """Comments to hand on: how many there are, and the first few."""

    count: int
    examples: list[Excerpt]


@dataclass(frozen=True)
class Reader:
    """The language model that read the comments, or a random sample of them."""

    model: str
    read: int
    failed: int  # sent to it in vain, and so read by our own model
    ranges: dict[str, list[int]]  # if it read a sample: each large issue's count, by its id
    others: int  # read too, only to compare with: a rival's, and those before `since`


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
    labelled: int  # comments that count by the analyst's label, not the model's
    unsure: int
    mixed: int  # not complaints as a whole, but with a clause that complains
    stances: dict[str, int]
    is_feedback: bool  # whether the text is mostly about a product or service
    issues: list[Issue]
    strengths: list[Issue]
    requests: list[Issue]
    to_fix: list[str]  # names of issues, the costliest first
    to_advertise: list[str]  # names of strengths
    incidents: list[Incident]
    latest: Latest | None
    opinions: dict[str, int]  # the comments with each kind of opinion
    bare_complaints: int  # comments that complain, and name nothing
    scattered_complaints: int  # those that name something, but nothing that is an issue
    stars: Stars | None
    questions: Queue
    topics: list[Topic]
    praise_topics: list[Topic]
    own_topics: dict[str, int] | None  # of a company's own list: complaints and requests in each
    dates: Dates | None
    trend: Trend | None
    breakdowns: list[Breakdown]
    alerts: list[Alert]
    urgent: Queue
    urgent_reasons: dict[str, int]
    urgent_unanswered: int  # where the export shows replies
    high_rated_complaints: Queue
    low_rated_praise: Queue
    best_praise: Queue
    where: dict[str, list[str]] = field(default_factory=dict)
    since: CohortComparison | None = None
    against: CohortComparison | None = None
    llm: Reader | None = None

    def __repr__(self) -> str:
        return (
            f"<Summary of {self.analysed:,} comments: {self.complaints:,} complaints, "
            f"{len(self.issues)} issues, {len(self.incidents)} incidents>"
        )

    def _repr_html_(self) -> str:
        return notebook.render("analysis", summary=self)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)
