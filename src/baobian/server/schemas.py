"""The JSON that programs send to classify comments, and what they get back."""

import json
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from baobian.errors import BaobianError
from baobian.explanation import Language, Phrase
from baobian.server.limits import BATCH_TEXTS, EXPLAINED_TEXTS, TEXT_CHARACTERS, TOP_LABELS

Label = str | int | float | bool
Name = Annotated[str, Field(max_length=500)]
Text = Annotated[str, Field(max_length=TEXT_CHARACTERS)]
SideValues = dict[Name, Name | int | float | bool | None]


class Strict(BaseModel):
    """A misspelt key is an error, never a quiet switch to the default."""

    model_config = ConfigDict(strict=True, extra="forbid", allow_inf_nan=False)


class ClassifyRequest(Strict):
    """Either one `text` or a batch of `texts`."""

    model_config = ConfigDict(json_schema_extra={"examples": [{"texts": ["送得太慢了", "很好吃"]}]})

    text: Text | None = None
    texts: list[Text | None] = Field(default=[], max_length=BATCH_TEXTS, fail_fast=True)
    side: list[SideValues] | None = Field(
        default=None,
        max_length=BATCH_TEXTS,
        fail_fast=True,
        description="For each comment, its side columns. Bayes fills those that are left out.",
    )
    top: int = Field(
        default=1, ge=1, le=TOP_LABELS, description="How many labels to give for each text."
    )
    probabilities: bool = Field(default=False, description="Add the probability of each class.")
    explain: bool = Field(
        default=False, description=f"Add the evidence, for up to {EXPLAINED_TEXTS} texts."
    )
    lang: Language = Field(default="en", description="The language of the rules.")

    @model_validator(mode="after")
    def _gather_texts(self) -> Self:
        given = self.model_fields_set
        if ("text" in given) == ("texts" in given):
            raise ValueError('Give either "text" or "texts"')
        if "text" in given:
            self.texts = [self.text]
        count = len(self.texts)
        if self.side is not None and len(self.side) != count:
            raise ValueError(f"Give one side object for each text: {count}, not {len(self.side)}")
        if self.explain and count > EXPLAINED_TEXTS:
            raise ValueError(f"Explain at most {EXPLAINED_TEXTS} texts at a time, not {count:,}")
        return self


class Result(BaseModel):
    """`predicted` and `confidence` are null unless `status` is ok or unsure.

    `top` adds `predicted_2`, `confidence_2` and so on, which are null in the same cases.
    A tagger's `predicted` is a list, which may be empty.
    """

    predicted: Label | list[Label] | None
    confidence: float | None
    status: Literal["ok", "unsure", "empty", "placeholder", "unknown"]
    probabilities: dict[str, float] = Field(default_factory=dict, description="If asked for.")


class RuleUsed(BaseModel):
    """A rule that gives a comment its label, and how it fared on the training rows."""

    text: str
    conditions: list[str]
    label: Label
    support: float | None
    accuracy: float | None
    agreement: float | None
    coverage: float | None


class LabelEvidence(BaseModel):
    """What speaks for and against one of a tagger's labels."""

    phrases: list[Phrase]
    side_weights: dict[str, float]
    encoder_weight: float | None


class ExplainedResult(Result):
    """A phrase's `start` and `end` count code points. `filled` holds what Bayes put in gaps."""

    probabilities: dict[str, float]
    phrases: list[Phrase]
    filled: dict[str, Any]
    rule: RuleUsed | None
    encoder_weight: float | None
    evidence: dict[str, LabelEvidence] = Field(default_factory=dict, description="Of a tagger.")


class Results(BaseModel):
    """One result for each text, in order, and the name of the model that gave them."""

    results: list[ExplainedResult | Result]
    model: str


class ModelDescription(BaseModel):
    """`complaint` is the label that an analysis counts by default, if there is a negative one."""

    model: str
    labels: list[Label]
    complaint: Label | None
    side_columns: list[str]
    card: dict[str, Any]


class Refusal(BaseModel):
    """What was wrong, and what to do next: in English, in Chinese, and for a program."""

    detail: str
    detail_zh: str
    code: str | None
    values: dict[str, Any]

    @classmethod
    def of(cls, error: BaobianError) -> Self:
        detail, detail_zh = (shown(error.worded(lang), 2000) for lang in ("en", "zh"))
        values = json.dumps(error.values, ensure_ascii=False, default=str).encode(errors="replace")
        return cls(detail=detail, detail_zh=detail_zh, code=error.code, values=json.loads(values))


def shown(text: str, length: int) -> str:
    """Shorten a text, and replace any half of an emoji, which JSON in UTF-8 cannot carry.

    >>> shown("太慢了\\ud83d", 9), shown("太慢了", 2)
    ('太慢了?', '太慢…')
    """
    return text[:length].encode(errors="replace").decode() + "…" * (len(text) > length)
