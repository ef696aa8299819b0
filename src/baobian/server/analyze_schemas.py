"""The form that `POST /v1/analyze` takes, and the JSON that it gives."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, Field, WithJsonSchema

from baobian._utils.pairs import EQUALS
from baobian.explanation import Language
from baobian.server.schemas import Name
from baobian.server.upload_schemas import Rows


def _sent_as_a_file(part: object) -> object:
    if isinstance(part, str):
        raise ValueError("Send the file itself, as with curl's @")
    return part


class FilePart(BaseModel):
    name: Name


File = Annotated[
    FilePart,
    BeforeValidator(_sent_as_a_file),
    WithJsonSchema({"type": "string", "format": "binary"}),
]
Pair = Annotated[Name, Field(pattern=EQUALS, description="NAME=VALUE")]


class AnalyzeForm(BaseModel, extra="forbid"):
    """The options of `baobian analyze`. Repeat a field to give it several values."""

    file: list[File] = Field(max_length=100)
    codebook: File | None = None
    topics: File | None = None
    against: File | None = None
    sheet: Name | None = None
    text: list[Name] = Field(default=[], max_length=20)
    date: Name | None = None
    rating: Name | None = None
    by: list[Name] = Field(default=[], max_length=20)
    period: Literal["day", "week", "month"] | None = None
    audit: Name | None = None
    map: list[Pair] = []
    complaint: list[Name] = []
    discover: bool = True
    where: list[Pair] = []
    since: Name | None = None
    lang: Language = "zh"


class AnalyzeResult(BaseModel):
    """`summary` is summary.json. The others are the rows of what `baobian.analyze` returns."""

    summary: dict[str, Any]
    comments: Rows
    opinions: Rows
    codebook: Rows
