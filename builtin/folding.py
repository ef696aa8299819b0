"""Rebuild the table of Traditional characters that `baobian.text.folding` reads, from OpenCC.

OpenCC's versions differ. A stored model keeps its own copy, but new ones follow this table.
"""

import opencc

from baobian.text.folding import SIMPLIFIED

_HAN = [chr(point) for point in range(0x3400, 0xA000)]
_HEADER = """\
# Traditional characters and their Simplified forms, from OpenCC {version} (Open Chinese Convert),
# https://github.com/BYVoid/OpenCC. Its AUTHORS and its LICENSE, Apache-2.0, are in this folder.
# Changed from OpenCC's dictionaries: this is its t2s, applied twice to each single character from
# U+3400 to U+9FFF. Made by `python -m builtin.folding`.
"""


def table() -> str:
    simplify = opencc.OpenCC("t2s").convert
    # One a line, so that no phrase rule applies; twice, as a few results are Traditional again.
    pairs = zip(_HAN, simplify(simplify("\n".join(_HAN))).split("\n"), strict=True)
    rows = "".join(f"{old}\t{new}\n" for old, new in pairs if old != new)
    return _HEADER.format(version=opencc.__version__) + rows


if __name__ == "__main__":
    SIMPLIFIED.write_text(table(), "utf-8", newline="\n")
