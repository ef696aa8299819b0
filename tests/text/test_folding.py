import subprocess
import sys

import pytest

import baobian
from baobian.text.folding import SIMPLIFIED, character_folds
from tests.shared import ROOT


def han(folds):
    """The rest of the table follows Python's version of Unicode."""
    return {old: new for old, new in folds.tolist() if 0x3400 <= old < 0xA000}


def test_the_script_is_folded_as_in_released_models():
    released = baobian.load(ROOT / "tests/released/format-1/fusion.baobian")
    assert han(character_folds()) == han(released.model_.tokeniser_.normaliser.folds)


def test_the_table_is_what_its_script_makes():
    pytest.importorskip("opencc")
    from builtin.folding import table

    assert SIMPLIFIED.read_text("utf-8") == table()


def test_the_table_comes_with_its_credit_and_licence():
    assert "from OpenCC" in SIMPLIFIED.read_text("utf-8")
    assert "Apache License" in SIMPLIFIED.with_name("LICENSE").read_text("utf-8")


def test_folding_needs_no_opencc():
    script = """
import sys
sys.modules["opencc"] = None
from baobian.text.folding import character_folds
assert dict(character_folds().tolist())[0x9AD4] == 0x4F53
"""
    subprocess.run([sys.executable, "-c", script], check=True)
