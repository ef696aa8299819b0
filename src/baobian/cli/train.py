"""`baobian train`."""

from typing import Annotated

from typer import Option

from baobian._utils.memo import embedding_once
from baobian.classifier.catalog import ALGORITHMS
from baobian.cli import inputs, options


@embedding_once()
def train(
    files: options.Files,
    out: options.ModelOut,
    algorithm: Annotated[
        str, Option("--algorithm", metavar="NAME", help=f"One of {', '.join(ALGORITHMS)}.")
    ] = "fusion",
    settings: options.Set = None,
    side: options.With = None,
    start_from: Annotated[
        str | None,
        Option("--start-from", metavar="MODEL", help="builtin or a model file, for few labels."),
    ] = None,
    force: options.ForceUpdate = False,
    encoder: options.EncoderName = None,
    encoder_share: options.EncoderShare = None,
    text: options.Text = None,
    label: options.Label = None,
    multi_label: options.MultiLabel = False,
    separator: options.Separator = None,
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
      baobian train january.csv february.csv -o shop.baobian
      baobian train export.csv --rating 评分 --start-from builtin -o shop.baobian
      baobian train tickets.csv --multi-label -o tagger.baobian
      baobian train tickets.csv --encoder models/minilm --encoder-share 0.3 -o tickets.baobian
    """
    from baobian.classifier import CommentClassifier, CommentTagger, catalog, load, single_label
    from baobian.tables.parsing.labels import has_three_classes

    # Whatever can be wrong without reading the files is said before any long work.
    inputs.check_model_path(out, *files)
    chosen = options.settings(settings)
    if multi_label:
        options.refuse_for_tagger(
            {"--algorithm": algorithm != "fusion", "--start-from": start_from}
            | {"--encoder-share": encoder_share is not None}
        )
        catalog.build_tagger(chosen, seed)
    else:
        catalog.build(algorithm, chosen, seed)
    earlier = None if start_from is None else single_label(load(start_from))

    parts = inputs.training_files(
        files,
        text=text,
        label=label,
        rating=rating,
        sheet=sheet,
        mapping=mapping,
        three_classes=three_classes or bool(earlier and has_three_classes(earlier.classes_)),
        multi_label=multi_label,
        separator=separator,
    )
    _, columns = inputs.for_training(parts[0], side)
    if earlier and earlier.side_ and not side:  # as in `update`, a file may lack them
        columns = {"text": parts[0].roles.text[0], "side_columns": earlier.side_names}
    X, labels = inputs.together(parts, columns.get("side_columns", ()))

    arguments = {"settings": chosen or None, "encoder": encoder, "random_state": seed, **columns}
    if multi_label:
        tagger = CommentTagger(**arguments).fit(X, labels)
        tagger.save(out)
        size, rows = len(tagger.classes_), tagger.card_["rows"]
        print(f"Saved {out}: a tagger, {size} label{'s' * (size > 1)}, trained on {rows:,} rows.")
        return
    model = CommentClassifier(
        algorithm, start_from=earlier, encoder_share=encoder_share, **arguments
    )
    is_update = "updates" in model.fit(X, labels).card_
    if earlier and is_update and not force:
        from baobian.review.comparing import added_recalls, cross_validate
        from baobian.review.vetting import check_update

        trial = cross_validate(earlier, model, X, labels)
        check_update(earlier, X, labels, trial, added_recalls(earlier, model, X, labels, trial))
    model.save(out)
    learned = "updated with" if is_update else "trained on"
    print(
        f"Saved {out}: {model.card_['algorithm']}, {len(model.classes_)} classes, "
        f"{learned} {model.card_['rows']:,} rows."
    )
