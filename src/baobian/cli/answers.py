"""Reading a file that holds another system's answers, and may leave the comments out."""

from contextlib import nullcontext, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from baobian.cli import console, options
from baobian.errors import InputError
from baobian.tables.parsing.labels import NEUTRAL, polarity, renames_middle

if TYPE_CHECKING:
    from baobian.tables import Comments


def read(
    file: Path,
    predicted: str,
    score: str | None,
    *,
    text: list[str] | None,
    label: list[str] | None,
    rating: str | None,
    sheet: str | None,
    mapping: list[str] | None,
    three_classes: bool,
) -> tuple["Comments", list[Any]]:
    """Return the rows and their true labels. With no column of comments, `texts` is empty.

    `mapping` only tells which ratings to keep by name: labels and answers are renamed together.
    """
    from baobian.tables import Comments, open_table, parse_ratings, select_examples
    from baobian.tables.comments import find_roles, join_texts
    from baobian.tables.detect.profile import Profile
    from baobian.tables.detect.recognition import Roles, label_columns

    given = options.one_label(label)
    named = [name for name in (predicted, score, given, rating) if name]
    with open_table(file, sheet=sheet, expected=[*named, *(text or ())]) as table:
        cells = table.read()
    profile, roles = Profile(cells, table.name), Roles(text=())
    answers = profile.require(predicted, "--predicted")
    with nullcontext() if text else suppress(InputError):
        roles = find_roles(profile, text)
    if not {profile.find(name) for name in named}.isdisjoint(roles.text):
        roles = Roles(text=())
    if not (given or rating) and len(others := label_columns(profile, (*roles.text, answers))) == 1:
        given = others[0]
        console.note(f"Labels: column {given!r} (change with --label or --rating).")

    renamed = [] if given else list(options.pairs(mapping, "--map"))
    says_neutral = NEUTRAL in map(polarity, set(cells.texts(answers)))
    three_classes = three_classes or says_neutral or renames_middle(renamed)
    if roles.text:
        comments = Comments(table.name, cells, roles, profile, join_texts(cells, roles.own_words))
        rows = select_examples(
            comments,
            label=given,
            rating=rating,
            mapping={name: name for name in renamed},
            keep_filler=True,
            three_classes=three_classes,
        )
        console.note(rows.summary())
        _check_distinct(rows.label_column, answers)
        return rows, rows.labels
    column = profile.require(given or rating or "label", "--label")
    _check_distinct(column, answers)
    labels: list[Any] = cells.texts(column)
    if rating and not given:
        labels = parse_ratings(labels).labels_naming(labels, renamed)
        labels = [None if name == NEUTRAL and not three_classes else name for name in labels]
    return Comments(table.name, cells, roles, profile, []), labels


def _check_distinct(labels: str, answers: str) -> None:
    if labels == answers:
        raise InputError.of("predictions_as_labels", column=labels)
