"""The JSON of an upload: the choices made about it, and what each job found."""

import secrets
from typing import Literal, Self, get_args

from pydantic import BaseModel, Field, model_validator

from baobian.errors import BaobianError
from baobian.explanation import Language
from baobian.server.limits import LABELS
from baobian.server.schemas import Label, Name, Refusal, Strict

Step = Literal["preview", "analysis", "retraining", "importing"]
ImportKind = Literal["labels", "topics"]
Stage = Literal["starting", "reading", "analysing", "writing", "picking", "training"]
FileName = Literal[
    "report.html", "comments.xlsx", "summary.json", "labels.csv", "topics.txt", "model.baobian"
]


class PreviewRequest(Strict):
    """Without a `sheet`, the first one with comments is read."""

    sheet: Name | None = None
    as_copy: bool = Field(default=False, description="Make a new upload, and leave this as it is.")


class LabelledRow(Strict):
    """The right label for a row, which is counted from 0."""

    row: int
    label: Label


class AnalysisRequest(Strict):
    """A column that is left out is recognised. One that is null is not used."""

    text: list[Name] = Field(default=[], max_length=20)
    date: Name | None = None
    rating: Name | None = None
    by: Name | None = None
    complaint: list[Label] = Field(default=[], max_length=1000)
    lang: Language = "zh"
    retrained: bool = Field(default=False, description="Use the model retrained on this upload.")
    labels: list[LabelledRow] = Field(
        default=[], max_length=LABELS, fail_fast=True, description="They overrule the model."
    )
    sample: list[int] = Field(
        default=[], max_length=LABELS, description="The labelled rows that were drawn at random."
    )
    topics: str = Field(default="", description="The text of a topic file.")
    corrections: dict[Name, Name | None] = Field(
        default={}, description="A new name for each of some issues, or null to hide it."
    )

    @model_validator(mode="after")
    def _check_sample(self) -> Self:
        if unlabelled := set(self.sample).difference(each.row for each in self.labels):
            raise ValueError(f"Row {min(unlabelled)} is in the sample, but has no label")
        return self


class RetrainingRequest(Strict):
    """Labels for some of an analysis's `review` rows."""

    labels: list[LabelledRow] = Field(max_length=1000, fail_fast=True)


class ColumnPreview(BaseModel):
    """A column's first cells, and a `digest` of them all, by which to know it again."""

    name: str
    cells: list[str]
    digest: str


class Preview(BaseModel):
    """The first rows, and the columns that were recognised. `text` is empty if it is unclear."""

    rows: int
    sheets: list[str]
    sheet: str | None
    columns: list[ColumnPreview]
    text: list[str] = []
    title: str | None = None  # the first of `text`, if that is the review's own title
    date: str | None = None
    rating: str | None = None
    by: str | None = None


class SampleRow(BaseModel):
    """A comment that was drawn at random."""

    row: int
    text: str


class ReviewRow(BaseModel):
    """A comment to label: doubtful, or drawn at random and `held_back` from training."""

    row: int
    text: str
    predicted: Label | None
    confidence: float | None
    held_back: bool


class FoundIssue(BaseModel):
    """An issue, a strength or a request. `found_as` holds its names before any correction."""

    kind: str
    name: str
    count: int
    quotes: list[str]
    found_as: list[str]


class AnalysisResult(BaseModel):
    """The figures themselves are in the file summary.json."""

    overview: str
    retrained: bool
    edition: str = Field(default_factory=secrets.token_hex, description="New with each analysis.")
    outdated: bool = Field(default=False, description="Its model has since been retrained again.")
    request: AnalysisRequest
    review: list[ReviewRow]
    sample: list[SampleRow]
    issues: list[FoundIssue]


class Accuracy(BaseModel):
    """How many held-back rows a model got right, with the 95% interval of that share."""

    right: int
    low: float
    high: float


class ChangedRow(BaseModel):
    """A held-back comment on which the two models disagree."""

    text: str
    label: Label
    before: Label
    after: Label


class RetrainingResult(BaseModel):
    """The verdict is `unclear` unless McNemar's exact test finds a difference at the 5% level."""

    labels: list[LabelledRow]
    trained_on: int
    held_back: int
    before: Accuracy
    after: Accuracy
    verdict: Literal["better", "worse", "unclear"]
    changed: list[ChangedRow]


class ImportResult(BaseModel):
    """What to give the next analysis. `unmatched` counts the labels that fit no row or class."""

    labels: list[LabelledRow] = []
    unmatched: int = 0
    topics: str = ""
    corrections: dict[str, str | None] = {}


JobResult = Preview | AnalysisResult | RetrainingResult | ImportResult


class Job(BaseModel):
    """An upload's latest job. `progress` is the share of its stage that is done, if known."""

    step: Step
    state: Literal["waiting", "running", "done", "failed"] = "waiting"
    stage: Stage = "starting"
    progress: float | None = None
    refusal: Refusal | None = None

    @classmethod
    def failed(cls, step: Step, error: BaobianError) -> Self:
        return cls(step=step, state="failed", refusal=Refusal.of(error))


class UploadState(BaseModel):
    """Ask again until the job is done or has failed. Its result is then under its step's name."""

    id: str
    name: str
    job: Job
    preview: Preview | None = None
    analysis: AnalysisResult | None = None
    retraining: RetrainingResult | None = None
    importing: ImportResult | None = None

    def starting(self, step: Step) -> Self:
        """Return the state with a new job, and without what that job will replace."""
        replaced = get_args(Step) if step == "preview" else [step]
        state = self.model_copy(update={"job": Job(step=step), **dict.fromkeys(replaced)})
        if step == "retraining" and self.analysis and self.analysis.retrained:
            state.analysis = self.analysis.model_copy(update={"outdated": True})
        return state
