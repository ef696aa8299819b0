"""Options that several commands share, so that each thing has one name and one description."""

import json
import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from baobian.errors import InputError
from baobian.explanation import Language

if TYPE_CHECKING:
    from baobian import LLM

File = Annotated[
    Path, Argument(metavar="FILE", help="A comment export in any format, or - for standard input.")
]
Files = Annotated[
    list[Path],
    Argument(metavar="FILE...", help="Labelled exports in any format, or - for standard input."),
]
Force = Annotated[
    bool, Option("--force", help="Replace a file even if it may hold somebody's work.")
]
ForceUpdate = Annotated[
    bool, Option("--force", help="Write even an updated model that seems worse or mistaught.")
]
ModelOut = Annotated[Path, Option("--out", "-o", metavar="MODEL", help="The model file to write.")]
Model = Annotated[
    str | None,
    Option("--model", "-m", metavar="MODEL", help="A file, builtin (default) or builtin-stance."),
]
Text = Annotated[
    list[str] | None,
    Option("--text", metavar="COL", help="The comment column. Repeat it to join columns."),
]
Label = Annotated[
    list[str] | None,
    Option("--label", metavar="COL", help="The label column. A tagger may have several."),
]
MultiLabel = Annotated[
    bool, Option("--multi-label", help="Train a tagger: a row has any number of labels.")
]
Separator = Annotated[
    str | None,
    Option("--separator", metavar="X", help="What parts a row's labels. Default: recognised."),
]
Rating = Annotated[str | None, Option("--rating", metavar="COL", help="The rating column.")]
ThreeClasses = Annotated[
    bool, Option("--three-classes", help="Keep the middle ratings, as the label neutral.")
]
Sheet = Annotated[str | None, Option("--sheet", metavar="NAME", help="The worksheet to read.")]
Map = Annotated[
    list[str] | None,
    Option("--map", metavar="FROM=TO", help="Read a label as another, such as 1=positive."),
]
With = Annotated[
    list[str] | None,
    Option("--with", metavar="COL", help="A side column, such as shop. Can be repeated."),
]
Set = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="A setting of the algorithm. Can be repeated."),
]
EncoderName = Annotated[
    str | None,
    Option("--encoder", metavar="NAME", help="Add a sentence encoder, from the hub or a folder."),
]
EncoderShare = Annotated[
    float | None,
    Option("--encoder-share", metavar="X", help="Ask it only about this share, such as 0.3."),
]
Focus = Annotated[
    str | None,
    Option("--focus", metavar="LABEL", help="The class that matters most. Default: complaints."),
]
Report = Annotated[
    Path | None, Option("--report", metavar="OUT.html", help="Write a report that opens offline.")
]
FileLang = Annotated[Language, Option("--lang", help="The language of reports and workbooks.")]
TextLang = Annotated[Language, Option("--lang", help="The language to print in.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object instead of text.")]
Seed = Annotated[
    int, Option("--seed", min=0, max=2**32 - 1, metavar="N", help="The seed of random choices.")
]
LlmModel = Annotated[
    str | None, Option("--llm", metavar="MODEL", help="A language model to read the comments.")
]
LlmUrl = Annotated[
    str | None,
    Option("--llm-url", metavar="URL", help="Its address. Any key is in BAOBIAN_LLM_KEY."),
]
LlmLimit = Annotated[
    int | None,
    Option("--llm-limit", min=1, metavar="N", help="The most comments to send. Default: 2000."),
]


def llm(model: str | None, url: str | None, limit: int | None, cache: Path | None) -> "LLM | None":
    """Read the three flags of a language model, any of which needs the first two."""
    if model is url is limit is None:
        return None
    from baobian.analysis.llm.endpoint import LLM

    key = os.environ.get("BAOBIAN_LLM_KEY", "").strip()
    return LLM(model or "", url or "", key, limit or LLM.limit, cache)


def one_label(columns: list[str] | None) -> str | None:
    """Read `--label` where a row has one label, and a second column would go unread."""
    if columns and len(set(columns)) > 1:
        raise InputError.of("repeated_label", columns=columns)
    return columns[0] if columns else None


def refuse_for_tagger(given: dict[str, Any]) -> None:
    """Refuse the first of these flags that has a value."""
    if flags := [flag for flag, value in given.items() if value]:
        raise InputError.of("not_for_tagger", option=flags[0])


def pairs(values: list[str] | None, flag: str) -> dict[str, str]:
    """Read a repeated NAME=VALUE option."""
    for value in values or ():
        if "=" not in value:
            raise InputError.of("not_a_pair", flag=flag, value=value)
    split = (value.partition("=") for value in values or ())
    return {name.strip(): value.strip() for name, _, value in split}


def settings(values: list[str] | None) -> dict[str, Any]:
    """Read `--set`. A value is JSON (3, true, [1,2]) or else plain text."""

    def typed(value: str) -> Any:
        try:
            return json.loads(value.lower() if value in ("True", "False") else value)
        except ValueError:
            return value

    return {key: typed(value) for key, value in pairs(values, "--set").items()}
