"""`baobian analyze`."""

import json
import os
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Exit, Option

from baobian._utils.pairs import values_by_name
from baobian.cli import console, layout, options
from baobian.errors import InputError

EXAMPLE = Path(__file__).parent.parent / "analysis/data" / "snack_shops.csv"


def analyze(
    out: Annotated[Path, Option("--out", "-o", metavar="DIR", help="The folder to write into.")],
    files: Annotated[
        list[Path] | None,
        Argument(metavar="FILE", help="Comment exports. Several are read as one."),
    ] = None,
    model: options.Model = None,
    text: options.Text = None,
    rating: options.Rating = None,
    date: Annotated[str | None, Option("--date", metavar="COL", help="The date column.")] = None,
    by: Annotated[
        list[str] | None,
        Option("--by", metavar="COL", help="A column to compare by, or `file`. Can be repeated."),
    ] = None,
    period: Annotated[
        Literal["day", "week", "month"] | None,
        Option("--period", help="The trend's step. Default: chosen from the dates."),
    ] = None,
    audit: Annotated[
        str | None,
        Option("--audit", metavar="COL", help="Labels for a random sample, to correct the rate."),
    ] = None,
    mapping: options.Map = None,
    complaint: Annotated[
        list[str] | None,
        Option("--complaint", metavar="LABEL", help="A label of your model that is a complaint."),
    ] = None,
    codebook: Annotated[
        Path | None,
        Option("--codebook", metavar="FILE", help="An earlier codebook.xlsx, or your own list."),
    ] = None,
    no_discover: Annotated[
        bool, Option("--no-discover", help="Count the codebook's issues, and add none.")
    ] = False,
    topics: Annotated[
        Path | None,
        Option("--topics", metavar="FILE", help="A topic file, to add to the codebook."),
    ] = None,
    where: Annotated[
        list[str] | None,
        Option("--where", metavar="COL=VALUE", help="Analyse only these rows. Can be repeated."),
    ] = None,
    since: Annotated[
        str | None,
        Option(
            "--since", metavar="DATE", help="Report on the days from then, against the earlier."
        ),
    ] = None,
    against: Annotated[
        Path | None, Option("--against", metavar="FILE", help="A rival's export to compare with.")
    ] = None,
    fail: Annotated[bool, Option("--fail", help="Exit with 3 on an incident or a risk.")] = False,
    as_json: options.Json = False,
    llm: options.LlmModel = None,
    llm_url: options.LlmUrl = None,
    llm_limit: options.LlmLimit = None,
    sheet: options.Sheet = None,
    lang: options.FileLang = "zh",
    example: Annotated[
        bool, Option("--example", help="Analyse the model-written example instead of a file.")
    ] = False,
    slides: Annotated[bool, Option("--slides", help="Write slides.pptx too.")] = False,
    force: options.Force = False,
) -> None:
    """Report what customers complain about, and what to do first.

    Writes report.html, comments.xlsx, summary.json and codebook.xlsx. It needs no labels.

    \b
    Examples:
      baobian analyze --example -o demo
      baobian analyze october.xlsx november.xlsx -o report --by 店铺
    """
    if bool(files) == example:
        raise InputError.of("no_files_to_analyse")
    files = files or [EXAMPLE]
    given = [*files, against] if against else files
    if len(set(map(os.path.realpath, given))) < len(given):
        raise InputError.of("file_given_twice")
    reader = options.llm(llm, llm_url, llm_limit, out / "llm-cache.db")

    import baobian
    from baobian import analysis
    from baobian.analysis.ingest.sources import check_size
    from baobian.analysis.issues.codebook_table import read_codebook
    from baobian.classifier import single_label
    from baobian.report.analysis import CODEBOOK, FILES, check_folder, write_analysis
    from baobian.report.findings import Narrator
    from baobian.tables import read_comments, refuse_overwriting

    if out.is_dir():
        for name in FILES:
            refuse_overwriting(out / name, *given, topics, model, codebook)
        refuse_overwriting(out / CODEBOOK, *given, topics, model)
    book = read_codebook(codebook) if codebook else None
    check_folder(out, force=force, codebook=book, slides=slides)
    conditions = values_by_name(where or [], "--where")
    expected = [name for name in (rating, date, audit, *(by or ()), *conditions) if name]
    result = analysis.analyze(
        [
            read_comments(file, text=text, sheet=sheet, expected=expected, check=check_size)
            for file in files
        ],
        single_label(baobian.load(model)) if model else None,
        text=text,
        date=date,
        rating=rating,
        by=by,
        period=period,
        audit=audit,
        label_map=options.pairs(mapping, "--map"),
        complaint=complaint,
        topics=_read_text(topics) if topics else None,
        lang=lang,
        codebook=book,
        discover=not no_discover,
        where=conditions,
        against=against,
        since=since,
        llm=reader,
    )
    paths = [*write_analysis(result, out, force=force, slides=slides), out / CODEBOOK]
    narrator = Narrator(result.summary)
    if as_json:
        layout.print_json(json.loads((out / "summary.json").read_bytes()))
    else:
        print(*filter(None, [narrator.comparisons.scope(), narrator.overview()]), sep="\n")
        for number, finding in enumerate(narrator.findings(), start=1):
            print(f"{number}. {finding.headline}\n   {finding.detail.strip()}")
    console.note(f"Wrote {', '.join(map(str, paths))}.")
    if fail and (result.summary.incidents or result.summary.urgent.count):
        raise Exit(3)


def _read_text(path: Path) -> str:
    from baobian._utils.decoding import read_text

    try:
        return read_text(path)
    except OSError as error:
        raise InputError.of("unreadable", path=str(path), cause=error.strerror) from error
