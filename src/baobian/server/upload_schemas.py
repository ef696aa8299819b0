"""The JSON of an upload: the choices made about it, and what each job found."""

import secrets
from typing import Annotated, Literal, Self, get_args

from pydantic import BaseModel, Field, StringConstraints, model_validator

from baobian.errors import BaobianError
from baobian.explanation import Language
from baobian.server.limits import LABELS
from baobian.server.schemas import Label, Name, Refusal, Strict, Text

Step = Literal["preview", "analysis", "editing", "retraining", "importing", "answering"]
ImportKind = Literal["labels", "codebook", "topics"]
Stage = Literal["starting", "reading", "analysing", "writing", "picking", "training"]
FileName = Literal[
    "report.html",
    "comments.xlsx",
    "summary.json",
    "codebook.xlsx",
    "slides.pptx",
    "labels.csv",
    "model.baobian",
]
Rows = list[dict[str, Label | None]]
IssueKind = Literal["problem", "strength"]
IssueName = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100)]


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
    since: Name | None = Field(default=None, description="The first day to report on.")
    complaint: list[Label] = Field(default=[], max_length=1000)
    lang: Language = "zh"
    retrained: bool = Field(default=False, description="Use the model retrained on this upload.")
    labels: list[LabelledRow] = Field(
        default=[], max_length=LABELS, fail_fast=True, description="They overrule the model."
    )
    sample: list[int] = Field(
        default=[], max_length=LABELS, description="The labelled rows that were drawn at random."
    )
    codebook: Rows = Field(default=[], description="As an analysis, an edit or an import gave it.")
    discover: bool = Field(default=True, description="Draft the issues that the codebook lacks.")
    topics: str = Field(default="", description="The text of a topic file.")

    @model_validator(mode="after")
    def _check_sample(self) -> Self:
        if unlabelled := set(self.sample).difference(each.row for each in self.labels):
            raise ValueError(f"Row {min(unlabelled)} is in the sample, but has no label")
        return self


class MergeEdit(Strict):
    """Give issues one name, which makes them one. With a single id, it renames."""

    action: Literal["merge"]
    ids: list[Name] = Field(min_length=1)
    name: IssueName


class HideEdit(Strict):
    action: Literal["hide"]
    id: Name
    hidden: bool = True


class SplitEdit(Strict):
    action: Literal["split"]
    id: Name


class AddEdit(Strict):
    action: Literal["add"]
    name: IssueName
    description: Name = ""
    kind: IssueKind = "problem"


class MoveEdit(Strict):
    """Make a member's `clause` an example of the issue with this id."""

    action: Literal["move"]
    id: Name
    clause: Text


Edit = Annotated[
    MergeEdit | HideEdit | SplitEdit | AddEdit | MoveEdit, Field(discriminator="action")
]


class EditingRequest(Strict):
    """A codebook to count the analysed comments against, after any `edit` to it."""

    codebook: Rows
    edit: Edit | None = None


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


class Member(BaseModel):
    """A clause that raises an issue, and the opening of a comment that has it."""

    clause: str
    text: str


class FoundIssue(BaseModel):
    """With no name, it stands for the opinions that raise no issue."""

    id: str
    kind: IssueKind
    name: str | None
    description: str
    is_new: bool
    hidden: bool
    count: int
    members: list[Member] = Field(description="Some of them, the least typical first.")


class Issues(BaseModel):
    """A codebook, and what each of its issues holds."""

    codebook: Rows
    issues: list[FoundIssue]


class AnalysisResult(Issues):
    """The figures themselves are in the file summary.json."""

    overview: str
    retrained: bool
    edition: str = Field(default_factory=secrets.token_hex, description="New with each analysis.")
    outdated: bool = Field(default=False, description="Its model has since been retrained again.")
    request: AnalysisRequest
    review: list[ReviewRow]
    sample: list[SampleRow]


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
    codebook: Rows = []
    topics: str = ""


JobResult = Preview | AnalysisResult | Issues | RetrainingResult | ImportResult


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
    editing: Issues | None = None
    retraining: RetrainingResult | None = None
    importing: ImportResult | None = None

    def starting(self, step: Step) -> Self:
        """Return the state with a new job, and without what that job will replace."""
        replaced = {"preview": get_args(Step), "analysis": (step, "editing")}.get(step, (step,))
        state = self.model_copy(update={"job": Job(step=step), **dict.fromkeys(replaced)})
        if step == "retraining" and self.analysis and self.analysis.retrained:
            state.analysis = self.analysis.model_copy(update={"outdated": True})
        return state
