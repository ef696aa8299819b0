"""`baobian label`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from baobian._utils.quoting import command_line
from baobian.cli import inputs, options
from baobian.errors import InputError

_NAME_COLUMNS = ("class", "label", "name", "类别", "标签", "名称")


def label(
    file: options.File,
    classes: Annotated[
        Path, Option("--classes", metavar="FILE", help="A table of names and descriptions.")
    ],
    out: Annotated[Path, Option("--out", "-o", metavar="OUT", help="The training file to write.")],
    llm: options.LlmModel = None,
    llm_url: options.LlmUrl = None,
    llm_limit: options.LlmLimit = None,
    text: options.Text = None,
    sheet: options.Sheet = None,
    lang: options.FileLang = "zh",
    force: options.Force = False,
) -> None:
    """Make a training file from a line on each class.

    The first column of the classes' table holds their names, and the second what belongs in each.
    Doubtful rows get no label, so train skips them and review picks from them.

    \b
    Examples:
      baobian label tickets.csv --classes classes.csv -o labelled.xlsx
    """
    reader = options.llm(llm, llm_url, llm_limit, out.parent / "llm-cache.db")

    import numpy as np

    from baobian import analysis, tables
    from baobian.review.sheets import ReviewSheet

    tables.output_format(out)
    tables.refuse_overwriting(out, file, classes)
    if not force:
        tables.refuse_losing_work(out)
    described, comments = _read_classes(classes), inputs.comments(file, text=text, sheet=sheet)
    found = analysis.label(comments.texts, described, llm=reader)
    added = {tables.free_name(name, comments.rows.columns): found[name].values for name in found}
    title = {"zh": "标注", "en": "Labels"}
    written = ReviewSheet(comments, np.arange(len(found)), added, list(described), title)
    written.write(out, lang)
    counts = ", ".join(f"{n:,} {status}" for status, n in found["status"].value_counts().items())
    if unused := [name for name in described if name not in set(found["label"])]:
        counts += f". No row has the label {', '.join(unused)}"
    reading = [word for name in comments.roles.own_words for word in ("--text", name)]
    print(f"Wrote {len(found):,} rows to {out}: {counts}. Next, run:")
    training = ["train", out, *reading, "--label", written.column, "-o", "model.baobian"]
    print("  baobian", command_line(training))


def _read_classes(path: Path) -> dict[str, str]:
    from baobian.tables import open_table

    with open_table(path, expected=_NAME_COLUMNS) as table:
        rows = table.read()
    columns = [[cell.strip() for cell in rows.texts(name)] for name in rows.columns]
    columns = columns[len(columns) > 2 and "".join(columns[0]).isdecimal() :][:2]  # past any 序号
    pairs = [(name, "".join(about)) for name, *about in zip(*columns, strict=True) if name]
    if len(dict(pairs)) < len(pairs):
        raise InputError.of("bad_classes", names=[name for name, _ in pairs][:30])
    return dict(pairs)
