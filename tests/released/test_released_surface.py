import re
from fnmatch import fnmatchcase
from pathlib import Path

import pytest

from tests.released.answers import read
from tests.released.surface import breaks, signature, surface
from tests.shared import ROOT

HERE = Path(__file__).parent
REMOVED = re.findall(r"^/.*", (HERE / "removed.txt").read_text("utf-8"), re.MULTILINE)


@pytest.mark.parametrize("path", sorted(HERE.glob("surface-*.json")), ids=lambda path: path.stem)
def test_everything_that_was_public_still_is(path, tmp_path):
    released = read(path)
    problems = [
        f"{at} {how}"
        for at, how in breaks(released, surface(tmp_path, released["python"])).items()
        if not any(fnmatchcase(at, pattern) for pattern in REMOVED)
    ]
    assert not problems, "\n".join(["Restore these, or see removed.txt:", *problems])


@pytest.mark.parametrize("pattern", REMOVED)
def test_what_was_removed_has_an_upgrade_step(pattern):
    steps = re.findall(r"^\|.*", (ROOT / "CHANGELOG.md").read_text("utf-8"), re.MULTILINE)
    name = re.findall(r"\w+", pattern)[-1]
    assert re.search(rf"\b{name}\b", "\n".join(steps))


@pytest.mark.parametrize(
    ("today", "is_compatible"),
    [
        (lambda a, b=1, new=0, *, c=2, newer=0: 0, True),
        (lambda a=0, b=1, c=2: 0, True),
        (lambda a, new=0, b=1, *, c=2: 0, False),
        (lambda a, b=1, *, c=2, new: 0, False),
        (lambda renamed, b=1, *, c=2: 0, False),
        (lambda a, /, b=1, *, c=2: 0, False),
        (lambda a, *, b=1, c=2: 0, False),
        (lambda a, b=1, *, c=3: 0, False),
        (lambda a, b=1: 0, False),
    ],
)
def test_a_signature_may_grow_but_not_change(today, is_compatible):
    released = signature(lambda a, b=1, *, c=2: 0)
    assert (not breaks(released, signature(today))) == is_compatible
