"""The JSON of an upload: the choices made about it, and what each job found."""

from typing import Literal

from pydantic import BaseModel, Field

from baobian.explanation import Language
from baobian.server.schemas import Label, Name, Strict

Step = Literal["preview", "analysis", "retraining"]
Stage = Literal["starting", "reading", "analysing", "writing", "picking", "training"]
FileName = Literal["report.html", "comments.xlsx", "summary.json", "model.baobian"]


class PreviewRequest(Strict):
    """Without a `sheet`, the first one with comments is read."""

    sheet: Name | None = None


class AnalysisRequest(Strict):
    """A column that is left out is recognised. One that is null is not used."""

    text: list[Name] = Field(default=[], max_length=20)
    date: Name | None = None
    rating: Name | None = None
    by: Name | None = None
    complaint: list[Label] = Field(default=[], max_length=1000)
    lang: Language = "zh"
    retrained: bool = Field(default=False, description="Use the model retrained on this upload.")


class LabelledRow(Strict):
    """The right label for one of an analysis's `review` rows."""

    row: int
    label: Label


class RetrainingRequest(Strict):
    """Rows that are left out are not used."""

    labels: list[LabelledRow] = Field(max_length=1000, fail_fast=True)


class ColumnPreview(BaseModel):
    """A column's first cells."""

    name: str
    cells: list[str]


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


class ReviewRow(BaseModel):
    """A comment to label: doubtful, or drawn at random and `held_back` from training."""

    row: int
    text: str
    predicted: Label | None
    confidence: float | None
    held_back: bool


class AnalysisResult(BaseModel):
    """The figures themselves are in the file summary.json."""

    overview: str
    retrained: bool
    review: list[ReviewRow]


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

    trained_on: int
    held_back: int
    before: Accuracy
    after: Accuracy
    verdict: Literal["better", "worse", "unclear"]
    changed: list[ChangedRow]


class Job(BaseModel):
    """An upload's latest job. `progress` is the share of its stage that is done, if known."""

    step: Step
    state: Literal["waiting", "running", "done", "failed"] = "waiting"
    stage: Stage = "starting"
    progress: float | None = None
    error: str | None = None


class UploadState(BaseModel):
    """Ask again until the job is done or has failed. Its result is then under its step's name."""

    id: str
    name: str
    job: Job
    preview: Preview | None = None
    analysis: AnalysisResult | None = None
    retraining: RetrainingResult | None = None
