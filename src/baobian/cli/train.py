"""`baobian train`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from baobian.catalog import ALGORITHMS
from baobian.cli import console, inputs, options
from baobian.errors import InputError


def train(
    file: options.File,
    out: Annotated[Path, Option("--out", "-o", metavar="MODEL", help="The model file to write.")],
    algorithm: Annotated[
        str, Option("--algorithm", metavar="NAME", help=f"One of {', '.join(ALGORITHMS)}.")
    ] = "fusion",
    settings: options.Set = None,
    side: options.With = None,
    start_from: Annotated[
        str | None,
        Option("--start-from", metavar="MODEL", help="builtin or a model file, for few labels."),
    ] = None,
    text: options.Text = None,
    label: options.Label = None,
    rating: options.Rating = None,
    three_classes: options.ThreeClasses = False,
    mapping: options.Map = None,
    sheet: options.Sheet = None,
    seed: options.Seed = 0,
) -> None:
    """Learn a model from labels or ratings.

    \b
    Examples:
      baobian train labelled.xlsx -o shop.baobian
      baobian train export.csv --rating 评分 --start-from builtin -o shop.baobian
    """
    from baobian import catalog
    from baobian.classifier import CommentClassifier, load
    from baobian.tables import refuse_overwriting
    from baobian.tables.quality import Quality

    # Whatever can be wrong without reading the file is said before any long work.
    refuse_overwriting(out, file)
    if out.is_dir():
        raise InputError.of("model_path_is_folder", path=str(out))
    chosen = options.settings(settings)
    catalog.build(algorithm, chosen, seed)
    earlier = None if start_from is None else load(start_from)

    examples = inputs.examples(
        file,
        text=text,
        label=label,
        rating=rating,
        sheet=sheet,
        mapping=mapping,
        three_classes=three_classes,
    )
    if earlier:
        side = side or earlier.side_names
    X, columns = inputs.for_training(examples, side)
    quality = Quality.of(examples)
    console.note(quality.summary())
    quality.require_classes(examples.label_column)

    model = CommentClassifier(
        algorithm, start_from=earlier, settings=chosen or None, random_state=seed, **columns
    )
    model.fit(X, examples.labels).save(out)
    print(
        f"Saved {out}: {algorithm}, {len(model.classes_)} classes, "
        f"trained on {model.card_['rows']:,} rows."
    )
