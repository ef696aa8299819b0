import shutil
from pathlib import Path

import pytest

from baobian.analysis.issues.codebook_table import read_codebook
from tests.released.answers import read
from tests.released.record import FILES, rows_of

pytestmark = pytest.mark.parametrize(
    "path",
    sorted(Path(__file__).parent.glob("codebooks-*/*.xlsx")),
    ids=lambda path: f"{path.parent.name}-{path.stem}",
)


def test_a_released_codebook_opens_whole(path):
    assert rows_of(read_codebook(path)) == read(path.with_name("rows.json"))


def test_a_run_writes_a_released_codebook_back_with_every_row(path, run):
    kept = shutil.copy(path, "codebook.xlsx")
    run("analyze", FILES / "export.csv", "--codebook", kept, "-o", ".", "--lang", path.stem)
    released = read(path.with_name("rows.json"))
    assert rows_of(read_codebook(kept))[: len(released)] == released
