"""The corpora and reference results, which live outside the repository."""

import os
from pathlib import Path

import pandas as pd
import pytest

ROOT = Path(__file__).parent.parent
SHARED = Path(os.environ.get("BAOBIAN_DATA", ROOT.parent / "shared"))


def missing(reason):
    """Skip a test for want of something, or fail it in a CI run that should have everything."""
    is_complete = os.environ.get("CI") and not os.environ.get("BAOBIAN_ALLOW_SKIPS")
    (pytest.fail if is_complete else pytest.skip)(reason)


def shared(relative):
    """Return a path in the data folder. Without it a test is skipped, or fails in CI."""
    path = SHARED / relative
    if not path.exists():
        missing(f"needs {relative} in the data folder (docs/data.md); set BAOBIAN_DATA")
    return path


def corpus(name, split="train"):
    return pd.read_csv(shared(f"corpora/{name}/{split}.csv"), dtype=str, keep_default_na=False)
