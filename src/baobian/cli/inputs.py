"""From a command's FILE and column flags to rows, with the choices noted on stderr."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from baobian.cli import console, options
from baobian.errors import InputError

if TYPE_CHECKING:
    from baobian.base.algorithm import JoinedComments
    from baobian.classifier import CommentClassifier, CommentTagger
    from baobian.tables import Comments, Examples


def comments(
    file: Path,
    *,
    text: list[str] | None = None,
    sheet: str | None = None,
    expected: Sequence[str] = (),
) -> "Comments":
    """Read every data row."""
    from baobian.tables import read_comments

    if file.suffix == ".baobian":
        raise InputError.of("model_as_comments", file=file.name)
    return read_comments(file, text=text, sheet=sheet, expected=expected)


def examples(
    file: Path,
    *,
    text: list[str] | None = None,
    label: list[str] | None = None,
    rating: str | None = None,
    sheet: str | None = None,
    mapping: list[str] | None = None,
    classes: Sequence[Any] | None = None,
    keep_filler: bool = False,
    three_classes: bool = False,
    multi_label: bool = False,
    separator: str | None = None,
) -> "Examples":
    """Read the labelled rows. With a model's `classes`, labels are spelled as it spells them."""
    from baobian.tables import select_examples, select_tag_examples

    choices: dict[str, Any] = {"classes": classes, "keep_filler": keep_filler}
    choices["mapping"] = options.pairs(mapping, "--map")
    if multi_label:
        options.refuse_for_tagger({"--rating": rating, "--three-classes": three_classes})
        select: Any = partial(select_tag_examples, label=label or (), separator=separator)
    elif separator:
        raise InputError.of("only_for_tagger", option="--separator")
    else:
        column = options.one_label(label)
        select = partial(select_examples, label=column, rating=rating, three_classes=three_classes)
    named = [name for name in (*(label or ()), rating) if name]
    found = select(comments(file, text=text, sheet=sheet, expected=named), **choices)
    console.note(found.summary())
    return found


def training_files(files: Sequence[Path], **reading: Any) -> list["Examples"]:
    """Read each file's labelled rows, spell each class alike in all, and describe them."""
    from baobian.tables.parsing.labels import clean_labels, match_labels
    from baobian.tables.quality import Quality

    parts = [examples(file, **reading) for file in files]
    if len(parts) > 1:
        names = [name for part in parts for name in part.each_label()]
        spelled = iter(match_labels(clean_labels(names)))
        for part in parts:
            part.relabel(spelled)
    quality = Quality.of(*parts)
    console.note(quality.summary())
    quality.require_classes(parts[0].label_column)
    return parts


def together(
    parts: Sequence["Examples"], side: Sequence[str]
) -> tuple["JoinedComments", list[Any]]:
    """Return the comments and labels of several files, end to end."""
    from baobian.base.algorithm import JoinedComments

    X = JoinedComments.concatenate(part.joined(side) for part in parts)
    return X, [label for part in parts for label in part.labels]


def check_model_path(out: Path, *read: Path | None) -> None:
    """Refuse, before any long work, a path that a model should not be written to."""
    from baobian.tables import refuse_overwriting, refuse_replacing_table

    refuse_overwriting(out, *read)
    refuse_replacing_table(out)
    if out.is_dir():
        raise InputError.of("model_path_is_folder", path=str(out))


def for_training(
    rows: "Examples", side: list[str] | None
) -> tuple["JoinedComments", dict[str, Any]]:
    """Return X for `fit`, and the arguments that tell a model how to read it."""
    columns = dict.fromkeys(rows.profile.require(name, "--with") for name in side or ())
    if clash := columns.keys() & rows.label_columns:
        raise InputError.of("labels_as_side_column", column=min(clash))
    if clash := columns.keys() & rows.roles.own_words:
        raise InputError.of("comments_as_side_column", column=clash.pop())
    arguments = {"text": rows.roles.text[0], "side_columns": list(columns)} if columns else {}
    return rows.joined(list(columns)), arguments


def model_at_share(path: str | None, share: float | None) -> "CommentClassifier | CommentTagger":
    """Open a model, which is to ask its encoder about `share` of the rows if that is given."""
    from baobian.classifier import load

    model = load(path)
    if share is not None:
        model.encoder_share = share
        model.decide([])  # refuses a wrong share before any file is read
        options.refuse_for_tagger({"--encoder-share": model.is_multi_label})
    return model
